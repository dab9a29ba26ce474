"""Security levels and the modulus lengths that give them (NIST SP 800-57, part 1)."""

import math

MODULUS_BITS = {80: 1024, 112: 2048, 128: 3072, 192: 7680, 256: 15360}
MIN_MODULUS_BITS, MAX_MODULUS_BITS = 512, 16384
LOWEST_SAFE_SECURITY = 112

# A guess, or a difference between two distributions, of 2^-128 counts as none.
MARGIN_BITS = 128


def modulus_security(bits: int) -> int:
    """Bits of security against factoring, or discrete logarithms in a field, of this length."""
    reached = [level for level, needed in MODULUS_BITS.items() if bits >= needed]
    if reached:
        return max(reached)
    # Below NIST's table: the running time of the number field sieve.
    return min(79, int(_sieve_bits(bits, 1.923) - 4.69 / math.log(2)))


def secret_prime_capacity(prime_bits: int) -> int:
    """The largest magnitude that may be decrypted modulo one secret prime.

    Nearer to the prime, whether decryption succeeds would reveal it by bisection.
    """
    return (1 << max(0, prime_bits - 2 - MARGIN_BITS)) - 1


def special_field_security(bits: int) -> int:
    """Against logarithms in an extension field whose prime is the value of a small polynomial.

    The special tower number field sieve applies there, as for BN and BLS curves.
    """
    return (
        int(_sieve_bits(bits, (32 / 9) ** (1 / 3))) - 7
    )  # the constant is Barbulescu and Duquesne's


def _sieve_bits(bits: int, coefficient: float) -> float:
    size = bits * math.log(2)
    return coefficient * size ** (1 / 3) * math.log(size) ** (2 / 3) / math.log(2)
