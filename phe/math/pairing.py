"""The Tate pairing on y^2 = x^3 + x over a prime p = 3 mod 4, into GF(p^2)."""

from gmpy2 import invert, mpz

from phe.math.curves import Point, Weierstrass
from phe.math.groups import Group

Complex = tuple[mpz, mpz]


class PairingTarget(Group):
    """The elements a + bi of GF(p^2) whose order divides `order`. They all have norm 1."""

    identity = (mpz(1), mpz(0))
    coordinates = 2

    def __init__(self, modulus: int, order: int) -> None:
        super().__init__(modulus)
        self.order = order

    def mul(self, a: Complex, b: Complex) -> Complex:
        (real, imaginary), p = a, self.modulus
        if a is b:
            return (real + imaginary) * (real - imaginary) % p, 2 * real * imaginary % p
        reals, imaginaries = real * b[0], imaginary * b[1]
        cross = (real + imaginary) * (b[0] + b[1]) - reals - imaginaries
        return (reals - imaginaries) % p, cross % p

    def inv(self, a: Complex) -> Complex:
        return a[0], -a[1] % self.modulus

    def contains(self, a: Complex) -> bool:
        return bool(self.pow(a, self.order) == self.identity)


def pair(curve: Weierstrass, target: PairingTarget, first: Point, second: Point) -> Complex:
    """Miller's loop for `first`, evaluated at the distortion (-x, iy) of `second`."""
    if first is None or second is None:
        return target.identity
    p, (x, y) = curve.modulus, second

    def step(value: Complex, point: Point, addend: Point) -> tuple[Complex, Point]:
        if point is None or addend is None:
            return value, point or addend
        total, slope = curve.add_with_slope(point, addend)
        if total is None:  # a vertical line lies in GF(p), which the final power removes
            return value, None
        return target.mul(value, ((slope * (x + point[0]) - point[1]) % p, y)), total

    value = target.identity
    point: Point = first
    for bit in format(curve.order, "b")[1:]:
        value, point = step(target.mul(value, value), point, point)
        if bit == "1":
            value, point = step(value, point, first)

    # value^(p-1) is its conjugate over itself.
    conjugate = target.inv(value)
    scale = invert(value[0] ** 2 + value[1] ** 2, p)
    real, imaginary = target.mul(conjugate, conjugate)
    result: Complex = target.pow((real * scale % p, imaginary * scale % p), (p + 1) // curve.order)
    return result
