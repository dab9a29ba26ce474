"""Finds the moduli that anyone can factor. No test can show that a modulus is strong."""

from functools import cache, lru_cache

import gmpy2
from gmpy2 import mpz

from phe.math.primes import is_prime

_TRIAL_DIVISION_LIMIT = 1 << 20
_FERMAT_STEPS = 100


@cache
def _small_primes() -> mpz:
    return gmpy2.primorial(_TRIAL_DIVISION_LIMIT)


@lru_cache(maxsize=32)  # each pickled ciphertext brings its key along
def weakness(n: int) -> str:
    """Why anyone can factor `n`, or nothing if no quick method does."""
    if gmpy2.gcd(n, _small_primes()) != 1:
        return "has a small factor"
    if gmpy2.is_power(n):
        return "is a perfect power"
    root = gmpy2.isqrt(n)
    if any(gmpy2.is_square((root + step) ** 2 - n) for step in range(1, _FERMAT_STEPS + 1)):
        return "has two factors that are nearly equal"
    return "is a prime" if is_prime(n) else ""
