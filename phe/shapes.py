"""Where each value of an array lies, by numpy's rules.

numpy is imported on first use: it takes longer to import than all of `phe`.
"""

import math
from typing import Any

from phe.errors import Error, PositionError, require
from phe.plain import MAX_AXES, MAX_VALUES, TOO_MANY_AXES, TOO_MANY_VALUES, Shape, is_integer

Positions = Any  # an ndarray of places in a row-major list
Axes = int | tuple[int, ...] | None


def one_axis(axis: Any, ndim: int) -> int:
    require(
        is_integer(axis) and -ndim <= axis < ndim,
        f"axis must be an integer between {-ndim} and {ndim - 1}",
    )
    return int(axis) % ndim


def many_axes(axes: Any, ndim: int) -> list[int]:
    if axes is None:
        return list(range(ndim))
    found = [one_axis(axis, ndim) for axis in (axes if isinstance(axes, tuple | list) else [axes])]
    require(len(set(found)) == len(found), "an axis is repeated")
    return found


def checked_places(places: Positions) -> Positions:
    require(places.size <= MAX_VALUES, TOO_MANY_VALUES)
    require(places.ndim <= MAX_AXES, TOO_MANY_AXES)
    return places


def positions(shape: Shape) -> Positions:
    import numpy as np

    return np.arange(math.prod(shape)).reshape(shape)


def selected(shape: Shape, index: Any) -> Positions:
    whole = index if isinstance(index, tuple) else (index,)
    try:
        if len(whole) > len(shape) or not all(map(is_integer, whole)):
            return positions(shape)[index]
        # Without all positions, so that a loop over rows stays linear.
        row, row_shape = 0, shape[len(whole) :]
        for length, at in zip(shape, whole, strict=False):
            row = row * length + range(length)[at]
        return positions(row_shape) + row * math.prod(row_shape)
    except (IndexError, TypeError) as error:
        raise PositionError(f"bad index for shape {shape}: {error}") from None


def broadcast_places(first_shape: Shape, second_shape: Shape) -> tuple[Positions, Positions]:
    import numpy as np

    try:
        left, right = np.broadcast_arrays(positions(first_shape), positions(second_shape))
    except ValueError:
        raise Error(f"shapes {first_shape} and {second_shape} do not broadcast") from None
    require(left.size <= MAX_VALUES, TOO_MANY_VALUES)
    return left, right


def to_ndarray(values: Any, shape: Shape, kind: type) -> Any:
    """Values of one Python type, in numpy's own where that loses nothing."""
    import numpy as np

    if isinstance(values, np.ndarray):
        return values.reshape(shape)
    small = kind is int and -(2**63) <= min(values, default=0) <= max(values, default=0) < 2**63
    dtype = np.int64 if small else np.float64 if kind is float else object
    return np.fromiter(values, dtype, len(values)).reshape(shape)


def as_one_object(item: Any) -> Any:
    """An ndarray without axes, which is how numpy holds what it takes for no array."""
    return to_ndarray([item], (), object)
