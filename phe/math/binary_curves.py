"""Elliptic curves over GF(2^m). A field element is an integer whose bits are its coefficients."""

from gmpy2 import mpz

from phe.math.curves import Curve, CurveGroup, Point


def _spread(polynomial: int) -> mpz:
    # Each binary digit becomes a 16-bit character, whose lowest bit is that digit.
    return mpz.from_bytes(format(int(polynomial), "b").encode("utf-16-be"))


class BinaryField:
    def __init__(self, polynomial: int) -> None:
        self.polynomial = int(polynomial)
        self.degree = polynomial.bit_length() - 1
        self._terms = [bit for bit in range(self.degree) if polynomial >> bit & 1]
        self._zero_digits = mpz.from_bytes(("0" * 2 * self.degree).encode("utf-16-be"))
        self._low_bits = self._zero_digits // ord("0")

    def mul(self, a: int, b: int) -> int:
        # With coefficients 16 bits apart no carry crosses, so one integer product does it all.
        low_bits = self._low_bits
        product = (_spread(a) & low_bits) * (_spread(b) & low_bits) & low_bits
        digits = (product | self._zero_digits).to_bytes(4 * self.degree)[1::2]
        return self._reduce(int(digits, 2))

    def _reduce(self, value: int) -> int:
        while high := value >> self.degree:
            value ^= high << self.degree
            for term in self._terms:
                value ^= high << term
        return value

    def divide(self, numerator: int, denominator: int) -> int:
        """By Euclid's algorithm, started from the numerator instead of 1."""
        u, v, quotient, other = int(denominator), self.polynomial, int(numerator), 0
        while u > 1:
            shift = u.bit_length() - v.bit_length()
            if shift < 0:
                u, v, quotient, other, shift = v, u, other, quotient, -shift
            u ^= v << shift
            quotient ^= other << shift
        if not u:
            raise ZeroDivisionError
        return self._reduce(quotient)

    def is_irreducible(self) -> bool:
        """Rabin's test: x^(2^m) = x, and no factor divides x^(2^d) - x for a smaller d | m."""
        power = x = 0b10
        for squarings in range(1, self.degree + 1):
            power = self.mul(power, power)
            if squarings < self.degree and self.degree % squarings == 0:
                try:
                    self.divide(1, power ^ x)
                except ZeroDivisionError:
                    return False
        return power == x


class BinaryCurve(CurveGroup):
    def __init__(self, curve: Curve) -> None:
        super().__init__(curve)
        self._field = BinaryField(curve.modulus)

    @property
    def field_size(self) -> int:
        return 1 << self._field.degree

    def has_field(self) -> bool:
        return self._field.is_irreducible()

    def is_singular(self) -> bool:
        return not self.b

    def on_curve(self, x: mpz, y: mpz) -> bool:
        if max(x, y) >= self.field_size:
            return False
        mul = self._field.mul
        return bool(mul(y, y ^ x) == mul(mul(x, x), x ^ self.a) ^ self.b)

    def inv(self, a: Point) -> Point:
        return a and (a[0], a[0] ^ a[1])

    def mul(self, a: Point, b: Point) -> Point:
        if a is None or b is None:
            return a or b
        (x1, y1), (x2, y2), field = a, b, self._field
        if x1 != x2:
            slope = field.divide(y1 ^ y2, x1 ^ x2)
        elif y1 == y2 and x1:
            slope = field.divide(y1, x1) ^ x1
        else:
            return None
        x3 = field.mul(slope, slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x3, field.mul(slope, x1 ^ x3) ^ x3 ^ y1
