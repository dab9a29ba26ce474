"""Elliptic curves over prime fields.

Points are affine: through gmpy2 one inversion costs less than the extra steps of projective form.
"""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from gmpy2 import invert, isqrt, mpz

from phe.errors import require
from phe.math.groups import NOT_A_MEMBER, Element, Group
from phe.math.primes import is_prime

Point = tuple[mpz, mpz] | None


class Curve(NamedTuple):
    """A curve's parameters, and a generator of prime `order`.

    weierstrass  y^2 = x^3 + ax + b             modulus: a prime
    edwards      ax^2 + y^2 = 1 + bx^2y^2       modulus: a prime
    binary       y^2 + xy = x^3 + ax^2 + b      modulus: a polynomial over GF(2), as its bits
    """

    form: str
    modulus: int
    a: int
    b: int
    generator: tuple[int, int]
    order: int


class CurveGroup(Group):
    identity: Point = None
    coordinates = 2

    def __init__(self, curve: Curve) -> None:
        super().__init__(curve.modulus)
        self.a, self.b, self.order = mpz(curve.a), mpz(curve.b), mpz(curve.order)
        self.generator = tuple(map(mpz, curve.generator))

    @cached_property
    def _is_whole_curve(self) -> bool:
        # By Hasse's bound, an order this large leaves no room for a cofactor.
        return bool(2 * self.order > self.field_size + 3 + 2 * isqrt(self.field_size))

    @property
    def check_cost(self) -> float:  # type: ignore[override]
        return 3 if self._is_whole_curve else int(self.order.bit_length())

    @property
    def field_size(self) -> int:
        return int(self.modulus)

    def has_field(self) -> bool:
        return self.modulus > 3 and is_prime(self.modulus)

    @abstractmethod
    def is_singular(self) -> bool: ...

    @abstractmethod
    def on_curve(self, x: mpz, y: mpz) -> bool: ...

    def contains(self, a: Element) -> bool:
        return a is None or (self.on_curve(*a) and (self._is_whole_curve or self.has_order(a)))

    def contains_all(self, elements: Sequence[Element], many: Any) -> bool:
        if self._is_whole_curve or not many.path:
            return super().contains_all(elements, many)
        # Outside the subgroup, the formulas in lanes may end at (0, 0). That would pass for the
        # identity, so the last step is left out. They also read a y of 0 as the identity.
        on_curve = all(a is None or (a[1] and self.on_curve(*a)) for a in elements)
        return on_curve and list(many.pow(self.order - 1)) == list(map(self.inv, elements))

    def has_order(self, point: Point) -> bool:
        try:
            return bool(Group.pow(self, point, self.order) == self.identity)
        except ZeroDivisionError:  # Edwards formulas can fail outside the subgroup
            return False

    # The point at infinity travels as (0, 0), which lies in no subgroup of odd order.
    def to_integers(self, a: Point) -> tuple[int, ...]:
        return a or (0, 0)

    def assembled(self, integers: Sequence[mpz]) -> Element:
        x, y = integers
        return (x, y) if x or y or self.identity else None


class Weierstrass(CurveGroup):
    lane_form = "weierstrass"

    def is_singular(self) -> bool:
        return bool((4 * self.a**3 + 27 * self.b**2) % self.modulus == 0)

    def on_curve(self, x: mpz, y: mpz) -> bool:
        return bool((y * y - (x * x + self.a) * x - self.b) % self.modulus == 0)

    def decompressed(self, written: bytes) -> Point:
        """A checked point from 2 + y's parity, then x. The modulus must be 3 modulo 4."""
        require(written[0] in (2, 3), NOT_A_MEMBER)
        x, p = mpz.from_bytes(written[1:]), self.modulus
        y = pow((x * x + self.a) * x + self.b, (p + 1) >> 2, p)
        require(y, NOT_A_MEMBER)  # it would have the order 2
        return self.from_integers((x, y if y % 2 == written[0] % 2 else p - y))

    def inv(self, a: Point) -> Point:
        return a and (a[0], -a[1] % self.modulus)

    def mul(self, a: Point, b: Point) -> Point:
        if a is None or b is None:
            return a or b
        return self.add_with_slope(a, b)[0]

    def add_with_slope(self, a: tuple[mpz, mpz], b: tuple[mpz, mpz]) -> tuple[Point, mpz]:
        """The sum of two finite points, and the slope of the line that gives it."""
        (x1, y1), (x2, y2), p = a, b, self.modulus
        if x1 != x2:
            slope = (y2 - y1) * invert(x2 - x1, p) % p
        elif y1 == y2 and y1:
            slope = (3 * x1 * x1 + self.a) * invert(y1 + y1, p) % p
        else:
            return None, mpz(0)
        x3 = (slope * slope - x1 - x2) % p
        return (x3, (slope * (x1 - x3) - y1) % p), slope


class Edwards(CurveGroup):
    identity = (mpz(0), mpz(1))
    lane_form = "edwards"

    def is_singular(self) -> bool:
        return bool(self.a * self.b * (self.a - self.b) % self.modulus == 0)

    def on_curve(self, x: mpz, y: mpz) -> bool:
        return bool((self.a * x * x + y * y - 1 - self.b * (x * y) ** 2) % self.modulus == 0)

    def inv(self, a: Element) -> Point:
        return -a[0] % self.modulus, a[1]

    def mul(self, a: Element, b: Element) -> Point:
        (x1, y1), (x2, y2), p = a, b, self.modulus
        xx, yy = x1 * x2, y1 * y2
        twist = self.b * xx * yy % p
        shared = invert(1 - twist * twist, p)
        return (
            (x1 * y2 + y1 * x2) * (1 - twist) * shared % p,
            (yy - self.a * xx) * (1 + twist) * shared % p,
        )
