"""Shared keys made in one process, which sees the whole secret and must forget it."""

import math
import secrets
from functools import cache

import gmpy2
from gmpy2 import mpz

from phe.keys import PublicKey, checked_keys, generate_key, key_request
from phe.math.curves import Curve
from phe.math.primes import is_prime, random_between, random_unit
from phe.protocols.algebra import algebra_of, require_supported
from phe.protocols.sharing import KeyShare, SharedKey, checked_counts, polynomial_at
from phe.schemes import SCHEMES, scheme_name
from phe.schemes.base import Request
from phe.schemes.paillier import DEFAULT_S, Paillier

Dealt = tuple[PublicKey, bytes, list[int]]  # the key, its commitments, and the shares


def generate_shared_key(
    scheme: str,
    security: int | None = None,
    *,
    trustees: int,
    threshold: int,
    bits: int | None = None,
    curve: str | Curve | None = None,
    s: int | None = None,
) -> tuple[SharedKey, list[KeyShare]]:
    """A public key and one share for each trustee. `Trustee` does without this dealer.

    The other arguments are `generate_key`'s. Paillier needs safe primes, which take seconds.
    """
    name = scheme_name(scheme)
    require_supported(name, SCHEMES[name])
    trustees, threshold = checked_counts(trustees, threshold)
    if issubclass(SCHEMES[name], Paillier):
        request = key_request(name, security, bits, curve, s)
        plain, commitments, shares = _deal_paillier(name, request, trustees, threshold)
    else:
        key = generate_key(name, security, bits=bits, curve=curve, s=s)
        plain, algebra = key.public_key, algebra_of(key.public_key)
        group = algebra.group
        coefficients = _polynomial(key.fields["x"], threshold, group.order)
        commitments = algebra.write(algebra.secret_pow(group.generator, a) for a in coefficients)
        shares = [polynomial_at(coefficients, i + 1, group.order) for i in range(trustees)]
    public = SharedKey(name, plain.fields, trustees, threshold, commitments)
    return public, [KeyShare(public, i + 1, share) for i, share in enumerate(shares)]


def _polynomial(secret: int, threshold: int, modulus: int) -> list[int]:
    return [secret, *(secrets.randbelow(modulus) for _ in range(threshold - 1))]


def _deal_paillier(name: str, request: Request, trustees: int, threshold: int) -> Dealt:
    """Damgård and Jurik's form of Shoup's threshold RSA."""
    bits, takes_s = request.modulus_bits, "s" in SCHEMES[name].options
    s = (request.s or DEFAULT_S) if takes_s else 1
    p, q = _safe_prime(bits), _safe_prime(bits)
    n, half_orders = p * q, (p // 2) * (q // 2)
    h = gmpy2.powmod_sec(-(random_unit(n) ** 2) % n, n**s, n ** (s + 1))
    key = checked_keys(name, {"n": n, "h": h} | ({"s": mpz(s)} if takes_s else {}), None)
    assert isinstance(key, PublicKey)

    # The exponent that removes a square's noise and keeps its message.
    exponent, order = half_orders * gmpy2.invert(half_orders, n**s), half_orders * n**s
    coefficients, delta = _polynomial(exponent, threshold, order), math.factorial(trustees)
    shares = [delta * polynomial_at(coefficients, i + 1, order) for i in range(trustees)]
    algebra = algebra_of(key)
    base = algebra.group.pow(algebra.group.from_integers([random_unit(n ** (s + 1))]), 2)
    return key, algebra.write([base, *(algebra.secret_pow(base, x) for x in shares)]), shares


@cache
def _odd_primes(limit: int) -> list[int]:
    alive = bytearray([1]) * limit
    for factor in range(3, math.isqrt(limit) + 1, 2):
        alive[factor * factor :: factor] = bytes(len(range(factor * factor, limit, factor)))
    return [number for number in range(3, limit, 2) if alive[number]]


def _safe_prime(modulus_bits: int) -> mpz:
    """A prime 2p' + 1 with p' prime, any two of which multiply to exactly `modulus_bits`."""
    width = modulus_bits**2 // 4  # of a window that holds about two of them
    low = gmpy2.isqrt(mpz(1) << modulus_bits - 1) + 1
    high = gmpy2.isqrt((mpz(1) << modulus_bits) - 1) - 4 * width - 3
    while True:
        start, alive = random_between(low, high) | 3, bytearray([1]) * width
        for factor in _odd_primes(width):
            # It divides p where p is 0 modulo it, and p' where p is 1.
            quarter, residue = pow(4, -1, factor), int(start % factor)
            for first in (-residue * quarter % factor, (1 - residue) * quarter % factor):
                alive[first::factor] = bytes(len(range(first, width, factor)))
        # In random order, so that a prime after a long gap is no likelier than another.
        candidates = [start + 4 * at for at in range(width) if alive[at]]
        secrets.SystemRandom().shuffle(candidates)
        for p in candidates:
            if gmpy2.powmod(2, p - 1, p) == 1 and is_prime(p // 2) and is_prime(p):
                return p
