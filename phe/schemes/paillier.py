"""Paillier (s = 1) and Damgård-Jurik: c = (1 + n)^m * h^a mod n^(s+1).

The noise is Damgård, Jurik and Nielsen's: h is a public n^s-th power and a is half as long as n.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from gmpy2 import gcd, mpz, powmod_sec

from phe.errors import require
from phe.math.columns import to_parts
from phe.math.paillier_log import OnePlus, PrimeLog
from phe.math.power_units import PowerUnits
from phe.math.primes import Remainders, blum_primes, centred, random_unit
from phe.math.strength import MARGIN_BITS, MODULUS_BITS, secret_prime_capacity
from phe.schemes.base import Cell, FactoringScheme, Fields, Request, Trapdoor, require_match
from phe.schemes.noise import Noises, PowerOfUnit, PowersOfBases

DEFAULT_S, MAX_S = 2, 8


class Paillier(FactoringScheme):
    title = "Paillier"
    public_names: ClassVar[tuple[str, ...]] = ("n",)
    optional_names = ("h",)
    divides = True
    embeds_by_power = False
    group: PowerUnits

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        return _generate(request.modulus_bits, s=1)

    @classmethod
    def batch_bits(cls, security: int) -> int:
        return secret_prime_capacity(MODULUS_BITS[security] // 2).bit_length()

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        self.s = int(fields.get("s", 1))
        require(1 <= self.s <= MAX_S, f"s must be between 1 and {MAX_S}")
        self._messages = OnePlus(self.n, self.s)
        self.group = group = PowerUnits(self._messages)
        self.plaintext_modulus = int(self._messages.order)
        self.capacity = self.plaintext_modulus // 2
        self._h = fields.get("h")
        any_noise = PowerOfUnit(group, self.n, self._messages.order)
        self.noises = Noises(any_noise, any_noise, any_noise)
        if self._h is not None:
            # A sender's noise may be no power of h, and then its power would show a multiplier.
            h = [self._noise_base(self._h)]
            self.noises = Noises(
                PowersOfBases(group, h, 1 << (self.bits + 1) // 2, max_megabytes=72),
                PowersOfBases(group, h, 1 << self.bits + MARGIN_BITS, max_megabytes=40),
                any_noise,
            )

    def embed(self, message: int, parts: int) -> Cell:
        return (self.group.one_plus(message),)

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        p, q = fields["p"], fields["q"]
        require_match(gcd(self.n, (p - 1) * (q - 1)) == 1)
        if self._h is not None:
            powers = [(prime - 1, prime ** (self.s + 1)) for prime in (p, q)]
            require_match(all(powmod_sec(self._h % m, order, m) == 1 for order, m in powers))

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Logs(self.group, fields["p"], fields["q"], self.s)


class DamgardJurik(Paillier):
    title = "Damgard-Jurik"
    public_names = ("n", "s")
    options = ("s",)

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        s = request.s or DEFAULT_S
        public, private = _generate(request.modulus_bits, s)
        return public | {"s": mpz(s)}, private

    @classmethod
    def result_bits(cls, security: int) -> int:
        return DEFAULT_S * (MODULUS_BITS[security] - 1) - 1


def _generate(bits: int, s: int) -> tuple[Fields, Fields]:
    p, q = blum_primes(bits)
    # Modulo p^(s+1), raising to q^s only permutes the values of -x^2, so raising to p^s
    # alone gives h = (-x^2)^(n^s) with the same distribution for a quarter of the work.
    residues = [powmod_sec(-(random_unit(r) ** 2) % r, r**s, r ** (s + 1)) for r in (p, q)]
    h = Remainders(p ** (s + 1), q ** (s + 1)).join(*residues)
    return {"n": p * q, "h": h}, {"p": p, "q": q}


class _Logs(Trapdoor):
    def __init__(self, group: PowerUnits, p: mpz, q: mpz, s: int) -> None:
        self._group = group
        self._primes, self._s, self._n = (p, q), s, p * q
        self._small = PrimeLog(p, 1 + self._n)

    @cached_property
    def _whole(self) -> tuple[PrimeLog, PrimeLog, Remainders]:
        first, second = (PrimeLog(prime, 1 + self._n, self._s) for prime in self._primes)
        return first, second, Remainders(first.order, second.order)

    def products_each(self, bound: int) -> float:
        small = self._small
        return (
            small.products_each(bound) / 3 if bound <= small.capacity else self._n.bit_length() / 3
        )

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        (elements,) = to_parts(cells, self._group)
        if bound <= self._small.capacity:
            return self._small.find_small(elements, bound)
        first, second, remainders = self._whole
        logs = map(remainders.join, first.find_all(elements), second.find_all(elements))
        return [centred(log, first.order * second.order) for log in logs]
