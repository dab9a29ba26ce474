"""A ciphertext's header, and how each operation changes it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from phe.errors import CapacityError, UnsupportedOperationError, require
from phe.plain import MAX_DIGITS, Integers
from phe.schemes.base import Scheme

MAX_SCALE_BITS = 4 * MAX_DIGITS


class Encoding(NamedTuple):
    """The value is an integer of at most `bound`, over `scale` and any divisor.

    What a file shows of it follows from the declaration and the computation, never from the data.
    """

    scale: int
    bound: int
    fractional: bool  # by declaration or by computation
    modular: bool = False  # wraps at the plaintext modulus; `bound` is then 0
    level: int = 1
    slot_bits: int = 0  # the slot width of a packed array, or of its sum
    # Divisors that this process cannot see:
    denominator_bits: int = 0  # the plaintext is a fraction, of a denominator up to 2^this
    sealed_divisor: bool = False  # one travels encrypted beside the values
    denominators_vary: bool = False  # from value to value
    # These never leave the process:
    divisor: int = 1
    padding: int = 1  # how much larger the scale would be, had a single integer been a float
    from_float: bool = False
    # How a packed array's values lie in its cells; see `packing`:
    runs: tuple[int, ...] = ()
    fold: int = 0

    def capacity(self, scheme: Scheme) -> int:
        return (1 << (self.slot_bits - 1)) - 1 if self.slot_bits else scheme.capacity

    def fits(self, scheme: Scheme) -> bool:
        return self.bound <= self.capacity(scheme) >> self.denominator_bits

    def checked(self, scheme: Scheme) -> "Encoding":
        """This header, provided that nothing under it can wrap."""
        if self.modular:
            require(not self.fractional, "modular arithmetic takes only integers")
            return self._replace(bound=0)
        if not self.fits(scheme):
            raise self._too_large(scheme, self.bound.bit_length() + self.denominator_bits)
        if (self.scale * self.divisor * self.padding).bit_length() > MAX_SCALE_BITS:
            raise CapacityError(f"the result's denominator would pass {MAX_SCALE_BITS:,} bits")
        return self

    def _too_large(self, scheme: Scheme, bits: int) -> CapacityError:
        room = "slot" if self.slot_bits else "key"
        other = "a larger headroom_bits=" if self.slot_bits else "use a larger key"
        advice = f"encrypt with a smaller bound= or fewer decimals=, or {other}"
        if self.denominator_bits:
            advice = "quotients grow when they are added, so divide last, or multiply by floats"
        return CapacityError(
            f"the result could need {bits} bits, more than the {room}'s "
            f"{self.capacity(scheme).bit_length()}; {advice}"
        )

    def factor_to(self, joint: "Encoding") -> int:
        return joint.scale * joint.divisor // (self.scale * self.divisor)

    def plus(self, other: "Encoding") -> "Encoding":
        scale = math.lcm(self.scale, other.scale)
        joint = self.beside(other)._replace(
            scale=scale,
            divisor=math.lcm(self.divisor, other.divisor),
            padding=math.lcm(self.scale * self.padding, other.scale * other.padding) // scale,
        )
        # a/b + c/d = (ad + cb) / bd
        mine = self.bound * self.factor_to(joint) << other.denominator_bits
        theirs = other.bound * other.factor_to(joint) << self.denominator_bits
        return joint._replace(bound=mine + theirs)

    def covering(self, other: "Encoding") -> "Encoding":
        """For an array that has values of both."""
        joint, bits = self.plus(other), max(self.denominator_bits, other.denominator_bits)
        bound = max(each.bound * each.factor_to(joint) for each in (self, other))
        return joint._replace(bound=bound, denominator_bits=bits, denominators_vary=bits > 0)

    def times(self, other: "Encoding") -> "Encoding":
        return self.beside(other)._replace(
            scale=self.scale * other.scale,
            bound=self.bound * other.bound,
            divisor=self.divisor * other.divisor,
            padding=self.padding * other.padding,
        )

    def beside(self, other: "Encoding") -> "Encoding":
        """What any combination of two encrypted operands keeps of both."""
        joint = self._replace(
            fractional=self.fractional or other.fractional,
            from_float=self.from_float or other.from_float,
            slot_bits=max(self.slot_bits, other.slot_bits),
            fold=max(self.fold, other.fold),
            denominator_bits=self.denominator_bits + other.denominator_bits,
            denominators_vary=self.denominators_vary or other.denominators_vary,
        )
        if (
            self.sealed_divisor
            or other.sealed_divisor
            or (joint.slot_bits and joint.denominator_bits)
        ):
            raise hidden_divisor_error()
        if self.runs != other.runs:
            raise UnsupportedOperationError(
                "these packed arrays lay their values out differently; make both in the same way, "
                "with the same shape when they are packed"
            )
        return joint

    def scaled(self, factors: Integers, fractional: bool) -> "Encoding":
        """After multiplying each value by one of `factors`."""
        if self.sealed_divisor and factors.divisor > 1:
            raise hidden_divisor_error()
        return self._replace(
            scale=self.scale * factors.scale,
            divisor=self.divisor * factors.divisor,
            bound=self.bound * size_class(factors.values),
            fractional=self.fractional or fractional,
        )

    def summed(self, count: int, scheme: Scheme) -> "Encoding":
        extra_bits = self.denominator_bits * max(0, count - 1) if self.denominators_vary else 0
        if extra_bits > scheme.capacity.bit_length():
            raise self._too_large(scheme, self.bound.bit_length() + 2 * extra_bits)
        return self._replace(
            bound=self.bound * count << extra_bits,
            denominator_bits=self.denominator_bits + extra_bits,
        ).checked(scheme)

    def multiplied(self, count: int, scheme: Scheme) -> "Encoding":
        if (max(self.bound, self.scale, self.padding).bit_length() - 1) * count > 8 * scheme.bits:
            raise CapacityError(
                f"a product of {count} values cannot fit the key; encrypt with a smaller bound= "
                "or fewer decimals="
            )
        return self._replace(
            scale=self.scale**count, bound=self.bound**count, padding=self.padding**count
        ).checked(scheme)


def hidden_divisor_error() -> UnsupportedOperationError:
    return UnsupportedOperationError(
        "this value was divided before it was saved, and its divisor is hidden, so this key cannot "
        "combine or divide it further; divide last, or multiply by a float instead"
    )


def size_bits(integers: Sequence[int]) -> int:
    """Of the next power of two: all that a header says about plain operands."""
    return (max(1, max(map(abs, integers), default=1)) - 1).bit_length()


def size_class(integers: Sequence[int]) -> int:
    return 1 << size_bits(integers)
