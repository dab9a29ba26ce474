"""The vector engine against Python's integers and the single-value code, on every path here."""

import math
import random
import subprocess
import sys

import numpy as np
import pytest
from gmpy2 import mpz
from hypothesis import given, settings
from hypothesis import strategies as st

import phe
from phe.math import exponents, lanes
from phe.math.curve_checks import checked_group
from phe.math.fixed_base import FixedBase
from phe.math.groups import Residues, Units
from phe.math.lanes.paths import IFMA, PATHS, PORTABLE, TILE, serves
from phe.math.many import Many
from phe.math.multi_power import multi_powers
from phe.math.named_curves import find_curve

# The kit installs numba on x86-64 Linux and Windows only.
elements = pytest.importorskip("phe.math.lanes.elements")
Ring = pytest.importorskip("phe.math.lanes.ring").Ring
Recorder = pytest.importorskip("phe.math.lanes.programs").Recorder

PRIME = 2**521 - 1
HERE = sorted({PORTABLE.name, (elements.checked_kind("").path or PORTABLE).name})
CURVES = ["secp256k1", "secp256r1", "secp384r1", "ed25519"]


@pytest.fixture(params=HERE)
def path(request, monkeypatch):
    monkeypatch.setenv("PHE_BACKEND", request.param)
    return PATHS[request.param]


@pytest.fixture
def kind(path):
    return lanes.engine(Residues(PRIME))


def edge_residues(root, power, limb_bits):
    modulus, rng = root**power, random.Random(root)
    full = [(1 << bits) - 1 for bits in range(limb_bits, modulus.bit_length(), 3 * limb_bits)]
    edges = [0, 1, 2, root - 1, root, root + 1, modulus - root, modulus - 2, modulus - 1, *full]
    return [edge % modulus for edge in edges] + [rng.randrange(modulus) for _ in range(9)]


def worked(recorder, subtracts):
    a, b = recorder.load(0), recorder.load(1)
    results = [a * b, a * a, (square := a * a) * square * b]
    return results + ([a + b, a - b, (a - b - b) * (a + b + b)] if subtracts else [])


@pytest.mark.parametrize("power", [1, 2, 3, 9])
@pytest.mark.parametrize("tiles", [1, 2, 3, 12])
@pytest.mark.parametrize("shape", ["all ones", "nearly a power of two", "one bit more"])
def test_products_are_exact_at_the_longest_modulus_of_each_size(path, power, tiles, shape):
    bits = tiles * TILE * path.limb_bits - (4 if power == 1 else 12)
    root = {"all ones": 2**bits - 1, "nearly a power of two": 2 ** (bits - 1) + 1}.get(
        shape, 2**bits + 1
    )
    ring, modulus = Ring(root, power, path), root**power
    xs = edge_residues(root, power, path.limb_bits)
    for ys in xs, xs[::-1]:
        rows = ring.evaluate(worked, [ring.from_integers(xs), ring.from_integers(ys)], power == 1)
        expected = [
            value % modulus
            for x, y in zip(xs, ys, strict=True)
            for value in (x * y, x * x, x**4 * y, x + y, x - y, x * x - 4 * y * y)[
                : 6 if power == 1 else 3
            ]
        ]
        assert ring.to_integers(rows.reshape(-1, ring.width)) == expected


def test_no_column_overflows_at_the_longest_modulus_served(path):
    bits = max(b for b in range(100, 40_000) if serves(path, 2**b - 1, 2))
    ring = Ring(root := 2**bits - 1, 2, path)
    rows = np.full((2, ring.width), (1 << path.limb_bits) - 1, path.stored_as)
    rows[:, ring.size - 1 :: ring.size] >>= 12  # every digit is all ones
    (x, _), found = ring.to_integers(rows), ring.evaluate(worked, [rows, rows], False)
    assert ring.to_integers(found.reshape(-1, ring.width))[:2] == [x * x % root**2] * 2


def test_the_kernel_is_never_sent_outside_an_array(path):
    ring = Ring(PRIME, 1, path)
    rows = ring.from_integers([1, 2, 3])
    for other in rows[:2], (rows, np.array([0, 1, 3])), (rows, np.array([0, -1, 2])):
        with pytest.raises(IndexError):
            ring.evaluate(worked, [rows, other], False)


@pytest.mark.parametrize("count", [0, 1, 3, 16, 17, 300])
def test_inverses(kind, count):
    numbers = [mpz(random.Random(at).randrange(1, PRIME)) for at in range(count)]
    assert list(kind(Units(PRIME), numbers).inverses()) == [pow(x, -1, PRIME) for x in numbers]


@pytest.mark.parametrize("power", [1, 2, 3])
def test_reduction_to_a_secret_prime(kind, power):
    n = PRIME * (2**607 - 1)
    numbers = list(map(mpz, edge_residues(n, power, kind.path.limb_bits)))
    for lower in range(1, power + 1):
        found = kind(Residues(n, power), numbers).reduced(Residues(PRIME, lower))
        assert list(found) == [x % PRIME**lower for x in numbers]


@pytest.mark.parametrize("name", CURVES)
def test_curves_with_their_exceptional_pairs(kind, name):
    group = checked_group(find_curve(name))
    point = lambda k: group.pow(group.generator, k % group.order)  # noqa: E731
    scalars = [0, 1, -1, 2, -2, 12345, 2**200]
    pairs = [(a, b) for a in scalars for b in scalars]
    firsts, seconds = (kind(group, [point(pair[at]) for pair in pairs]) for at in (0, 1))
    assert list(firsts * seconds) == [point(a + b) for a, b in pairs]
    assert list(firsts.inverses()) == [point(-a) for a, _ in pairs]
    assert list(firsts.powers([b for _, b in pairs])) == [point(a * b) for a, b in pairs]
    few = kind(group, list(map(point, scalars)))
    secrets = [1, 2, group.order - 1, group.order // 2, group.order // 3, 2**128, 7**77]
    for k in secrets:
        assert list(few.secret_pow(k)) == [point(a * k) for a in scalars]
    for k in 0, 1, -5, group.order:
        assert list(few.pow(k)) == [point(a * k) for a in scalars]


@pytest.mark.parametrize("upcoming", [1, 300, 10**6])
@pytest.mark.parametrize("bits", [5, 64, 275])
def test_fixed_powers(kind, bits, upcoming):
    base, rng = FixedBase(Units(PRIME), mpz(3), bits, max_megabytes=1), random.Random(bits)
    powers = [0, 1, -1, 2**bits - 1, *(rng.getrandbits(bits) for _ in range(20))]
    for each in powers, [*powers, -(2**bits)]:
        assert list(kind.signed_powers(base, each, upcoming)) == [pow(3, k, PRIME) for k in each]


@pytest.mark.parametrize("backend", ["gmpy2", *HERE])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(0, 400), st.integers(1, 9), st.integers(0, 140), st.randoms(use_true_random=True)
)
def test_sums_of_powers_in_bins(backend, terms, count, bits, rng):
    kind = Many if backend == "gmpy2" else elements.checked_kind(backend)
    bases = [mpz(rng.randrange(1, PRIME)) for _ in range(terms)]
    weights = [rng.randint(-(2**bits) * (bits % 2), 2**bits) for _ in bases]
    bins = np.array([rng.randrange(count) for _ in bases], np.intp)
    expected = [1] * count
    for base, weight, at in zip(bases, weights, bins, strict=True):
        expected[at] = expected[at] * pow(base, weight, PRIME) % PRIME
    assert list(multi_powers(kind(Units(PRIME), bases), weights, bins, count)) == expected


@pytest.mark.parametrize("length", [1, 2, 3, 7, 42])
def test_running_and_joined_products(kind, length):
    numbers = list(map(mpz, range(2, 44 - 42 % length)))
    runs = [numbers[at : at + length] for at in range(0, len(numbers), length)]
    for each in kind, Many:
        many = each(Units(PRIME), numbers)
        running = [math.prod(run[: at + 1]) % PRIME for run in runs for at in range(length)]
        joined = [math.prod(pow(x, 8**at, PRIME) for at, x in enumerate(run)) for run in runs]
        assert list(many.running_products(length)) == running
        assert list(many.joined(length, 3)) == [x % PRIME for x in joined]


@pytest.mark.parametrize("limit", [2, 6, 256, 257, 0x10100])
def test_random_exponents_cover_their_range_and_no_more(limit):
    matrix = exponents.random_below(limit, 30 * limit)
    drawn = np.bincount(exponents.digits(matrix, 32, 1).ravel().astype(np.intp))
    assert (drawn[0], len(drawn), np.count_nonzero(drawn)) == (0, limit, limit - 1)


@pytest.mark.parametrize("scheme", sorted(set(phe.SCHEMES) - {"goldwasser-micali"}))
def test_each_path_reads_what_the_other_wrote(key_for, path, monkeypatch, scheme):
    key = key_for(scheme)
    adds = key.public_key.mathematics.operation == "addition"
    values = np.arange(1, 41) * (np.resize([1, -1], 40) if adds else 1)
    weights = np.arange(-20, 20)
    monkeypatch.setattr("phe.math.multi_power._FEWEST_POINTS", 0)

    def computed(v):
        if not adds:
            return [(v * v, values**2), (v[:3].prod(), 6)]
        return [
            (v + v[::-1], values + values[::-1]),
            (v - v, 0 * values),
            (3 - v * weights, 3 - values * weights),
            (v.sum(), values.sum()),
            (v @ weights, values @ weights),
        ]

    for writer, reader in (path.name, "gmpy2"), ("gmpy2", path.name):
        monkeypatch.setenv("PHE_BACKEND", writer)
        v = key.encrypt(values, bound=40)
        assert (v.backend == path.name) == (writer == path.name)
        texts = [(phe.dumps(result), expected) for result, expected in [(v, values), *computed(v)]]
        monkeypatch.setenv("PHE_BACKEND", reader)
        for text, expected in texts:
            assert np.array_equal(key.decrypt(phe.loads(text, key)), expected)
        again = phe.dumps(phe.loads(texts[0][0], key) * (2 if adds else v))
        assert np.array_equal(key.decrypt(phe.loads(again, key)), values * (2 if adds else values))


@pytest.mark.parametrize("scheme", ["paillier", "okamoto-uchiyama", "elgamal", "ec-elgamal"])
def test_lanes_draw_noise_as_long_as_single_values_do(key_for, path, monkeypatch, scheme):
    key, drawn, real = key_for(scheme), [], exponents.comb_digits
    spy = lambda matrix, *comb: drawn.append((matrix, comb)) or real(matrix, *comb)  # noqa: E731
    v = key.encrypt([3] * 64)
    assert len(set(v.cells)) == 64
    monkeypatch.setattr(exponents, "comb_digits", spy)
    noises = key.public_key.mathematics.noises
    for source, work in (
        (noises.fresh, lambda: key.encrypt([3] * 64)),
        (noises.uniform, v.rerandomize),
    ):
        work()
        matrix, comb = drawn[-1]
        single_bits = max(source.exponent() for _ in range(64)).bit_length()
        # A limit just above a power of two seldom yields its top bit.
        assert abs(exponents.bit_length(matrix) - single_bits) <= 1
        assert exponents.bit_length(matrix) <= math.prod(comb)
        assert len(np.unique(matrix, axis=0)) == len(matrix) >= 32


@pytest.mark.parametrize("curve", ["secp256k1", "secp256r1"])
def test_logarithms_far_apart_are_all_found(path, curve):
    key = phe.generate_key("ec-elgamal", curve=curve)
    values = np.random.default_rng(1).integers(-(2**21), 2**21, 700)
    assert np.array_equal(key.decrypt(key.encrypt(values)), values)


@pytest.mark.parametrize("curve", ["secp256k1", "secp256r1"])
def test_a_native_library_unmasks_where_it_is_quicker(monkeypatch, curve):
    monkeypatch.setenv("PHE_BACKEND", "portable")
    key, values = phe.generate_key("ec-elgamal", curve=curve), np.arange(-20, 20)
    array = key.encrypt(values)
    monkeypatch.setattr(elements.Lanes, "secret_pow", None)
    assert array.backend == "portable"
    assert np.array_equal(key.decrypt(array), values)


def test_a_value_past_its_bound_is_caught_in_lanes(key_for, path):
    key = key_for("paillier")
    v = key.encrypt([1] * 50 + [2**11, -1] + [1] * 50)  # in slots of 11 bits, these two cancel
    v.encoding = v.encoding._replace(bound=1000)
    with pytest.raises(phe.CapacityError):
        key.decrypt(v)


def spelt(group, elements):
    size = group.coordinate_bytes
    return [b"".join(int(x).to_bytes(size) for x in group.to_integers(e)) for e in elements]


def test_one_stranger_among_many_members_is_refused(key_for, kind):
    key = key_for("paillier")
    group = key.public_key.mathematics.group
    cases = [(group, group.identity, group.split(key.fields["p"]))]
    group = checked_group(find_curve("ed25519"))
    of_order_two = (mpz(0), group.modulus - 1)
    for stranger in of_order_two, group.mul(group.generator, of_order_two), (mpz(1), mpz(1)):
        cases.append((group, group.generator, stranger))
    scheme = key_for("boneh-goh-nissim").public_key.mathematics
    cases.append((scheme.group, scheme.g, scheme.group.mul(scheme.g, (mpz(0), mpz(0)))))
    for group, member, stranger in cases:
        members = [member, group.identity] * 10
        assert list(kind.from_bytes(group, spelt(group, members))) == members
        for each in kind, Many:
            with pytest.raises(phe.Error, match="does not belong"):
                each.from_bytes(group, spelt(group, [*members, stranger, member]))


def test_threads_give_each_value_its_own_place_and_noise(key_for, path, monkeypatch):
    monkeypatch.setenv("PHE_THREADS", "3")
    monkeypatch.setattr("phe.work._MOST_CHUNK_ITEMS", 40)
    monkeypatch.setattr("phe.work._FEWEST_SECONDS", 0)
    key, values = key_for("paillier"), np.arange(643) % 7
    v = key.encrypt(values)
    assert len(set(v.cells)) == len(values)
    assert np.array_equal(key.decrypt(v * values), values**2)
    assert key.decrypt(v @ values) == values @ values


def test_a_kernel_that_fails_its_check_is_not_used(monkeypatch):
    monkeypatch.setattr(elements.Lanes, "pow", lambda self, exponent: self)
    with pytest.warns(RuntimeWarning, match="failed its own check"):
        assert lanes._engine.__wrapped__(PORTABLE.name) is Many


@pytest.mark.parametrize(("variable", "value"), [("PHE_BACKEND", "gpu"), ("PHE_THREADS", "0")])
def test_a_wrong_setting_is_named(key_for, path, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    monkeypatch.setattr("phe.work._FEWEST_SECONDS", 0)
    with pytest.raises(phe.Error, match=variable):
        key_for("paillier").encrypt([1] * 50)


def printed_by(program):
    setup = "import os, sys; os.environ.pop('PHE_BACKEND', 0); import phe\n"
    return subprocess.check_output([sys.executable, "-c", setup + program], text=True).split()


JOBS = """
key = phe.generate_key("paillier")
small = key.encrypt(range(20)); key.decrypt(small + small)
print(small.backend, sys.modules.get("numba") is not None)
phe.math.lanes._forgone_seconds += 10
large = key.encrypt(range(20))
print(large.backend, key.decrypt((large + small).sum()))
"""


def test_only_a_long_job_starts_the_engine():
    default = elements.checked_kind("").path
    assert printed_by(JOBS) == ["gmpy2", "False", default.name if default else "gmpy2", "380"]


def test_everything_works_without_numba():
    assert printed_by("sys.modules['numba'] = None" + JOBS) == ["gmpy2", "False", "gmpy2", "380"]


def test_ifma_serves_every_key_size():
    assert serves(IFMA, 2**15360 - 1, 3)


def test_the_engine_is_not_started_against_the_setting_or_for_a_binary_curve(monkeypatch):
    assert lanes.engine(checked_group(find_curve("K-163"))) is Many
    monkeypatch.setenv("PHE_BACKEND", "gmpy2")
    assert lanes.engine(Residues(PRIME)) is Many


@pytest.mark.parametrize("bits", [1, 2, 5, 64, 1536])
def test_a_power_is_recorded_for_two_windows_whatever_its_length(path, monkeypatch, bits):
    group, recorded, real = Residues(2**607 - 1), [], Recorder.step
    numbers, exponent = list(range(2, 22)), random.Random(bits).getrandbits(bits) | 1 << bits - 1
    elements = lanes.engine(group)(group, numbers)
    monkeypatch.setattr(Recorder, "step", lambda *a, **k: recorded.append(1) or real(*a, **k))
    assert list(elements.secret_pow(exponent)) == [pow(x, exponent, 2**607 - 1) for x in numbers]
    assert len(recorded) < 150


@pytest.mark.parametrize("scheme", ["ec-elgamal", "okamoto-uchiyama"])
def test_small_plain_terms_are_embedded_in_lanes(key_for, path, monkeypatch, scheme):
    key, terms = key_for(scheme), np.arange(-20, 20)
    v = key.encrypt([3] * 40)
    monkeypatch.setattr(key.public_key.mathematics, "embed", None)
    total = v + terms
    monkeypatch.undo()
    assert np.array_equal(key.decrypt(total), terms + 3)
