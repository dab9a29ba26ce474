"""What a file shows to whoever reads it, the key holder included."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import gmpy2
import numpy as np
import pytest

import phe
from phe.documents import checksum
from phe.math.fixed_base import FixedBase
from phe.schemes.paillier import Paillier

ADDITIVE = [name for name, kind in phe.SCHEMES.items() if kind.operation == "addition"]
WITH_DECIMALS = ["paillier", "damgard-jurik", "okamoto-uchiyama", "benaloh", "rsa", "elgamal"]


def header(item):
    return json.loads(phe.dumps(item))["encoding"]


def sent(item, key):
    return phe.loads(phe.dumps(item), key)


def whole_plaintext(item, key):
    """Textbook Paillier decryption of the file's data, signed."""
    p, q = (int(key.fields[name]) for name in "pq")
    n, phi, c = p * q, (p - 1) * (q - 1), int(json.loads(phe.dumps(item))["data"], 16)
    plaintext = (pow(c, phi, n * n) - 1) // n * pow(phi, -1, n) % n
    return plaintext - n * (plaintext > n // 2)


def test_a_packed_sum_shows_no_slot(key_for):
    key = key_for("paillier")
    v = key.encrypt([11, 22, 33], packed=True)
    width = header(v)["slot_bits"]
    assert whole_plaintext(v, key) == 11 + (22 << width) + (33 << 2 * width)
    first, second = (whole_plaintext(v.sum(), key) for _ in range(2))
    assert first % (2**width - 1) == second % (2**width - 1) == 66
    assert min(map(abs, (first, second, first - second))) > 2 ** (width * 6 + 128)


@pytest.mark.parametrize("step", [lambda c, _: c, lambda c, _: c.rerandomize(), sent])
def test_a_packed_sum_shows_no_factor(key_for, step):
    key, factor = key_for("paillier"), 999_983
    total = step(key.encrypt([5, 6, 7], bound=100, packed=True).sum(), key)
    plaintexts = [whole_plaintext(total * factor, key) for _ in range(3)]
    assert math.gcd(*plaintexts) % factor
    assert key.decrypt(sent(total * factor, key)) == 18 * factor


def test_a_packed_running_total_has_room_for_its_masks(key_for):
    key = key_for("paillier")
    total = key.encrypt([100, 27], bound=127, packed=True, headroom_bits=1).sum()
    for _ in range(60):
        total = sent(-total, key)
    assert key.decrypt(total) == 127


def from_a_sender(key, element):
    """An encryption of zero whose noise the sender chose."""
    document = json.loads(phe.dumps(key.encrypt(0, bound=9, decimals=0)))
    document["data"] = f"{element:0{len(document['data'])}x}"
    return phe.loads(json.dumps(document | {"checksum": checksum(document)}), key)


@pytest.mark.parametrize("scheme", ["paillier", "okamoto-uchiyama"])
@pytest.mark.parametrize(
    "compute",
    [
        lambda c, key: c * 7,
        lambda c, key: key.encrypt(1) + c * 7,
        lambda c, key: (key.encrypt([1, 2]) + c).dot([2, 5]),
        lambda c, key: (c * 7).rerandomize(),
    ],
)
def test_a_senders_noise_does_not_survive(key_for, scheme, compute):
    """The key holder sees a Legendre symbol for each prime. All four pairs must occur."""
    key = key_for(scheme)
    n, primes = key.public_key.fields["n"], key.fields.values()
    c = from_a_sender(key, pow(2, n, n * n if scheme == "paillier" else n))
    elements = [int(json.loads(phe.dumps(compute(c, key)))["data"], 16) for _ in range(70)]
    assert len({tuple(gmpy2.legendre(each, p) for p in primes) for each in elements}) == 4


@pytest.mark.parametrize("scheme", WITH_DECIMALS)
@pytest.mark.parametrize("options", [{}, {"bound": 10**6}, {"bound": 60_000.5}])
def test_a_single_values_file_does_not_show_its_type(key_for, scheme, options):
    key = key_for(scheme)
    values = [52000, 52000.5, Decimal("0.25"), np.int8(3)]
    encrypted = [key.encrypt(value, **options) for value in values]
    programs = [lambda c: c, lambda c: c * c]
    if scheme in ADDITIVE:
        programs[1:] = [lambda c: c * 3 + 1, lambda c: c * 0.5 + 0.25 - encrypted[0]]
    for program in programs:
        texts = [phe.dumps(program(c)) for c in encrypted]
        shown = [json.loads(text) | {"data": len(text), "checksum": 0} for text in texts]
        assert shown == shown[:1] * len(values)
    found = [key.decrypt(sent(c, key)) for c in encrypted]
    assert (found, list(map(type, found))) == (values, [int, float, float, int])
    assert key.decrypt(sent(key.encrypt(2**64 - 1), key)) == 2**64 - 1
    assert type(key.decrypt(key.encrypt(2.0))) is float


def test_a_padded_integers_noise_is_no_power_of_ten(key_for):
    n = key_for("paillier").public_key.fields["n"]
    plain_noise = phe.PublicKey("paillier", {"n": n})
    data = (json.loads(phe.dumps(plain_noise.encrypt(5)))["data"] for _ in range(30))
    assert {gmpy2.jacobi(int(each, 16), n) for each in data} == {1, -1}


@pytest.mark.parametrize("scheme", ADDITIVE)
@pytest.mark.parametrize(
    "program",
    [lambda c, d: c / d, lambda c, d: c * Fraction(1, d), lambda c, d: c / d + c - Fraction(1, d)],
)
def test_a_divisor_stays_out_of_the_file(key_for, scheme, program):
    key, counts = key_for(scheme), (701, 703, 720)
    results = [program(key.encrypt(-6, bound=10), count) for count in counts]
    assert header(results[0]) == header(results[1]) == header(results[2])
    for result, count in zip(results, counts, strict=True):
        expected = program(Fraction(-6), count)
        assert key.decrypt(sent(sent(result, key) * 2, key), exact=True) == 2 * expected


def test_a_packed_quotient_hides_its_divisor_and_then_only_scales_and_sums(key_for):
    key = key_for("paillier")
    v = key.encrypt([3, -9], bound=10, packed=True)
    assert header(v / 701) == header(v / 703)
    received = sent(v / 701, key)
    assert key.decrypt(received).tolist() == [3 / 701, -9 / 701]
    assert key.decrypt(sent(received.mean(), key), exact=True) == Fraction(-3, 701)
    for misuse in (lambda: received + v, lambda: v - received, lambda: received / 3):
        with pytest.raises(phe.UnsupportedOperationError, match="divide last"):
            misuse()
    with pytest.raises(phe.Error, match="sealed_divisor"):
        phe.loads(phe.dumps(v / 701), key, like=v * 1.0)


def test_paillier_computes_on_with_hidden_divisors(key_for):
    key, exact = key_for("paillier"), np.array([Fraction(value) for value in range(-150, 150)])
    v = sent(key.encrypt(range(-150, 150)) / 7, key)
    other = sent(key.encrypt(1.5) / -11, key)
    assert key.decrypt(v.sum() + other + other, exact=True) == Fraction(-150, 7) - Fraction(3, 11)
    found = key.decrypt(sent((v[:3] - other) / 13, key), exact=True)
    assert found.tolist() == ((exact[:3] / 7 + Fraction(3, 22)) / 13).tolist()
    with pytest.raises(phe.Error, match="would drop"):
        _ = sent(key.encrypt(1, decimals=0) / 3, key).value


def test_dividing_by_numbers_without_a_common_denominator(key_for):
    key, spread = key_for("paillier"), np.random.default_rng(1).normal(size=60)
    exact = [3 / Fraction(str(each)) for each in spread]
    v = sent(key.encrypt([3] * 60) / spread, key)
    assert key.decrypt(v, exact=True).tolist() == exact
    assert key.decrypt(v[:4] @ [1, 2, 0, -1], exact=True) == exact[0] + 2 * exact[1] - exact[3]
    with pytest.raises(phe.CapacityError, match="multiply by floats"):
        v.sum()


@pytest.mark.parametrize(
    ("scheme", "uniform_bits"),
    [("paillier", 1024 + 128), ("elgamal", 1023), ("exponential-elgamal", 1023)],
)
def test_export_noise_covers_its_whole_group(key_for, monkeypatch, scheme, uniform_bits):
    """An encryption's short exponent would hide a computation only from those without the key."""
    key, drawn, real = key_for(scheme), [], FixedBase.pow
    monkeypatch.setenv("PHE_BACKEND", "gmpy2")  # test_lanes holds the engine to the same lengths
    v = key.encrypt([3] * 20)
    derived = v * v if scheme == "elgamal" else v + v
    monkeypatch.setattr(FixedBase, "pow", lambda self, x: drawn.append(x) or real(self, x))
    phe.dumps(derived)
    assert (len(set(drawn)), max(drawn).bit_length()) == (20, uniform_bits)


@pytest.mark.parametrize("foreign", [False, True])
def test_padding_never_stands_in_for_rerandomising(key_for, monkeypatch, foreign):
    key, calls, real = key_for("paillier"), [], Paillier.hiding_noise
    start = from_a_sender(key, 1) if foreign else 0
    derived = key.encrypt(2) * 3 + start
    derived = derived.rerandomize() if foreign else derived
    monkeypatch.setattr(Paillier, "hiding_noise", lambda *a: calls.append(a[-1]) or real(*a))
    phe.dumps(key.encrypt(2))
    assert calls == []
    phe.dumps(derived)
    assert calls == [foreign]


def test_bounds_of_quotients_hold_at_their_extremes(key_for):
    key = key_for("paillier")
    first, second = (sent(key.encrypt(128, bound=128, decimals=0) / d, key) for d in (127, 256))
    assert key.decrypt(first + 128, exact=True) == Fraction(128, 127) + 128
    assert key.decrypt(key.encrypt(128, bound=128) + first, exact=True) == Fraction(128, 127) + 128
    assert key.decrypt(sent(key.encrypt(1, decimals=0) / 256, key) + second) == 129 / 256
    with pytest.raises(phe.CapacityError, match="divide last"):
        first * 2**1012  # the numerator alone would fit
