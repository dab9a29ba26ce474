"""LightPHE's formulas on GMP, with a switch for each later stage. For timing only: not hardened."""

import math
import random
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from itertools import accumulate, count, repeat
from typing import Any, NamedTuple

from gmpy2 import invert, mpz

from phe.math.safe_primes import EXPONENT_BITS
from phe_carbon.studies.ablation.stages import PRECOMPUTED, SEARCH, SHORT
from phe_carbon.studies.common.library import PLAINTEXT_BITS

Numbers = Mapping[str, Any]  # a `phe` key's, public and private
Stages = Collection[str]


class Cipher(NamedTuple):
    encrypt: Callable[[int], Any]
    decrypt: Callable[[Any], int]


class Group(NamedTuple):
    one: Any
    mul: Callable[[Any, Any], Any]
    pow: Callable[[Any, int], Any]


def residues(modulus: int) -> Group:
    return Group(mpz(1), lambda a, b: a * b % modulus, lambda a, e: pow(a, e, modulus))


def _first_powers(group: Group, base: Any, how_many: int) -> list[Any]:
    return list(accumulate(repeat(base, how_many - 1), group.mul, initial=group.one))


def powers_of(group: Group, base: Any, bits: int, stages: Stages) -> Callable[[int], Any]:
    """Precomputed, a power takes one product for each byte of its exponent, and no squaring."""
    if PRECOMPUTED not in stages:
        return lambda exponent: group.pow(base, exponent)
    rows: list[list[Any]] = []
    while 8 * len(rows) < bits:
        rows.append(_first_powers(group, rows[-1][256] if rows else base, 257))
    return lambda exponent: reduce(
        group.mul, map(list.__getitem__, rows, exponent.to_bytes(len(rows), "little"))
    )


def logarithm(group: Group, base: Any, stages: Stages) -> Callable[[Any], int]:
    """LightPHE's scan, which computes each candidate afresh, or else baby-step giant-step."""
    if SEARCH not in stages:
        return lambda target: next(m for m in count(1) if group.pow(base, m) == target)
    width = 1 << PLAINTEXT_BITS // 2
    babies = {power: log for log, power in enumerate(_first_powers(group, base, width))}
    stride = group.pow(base, -width)

    def find(target: Any) -> int:
        giants = enumerate(accumulate(repeat(stride, width), group.mul, initial=target))
        return next(width * at + babies[giant] for at, giant in giants if giant in babies)

    return find


def _by_remainders(p: int, q: int, modulo: Callable[[Any, int], int]) -> Callable[[Any], int]:
    """Decrypts `modulo` each prime, and joins the two by the Chinese remainder theorem."""
    inverse = invert(q, p)

    def decrypt(ciphertext: Any) -> int:
        low = modulo(ciphertext, q)
        return low + q * ((modulo(ciphertext, p) - low) * inverse % p)

    return decrypt


def rsa(key: Numbers, stages: Stages) -> Cipher:
    n, p, q = key["n"], key["p"], key["q"]
    long = (e for e in count(random.randrange(n // 2)) if math.gcd(e, (p - 1) * (q - 1)) == 1)
    e = 65537 if SHORT in stages else next(long)
    d = {prime: invert(e, prime - 1) for prime in (p, q)}
    return Cipher(
        lambda m: pow(m, e, n), _by_remainders(p, q, lambda c, prime: pow(c, d[prime], prime))
    )


def paillier(key: Numbers, stages: Stages) -> Cipher:
    """Damgård–Jurik too. As in LightPHE, its plaintext is only modulo n."""
    n, p, q, s = key["n"], key["p"], key["q"], key.get("s", 1)
    group, half_bits = residues(n ** (s + 1)), n.bit_length() // 2
    h_to, moduli = powers_of(group, key["h"], half_bits, stages), {r: r ** (s + 1) for r in (p, q)}

    def encrypt(m: int) -> int:
        if SHORT in stages:
            return group.mul(group.pow(1 + n, m), h_to(random.getrandbits(half_bits)))
        return group.mul(group.pow(1 + n, m), group.pow(random.randrange(1, n), n))

    def log(c: int, prime: int) -> int:
        return pow(c, prime - 1, moduli[prime]) // prime

    scale = {prime: invert(log(1 + n, prime), prime) for prime in (p, q)}
    return Cipher(encrypt, _by_remainders(p, q, lambda c, r: log(c, r) * scale[r] % r))


def okamoto_uchiyama(key: Numbers, stages: Stages) -> Cipher:
    """LightPHE raises g as well at each decryption. Here that is precomputed."""
    n, g, p = key["n"], key["g"], key["p"]
    h_to = powers_of(residues(n), key["h"], n.bit_length(), stages)
    scale = invert(pow(g, p - 1, p * p) // p, p)
    return Cipher(
        lambda m: pow(g, m, n) * h_to(random.randrange(1, n)) % n,
        lambda c: pow(c, p - 1, p * p) // p * scale % p,
    )


def elgamal(group: Group, g: Any, bits: int, additive: bool, stages: Stages) -> Cipher:
    """In any group, with exponents of `bits`."""
    x = random.getrandbits(bits)
    g_to, h_to = (powers_of(group, base, bits, stages) for base in (g, group.pow(g, x)))
    embed, extract = (g_to, logarithm(group, g, stages)) if additive else (mpz, int)

    def encrypt(m: int) -> tuple[Any, Any]:
        r = random.getrandbits(bits)
        return g_to(r), group.mul(embed(m), h_to(r))

    return Cipher(encrypt, lambda c: extract(group.mul(c[1], group.pow(c[0], -x))))


def field_elgamal(key: Numbers, stages: Stages, additive: bool) -> Cipher:
    """Its first stage here is that of shorter exponents, which need a safe prime."""
    p = key["p"]
    g = pow(random.randrange(2, p), 2, p)
    return elgamal(residues(p), g, EXPONENT_BITS[p.bit_length()], additive, stages)


def curve_elgamal(curve: Any, stages: Stages) -> Cipher:
    """On lightecc's own arithmetic."""
    group = Group(curve.O, curve.add_points, curve.double_and_add)
    return elgamal(group, curve.G, curve.n.bit_length(), True, stages)
