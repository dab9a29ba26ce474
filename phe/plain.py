"""Reads plain numbers and arrays as exact ratios."""

import math
import numbers
import operator
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import gmpy2

from phe.errors import CapacityError, Error, require

Shape = tuple[int, ...]

MAX_DIGITS = 20_000  # past every key's capacity, and cheap to work with
MAX_VALUES = 50_000_000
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

    values: list[int]
    scale: int = 1
    divisor: int = 1


class Plain(NamedTuple):
    """Numbers in row-major order. A single number has the shape ()."""

    ratios: list[Ratio]
    shape: Shape
    labels: tuple[Any, ...] = ()  # for each axis, pandas' Index or None; empty if none has one

    @property
    def fractional(self) -> bool:
        return any(ratio.fractional for ratio in self.ratios)

    def as_integers(self, *, dividing: bool = False) -> Integers:
        """Over a power of ten where that is possible, so that a header shows only the decimals."""
        shared = _shared_denominator({ratio.denominator for ratio in self.ratios})
        rest, twos = gmpy2.remove(shared, 2)
        rest, fives = gmpy2.remove(rest, 5)
        scale, divisor = (1, shared) if dividing or rest > 1 else (10 ** max(twos, fives), 1)
        whole = scale * divisor
        return Integers(
            [r.numerator * (whole // r.denominator) for r in self.ratios], scale, divisor
        )

    def reciprocals(self) -> "Plain":
        require(all(ratio.numerator for ratio in self.ratios), "cannot divide by zero")
        flipped = [Ratio(b if a > 0 else -b, abs(a), True, False) for a, b, _, _ in self.ratios]
        return self._replace(ratios=flipped)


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
    return f"the value at position {index if len(shape) == 1 else divmod(index, shape[1])}"


def read_plain(values: Any) -> Plain:
    if type(values) is int:
        return Plain([Ratio(values, 1, False, False)], ())
    items, shape = _flatten(values)
    ratios = []
    for index, item in enumerate(items):
        try:
            ratios.append(_ratio(item))
        except Error as error:
            raise Error(f"{describe_position(index, shape)} {error}") from None
    return Plain(ratios, shape, _labels(values, len(shape)))


def _labels(values: Any, ndim: int) -> tuple[Any, ...]:
    if hasattr(values, "iloc"):
        return tuple(values.axes)
    listed = ndim == 2 and isinstance(values, list | tuple)
    rows = [row.index for row in values if hasattr(row, "iloc")] if listed else []
    require(all(labels.equals(rows[0]) for labels in rows), LABELS_DIFFER)
    return (None, rows[0]) if rows else ()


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

    number = number[()] if isinstance(number, np.ndarray) else number
    if isinstance(number, np.floating):
        # The shortest form at the number's own precision. `str` would follow the print options.
        return _decimal_ratio(Decimal(np.format_float_scientific(number, unique=True)), rounds=True)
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


def _flatten(values: Any, depth: int = 0) -> tuple[Sequence[Any], Shape]:
    """Items keep their own types: a shared dtype would round large integers and float32."""
    if not _is_array(values):
        return [values[()] if type(values).__name__ == "ndarray" else values], ()
    require(depth + getattr(values, "ndim", 1) <= 2, "arrays have one or two dimensions")
    require(getattr(values, "size", len(values)) <= MAX_VALUES, TOO_MANY_VALUES)
    if hasattr(values, "columns") and hasattr(values, "iloc"):
        columns = [_flatten(values.iloc[:, at], 1)[0] for at in range(values.shape[1])]
        return [item for row in zip(*columns, strict=True) for item in row], tuple(values.shape)
    if hasattr(values, "dtype"):
        import numpy as np

        require(not np.ma.is_masked(values), "the array has masked values; fill or drop them")
        array = np.asarray(values)
        native = array.dtype.kind in "iub" or array.dtype == np.float64
        return array.ravel().tolist() if native else list(array.flat), array.shape
    if not (len(values) and _is_array(values[0])):
        return values, (len(values),)
    require(len(values) * len(values[0]) <= MAX_VALUES, TOO_MANY_VALUES)
    rows = [_flatten(row, depth + 1) for row in values]
    require(len({shape for _, shape in rows}) == 1, "the rows have different lengths")
    return [item for items, _ in rows for item in items], (len(rows), *rows[0][1])
