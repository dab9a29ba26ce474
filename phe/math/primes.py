"""Random primes and arithmetic on their products."""

import secrets
from collections.abc import Callable
from fractions import Fraction
from functools import cache

import gmpy2
from gmpy2 import mpz

# GMP runs Baillie-PSW, then one Miller-Rabin round for each of these past 24.
_PRIMALITY_ROUNDS = 27


def is_prime(candidate: int) -> bool:
    return candidate > 1 and bool(gmpy2.is_prime(candidate, _PRIMALITY_ROUNDS))


def random_between(low: int, high: int) -> mpz:
    """A uniform secret integer in [low, high]."""
    return mpz(secrets.randbelow(int(high - low + 1))) + low


def random_unit(modulus: int) -> mpz:
    """A uniform unit: with large prime factors, a non-unit is as likely as factoring by luck."""
    return random_between(1, modulus - 1)


@cache
def _small_prime_products(bits: int) -> tuple[mpz, mpz]:
    # The second stage stops where one more trial division costs what it saves.
    first = gmpy2.primorial(300)
    return first, gmpy2.primorial(max(300, bits * bits // 16)) // first


def is_large_prime(candidate: int) -> bool:
    """`is_prime` for a search: most composites fall to a gcd, far cheaper than a power."""
    products = _small_prime_products(candidate.bit_length())
    return all(gmpy2.gcd(candidate, product) == 1 for product in products) and is_prime(candidate)


def random_prime(
    modulus_bits: int,
    *,
    factors: int = 2,
    step: int = 2,
    residue: int = 1,
    accept: Callable[[mpz], bool] = lambda _: True,
) -> mpz:
    """A prime `step * t + residue`, any `factors` of which multiply to exactly `modulus_bits`."""
    low = gmpy2.iroot(mpz(1) << (modulus_bits - 1), factors)[0] + 1
    high = gmpy2.iroot((mpz(1) << modulus_bits) - 1, factors)[0]
    first, last = low // step + 1, (high - residue) // step
    while True:
        candidate = step * random_between(first, last) + residue
        if accept(candidate) and is_large_prime(candidate):
            return candidate


def blum_primes(modulus_bits: int) -> tuple[mpz, mpz]:
    """Primes p = q = 3 mod 4 with gcd(p - 1, q - 1) = 2."""
    p = random_prime(modulus_bits, step=4, residue=3)
    q = random_prime(modulus_bits, step=4, residue=3, accept=lambda q: gmpy2.gcd(p - 1, q - 1) == 2)
    return p, q


class Remainders:
    """The Chinese remainder theorem for two coprime moduli."""

    def __init__(self, first: int, second: int) -> None:
        self._first, self._second = first, second
        self._second_inverse = gmpy2.invert(second, first)

    def join(self, first_residue: int, second_residue: int) -> mpz:
        lift = (first_residue - second_residue) * self._second_inverse % self._first
        return second_residue + lift * self._second


def centred(residue: int, modulus: int) -> int:
    """The representative nearest to zero."""
    residue %= modulus
    return residue - modulus if 2 * residue > modulus else residue


def as_fraction(residue: int, modulus: int, max_numerator: int) -> Fraction:
    """The a/b with a = b * residue, |a| <= `max_numerator` and the least b, by Euclid's steps."""
    earlier, numerator, earlier_denominator, denominator = modulus, residue % modulus, 0, 1
    while numerator > max_numerator:
        quotient, remainder = divmod(earlier, numerator)
        earlier, numerator = numerator, remainder
        earlier_denominator, denominator = denominator, earlier_denominator - quotient * denominator
    return Fraction(numerator, denominator)
