"""Benaloh and Naccache-Stern: c = g^m * r^sigma mod n, with sigma a product of small primes.

Benaloh puts all of sigma into p - 1. Naccache-Stern shares it between p - 1 and q - 1.
"""

import math
from collections.abc import Sequence
from typing import ClassVar

from gmpy2 import gcd, mpz, next_prime, powmod, powmod_sec

from phe.errors import require
from phe.math.columns import to_parts
from phe.math.discrete_log import WINDOW_BITS, SmoothLog
from phe.math.fixed_base import FixedBase
from phe.math.groups import Group, Residues, Units
from phe.math.many import Many
from phe.math.primes import Remainders, centred, random_prime, random_unit
from phe.math.strength import MODULUS_BITS, modulus_security
from phe.schemes.base import (
    Cell,
    FactoringScheme,
    Fields,
    PowerEmbedding,
    Request,
    Trapdoor,
    require_match,
)
from phe.schemes.noise import Noises, PowerOfUnit


def _small_primes(modulus_bits: int) -> list[int]:
    """The first odd primes. Their product stays well below n^(1/4), where it would factor n."""
    limit_bits = min(256, modulus_bits // 4 - modulus_security(modulus_bits) - 16)
    primes = [3]
    while (math.prod(primes) * next_prime(primes[-1])).bit_length() <= limit_bits:
        primes.append(int(next_prime(primes[-1])))
    return primes


def _constructed_prime(modulus_bits: int, smooth_part: int, sigma: int) -> mpz:
    """p = 2 * smooth_part * a * t + 1, where the secret prime a keeps p - 1 from being smooth."""
    a_bits = min(max(256, 2 * modulus_security(modulus_bits)), modulus_bits // 4)
    step = 2 * smooth_part * random_prime(a_bits, factors=1)
    return random_prime(modulus_bits, step=step, accept=lambda p: gcd(p // step, sigma) == 1)


def _has_full_order(g: int, p: int, primes: list[int]) -> bool:
    # Every prime must be tested, not only their product (Fousse, Lafourcade and Alnuaimi).
    order = math.prod(primes)
    base = powmod_sec(g % p, (p - 1) // order, p)
    return all(powmod(base, order // prime, p) != 1 for prime in primes)


class _HigherResidue(FactoringScheme, PowerEmbedding):
    public_names = ("n", "g", "sigma")
    shares_sigma: ClassVar[bool]

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        bits = request.modulus_bits
        primes = _small_primes(bits)
        sigma = math.prod(primes)
        factors, residues = [], []
        for share in (primes[::2], primes[1::2]) if cls.shares_sigma else (primes, []):
            factor = _constructed_prime(bits, math.prod(share), sigma)
            while not _has_full_order(residue := random_unit(factor), factor, share):
                pass
            factors.append(factor)
            residues.append(residue)
        p, q = factors
        public = {"n": p * q, "g": Remainders(p, q).join(*residues), "sigma": mpz(sigma)}
        return public, {"p": p, "q": q}

    @classmethod
    def result_bits(cls, security: int) -> int:
        return math.prod(_small_primes(MODULUS_BITS[security])).bit_length() - 2

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        self.group = Units(self.n)
        self._g = self.group.from_integers([fields["g"]])
        self._primes = _small_primes(self.bits)
        self._sigma = self.plaintext_modulus = math.prod(self._primes)
        require(fields["sigma"] == self._sigma, "the plaintext modulus does not fit the key's size")
        self.capacity = self._sigma // 2
        self.message_base = FixedBase(self.group, self._g, WINDOW_BITS, max_megabytes=4)
        self.noises = Noises(*[PowerOfUnit(self.group, self.n, self._sigma)] * 3)

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        shares = self._shares(fields)
        require_match(math.prod(map(math.prod, shares.values())) == self._sigma)
        require_match(math.lcm(*map(math.prod, shares.values())) == self._sigma)
        require_match(all(_has_full_order(self._g, p, share) for p, share in shares.items()))

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Residuosity(self.group, self._g, self._shares(fields))

    def _shares(self, fields: Fields) -> dict[mpz, list[int]]:
        return {p: [r for r in self._primes if p % r == 1] for p in (fields["p"], fields["q"])}


class Benaloh(_HigherResidue):
    title = "Benaloh"
    shares_sigma = False


class NaccacheStern(_HigherResidue):
    title = "Naccache-Stern"
    shares_sigma = True


class _Residuosity(Trapdoor):
    def __init__(self, group: Group, g: mpz, shares: dict[mpz, list[int]]) -> None:
        self._group, self._logs = group, []
        for p, share in shares.items():
            (base,) = _without_noise(Many(group, [g]), field := Residues(p), math.prod(share))
            self._logs.append((field, SmoothLog(p, base, share)))
        orders = [log.order for _, log in self._logs]
        self._sigma, self._remainders = math.prod(orders), Remainders(*orders)

    def products_each(self, bound: int) -> float:
        return self._group.modulus.bit_length() / 6

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        (elements,) = to_parts(cells, self._group)
        logs = (
            map(log.find, _without_noise(elements, field, log.order)) for field, log in self._logs
        )
        return [centred(log, self._sigma) for log in map(self._remainders.join, *logs)]


def _without_noise(elements: Many, field: Residues, order: int) -> Sequence[mpz]:
    if order == 1:
        return [field.identity] * len(elements)
    return elements.reduced(field).secret_pow((field.modulus - 1) // order)
