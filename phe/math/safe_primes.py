"""The standard safe-prime groups, from their defining formulas."""

from functools import cache

import gmpy2
from gmpy2 import mpz

# bits: (the constant whose digits fill the prime, the offset that makes it safe, exponent bits).
# pi: RFC 2409 and RFC 3526. e: RFC 7919.
_GROUPS = {
    768: ("pi", 149686, 160),
    1024: ("pi", 129093, 160),
    1536: ("pi", 741804, 200),
    2048: ("e", 560316, 225),
    3072: ("e", 2625351, 275),
    4096: ("e", 5736041, 325),
    6144: ("e", 15705020, 375),
    8192: ("e", 10965728, 400),
}
EXPONENT_BITS = {bits: exponent_bits for bits, (_, _, exponent_bits) in _GROUPS.items()}


@cache
def safe_prime(bits: int) -> mpz:
    constant, offset, _ = _GROUPS[bits]
    with gmpy2.context(precision=bits):
        value = gmpy2.const_pi() if constant == "pi" else gmpy2.exp(1)
        digits = mpz(gmpy2.floor(gmpy2.mul_2exp(value, bits - 130)))
    return (mpz(1) << bits) - (1 << (bits - 64)) + ((digits + offset) << 64) - 1
