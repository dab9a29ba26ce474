"""Reads plain numbers and arrays as exact ratios."""

import math
import numbers
import operator
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import gmpy2

from phe.errors import CapacityError, Error, require

if TYPE_CHECKING:
    from phe.digits import Digits

Shape = tuple[int, ...]

MAX_DIGITS = 20_000  # past every key's capacity, and cheap to work with
MAX_VALUES = 50_000_000
MAX_AXES = 32
MANY_VALUES = 128  # from here on, numpy reads values quicker than a loop does
TOO_MANY_AXES = f"arrays have at most {MAX_AXES} dimensions"
TOO_MANY_VALUES = f"arrays hold at most {MAX_VALUES:,} values"
LABELS_DIFFER = (
    "the values combine by position, but their pandas labels differ; give both sides the same "
    "labels in the same order (reindex or sort_index), or drop the labels with .to_numpy()"
)


class Ratio(NamedTuple):
    numerator: int
    denominator: int
    fractional: bool  # by its type: 2.0 is fractional
    rounds: bool  # only floats may be rounded


class Integers(NamedTuple):
    """Numbers as `values` over `scale * divisor`. Of those two, only the scale may be shown."""

    values: Sequence[int]
    scale: int = 1
    divisor: int = 1


class Plain(NamedTuple):
    """Numbers in row-major order. A single number has the shape ()."""

    numbers: "list[Ratio] | Digits"
    shape: Shape
    labels: tuple[Any, ...] = ()  # for each axis, pandas' Index or None; empty if none has one

    @property
    def ratios(self) -> list[Ratio]:
        if isinstance(self.numbers, list):
            return self.numbers
        return [Ratio(a, b, self.fractional, self.fractional) for a, b in self.numbers.pairs()]

    @property
    def fractional(self) -> bool:
        if isinstance(self.numbers, list):
            return any(ratio.fractional for ratio in self.numbers)
        return self.numbers.fractional

    def as_integers(self, *, dividing: bool = False) -> Integers:
        """Over a power of ten where that is possible, so that a header shows only the decimals."""
        if not (isinstance(self.numbers, list) or dividing):
            decimals = max(0, int(self.numbers.places.max()))
            return Integers(self.numbers.scaled(decimals)[0], 10**decimals)
        ratios = self.ratios
        shared = _shared_denominator({ratio.denominator for ratio in ratios})
        rest, twos = gmpy2.remove(shared, 2)
        rest, fives = gmpy2.remove(rest, 5)
        scale, divisor = (1, shared) if dividing or rest > 1 else (10 ** max(twos, fives), 1)
        whole = scale * divisor
        return Integers([r.numerator * (whole // r.denominator) for r in ratios], scale, divisor)

    def reciprocals(self) -> "Plain":
        ratios = self.ratios
        require(all(ratio.numerator for ratio in ratios), "cannot divide by zero")
        flipped = [Ratio(b if a > 0 else -b, abs(a), True, False) for a, b, _, _ in ratios]
        return self._replace(numbers=flipped)


def _shared_denominator(denominators: set[int]) -> int:
    shared = 1
    for denominator in denominators:
        shared = math.lcm(shared, denominator)
        if shared.bit_length() > 4 * MAX_DIGITS:
            raise CapacityError(
                "these numbers have no small common denominator; multiply by floats instead"
            )
    return shared


def is_integer(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def describe_position(index: int, shape: Shape) -> str:
    if not shape:
        return "the value"
    place = tuple(index // math.prod(shape[at + 1 :]) % shape[at] for at in range(len(shape)))
    return f"the value at position {place if len(shape) > 1 else index}"


def read_plain(values: Any) -> Plain:
    if type(values) is int:
        return Plain([Ratio(values, 1, False, False)], ())
    items, shape = _flatten(values)
    labels = _labels(values, len(shape))
    if len(items) >= MANY_VALUES:
        from phe.digits import read_digits

        if digits := read_digits(items):
            return Plain(digits, shape, labels)
    ratios = []
    for index, item in enumerate(_listed(items)):
        try:
            ratios.append(_ratio(item))
        except Error as error:
            raise Error(f"{describe_position(index, shape)} {error}") from None
    return Plain(ratios, shape, labels)


def _labels(values: Any, ndim: int) -> tuple[Any, ...]:
    if hasattr(values, "iloc"):
        return tuple(values.axes)
    if ndim < 2 or not isinstance(values, list | tuple):
        return ()
    rows = [labels for row in values if (labels := _labels(row, ndim - 1))]
    axes = [[axis for axis in column if axis is not None] for column in zip(*rows, strict=True)]
    require(all(axis.equals(found[0]) for found in axes for axis in found), LABELS_DIFFER)
    return (None, *(found[0] if found else None for found in axes)) if rows else ()


def _ratio(number: Any) -> Ratio:
    if type(number) is int:
        return Ratio(number, 1, False, False)
    if isinstance(number, float):
        return _decimal_ratio(Decimal(float.__repr__(number)), rounds=True)
    if isinstance(number, Decimal):
        return _decimal_ratio(number, rounds=False)
    if isinstance(number, Fraction):
        return Ratio(int(number.numerator), int(number.denominator), True, False)
    if hasattr(number, "dtype"):
        return _numpy_ratio(number)
    if isinstance(number, numbers.Integral):
        return Ratio(operator.index(number), 1, False, False)
    raise Error(f"is a {type(number).__name__}, not a real number")


def _numpy_ratio(number: Any) -> Ratio:
    import numpy as np

    from phe.digits import shortest_decimal

    number = number if isinstance(number, np.generic) else np.asanyarray(number)[()]
    if isinstance(number, np.floating):
        return _decimal_ratio(shortest_decimal(number), rounds=True)
    if isinstance(number, np.generic) and number.dtype.kind in "iub":
        return Ratio(int(number), 1, False, False)
    raise Error(f"is a {type(number).__name__}, not a real number")


def _decimal_ratio(number: Decimal, *, rounds: bool) -> Ratio:
    require(number.is_finite(), "is NaN or infinite")
    if not rounds:
        _, digits, exponent = number.as_tuple()
        require(len(digits) + abs(int(exponent)) <= MAX_DIGITS, f"has over {MAX_DIGITS} digits")
    return Ratio(*number.as_integer_ratio(), True, rounds)


def _is_array(values: Any) -> bool:
    return isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) > 0


def is_sparse(values: Any) -> bool:
    return hasattr(values, "tocoo")


def _listed(items: Any) -> Sequence[Any]:
    if not hasattr(items, "dtype"):
        return items
    return items.tolist() if items.dtype.char == "d" or items.dtype.kind in "iub" else list(items)


def _flatten(values: Any, depth: int = 0) -> tuple[Any, Shape]:
    """A sequence or a flat ndarray. A shared dtype would round large integers and float32."""
    if not _is_array(values):
        return [values[()] if type(values).__name__ == "ndarray" else values], ()
    require(not is_sparse(values), "a sparse matrix works only with @; call its toarray()")
    require(depth < MAX_AXES, TOO_MANY_AXES)
    require(math.prod(getattr(values, "shape", [len(values)])) <= MAX_VALUES, TOO_MANY_VALUES)
    if hasattr(values, "columns") and len(set(values.dtypes)) > 1:
        columns = [_listed(_flatten(values.iloc[:, at])[0]) for at in range(values.shape[1])]
        return [item for row in zip(*columns, strict=True) for item in row], tuple(values.shape)
    if not isinstance(values, list | tuple | range):
        import numpy as np

        require(not np.ma.is_masked(values), "the array has masked values; fill or drop them")
        array = np.asarray(values)
        require(depth + array.ndim <= MAX_AXES, TOO_MANY_AXES)
        return array.ravel(), array.shape
    if not (len(values) and _is_array(values[0])):
        return values, (len(values),)
    first = _flatten(values[0], depth + 1)
    require(len(values) * math.prod(first[1]) <= MAX_VALUES, TOO_MANY_VALUES)
    rows = [first, *(_flatten(row, depth + 1) for row in values[1:])]
    require(len({shape for _, shape in rows}) == 1, "the rows have different lengths")
    return [item for items, _ in rows for item in _listed(items)], (len(rows), *first[1])
