"""Numbers are right or they raise."""

import json
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import phe

ADDITIVE = [name for name, kind in phe.SCHEMES.items() if kind.operation == "addition"]
WIDE = [name for name in ADDITIVE if not phe.SCHEMES[name].searches]

REPORTED = [
    (lambda e: e(100) * 0.3, 30.0),
    (lambda e: e(100) * 1.15, 115.0),
    (lambda e: e(10001) * 1.05, 10501.05),
    (lambda e: e(1.5, 1), 1.5),
    (lambda e: e(-5), -5),
    (lambda e: e(3) + e(-5), -2),
    (lambda e: e(10) + e(-3), 7),
    (lambda e: 1.5 * e([1.5], 1) + 2.5 * e([-2.5], 1), [-4.0]),
    (lambda e: e([1, 2]) @ [3, 4] + e(1), 12),
    (lambda e: e([[1, -2], [3, 4]]) @ [3, 4], [-5, 25]),
    (lambda e: e(np.int64(5)) * np.int64(2), 10),
    (lambda e: np.float32(0.1) * e(np.uint8(5)), 0.5),
    (lambda e: sum([e(1), e(2), e(4)]), 7),
    (lambda e: e(5) + 3, 8),
    (lambda e: 3 - e(5), -2),
    (lambda e: e(5) - e(3), 2),
    (lambda e: e(10**9), 10**9),
    (lambda e: e(1) / -0.25 + Fraction(1, 2), -3.5),
]


def encrypter(key):
    """Only the schemes that search need `decimals=` for a fraction."""
    searches = phe.SCHEMES[key.scheme].searches
    return lambda value, decimals=None: key.encrypt(value, decimals=decimals if searches else None)


@pytest.mark.parametrize("scheme", ADDITIVE)
def test_inputs_that_other_libraries_get_wrong(key_for, scheme):
    key = key_for(scheme)
    for program, expected in REPORTED:
        result = key.decrypt(program(encrypter(key)))
        result = result.tolist() if isinstance(expected, list) else result
        assert (result, type(result)) == (expected, type(expected))
    c = encrypter(key)(Decimal("5111.2834"), 4) * 74
    assert key.decrypt(c, exact=True) == Fraction("378234.9716")


@pytest.mark.parametrize("scheme", ADDITIVE)
def test_a_hundred_multiplications_are_right_or_stop(key_for, scheme):
    key = key_for(scheme)
    c, fits = encrypter(key)(0.5, 1), key.public_key.mathematics.capacity > 2**530
    if fits and scheme in WIDE:
        for _ in range(100):
            c *= 0.9
        assert key.decrypt(c, exact=True) == Fraction(9, 10) ** 100 / 2
        return
    with pytest.raises(phe.CapacityError, match="decimals"):  # noqa: PT012
        for _ in range(400):
            c *= 0.9


@pytest.mark.parametrize("scheme", list(phe.SCHEMES))
def test_nothing_visible_depends_on_the_value(key_for, scheme):
    def visible(values):
        document = json.loads(phe.dumps(key_for(scheme).encrypt(values)))
        return document | {"data": len(document["data"]), "checksum": None}

    assert visible(1) == visible(70000)
    if scheme != "elgamal":
        assert visible([0, 1, 0]) == visible([1, 0, 0])


def test_a_header_shows_only_a_scalars_size_and_decimals(key_for):
    c = key_for("paillier").encrypt(7)
    assert (c * 1.05).encoding == (c * 1.25).encoding == (c * -0.67).encoding
    assert (c * 0).encoding == (c * 1).encoding
    assert (c + 600).encoding == (c - 1000).encoding


def test_a_running_total_grows_by_its_bounds_alone(key_for):
    key = key_for("paillier")
    total = key.encrypt(0, bound=10)
    for _ in range(40):
        total = phe.loads(phe.dumps(total + key.encrypt(3, bound=10)), key)
    assert (key.decrypt(total), total.encoding.bound) == (120, 410 * 10**18)


@pytest.mark.parametrize(
    ("value", "expected"),
    [(0.125, "0.12"), (0.135, "0.14"), (2.675, "2.68"), (-0.125, "-0.12"), (-0.126, "-0.13")],
)
def test_floats_round_half_to_even_from_their_shortest_form(key_for, value, expected):
    key = key_for("paillier")
    assert key.decrypt(key.encrypt(value, decimals=2), exact=True) == Fraction(expected)


@pytest.mark.parametrize(
    ("value", "options", "cause"),
    [
        (Decimal("0.125"), {"decimals": 2}, "not exact with 2 decimals"),
        (Fraction(1, 3), {}, "not exact"),
        (2**64, {}, "bound="),
        (-101, {"bound": 100}, "bound="),
        (1, {"bound": 0.5}, "outside the declared bound"),
        ([0.1, -0.13], {"bound": 0.125, "decimals": 2}, "position 1 is outside"),
        (1e-20, {}, "too small for the default"),
        (5e-324, {}, "too small for the default"),
        ([0, 7.654321e-14], {}, "too small for the default"),
        ([1e-17, 1.5e-18], {}, "too small for the default"),
        (np.float32([3e-25]), {"packed": True}, "too small for the default"),
        ([1, float("nan")], {}, "position 1 is NaN"),
        ([[1, 2], [float("inf"), 3]], {}, r"position \(1, 0\) is NaN or infinite"),
        ("12", {}, "str"),
        ([1, None], {}, "position 1 is a NoneType"),
        (1j, {}, "complex"),
        (np.array(["2024-01-01"], dtype="datetime64[ns]"), {}, "datetime64"),
        (np.ma.masked_equal([1, 2], 2), {}, "masked"),
        (Decimal("1e999999999"), {}, "digits"),
        ([[1], [2, 3]], {}, "different lengths"),
        (np.ones((1,) * 33), {}, "at most 32 dimensions"),
        (range(10**12), {}, "at most"),
        ([range(10**4)] * 10**4, {}, "at most"),
        (1, {"bound": -1}, "bound must be"),
        (0, {"bound": 0}, "bound must be"),
        (0, {"bound": 0.0}, "bound must be"),
        (1, {"decimals": 1.5}, "decimals must be"),
        (1, {"bound": 2**2000}, "larger key"),
    ],
)
def test_refusals_name_their_cause(key_for, value, options, cause):
    with pytest.raises(phe.Error, match=cause):
        key_for("paillier").encrypt(value, **options)


def test_errors_do_not_repeat_the_value(key_for):
    with pytest.raises(phe.Error) as raised:
        key_for("paillier").encrypt(987654, bound=10)
    assert "987654" not in str(raised.value)


def test_searching_schemes_never_round_unasked(key_for):
    with pytest.raises(phe.Error, match="decimals="):
        key_for("ec-elgamal").encrypt(1.5)


def test_modular_arithmetic_by_name(key_for):
    key = key_for("paillier")
    n = key.public_key.plaintext_modulus
    c = key.encrypt(-1, modular=True)
    assert key.decrypt(c) == n - 1
    assert key.decrypt((c + c) * n**2 + c * (n - 1) + 4) == 5
    for misuse in (lambda: c * 0.5, lambda: c + key.encrypt(1), lambda: key.encrypt(1) + c):
        with pytest.raises(phe.Error, match="modular"):
            misuse()
    with pytest.raises(phe.UnsupportedOperationError):
        key_for("okamoto-uchiyama").encrypt(1, modular=True)


NUMBERS = st.one_of(
    st.integers(-(2**63), 2**63),
    st.decimals(-(10**6), 10**6, places=4),
    st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    st.integers(-1000, 1000).map(lambda eighths: Fraction(eighths, 8)),
)
STEPS = st.tuples(
    st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]),
    NUMBERS,
    st.sampled_from(["encrypted", "right", "left"]),
    st.sampled_from([False, False, False, True]),  # through a file
)


@pytest.mark.parametrize("scheme", WIDE)
@given(start=NUMBERS, steps=st.lists(STEPS, max_size=12))
def test_random_programs_agree_with_fractions(key_for, scheme, start, steps):
    key = key_for(scheme)
    c, expected = key.encrypt(start), Fraction(str(start))
    for apply, number, side, stored in steps:
        if apply is operator.truediv and (not number or side == "left"):
            continue
        encrypted = side == "encrypted" and apply in (operator.add, operator.sub)
        operand, exact = key.encrypt(number) if encrypted else number, Fraction(str(number))
        try:
            c = phe.loads(phe.dumps(c), key) if stored else c
            c = apply(operand, c) if side == "left" else apply(c, operand)
        except (phe.CapacityError, phe.UnsupportedOperationError):
            continue
        expected = apply(exact, expected) if side == "left" else apply(expected, exact)
    assert key.decrypt(c, exact=True) == expected
    assert key.decrypt(c) in (expected, float(expected))


@pytest.mark.parametrize("options", [{"legacy": "1.13"}, {"precision": 2, "suppress": True}])
def test_numpys_print_options_change_no_number(key_for, options):
    key = key_for("paillier")
    with np.printoptions(**options):
        assert key.decrypt(key.encrypt(np.float32([7654.321]))).tolist() == [7654.321]
        assert key.decrypt(key.encrypt(1) * np.float32(7654.321)) == 7654.321
        assert key.decrypt(key.encrypt([np.array(0.1, "float16")])).tolist() == [0.1]


def test_rounding_that_is_negligible_or_asked_for(key_for):
    key = key_for("paillier")
    assert key.decrypt(key.encrypt([1.0, 1e-20])).tolist() == [1, 0]
    assert key.decrypt(key.encrypt(1e-20, decimals=18)) == 0
    assert key.decrypt(key.encrypt(1e-20, decimals=20)) == 1e-20
    assert key.decrypt(key.encrypt(0.126, bound=0.126, decimals=2)) == 0.13


@given(st.floats(-1e-6, 1e-6))
def test_a_small_float_keeps_six_digits_or_is_refused(key_for, value):
    key = key_for("paillier")
    try:
        found = key.decrypt(key.encrypt(value))
    except phe.Error:
        assert abs(value) < 1e-12
    else:
        assert found == pytest.approx(value, rel=1.001e-6, abs=0)


def test_a_millionth_is_where_unasked_rounding_stops(key_for):
    key = key_for("paillier")
    # 200,000.1 and 199,999.9 units round by 0.5 millionths; 200,000.3 would by 1.5.
    assert key.decrypt(key.encrypt([2.000001e-13, 1.999999e-13])).tolist() == [2e-13, 2e-13]
    for value in (2.000003e-13, 1.999997e-13):
        with pytest.raises(phe.Error, match="too small"):
            key.encrypt(value)


def test_the_edges_of_a_declaration(key_for):
    key = key_for("paillier")
    assert type(key.decrypt(key.encrypt(3, decimals=2))) is float
    assert type(key.decrypt(key.encrypt(3.0, decimals=0))) is float
    assert key.decrypt(key.encrypt(100.004, bound=100, decimals=2)) == 100
    assert key.decrypt(key.encrypt(1, bound=1) * 1024) == 1024
    assert (key.encrypt([1], bound=1) * 1024).encoding.bound == 1024
    assert key_for("ec-elgamal").encrypt(1, bound=2**40).encoding.bound == 2**40
    with pytest.raises(phe.CapacityError):
        key.encrypt(1.5, bound=2**1000)
    toy = phe.generate_key("benaloh", bits=512)
    assert toy.decrypt(toy.encrypt(5) * 200) == 1000
    full = key.encrypt([1, 1], bound=1, packed=True, headroom_bits=0)
    with pytest.raises(phe.CapacityError, match="slot"):
        full + full
