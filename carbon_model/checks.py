"""Range checks that name the argument, on numbers and on whole columns."""

import math
from typing import Any

import numpy as np

# A number, an ndarray or a Series.
Quantity = Any


class Symbolic:
    """Stands for a number that is given later, and checked then, as a page's slider is."""


def within(name: str, value: Quantity, low: float = 0, high: float = math.inf) -> Quantity:
    """`value`, with a list turned into an array, if all of it is finite and in range."""
    try:
        numbers = np.asarray(value)
        if numbers.dtype.kind in "SUMm" or value is None:
            raise TypeError
        numbers = numbers.astype(float, copy=False)
    except (TypeError, ValueError):
        cells = np.asarray(value, dtype=object).flat
        if any(isinstance(cell, Symbolic) for cell in cells):
            return value
        raise ValueError(f"{name} must be a number or an array of numbers") from None
    if numbers.size and not (
        low <= numbers.min() and (top := numbers.max()) <= high and top < math.inf
    ):
        culprit = numbers[~((numbers >= low) & (numbers <= high) & np.isfinite(numbers))].flat[0]
        allowed = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise ValueError(f"{name} must be {allowed}, not {culprit:g}")
    if hasattr(value, "index") and hasattr(value, "astype"):
        return value.astype(float)
    return numbers if numbers.ndim else float(numbers)


def positive(name: str, value: Quantity) -> Quantity:
    value = within(name, value)
    if np.any(value == 0):
        raise ValueError(f"{name} must be above 0")
    return value
