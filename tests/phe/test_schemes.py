"""One conformance suite over all schemes, then what is particular to each."""

import math
import operator
import random

import gmpy2
import pytest
from cryptography.hazmat.primitives.asymmetric import padding, rsa

import phe

ALL = list(phe.SCHEMES)
OPERATORS = {"addition": operator.add, "multiplication": operator.mul, "exclusive or": operator.xor}


@pytest.mark.parametrize("scheme", ALL)
def test_homomorphic_operation(key_for, scheme):
    key, combine = key_for(scheme), OPERATORS[phe.SCHEMES[scheme].operation]
    rng = random.Random(1)
    for _ in range(12):  # past the point where tables take over
        a, b = rng.randrange(1, 2**18), rng.randrange(1, 2**18)
        assert key.decrypt(combine(key.encrypt(a), key.encrypt(b))) == combine(a, b)


@pytest.mark.parametrize("scheme", ALL)
def test_other_operations_raise_with_the_papers_message(key_for, scheme):
    c, kind = key_for(scheme).encrypt(3), phe.SCHEMES[scheme]
    for name, combine in OPERATORS.items():
        if name != kind.operation and (name, scheme) != ("multiplication", "boneh-goh-nissim"):
            message = f"^{kind.title} is not homomorphic with respect to the {name}$"
            with pytest.raises(phe.UnsupportedOperationError, match=message):
                combine(c, c)


@pytest.mark.parametrize("scheme", [name for name in ALL if name != "rsa"])
def test_encryption_and_rerandomising_are_random(key_for, scheme):
    key = key_for(scheme)
    texts = set()
    for _ in range(2):
        random.seed(0)
        c = key.encrypt(5)
        texts |= {phe.dumps(c), phe.dumps(c.rerandomize())}
    assert len(texts) == 4
    assert key.decrypt(c.rerandomize()) == 5


@pytest.mark.parametrize("scheme", ALL)
def test_mixed_and_wrong_keys(key_for, scheme):
    key, other = key_for(scheme), key_for(scheme, twin=True)
    with pytest.raises(phe.KeyMismatchError, match="different keys"):
        OPERATORS[phe.SCHEMES[scheme].operation](key.encrypt(1), other.encrypt(1))
    with pytest.raises(phe.KeyMismatchError, match="wrong key"):
        other.decrypt(key.encrypt(1))
    with pytest.raises(phe.Error, match="private key"):
        key.public_key.decrypt(key.encrypt(1))


@pytest.mark.parametrize("scheme", ALL)
def test_default_is_128_bits(scheme):
    key = phe.generate_key(scheme)
    assert (key.security, key.bits) == (128, 256 if scheme == "ec-elgamal" else 3072)
    assert key.insecure == (scheme == "rsa")
    assert key.decrypt(key.encrypt(200_001)) == 200_001


@pytest.mark.parametrize("scheme", ["rsa", "paillier", "okamoto-uchiyama", "naccache-stern"])
@pytest.mark.parametrize("bits", [512, 777, 1025])
def test_modulus_has_exactly_the_stated_length(scheme, bits):
    for _ in range(4):
        key = phe.generate_key(scheme, bits=bits)
        assert key.public_key.fields["n"].bit_length() == bits
    assert key.decrypt(key.encrypt(77)) == 77


def test_small_keys_say_that_they_are_insecure():
    with pytest.warns(phe.InsecureKeyWarning, match="insecure"):
        key = phe.generate_key("rsa", bits=512)
    assert key.security < 64
    assert "insecure" in repr(key)
    assert "deterministic" in repr(key.public_key)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("Damgård–Jurik", "damgard-jurik"),
        ("Goldwasser--Micali", "goldwasser-micali"),
        ("EllipticCurve-ElGamal", "ec-elgamal"),
        ("Elliptic Curve ElGamal", "ec-elgamal"),
        ("Exp. ElGamal", "exponential-elgamal"),
        ("NaccacheStern", "naccache-stern"),
    ],
)
def test_spellings(spelling, name):
    assert phe.scheme_name(spelling) == name


@pytest.mark.parametrize(
    ("scheme", "options", "cause"),
    [
        ("pailier", {}, "did you mean paillier"),
        ("paillier", {"security": 100}, "security must be"),
        ("paillier", {"bits": 256}, "bits must be"),
        ("paillier", {"bits": 10**9}, "bits must be"),
        ("paillier", {"bits": "2048"}, "bits must be"),
        ("paillier", {"bits": 1024, "security": 128}, "do not give"),
        ("paillier", {"curve": "P-256"}, "takes no curve"),
        ("elgamal", {"security": 256}, "no standard group"),
        ("ec-elgamal", {"curve": "P-224", "security": 128}, "gives 112"),
        ("ec-elgamal", {"curve": "Curve25519"}, "Ed25519"),
    ],
)
def test_bad_requests(scheme, options, cause):
    with pytest.raises(phe.Error, match=cause):
        phe.generate_key(scheme, **options)


def test_rsa_inverts_openssl_signatures(key_for):
    key = key_for("rsa")
    p, q = (int(key.fields[name]) for name in "pq")
    d = pow(65537, -1, math.lcm(p - 1, q - 1))
    numbers = rsa.RSAPublicNumbers(65537, p * q)
    theirs = rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), numbers)
    padded = int.from_bytes(b"\0\2" + b"\7" * 120 + b"\0hello")
    ours = key.encrypt(padded, bound=2**1015).value.to_bytes(128)
    assert theirs.private_key().decrypt(ours, padding.PKCS1v15()) == b"hello"


@pytest.mark.parametrize("s", [1, 2, 3])
def test_damgard_jurik_against_the_definition(s):
    key = phe.generate_key("damgard-jurik", bits=512, s=s)
    p, q = (int(key.fields[name]) for name in "pq")
    n, phi = p * q, (p - 1) * (q - 1)
    assert (p % 4, q % 4, math.gcd(p - 1, q - 1)) == (3, 3, 2)
    key.public_key.precompute(5000)
    message = -(n**s // 3)
    c = key.encrypt(message, bound=n**s // 2)
    assert pow(c.value, phi, n ** (s + 1)) == pow(1 + n, message * phi, n ** (s + 1))
    assert key.decrypt(c) == message


def test_paillier_noise_exponent_is_half_of_n(key_for):
    noises = key_for("paillier").public_key.mathematics.noises
    (short,), (uniform,) = noises.fresh.bases, noises.uniform.bases
    assert (short.exponent_bits, uniform.exponent_bits) == (512, 1024 + 128)


def test_elgamal_exports_the_smaller_sign_and_refuses_zero(key_for):
    key = key_for("elgamal")
    p = key.public_key.fields["p"]
    assert all(part <= p // 2 for m in range(1, 30) for part in key.encrypt(m).value)
    for value in (0, -1):
        with pytest.raises(phe.Error, match="positive"):
            key.encrypt(value)
    assert phe.generate_key("elgamal", security=192).bits == 8192


def test_okamoto_uchiyama_never_answers_near_p(key_for):
    key = key_for("okamoto-uchiyama")
    scheme, p = key.public_key.mathematics, int(key.fields["p"])
    assert scheme.capacity < p >> 128
    forged = key.encrypt(0, bound=scheme.capacity)
    for message in (p >> 100, p // 2, 2**1000):
        forged.cells = [scheme.embed(message, 1)]
        with pytest.raises(phe.CapacityError):
            key.decrypt(forged)


@pytest.mark.parametrize("scheme", ["paillier", "okamoto-uchiyama"])
@pytest.mark.parametrize("values", [[1, 2 + 2**8, 3, 4], [1 + 2**8, 2, 3 - 2**8, 4]])
def test_values_that_spill_into_their_neighbours_are_caught(key_for, scheme, values):
    key = key_for(scheme)
    forged = key.encrypt(values)
    forged.encoding = key.encrypt([1], bound=127).encoding
    with pytest.raises(phe.CapacityError):
        key.decrypt(forged)


def test_goldwasser_micali_widths(key_for):
    key = key_for("goldwasser-micali")
    assert len(key.encrypt(0).value) == len(key.encrypt(2**64 - 1).value) == 64
    assert key.decrypt(key.encrypt(5, bound=7) ^ key.encrypt(2**40) ^ 3) == 2**40 + 6
    with pytest.raises(phe.Error, match="zero or positive"):
        key.encrypt(-1)
    with pytest.raises(phe.Error, match="only integers"):
        key.encrypt(1.0)


@pytest.mark.parametrize("scheme", ["benaloh", "naccache-stern"])
def test_higher_residue_generator_passes_every_prime(key_for, scheme):
    key = key_for(scheme)
    n, g, sigma = (key.public_key.fields[name] for name in ("n", "g", "sigma"))
    phi = (key.fields["p"] - 1) * (key.fields["q"] - 1)
    primes = [prime for prime in range(3, 300) if gmpy2.is_prime(prime) and sigma % prime == 0]
    assert math.prod(primes) == sigma
    assert 245 < sigma.bit_length() <= 256
    assert all(pow(g, phi // prime, n) != 1 for prime in primes)


def test_bgn_multiplies_once(key_for):
    key = key_for("boneh-goh-nissim")
    a, b = key.encrypt(-12), key.encrypt(3.5, decimals=1)
    product = 2 * (a * b) + a + 4
    assert key.decrypt(product) == key.decrypt(product.rerandomize()) == -92
    assert key.decrypt(phe.loads(phe.dumps(product), key)) == -92
    assert key.decrypt(key.encrypt([1, 2]) @ key.encrypt([3, 4])) == 11
    assert key.decrypt(a * (a - a)) == 0
    with pytest.raises(phe.UnsupportedOperationError, match="only one multiplication"):
        product * a


@pytest.mark.parametrize("scheme", ["rsa", "elgamal"])
def test_products_raise_before_they_wrap(key_for, scheme):
    key = key_for(scheme)
    assert key.decrypt(key.encrypt(1.5) * key.encrypt(4)) == 6
    assert key.decrypt(key.encrypt([2] * 100, bound=2).prod()) == 2**100
    for count in (17, 1000):
        with pytest.raises(phe.CapacityError, match="bound="):
            key.encrypt([2] * count).prod()


def test_search_stops_at_its_window(key_for, monkeypatch):
    key = key_for("ec-elgamal", twin=True)
    with pytest.raises(phe.CapacityError, match="searching"):
        key.encrypt(1, bound=2**50)
    monkeypatch.setattr("phe.math.discrete_log.WINDOW_BITS", 24)
    with pytest.raises(phe.CapacityError, match="search window"):
        key.decrypt(key.encrypt(2**30))


@pytest.mark.parametrize("scheme", [name for name in ALL if not phe.SCHEMES[name].searches])
def test_a_scheme_states_the_room_that_its_keys_have(key_for, scheme):
    key = key_for(scheme)
    largest = 2 ** phe.SCHEMES[scheme].result_bits(key.security) - 1
    assert key.decrypt(key.encrypt(largest, bound=largest)) == largest
    with pytest.raises(phe.CapacityError):
        key.encrypt(1, bound=8 * largest)
