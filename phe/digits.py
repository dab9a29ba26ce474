"""An ndarray's numbers as exact decimals, at numpy's speed."""

from array import array
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

_VALUES_AT_ONCE = 1 << 14  # keeps the intermediate arrays in the processor's cache
_ENOUGH_DIGITS = {"f": 9, "d": 17}  # to tell any two float32s, or float64s, apart
_DOUBT = 1e-6  # of the last digit; the arithmetic below errs by less than 1e-12 of it


class Digits(NamedTuple):
    """Number i is digits[i] / 10^places[i]."""

    digits: Any
    places: Any
    fractional: bool

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each numerator and denominator, in lowest terms."""
        for digits, places in zip(self.digits.tolist(), self.places.tolist(), strict=True):
            yield Decimal(f"{digits}e{-places}").as_integer_ratio()

    def scaled(self, decimals: int) -> tuple[Sequence[int], float]:
        """The numbers times 10^decimals, rounded half to even, and the largest rounding."""
        integers: Any = array("q")
        worst_rounding = 0.0
        for part in _parts(len(self.digits)):
            digits, shift = self.digits[part], decimals - self.places[part].astype(np.int64)
            if shift.min() < 0:
                unit = 10 ** np.clip(-shift, 0, 18)  # no float has more digits to lose
                digits, remainder = np.divmod(digits, unit)
                digits += 2 * remainder + digits % 2 > unit
                lost = np.abs(digits * unit - self.digits[part]) * 10.0 ** np.minimum(shift, 0)
                worst_rounding = max(worst_rounding, lost.max())
            shift = np.where(digits, np.maximum(shift, 0), 0)
            if shift.max() <= 18 and np.abs(digits * 10.0**shift).max() < 9e18:
                integers.extend(array("q", (digits * 10**shift).tobytes()))
            else:
                integers = integers if type(integers) is list else list(integers)
                shifts, which = np.unique(shift, return_inverse=True)
                integers += (digits * (10 ** shifts.astype(object))[which]).tolist()
        return integers, worst_rounding


def _parts(count: int) -> Iterator[slice]:
    return (slice(at, at + _VALUES_AT_ONCE) for at in range(0, count, _VALUES_AT_ONCE))


def read_digits(numbers: Any) -> Digits | None:
    """None unless all are finite and of one plain type; the caller then reads them one by one."""
    if not isinstance(numbers, np.ndarray):
        types = set(map(type, numbers))
        one_type = len(types) == 1 and isinstance(numbers[0], int | float | np.number)
        if not (one_type or types == {int, float}):
            return None
        numbers = np.array(numbers)
        # numpy may have rounded integers to floats.
        if int in types and numbers.dtype.kind == "f" and np.abs(numbers).max() >= 2**53:
            return None
    if numbers.dtype.kind in "iub" and int(numbers.max()) < 2**63:
        no_places = np.broadcast_to(np.int16(0), numbers.shape)
        return Digits(numbers.astype(np.int64, copy=False), no_places, False)
    if numbers.dtype.char not in _ENOUGH_DIGITS or not np.isfinite(numbers).all():
        return None
    digits, places = np.empty(len(numbers), np.int64), np.empty(len(numbers), np.int16)
    for part in _parts(len(numbers)):
        digits[part], places[part] = _shortest(numbers[part])
    return Digits(digits, places, True)


def shortest_decimal(number: Any) -> Decimal:
    """At the numpy float's own precision. `str` would follow the print options."""
    return Decimal(np.format_float_scientific(number, unique=True, trim="-"))


def _shortest(floats: Any) -> tuple[Any, Any]:
    """The fewest digits that are nearer to each float than to its neighbours, as `repr` gives."""
    size = np.abs(floats)
    ordinary = (size > np.finfo(size.dtype).tiny ** 0.9) & (size < np.finfo(size.dtype).max ** 0.9)
    size = np.where(ordinary, size, 1)
    places = _ENOUGH_DIGITS[size.dtype.char] - 1 - np.floor(np.log10(size, dtype=float)).astype(int)
    whole, rest = _times_power_of_ten(size.astype(float), places)
    reach = np.spacing(size) * 10.0**places / 2

    # Round to ever fewer digits while the result is within reach.
    digits, distance, unsure = whole, reach, np.ones(len(size), bool)
    for unit in (1, 10, 100, 1000, 10_000):
        below = whole % unit
        step = np.rint((below + rest) / unit) * unit
        off = np.abs(step - below - rest)
        near = off < reach
        digits = np.where(near, whole - below + step.astype(np.int64), digits)
        distance = np.where(near, off, distance)
        unsure = np.where(near, off > unit / 2 - _DOUBT, unsure) | (np.abs(off - reach) < _DOUBT)
    # The float below a power of two is half as far away.
    unsure |= (np.frexp(size)[0] == 0.5) & (distance > reach / 2 - _DOUBT)
    for zeros in (16, 8, 4, 2, 1):
        shorter = digits // 10**zeros
        exact = shorter * 10**zeros == digits
        digits, places = np.where(exact, shorter, digits), places - zeros * exact

    digits *= np.sign(floats).astype(np.int64)
    for at in np.flatnonzero((unsure | ~ordinary) & (floats != 0)):
        sign, figures, exponent = shortest_decimal(floats[at]).as_tuple()
        digits[at], places[at] = int(Decimal((sign, figures, 0))), -int(exponent)
    return digits, places


def _times_power_of_ten(numbers: Any, exponents: Any) -> tuple[Any, Any]:
    """The products to 30 digits, as an integer and a small rest, by Dekker's exact product."""
    lowest = int(exponents.min())
    powers = [Fraction(10) ** exponent for exponent in range(lowest, int(exponents.max()) + 1)]
    pairs = [(float(power), float(power - Fraction(float(power)))) for power in powers]
    power, power_rest = np.array(pairs).T[:, exponents - lowest]
    product, (a, b), (c, d) = numbers * power, _halves(numbers), _halves(power)
    rest = a * c - product + a * d + b * c + b * d + numbers * power_rest
    whole = np.floor(product)
    return whole.astype(np.int64), product - whole + rest


def _halves(floats: Any) -> tuple[Any, Any]:
    """Two floats of 26 bits that add up to each, so that their products are exact."""
    spread = floats * (2**27 + 1)
    high = spread - (spread - floats)
    return high, floats - high
