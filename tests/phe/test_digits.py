"""Many values are read by numpy, and must give what Python's own decimals give."""

from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phe
from phe.digits import read_digits
from phe.encoding import decode, encode
from phe.plain import MANY_VALUES, read_plain


def awkward_floats(kind):
    rng, info = np.random.default_rng(0), np.finfo(kind)
    any_bits = np.frombuffer(rng.bytes(3000 * info.bits // 8), kind)
    twos = np.ldexp(kind(1), np.arange(info.minexp - 9, info.maxexp))
    tens = np.array([f"1e{exponent}" for exponent in range(-37, 38)], kind)
    edges = np.concatenate([twos, tens])
    usual = [rng.normal(size=3000), rng.normal(size=999).round(3), np.arange(-999, 999) / 4096]
    large = rng.integers(2**20, 2**60, 999) >> rng.integers(0, 40, 999)
    neighbours = [np.nextafter(edges, kind(side)) for side in (0, np.inf)]
    return np.concatenate(
        [any_bits[np.isfinite(any_bits)], edges, *neighbours, *usual, large], dtype=kind
    )


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_float_means_what_it_prints(kind):
    floats = awkward_floats(kind)
    assert list(read_digits(floats).pairs()) == [
        Decimal(str(number)).as_integer_ratio() for number in floats
    ]


@pytest.mark.parametrize("decimals", [0, 2, 6, 18, 40])
def test_rounding_is_half_to_even(decimals):
    floats = np.concatenate([np.arange(-20_000, 999) / 1000, awkward_floats(np.float64)[::9]])
    exact = Context(prec=999, rounding=ROUND_HALF_EVEN)
    expected = [
        int(exact.to_integral_value(exact.scaleb(Decimal(repr(number)), decimals)))
        for number in floats.tolist()
    ]
    assert list(read_digits(floats).scaled(decimals)[0]) == expected


NUMBERS = st.integers(-(2**65), 2**65) | st.integers(-9, 9) | st.floats() | st.floats(-9, 9)


@pytest.mark.parametrize("scheme", ["paillier", "ec-elgamal", "elgamal"])
@given(
    st.lists(NUMBERS, min_size=1, max_size=3),
    st.sampled_from([None, 0.5, 9]),
    st.sampled_from([None, 0, 3]),
)
def test_many_values_fare_as_few_do(key_for, scheme, values, bound, decimals):
    mathematics = key_for(scheme).public_key.mathematics

    def outcome(copies):
        try:
            plain = read_plain(values * copies)
            encoding, messages = encode(mathematics, plain, bound, decimals)
        except phe.Error as error:
            return str(error)
        decoded, kind = decode(mathematics, messages, encoding, exact=False)
        factors, *denominators = plain.as_integers()
        lists = [list(each[: len(values)]) for each in (messages, decoded, factors)]
        return encoding, kind, denominators, lists

    assert outcome(MANY_VALUES) == outcome(1)


@pytest.mark.parametrize(
    ("values", "last"),
    [
        (np.full(200, 2**64 - 1, np.uint64), 2**64 - 1),
        (np.full(200, -(2**63)), -(2**63)),
        ([0.5] * 200 + [2**53 + 1], 2**53 + 1),
        ([-1] * 200 + [2**63 + 1], 2**63 + 1),
        ([0.5] * 200 + [np.float32(0.1)], Fraction(1, 10)),
        (np.full((2, 10, 10), 0.1, ">f4"), Fraction(1, 10)),
        (pd.DataFrame({"a": range(200), "b": np.full(200, 0.1, "f4")}), Fraction(1, 10)),
        (pd.DataFrame({"a": [2**60 + 1] * 200, "b": [2**60 + 1] * 200}, dtype="Int64"), 2**60 + 1),
    ],
)
def test_no_shared_type_rounds_a_value(values, last):
    integers, scale, _ = read_plain(values).as_integers()
    assert Fraction(integers[-1], scale) == last


def test_a_refusal_gives_the_position(key_for):
    values = np.zeros((4, 5, 10))
    for wrong, cause in [(np.nan, "NaN"), (10, "outside")]:
        values[3, 1, 7] = wrong
        with pytest.raises(phe.Error, match=rf"position \(3, 1, 7\) is {cause}"):
            key_for("paillier").encrypt(values, bound=9)
