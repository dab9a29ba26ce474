"""Okamoto-Uchiyama: c = g^m * h^r mod n, with n = p^2 q and h = g^n."""

import secrets
from collections.abc import Iterator, Sequence

from gmpy2 import mpz, powmod, powmod_sec

from phe.math.fixed_base import FixedBase
from phe.math.groups import Units
from phe.math.paillier_log import PrimeLog
from phe.math.primes import random_prime, random_unit
from phe.math.strength import MODULUS_BITS, secret_prime_capacity
from phe.schemes.base import Cell, FactoringScheme, Fields, Request, Trapdoor, require_match


class OkamotoUchiyama(FactoringScheme):
    title = "Okamoto-Uchiyama"
    public_names = ("n", "g", "h")
    p_power = 2

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        p, q = (random_prime(request.modulus_bits, factors=3) for _ in range(2))
        n = p * p * q
        g = random_unit(n)  # its order misses the factor p with probability 1/p
        return {"n": n, "g": g, "h": powmod(g, n, n)}, {"p": p, "q": q}

    @classmethod
    def result_bits(cls, security: int) -> int:
        return secret_prime_capacity(MODULUS_BITS[security] // 3).bit_length()

    batch_bits = result_bits

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        self.group = Units(self.n)
        self._g, self._h = self.group.from_integers([fields["g"]]), self._noise_base(fields["h"])
        # The order of h is below n^(2/3), so a full-length exponent is uniform already.
        self._noise = FixedBase(self.group, self._h, self.bits, max_megabytes=72)
        self.capacity = secret_prime_capacity(self.bits // 3)

    def embed(self, message: int, parts: int) -> Cell:
        return (self.group.pow(self._g, message),)

    def noise(self, parts: int, uniform: bool) -> Cell:
        return (self._noise.pow(secrets.randbits(self.bits)),)

    def _any_noise(self) -> Cell:
        return (self.group.pow(random_unit(self.n), self.n),)

    def hiding_noise(self, parts: int, count: int, foreign: bool) -> Iterator[Cell]:
        # As for Paillier, the powers of h are only some of the n-th powers.
        return iter(self._any_noise, None) if foreign else super().hiding_noise(parts, count, False)

    def expect(self, count: int, uniform: bool) -> None:
        self._noise.expect(count)

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        p = fields["p"]
        require_match(p.bit_length() >= self.bits // 3)
        g_part, h_part = (powmod_sec(base % p**2, p - 1, p**2) for base in (self._g, self._h))
        require_match(g_part != 1 and h_part == 1)

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Log(fields["p"], self._g)


class _Log(Trapdoor):
    def __init__(self, p: mpz, g: mpz) -> None:
        self._log = PrimeLog(p, g)

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        return self._log.find_small([element for (element,) in cells], bound)
