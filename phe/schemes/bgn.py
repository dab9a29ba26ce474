"""Boneh-Goh-Nissim: c = g^m * h^r in a group of order n = pq, where h has order p.

A pairing multiplies two ciphertexts once, into a second group where the same scheme holds.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import count

from gmpy2 import mpz, powmod

from phe.errors import require
from phe.math.columns import to_parts
from phe.math.curves import Curve, Point, Weierstrass
from phe.math.discrete_log import WINDOW_BITS, SmallLog
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element, Group
from phe.math.pairing import PairingTarget, pair
from phe.math.primes import is_large_prime, random_prime, random_unit
from phe.math.strength import MARGIN_BITS, secret_prime_capacity
from phe.schemes.base import (
    Cell,
    FactoringScheme,
    Fields,
    PowerEmbedding,
    Request,
    Scheme,
    Trapdoor,
    require_match,
)
from phe.schemes.noise import Noises, PowersOfBases

_MAX_COFACTOR = 1 << 32


def _curve(n: mpz, cofactor: int) -> Weierstrass:
    """y^2 = x^3 + x, which has cofactor * n points."""
    return Weierstrass(Curve("weierstrass", cofactor * n - 1, 1, 0, (0, 0), n))


def _random_point(curve: Weierstrass, multiplier: int) -> tuple[mpz, mpz]:
    prime = curve.modulus
    while True:
        x = random_unit(prime)
        y = powmod(x**3 + x, (prime + 1) // 4, prime)
        if curve.on_curve(x, y) and (point := curve.pow((x, y), multiplier)):
            return point


class BonehGohNissim(FactoringScheme, PowerEmbedding):
    title = "Boneh-Goh-Nissim"
    public_names = ("n", "cofactor", "gx", "gy", "hx", "hy")
    searches = True
    levels = 2

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        p, q = (random_prime(request.modulus_bits) for _ in range(2))
        n = p * q
        cofactor = next(cofactor for cofactor in count(4, 4) if is_large_prime(cofactor * n - 1))
        curve = _curve(n, cofactor)
        g, h = _random_point(curve, cofactor), _random_point(curve, cofactor * q)
        numbers = (n, mpz(cofactor), *g, *h)
        return dict(zip(cls.public_names, numbers, strict=True)), {"p": p, "q": q}

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        cofactor = fields["cofactor"]
        require(
            0 < cofactor < _MAX_COFACTOR
            and cofactor % 4 == 0
            and is_large_prime(cofactor * self.n - 1),
            "the key's curve is not over a prime of the form 4kn - 1",
        )
        self._curve = curve = _curve(self.n, cofactor)
        self._target = PairingTarget(curve.modulus, self.n)
        g, h = (curve.from_integers((fields[f"{name}x"], fields[f"{name}y"])) for name in "gh")
        require(g and h, "the key's points must be finite")
        self.capacity = secret_prime_capacity(self.bits // 2)
        self._set_bases(curve, g, h)

    def _set_bases(self, group: Group, g: Element, h: Element) -> None:
        self.group, self.g, self.h = group, g, h
        self.message_base = FixedBase(group, g, WINDOW_BITS, max_megabytes=2)
        # Uniform over the subgroup of order p, at either level.
        limit = 1 << self.bits // 2 + 1 + MARGIN_BITS
        self.noises = Noises(*[PowersOfBases(group, [h], limit, max_megabytes=8)] * 3)

    def multiply(self, first: Cell, second: Cell) -> Cell:
        return (self._pair(first[0], second[0]),)

    def _pair(self, first: Point, second: Point) -> Element:
        return pair(self._curve, self._target, first, second)

    def at_level(self, level: int) -> Scheme:
        return self if level == 1 else self.products

    @cached_property
    def products(self) -> "BonehGohNissim":
        """The same scheme over the pairing's target group."""
        twin = object.__new__(BonehGohNissim)
        twin.bits, twin.capacity = self.bits, self.capacity
        twin._set_bases(self._target, self._pair(self.g, self.g), self._pair(self.g, self.h))
        return twin

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        p, q = fields["p"], fields["q"]
        require_match(q.bit_length() >= self.bits // 2 and self.group.secret_pow(self.h, p) is None)

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Projection(self, fields["p"])


class _Projection(Trapdoor):
    """Raising to p removes the noise and leaves a small logarithm."""

    def __init__(self, scheme: BonehGohNissim, p: mpz) -> None:
        self._scheme, self._p = scheme, p
        base = scheme.group.secret_pow(scheme.g, p)
        require_match(base != scheme.group.identity)
        self._log = SmallLog(scheme.group, base)

    def products_each(self, bound: int) -> float:
        return self._p.bit_length()

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        (elements,) = to_parts(cells, self._scheme.group)
        return self._log.find_all(elements.secret_pow(self._p), bound)

    def expect(self, count: int, bound: int) -> None:
        self._log.expect(count, bound)

    def at_level(self, level: int) -> Trapdoor:
        return self if level == 1 else self._products

    @cached_property
    def _products(self) -> Trapdoor:
        return _Projection(self._scheme.products, self._p)
