"""The groups against outside truth: Python's own pow, ecpy, OpenSSL and lightecc."""

import math
import random
import re
import shutil
import subprocess

import gmpy2
import pytest
from ecpy.curves import Curve as EcpyCurve
from hypothesis import given
from hypothesis import strategies as st

import phe
from phe.math.curve_checks import checked_group
from phe.math.discrete_log import SmallLog
from phe.math.fixed_base import FixedBase
from phe.math.groups import SignedResidues, Units
from phe.math.multi_power import multi_power
from phe.math.named_curves import find_curve
from phe.math.paillier_log import OnePlus
from phe.math.power_units import PowerUnits
from phe.math.safe_primes import EXPONENT_BITS, safe_prime

PRIME = 2**127 - 1
ECPY_NAMES = [name for name in EcpyCurve.get_curve_names() if not name.startswith("Curve")]


@pytest.fixture
def openssl(need):
    need("openssl", shutil.which("openssl") or "")
    return lambda *arguments, text=None: (
        subprocess.run(
            ["openssl", *arguments], input=text, capture_output=True, text=True, check=True
        ).stdout
    )


@given(st.integers(1, 300), st.integers(0, 3000), st.integers(-(2**310), 2**310), st.randoms())
def test_fixed_base_tables(bits, expected_uses, any_exponent, rng):
    table = FixedBase(Units(PRIME), gmpy2.mpz(3), bits, max_megabytes=1)
    table.expect(expected_uses)
    for exponent in (0, 2**bits - 1, 2**bits, rng.getrandbits(bits), any_exponent):
        assert table.pow(exponent) == pow(3, exponent, PRIME)


def test_tables_wait_until_use_repays_them():
    table = FixedBase(Units(PRIME), gmpy2.mpz(3), 1536, max_megabytes=1)
    table.pow(5)
    assert table._powers is None
    table.expect(10**7)
    assert 1000 < table._powers[0].entries < 10**6 / 260


def test_tables_grow_under_many_small_batches():
    table = FixedBase(Units(PRIME), gmpy2.mpz(3), 1536, max_megabytes=1)
    for _ in range(100):
        table.expect(3)
        assert [table.pow(exponent) for exponent in range(3)] == [1, 3, 9]
    assert table._powers[0].entries > 1000


@given(st.integers(0, 300), st.integers(0, 70), st.randoms(use_true_random=False))
def test_multi_power(count, bits, rng):
    rng = random.Random(rng.random())
    bases = [rng.randrange(1, PRIME) for _ in range(count)]
    exponents = [rng.randint(-(2**bits), 2**bits) for _ in range(count)]
    expected = math.prod(map(pow, bases, exponents, [PRIME] * count)) % PRIME
    assert multi_power(Units(PRIME), bases, exponents) == expected


@given(
    st.lists(st.tuples(st.integers(1, 300), st.integers(0, 3000)), min_size=2, max_size=2),
    st.integers(-5, 2**300),
    st.integers(-(2**20), 2**20),
)
def test_two_tables_in_one_pass(sizes, first, second):
    tables = []
    for base, (bits, expected_uses) in zip((3, 5), sizes, strict=True):
        tables.append(FixedBase(Units(PRIME), gmpy2.mpz(base), bits, max_megabytes=1))
        tables[-1].expect(expected_uses)
    for a, b in ((first, second), (first % 2 ** sizes[0][0], second % 2 ** sizes[1][0])):
        assert tables[0].pow_times(a, tables[1], b) == pow(3, a, PRIME) * pow(5, b, PRIME) % PRIME


@given(st.integers(1, 4), st.integers(0, 500), st.integers(0, 2**200 - 1))
def test_short_table_entries_give_the_same_powers(s, expected_uses, exponent):
    n, base = PRIME * (2**89 - 1), 7**300
    group = PowerUnits(OnePlus(n, s))
    table = FixedBase(group, group.from_integers([base % n ** (s + 1)]), 200, max_megabytes=1)
    table.expect(expected_uses)
    assert group.join(table.pow(exponent)) == pow(base, exponent, n ** (s + 1))


@pytest.mark.parametrize("name", ["residues", "secp256k1", "P-224"])
def test_small_logarithms_at_every_boundary(name):
    group = (
        SignedResidues(safe_prime(768)) if name == "residues" else checked_group(find_curve(name))
    )
    log, target = SmallLog(group, group.generator), group.pow(group.generator, -700)
    for value in range(-700, 700):
        assert log.find(target, max(1, abs(value))) == value
        target = group.mul(target, group.generator)
    # A new table grows during each of these searches, which must leave no gap.
    for value in [0, 63, 64, -63, -64, -65, 127, *range(-2500, 7000, 29), 10**7, -(10**7)]:
        target = group.pow(group.generator, value)
        assert SmallLog(group, group.generator).find(target, max(1, abs(value))) == value
    with pytest.raises(phe.CapacityError, match="damaged"):
        log.find(group.pow(group.generator, 10**9), 10**5)


@pytest.mark.parametrize("name", ["secp256k1", "secp224r1", "secp256r1", "secp384r1", "secp521r1"])
def test_native_multiplication_against_ecpy(name):
    theirs, group = EcpyCurve.get_curve(name), checked_group(find_curve(name))
    assert group.backend != "gmpy2"
    rng, order = random.Random(0), theirs.order
    point = rng.randrange(order) * theirs.generator
    base = gmpy2.mpz(point.x), gmpy2.mpz(point.y)
    for exponent in (1, 2, order - 2, order - 1, *(rng.randrange(order) for _ in range(4))):
        power, expected = group.inverse_power(exponent), (order - exponent) * point
        assert (power(base), power(None)) == ((expected.x, expected.y), None)
    assert group.pow(base, order) is None
    tables = [FixedBase(group, base, order.bit_length(), max_megabytes=1) for _ in range(2)]
    for table in tables:
        table.expect(100)
    assert tables[0].pow_times(order - 5, tables[1], 5) is None


@pytest.mark.parametrize("bits", EXPONENT_BITS)
def test_safe_primes(openssl, bits):
    prime = safe_prime(bits)
    if bits < 1536:  # OpenSSL no longer names these
        assert gmpy2.is_prime(prime)
        assert gmpy2.is_prime(prime // 2)
        assert f"{prime:X}".startswith("FFFFFFFFFFFFFFFFC90FDAA22168C234")
        return
    name = "modp_1536" if bits == 1536 else f"ffdhe{bits}"
    pem = openssl("genpkey", "-genparam", "-algorithm", "DH", "-pkeyopt", f"group:{name}")
    assert f":{prime:X}\n" in openssl("asn1parse", text=pem)


@pytest.mark.parametrize("name", ECPY_NAMES)
def test_prime_curves_against_ecpy(name):
    theirs, group = EcpyCurve.get_curve(name), checked_group(find_curve(name))
    a, b = (random.Random(seed).randrange(theirs.order) for seed in (1, 2))
    expected = a * theirs.generator + b * theirs.generator
    table = FixedBase(group, group.generator, theirs.order.bit_length(), max_megabytes=1)
    table.expect(50)
    assert group.mul(group.pow(group.generator, a), table.pow(b)) == (expected.x, expected.y)


@pytest.mark.parametrize("name", ["sect163k1", "sect233k1", "sect283k1", "sect409k1", "sect571k1"])
def test_binary_curves_against_openssl(openssl, name):
    text = openssl("ec", "-text", "-noout", text=openssl("ecparam", "-name", name, "-genkey"))
    secret, point = (
        re.sub(r"[\s:]", "", re.search(rf"{label}:\n((?: .*\n)+)", text)[1])
        for label in ("priv", "pub")
    )
    half = len(point) // 2 + 1
    group = checked_group(find_curve(name))
    expected = int(point[2:half], 16), int(point[half:], 16)
    assert group.pow(group.generator, int(secret, 16)) == expected


@pytest.mark.parametrize(
    ("curve", "bits", "security"),
    [
        ("MNT3-1", 160, 80),
        ("P-224", 224, 112),
        ("secp256k1", 256, 128),
        ("P-384", 384, 192),
        ("P-521", 521, 256),
        ("Ed25519", 255, 126),
        ("K-163", 163, 78),
    ],
)
def test_every_curve_form_encrypts(curve, bits, security):
    key = phe.generate_key("ec-elgamal", curve=curve)
    assert (key.bits, key.security) == (bits, security)
    key = phe.loads(phe.dumps(key))
    c = key.encrypt(1) + key.encrypt(2) + key.encrypt(3)
    assert [key.decrypt(x) for x in (c, c - c, 0 * c, -c)] == [6, 0, 0, -6]
    nothing = c - c
    nothing.fresh = True  # so that the identity itself is stored
    assert key.decrypt(phe.loads(phe.dumps(nothing), key)) == 0


def test_lightecc_curves_report_their_real_security(need):
    need("lightecc")
    # Published estimates of the attack through the pairing: 100 to 103 bits, and 117 to 126.
    assert phe.generate_key("ec-elgamal", curve="bn254").security == 102
    assert phe.generate_key("ec-elgamal", curve="bls12-381").security == 123
    assert phe.generate_key("ec-elgamal", curve="jubjub").security == 126
    assert phe.generate_key("ec-elgamal", curve="b163").security == 81
    with pytest.raises(phe.Error, match="at least 96 bits"):
        phe.generate_key("ec-elgamal", curve="test-curve")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("P-256", {"modulus": 2**256 + 1}, "not prime"),
        ("P-256", {"a": 0, "b": 0}, "singular"),
        ("P-256", {"b": 5}, "not on the curve"),
        ("P-256", {"order": 2**255 - 19}, "stated order"),
        ("P-256", {"order": 2**255}, "order is not prime"),
        ("P-256", {"form": "hessian"}, "form"),
        ("P-256", {"a": 1.5}, "integers"),
        ("K-163", {"modulus": 2**163 + 1}, "irreducible"),
        ("Ed25519", {"generator": (0, 1)}, "stated order"),
    ],
)
def test_own_parameters_are_validated(name, change, cause):
    curve = find_curve(name)
    assert phe.generate_key("ec-elgamal", curve=curve).bits in (163, 255, 256)
    with pytest.raises(phe.Error, match=cause):
        phe.generate_key("ec-elgamal", curve=curve._replace(**change))


def test_points_outside_the_subgroup_are_refused():
    group = checked_group(find_curve("Ed25519"))
    order_two = (0, group.modulus - 1)
    for point in (order_two, group.mul(group.generator, order_two), (1, 1), (group.modulus, 1)):
        with pytest.raises(phe.Error):
            group.from_integers(point)
