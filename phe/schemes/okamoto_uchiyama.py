"""Okamoto-Uchiyama: c = g^m * h^r mod n, with n = p^2 q and h = g^n."""

from collections.abc import Sequence

from gmpy2 import mpz, powmod, powmod_sec

from phe.math.columns import to_parts
from phe.math.discrete_log import WINDOW_BITS
from phe.math.fixed_base import FixedBase
from phe.math.groups import Group, Units
from phe.math.paillier_log import PrimeLog
from phe.math.primes import random_prime, random_unit
from phe.math.strength import MODULUS_BITS, secret_prime_capacity
from phe.schemes.base import (
    Cell,
    FactoringScheme,
    Fields,
    PowerEmbedding,
    Request,
    Trapdoor,
    require_match,
)
from phe.schemes.noise import Noises, PowerOfUnit, PowersOfBases


class OkamotoUchiyama(FactoringScheme, PowerEmbedding):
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
        own = PowersOfBases(self.group, [self._h], 1 << self.bits, max_megabytes=72)
        # As for Paillier, the powers of h are only some of the n-th powers.
        self.noises = Noises(own, own, PowerOfUnit(self.group, self.n, self.n))
        self.message_base = FixedBase(self.group, self._g, WINDOW_BITS, max_megabytes=4)
        self.capacity = secret_prime_capacity(self.bits // 3)

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        p = fields["p"]
        require_match(p.bit_length() >= self.bits // 3)
        g_part, h_part = (powmod_sec(base % p**2, p - 1, p**2) for base in (self._g, self._h))
        require_match(g_part != 1 and h_part == 1)

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Log(self.group, fields["p"], self._g)


class _Log(Trapdoor):
    def __init__(self, group: Group, p: mpz, g: mpz) -> None:
        self._group, self._log = group, PrimeLog(p, g)

    def products_each(self, bound: int) -> float:
        return self._log.products_each(bound) / 2

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        return self._log.find_small(to_parts(cells, self._group)[0], bound)
