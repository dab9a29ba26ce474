import multiprocessing
import operator
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phe

MATRIX = np.array([[1, -2, 3], [40, 5, -6]])
PROGRAMS = [
    lambda v: v,
    lambda v: v[1],
    lambda v: v[-1, 2],
    lambda v: v[:, ::2],
    lambda v: v[MATRIX > 2],
    lambda v: v[MATRIX > 99].sum(),
    lambda v: v.T,
    lambda v: v + v[0],
    lambda v: np.array([[1], [2]]) - v,
    lambda v: v * [1, 0, -2],
    lambda v: v / [1, -2, 4],
    lambda v: v[0, 0] * np.array([1, 2]),
    lambda v: v - v.mean(axis=0),
    lambda v: v.sum(axis=-1),
    lambda v: np.sum(v),
    lambda v: np.mean(v, axis=0),
    lambda v: sum(v),
    lambda v: v @ [0.5, -1, 2],
    lambda v: v @ MATRIX.T,
    lambda v: np.array([2, -3]) @ v,
    lambda v: MATRIX.T @ v,
    lambda v: MATRIX @ v[0],
    lambda v: v[0] @ MATRIX.T,
]


@pytest.mark.parametrize("scheme", ["paillier", "ec-elgamal", "benaloh"])
def test_arrays_behave_like_numpy(key_for, scheme):
    key = key_for(scheme)
    for program in PROGRAMS:
        result, expected = key.decrypt(program(key.encrypt(MATRIX))), program(MATRIX)
        np.testing.assert_array_equal(result, expected, strict=True)


def test_pandas_and_large_integers_stay_exact(key_for):
    key = key_for("paillier")
    frame = pd.DataFrame({"id": [2**63 - 1, 1], "rate": np.array([0.1, 0.2], dtype="float32")})
    expected = [[2**63 - 1, Fraction(1, 10)], [1, Fraction(1, 5)]]
    assert key.decrypt(key.encrypt(frame), exact=True).tolist() == expected
    assert key.decrypt(key.encrypt(frame["id"]) * 4).tolist() == [2**65 - 4, 4]
    assert key.decrypt(frame["rate"] * key.encrypt([10, 10])).tolist() == [1, 2]
    assert key.decrypt(pd.Series([3, 4]) @ key.encrypt([1, 2])) == 11


def test_long_weighted_sums_are_cut_into_pieces(key_for, monkeypatch):
    monkeypatch.setattr("phe.work._MOST_CHUNK_ITEMS", 70)
    monkeypatch.setattr("phe.work._FEWEST_SECONDS", 0)
    key, rng = key_for("paillier"), np.random.default_rng(0)
    values, weights = rng.integers(-999, 999, (2, 150)), rng.integers(-(2**18), 2**18, (150, 2))
    np.testing.assert_array_equal(key.decrypt(key.encrypt(values) @ weights), values @ weights)


def test_products_and_xor(key_for):
    key = key_for("elgamal")
    v = key.encrypt([[2, 3], [5, 7]])
    assert key.decrypt(v * v[0]).tolist() == [[4, 9], [10, 21]]
    assert key.decrypt(v.prod(axis=0)).tolist() == [10, 21]
    key = key_for("goldwasser-micali")
    v = key.encrypt([5, 3, 4], bound=5)
    assert key.decrypt(v ^ [1, 1, 64]).tolist() == [4, 2, 68]
    assert key.decrypt(v[:2].xor()) == 6


@pytest.mark.parametrize(
    "misuse",
    [
        lambda v: v[2],
        lambda v: v[0, 3],
        lambda v: v["salary"],
        lambda v: v + np.ones(2),
        lambda v: v @ [1, 2],
        lambda v: v @ 2,
        lambda v: v.sum(axis=2),
        lambda v: v.sum(axis=1.0),
        lambda v: v.sum(axis=np.array([0, 1])),
        lambda v: v + np.ma.masked,
        lambda v: v[:0].mean(),
        lambda v: v / 0,
        lambda v: 1 / v,
        bool,
    ],
)
def test_misuse_is_an_error_of_ours(key_for, misuse):
    with pytest.raises(phe.Error):
        misuse(key_for("paillier").encrypt(MATRIX))


@pytest.mark.parametrize("scheme", ["paillier", "damgard-jurik"])
@given(st.lists(st.integers(-(10**8), 10**8), min_size=1, max_size=40), st.integers(-999, 999))
def test_packed_arrays_agree_with_fractions(key_for, scheme, cents, factor):
    key, exact = key_for(scheme), np.array([Fraction(value, 100) for value in cents])
    v = key.encrypt([value / 100 for value in cents], bound=10**6, decimals=2, packed=True)
    assert len(v.cells) <= len(cents) // 11 + 1
    result = phe.loads(phe.dumps(v * factor - v / 4 + 0.5 + cents), key)
    expected = exact * factor - exact / 4 + Fraction(1, 2) + cents
    assert key.decrypt(result, exact=True).tolist() == expected.tolist()
    total = result.mean() * 3 + v.sum() - key.encrypt(7, bound=7) + 1
    assert key.decrypt(total, exact=True) == expected.sum() / len(cents) * 3 + exact.sum() - 6


def test_okamoto_uchiyama_packs_below_its_cap():
    key = phe.generate_key("okamoto-uchiyama")
    v = key.encrypt(MATRIX, packed=True)
    assert (len(v.cells), key.decrypt(v.sum())) == (1, 41)
    np.testing.assert_array_equal(key.decrypt(-v), -MATRIX)


def test_what_packing_cannot_do(key_for):
    key = key_for("paillier")
    v, loose = key.encrypt(MATRIX, packed=True), key.encrypt(MATRIX)
    for misuse in (
        lambda: v[0, 1],
        lambda: v @ [1, 2, 3],
        lambda: phe.stack([v, loose]),
        lambda: v * MATRIX,
        lambda: v.T,
        lambda: v.cumsum(),
        lambda: v + loose,
        lambda: loose - v.sum(),
        lambda: v.sum() + MATRIX,
        lambda: v + key.encrypt(MATRIX, packed=True, bound=99),
        lambda: key_for("ec-elgamal").encrypt(MATRIX, packed=True),
        lambda: key_for("benaloh").encrypt(MATRIX, packed=True),
    ):
        with pytest.raises(phe.UnsupportedOperationError, match="pack"):
            misuse()
    with pytest.raises(phe.CapacityError, match="headroom_bits"):
        v * 2**50


@pytest.mark.parametrize("method", ["threads", *multiprocessing.get_all_start_methods()[:2]])
def test_executors_share_no_randomness(key_for, method):
    key, values = key_for("paillier"), np.zeros(600, dtype=int)
    key.public_key.precompute(600)
    if method == "threads":
        pool = ThreadPoolExecutor(2)
    else:
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(method))
    with pool:
        v = key.encrypt(values, executor=pool)
        assert len({*v.cells, *v.rerandomize(executor=pool).cells}) == 1200
        ramp = v + np.arange(600)
        assert key.decrypt(ramp, executor=pool).tolist() == list(range(600))
        halves = ramp.multiply(np.full(600, 0.5), executor=pool)
        assert key.decrypt(halves).tolist() == [value / 2 for value in range(600)]
        assert key.decrypt(ramp.dot(np.ones((600, 3), int), executor=pool)).tolist() == [179700] * 3


def test_long_work_shows_a_progress_bar(key_for, monkeypatch, capsys):
    key_for("paillier").encrypt([1, 2, 3])
    assert not capsys.readouterr().err
    monkeypatch.setattr("phe.work._BAR_DELAY_SECONDS", 0)
    monkeypatch.setattr("phe.work._FEWEST_SECONDS", 0)
    key_for("paillier").encrypt([1, 2, 3])
    assert "encrypting" in capsys.readouterr().err


@pytest.mark.parametrize(
    "comparison",
    [
        lambda v: v[v == 1],
        lambda v: v[0, 0] != 0,
        lambda v: v[0, 0] == v[0, 0],
        lambda v: 1 in v,
        lambda v: operator.eq(MATRIX, v),
        lambda v: pd.Series([1, 2, 3]) >= v[0],
        lambda v: max(v[0]),
        lambda v: list(v[0]).count(1),
    ],
)
def test_a_comparison_raises_instead_of_answering_false(key_for, comparison):
    v = key_for("paillier").encrypt(MATRIX)
    with pytest.raises(phe.UnsupportedOperationError, match="cannot be compared"):
        comparison(v)


def test_ciphertexts_cannot_be_counted_by_identity(key_for):
    with pytest.raises(TypeError, match="unhashable"):
        Counter(key_for("paillier").encrypt([1, 1]))
