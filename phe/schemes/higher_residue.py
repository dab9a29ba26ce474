"""Benaloh and Naccache-Stern: c = g^m * r^sigma mod n, with sigma a product of small primes.

Benaloh puts all of sigma into p - 1. Naccache-Stern shares it between p - 1 and q - 1.
"""

import math
from collections.abc import Sequence
from typing import ClassVar

from gmpy2 import gcd, mpz, next_prime, powmod, powmod_sec

from phe.errors import require
from phe.math.discrete_log import SmoothLog
from phe.math.groups import Units
from phe.math.primes import Remainders, centred, random_prime, random_unit
from phe.math.strength import MODULUS_BITS, modulus_security
from phe.schemes.base import Cell, FactoringScheme, Fields, Request, Trapdoor, require_match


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


class _HigherResidue(FactoringScheme):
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

    def embed(self, message: int, parts: int) -> Cell:
        return (self.group.pow(self._g, message),)

    def noise(self, parts: int, uniform: bool) -> Cell:
        return (self.group.pow(random_unit(self.n), self._sigma),)

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        shares = self._shares(fields)
        require_match(math.prod(map(math.prod, shares.values())) == self._sigma)
        require_match(math.lcm(*map(math.prod, shares.values())) == self._sigma)
        require_match(all(_has_full_order(self._g, p, share) for p, share in shares.items()))

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Residuosity(self._g, self._shares(fields))

    def _shares(self, fields: Fields) -> dict[mpz, list[int]]:
        return {p: [r for r in self._primes if p % r == 1] for p in (fields["p"], fields["q"])}


class Benaloh(_HigherResidue):
    title = "Benaloh"
    shares_sigma = False


class NaccacheStern(_HigherResidue):
    title = "Naccache-Stern"
    shares_sigma = True


class _Residuosity(Trapdoor):
    def __init__(self, g: mpz, shares: dict[mpz, list[int]]) -> None:
        self._logs = {
            p: SmoothLog(p, _strip_noise(g, p, math.prod(share)), share)
            for p, share in shares.items()
        }
        orders = [log.order for log in self._logs.values()]
        self._sigma, self._remainders = math.prod(orders), Remainders(*orders)

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        return [centred(self._message(element), self._sigma) for (element,) in cells]

    def _message(self, element: mpz) -> mpz:
        residues = (log.find(_strip_noise(element, p, log.order)) for p, log in self._logs.items())
        return self._remainders.join(*residues)


def _strip_noise(element: mpz, p: mpz, order: int) -> mpz:
    return powmod_sec(element % p, (p - 1) // order, p) if order > 1 else mpz(1)
