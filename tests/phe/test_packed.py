"""Packed arrays along an axis. The key is small, so that a cell has few slots."""

import contextlib
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phe
from phe.documents import checksum

DECLARED = {"bound": 99, "headroom_bits": 100}  # eight slots of 108 bits in a 1024-bit key
STEPS = [
    lambda v: v.sum(axis=0),
    lambda v: v.sum(axis=-1, keepdims=True),
    lambda v: v.sum(axis=(0, 1)),
    lambda v: v.sum(axis=1),
    lambda v: v.cumsum(0),
    lambda v: v[::-1],
    lambda v: v[-1],
    lambda v: v.reshape(-1, 1),
    lambda v: v.reshape(2, -1),
    lambda v: v * -3 + np.arange(v.size).reshape(v.shape),
    lambda v: np.arange(-1, 2 * v.shape[-2] - 1).reshape(2, -1) @ v,
    lambda v: np.stack([v, 2 * v, v]),
    lambda v: np.concatenate([v, v[:1]]),
    lambda v: v - v[::-1],
]


def values_of(shape):
    return np.random.default_rng(1).choice([-99, -98, 0, 7, 99], shape)


def sent(item, key):
    return phe.loadb(phe.dumpb(item), key)


@settings(max_examples=400)
@given(
    st.lists(st.integers(1, 11), min_size=1, max_size=3),
    st.lists(st.tuples(st.sampled_from(STEPS), st.booleans()), max_size=4),
)
def test_any_program_is_right_or_refused(key_for, shape, steps):
    key, plain = key_for("paillier"), values_of([min(n, 3) for n in shape[:-1]] + shape[-1:])
    v = key.encrypt(plain, packed=True, **DECLARED)
    for step, through_a_file in steps:
        with contextlib.suppress(IndexError, ValueError):  # numpy's refusals, and ours
            if plain.ndim:
                plain, v = np.asarray(step(plain)), step(v)
        v = sent(v, key) if through_a_file else v
    np.testing.assert_array_equal(key.decrypt(v), plain)


@pytest.mark.parametrize("shape", [(7, 1), (7, 3), (3, 5), (3, 8), (3, 19), (5, 2, 2), (1, 3)])
def test_rows_always_add_however_they_were_packed(key_for, shape):
    key, plain = key_for("paillier"), values_of(shape)
    direct = key.encrypt(plain, packed=True, **DECLARED)
    later = key.encrypt(plain, bound=99).pack(100)
    stacked = phe.stack([key.encrypt(row, packed=True, **DECLARED) for row in plain])
    for v in (direct, later, stacked, (direct + later) / 2):
        mean = sent(sent(v, key).sum(axis=0), key)
        np.testing.assert_array_equal(key.decrypt(mean), plain.sum(axis=0))
    weights = np.arange(1, len(plain) + 1)
    average = key.decrypt(np.average(stacked, axis=0, weights=weights))
    np.testing.assert_array_equal(average, np.average(plain, axis=0, weights=weights))
    trailing = tuple(range(1, plain.ndim))
    np.testing.assert_array_equal(key.decrypt(stacked.sum(trailing)), plain.sum(trailing))
    np.testing.assert_array_equal(key.decrypt(stacked.bincount(weights * 0)[0]), plain.sum(0))


def test_short_rows_share_a_ciphertext(key_for):
    key = key_for("paillier")
    assert len(key.encrypt(values_of((7, 3)), packed=True, **DECLARED).cells) == 4
    assert len(key.encrypt(values_of(111), bound=99).pack(headroom_bits=0).cells) == 1


@pytest.mark.parametrize(("shape", "axis"), [((4, 2), 0), ((2, 8), 1)])
def test_the_key_holder_sees_no_partial_sum(key_for, shape, axis):
    """Unmasked, a plaintext would be the input's own digits, and the same each time."""
    key = key_for("paillier")
    v, capacity = key.encrypt(values_of(shape), packed=True, **DECLARED), 2**1022
    first, second = (key.trapdoor.extract(sent(v.sum(axis), key).cells, capacity) for _ in "12")
    for one, other in zip(first, second, strict=True):
        assert abs(one - other) > 2 ** (7 * 108 + 7 + 40)


def test_what_cannot_be_packed_or_combined(key_for):
    key, plain = key_for("paillier"), values_of((4, 3))
    v = key.encrypt(plain, packed=True, **DECLARED)
    flat = key.encrypt(plain.ravel(), packed=True, **DECLARED).reshape(4, 3)
    for misuse, cause in [
        (lambda: v + flat, "lay their values out differently"),
        (lambda: flat.sum(axis=0), "put the axis first"),
        (lambda: v.sum(axis=1), "put the axis first"),
        (lambda: v[0], "phe.stack"),
        (lambda: phe.stack([v, v], axis=1), "first axis"),
        (lambda: phe.stack([v, flat]), "line up"),
        (lambda: np.mean([v, v], axis=0), "phe.stack"),
        (v.pack, "already"),
        (key.encrypt([1], modular=True).pack, "modular"),
        (sent(key.encrypt([1]) / 3, key).pack, "and then divide"),
        (key_for("ec-elgamal").encrypt([1]).pack, "cannot pack"),
        (lambda: key.encrypt([1], bound=1).pack(0) * 2, "headroom_bits"),
    ]:
        with pytest.raises(phe.Error, match=cause):
            misuse()


@pytest.mark.parametrize(
    "layout",
    [{"runs": [0]}, {"runs": [8]}, {"runs": ["6"]}, {"fold": 3}, {"fold": 6}, {"fold": -1}],
)
def test_an_impossible_layout_is_refused(key_for, layout):
    key = key_for("paillier")
    document = json.loads(phe.dumps(key.encrypt(values_of((4, 3)), packed=True, **DECLARED)))
    document["encoding"] |= layout
    with pytest.raises(phe.Error, match="layout"):
        phe.loads(json.dumps(document | {"checksum": checksum(document)}), key)
