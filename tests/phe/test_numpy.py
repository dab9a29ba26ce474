"""The same program runs on an ndarray and on its encryption, and numpy's answer is the truth."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

import phe

CUBE = np.random.default_rng(0).integers(-99, 99, (2, 3, 4))
WEIGHTS = np.array([[1, 0, -2], [0, 0, 0], [3, 0, 0], [0, 0, 5]])
TWICE_OVER = sparse.coo_array(([1] * 9, ([0] * 9, [1] * 9)), shape=(2, 4))
NAMES = {"np": np, "sparse": sparse, "W": WEIGHTS, "CUBE": CUBE, "TWICE_OVER": TWICE_OVER}
PROGRAMS = """
v[1, :, ::-2]; v[..., None, 0]; v[[1, 0], :, [2, 3]]; v + v[0, 0]; v * CUBE[:, :1]
v.reshape(6, 4).sum(axis=0); v.reshape((-1, 2), order='F'); v.ravel(); v[0, 0, :1].reshape(())
v.T; v.transpose(1, -1, 0); np.transpose(v, (0, 2, 1)); np.reshape(v, (4, 6)); np.moveaxis(v, 0, 2)
np.flip(v, 1); np.roll(v, 5); np.take(v, [3, 3], axis=2); np.tile(v[0], 2); np.split(v, 2, 2)[1]
np.squeeze(np.expand_dims(v, 1)); np.diagonal(v[0]); np.broadcast_to(v[0, 0], (2, 4))
v.sum(axis=(0, 2)); v.sum(axis=()); np.sum(v, 1, keepdims=True); np.mean(v, axis=(-1, 0))
v[:, :0].sum(axis=1); v[:0].sum(axis=1); np.add.reduce(v); np.add.accumulate(v, axis=1)
v.cumsum(); np.cumsum(v, axis=0); v.cumsum(1); v.cumsum(-1); v[:0].cumsum(1)
np.stack([v, 2 * v], axis=2); np.stack([v[0, 0, 0], v[1, 1, 1] / 4]); np.concatenate([v, CUBE], -1)
np.concatenate([v[0] * 0.5, v[1] / 8, v[0, :0]]); np.vstack([v[0, 0], v[1]]); np.hstack([v, v])
np.add(CUBE, v); np.subtract(1, v); np.multiply(v, 0.5); np.divide(v, 4); np.negative(v)
np.add(v[0, 0, 0], 2); np.int64(3) * v[0, 0, 0]; np.ma.array(CUBE) - v
v @ W; v @ W[:, 0]; W @ v; W[0] @ v; np.dot(v, W); np.dot(W[0], v[0]); np.dot(v, 3); np.matmul(W, v)
v @ CUBE.swapaxes(1, 2); CUBE[:, None, :, :3] @ v; v[0, 0] @ CUBE.swapaxes(1, 2); CUBE @ v[0, 0]
np.diff(v); np.diff(v, axis=0).squeeze(); np.zeros_like(v) + v.copy()
v[..., :0] @ W[:0]; v @ W[:, :0]
v[0] @ sparse.csr_array(W); sparse.csc_matrix(W * 0.25) @ v[0]; sparse.csr_array(W).dot(v[0, :, 0])
TWICE_OVER @ v[0, 0]; v[0] @ sparse.lil_array((4, 2), dtype=int)
np.average(v, axis=1, weights=[1, 2, 5]); np.average(v[0, 0], weights=[0.5, 1, 2, 0.5])
np.average(v, weights=CUBE > 0); np.average(v); np.mean([v[0], v[1]], axis=0)
np.bincount([3, 0, 3, 1], weights=v[0, 0] * 1.0, minlength=6)
"""


@pytest.mark.parametrize("scheme", ["paillier", "ec-elgamal"])
@pytest.mark.parametrize("program", PROGRAMS.strip().replace("\n", "; ").split("; "))
def test_numpy_code_runs_unchanged(key_for, scheme, program):
    key = key_for(scheme)
    result = eval(program, NAMES | {"v": key.encrypt(CUBE, bound=99)})
    expected = np.asarray(eval(program, NAMES | {"v": CUBE}))
    if not isinstance(result, np.ndarray):
        result = phe.loadb(phe.dumpb(result), key)
    np.testing.assert_array_equal(key.decrypt(result), expected, strict=True)


@given(arrays.arrays(int, arrays.array_shapes(max_dims=4, min_side=0, max_side=3)), st.data())
def test_any_shape_and_axis(key_for, values, data):
    key, exact = key_for("paillier"), values.astype(object)
    v, axes = key.encrypt(values), data.draw(arrays.valid_tuple_axes(values.ndim))
    axis, index = data.draw(st.integers(-1, v.ndim - 1)), data.draw(arrays.basic_indices(v.shape))
    for program in (lambda a: a.sum(axis=axes), lambda a: a.cumsum(axis), lambda a: a[index]):
        np.testing.assert_array_equal(key.decrypt(program(v)), program(exact))


@pytest.mark.parametrize(
    "misuse",
    """np.sqrt(v); np.max(v); np.sort(v); np.var(v); np.abs(v[0, 0, 0]); np.where(CUBE > 0, v, 0)
    np.add(v, 1, dtype=float); np.add(v, 1, out=CUBE); np.add.outer(v, v); np.divide(1, v)
    v.reshape(5, -1); v.transpose(0, 0, 1); v.transpose(0, 1); v.sum(axis=(0, 0)); v.cumsum(3)
    np.sum(v, dtype=int); np.sum(v, where=True); np.dot(v[0], CUBE.swapaxes(1, 2))
    v.bincount([0, -1]); v.bincount([0, 1.5]); v.bincount(['a', 'b']); v.bincount([0, 1, 1])
    v.bincount([0, 10**9]); np.bincount(v); v[0] * sparse.csr_array(W.T); v @ sparse.eye_array(5)
    np.average(v, axis=0, weights=[1, -1]); np.average(v, weights=[1, 1]); v[(None,) * 30]
    np.stack([v, v[0]]); np.concatenate([v, v[:, :2]]); phe.stack([]); phe.stack([1]); phe.stack(3)
    phe.concatenate([v[0, 0, 0]]); phe.stack([v, other]); phe.stack([v], 4); np.stack([v], out=W)
    np.dot(v, W, out=W); np.broadcast_to(v, (10**7, 2, 3, 4))""".replace("\n    ", "; ").split(
        "; "
    ),
)
def test_what_cannot_work_raises(key_for, misuse):
    names = {"v": key_for("paillier").encrypt(CUBE), "phe": phe}
    with pytest.raises(phe.Error):
        eval(misuse, NAMES | names | {"other": key_for("paillier", twin=True).encrypt(CUBE)})


def test_long_products_are_taken_in_blocks(key_for, monkeypatch):
    monkeypatch.setattr("phe.array._TERMS_AT_ONCE", 25)
    key = key_for("paillier")
    np.testing.assert_array_equal(key.decrypt(WEIGHTS @ key.encrypt(CUBE)), WEIGHTS @ CUBE)


def test_rows_add_up_by_group(key_for):
    key = key_for("paillier")
    totals = key.encrypt([[1, 10], [2, 20], [4, 40]]).bincount([2, 0, 2])
    assert key.decrypt(totals).tolist() == [[2, 20], [0, 0], [5, 50]]


def test_a_header_shows_no_group_size_and_no_sparsity(key_for):
    key = key_for("paillier")
    v = key.encrypt([1, 2, 3, 4])
    assert v.bincount([0, 0, 0, 1]).encoding == v.bincount([0, 1, 0, 1]).encoding
    assert (v @ sparse.csr_array(WEIGHTS)).encoding == (v @ np.full((4, 3), 7)).encoding
    empty_group = phe.loadb(phe.dumpb(v.bincount([1, 1, 1, 1])), key)[0]
    assert empty_group.cells != [v.scheme.embed(0, 1)]


def test_joining_finds_one_header_on_every_kind_of_scheme(key_for):
    def joined(scheme, make):
        key = key_for(scheme)
        return key.decrypt(phe.stack(make(key.encrypt)), exact=True).tolist()

    assert joined("elgamal", lambda e: [e(3), e(0.25), 7]) == [3, 0.25, 7]
    assert joined("goldwasser-micali", lambda e: [e(1, bound=1), e(200, bound=255)]) == [1, 200]
    assert joined("boneh-goh-nissim", lambda e: [e(5), e(2, bound=9) * e(3, bound=9)]) == [5, 6]
    assert joined("paillier", lambda e: [e(-1, modular=True), e(2, modular=True)])[1] == 2


def test_quotients_from_files_join_exactly_or_not_at_all(key_for):
    key = key_for("paillier")
    thirds, sevenths = (phe.loadb(phe.dumpb(key.encrypt([1, 2]) / n), key) for n in (3, 7))
    total = phe.concatenate([thirds, sevenths, key.encrypt([5])]).sum()
    assert key.decrypt(total, exact=True) == 6 + Fraction(3, 7)
    key = key_for("ec-elgamal")
    thirds, sevenths = (phe.loadb(phe.dumpb(key.encrypt([1, 2]) / n), key) for n in (3, 7))
    with pytest.raises(phe.Error, match="divide last"):
        phe.stack([thirds, sevenths])


def test_a_stack_does_not_tell_integers_from_floats(key_for):
    key = key_for("paillier")
    whole, mixed = (phe.stack([key.encrypt(1), key.encrypt(last)]) for last in (2, 2.5))
    for first, second in [(whole, mixed), (whole.pack(), mixed.pack())]:
        assert key.decrypt(phe.loadb(phe.dumpb(first), key, like=second)).tolist() == [1, 2]


def test_holders_of_ciphertexts_come_back_as_they_were(key_for):
    key = key_for("paillier")
    one, two, half = (phe.loads(phe.dumps(key.encrypt(value)), key) for value in (1, 2, 0.5))
    values = key.decrypt([one, half, (two / 3, key.encrypt([4, 5], packed=True).sum())])
    assert (values, type(values[0])) == ([1, 0.5, (2 / 3, 9)], int)
    assert key.decrypt({"a": key.encrypt([7])})["a"].tolist() == [7]
    table = key.decrypt(np.array([[one, two], [two, two]]))
    np.testing.assert_array_equal(table, np.array([[1, 2], [2, 2]]), strict=True)
    assert key.decrypt(np.array([half, two * 2**60 + 1])).tolist() == [0.5, 2**61 + 1]
    frame = pd.DataFrame({"team": ["x", "y", "x"], "pay": [one, two, half]})
    expected = pd.Series([1.5, 2], pd.Index(["x", "y"], name="team"), name="pay")
    pd.testing.assert_series_equal(key.decrypt(frame.groupby("team")["pay"].sum()), expected)
    assert key.decrypt(frame[["pay"]]).to_dict("list") == {"pay": [1, 2, 0.5]}
    with pytest.raises(phe.Error, match="cannot decrypt a str"):
        key.decrypt(frame)
    with pytest.raises(phe.KeyMismatchError):
        key.decrypt([one, key_for("paillier", twin=True).encrypt(1)])
