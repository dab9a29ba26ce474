"""Lets numpy's own functions take encrypted operands. One that cannot work raises."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from phe.errors import Error, UnsupportedOperationError, require
from phe.joining import concatenate, stack
from phe.plain import read_plain
from phe.shapes import one_axis

# For each ufunc, the method of its first operand and that of its second.
_OPERATORS = {
    "add": ("__add__", "__radd__"),
    "subtract": ("__sub__", "__rsub__"),
    "multiply": ("__mul__", "__rmul__"),
    "divide": ("__truediv__", "__rtruediv__"),
    "matmul": ("__matmul__", "__rmatmul__"),
    "bitwise_xor": ("__xor__", "__rxor__"),
    "negative": ("__neg__",),
    "positive": ("__pos__",),
} | dict.fromkeys(
    ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"), ("__eq__", "__eq__")
)
_ALONG_AN_AXIS = {
    "add.reduce": "sum",
    "add.accumulate": "cumsum",
    "multiply.reduce": "prod",
    "bitwise_xor.reduce": "xor",
}
_METHODS = ("sum", "mean", "prod", "cumsum")
# These only move values, so numpy can run them on the values' positions.
_MOVES = [
    "array_split",
    "broadcast_to",
    "copy",
    "delete",
    "diagonal",
    "expand_dims",
    "flip",
    "moveaxis",
    "ravel",
    "repeat",
    "reshape",
    "roll",
    "split",
    "squeeze",
    "swapaxes",
    "take",
    "tile",
]


class Ufuncs:
    """`np.add(a, b)` is `a + b`, and so on. `ndarray * encrypted` comes this way too."""

    __slots__ = ()
    __array_priority__ = __pandas_priority__ = 5000

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        require(
            "out" not in options,
            "an ndarray cannot hold an encrypted result; write a = a + b, and not a += b or out=",
        )
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        if hasattr(self, reduction := _ALONG_AN_AXIS.get(name, "")):
            return getattr(self, reduction)(**{"axis": 0} | options)
        side = int(operands[0] is not self)
        if name not in _OPERATORS or not hasattr(self, _OPERATORS[name][side]):
            raise _unsupported(name)
        require(not options, f"numpy.{name} takes no options with an encrypted operand")
        return getattr(self, _OPERATORS[name][side])(*operands[:side], *operands[side + 1 :])


def array_function(array: Any, function: Any, _: Any, arguments: Any, options: Any) -> Any:
    name = function.__name__
    first = bool(arguments) and arguments[0] is array
    if first and name in _MOVES:
        return array._moved(lambda places: function(places, *arguments[1:], **options))
    ours = getattr(type(array), name) if first and name in _METHODS else _OWN.get(name)
    if ours is None:
        raise _unsupported(name)
    import inspect

    try:
        inspect.signature(ours).bind(*arguments, **options)
    except TypeError as error:
        raise UnsupportedOperationError(f"numpy.{name} on an encrypted array: {error}") from None
    return ours(*arguments, **options)


def _unsupported(name: str) -> Error:
    return UnsupportedOperationError(
        f"numpy.{name} cannot take this encrypted operand; decrypt it first, or write the step "
        "with sums and products by plain numbers"
    )


def _dot(a: Any, b: Any) -> Any:
    import numpy as np

    ndims = [len(each.shape) if hasattr(each, "shape") else np.ndim(each) for each in (a, b)]
    require(ndims[0] < 2 or ndims[1] < 3, "for stacks of matrices, use @ and not numpy.dot")
    ufunc = np.matmul if all(ndims) else np.multiply
    return (a if isinstance(a, Ufuncs) else b).__array_ufunc__(ufunc, "__call__", a, b)


def _diff(a: Any, *, axis: int = -1) -> Any:
    before = (slice(None),) * one_axis(axis, a.ndim)
    return a[(*before, slice(1, None))] - a[(*before, slice(-1))]


def _average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    require(not isinstance(weights, Ufuncs), "the weights of an average must be plain numbers")
    if weights is None:
        return a.mean(axis)
    plain = read_plain(weights)
    integers, scale, divisor = plain.as_integers()
    if a.ndim > 1 and axis is None:
        require(plain.shape == a.shape, "pass axis=, or weights of the array's shape")
        total = (a * weights).sum()
    else:
        require(len(plain.shape) == 1, "with axis=, the weights are a vector along that axis")
        total = a._weighted(weights, one_axis(axis or 0, a.ndim), 0, None)
    return total / Fraction(sum(integers), scale * divisor)


def _bincount(x: Any, weights: Any = None, minlength: int = 0) -> Any:
    require(not isinstance(x, Ufuncs), "the groups are plain, and weights= takes encrypted values")
    return weights.bincount(x, minlength)


def _vstack(tup: Any) -> Any:
    import numpy as np

    if all(np.ndim(each) == 1 for each in tup):
        return stack(tup)
    return concatenate([np.expand_dims(each, 0) if np.ndim(each) == 1 else each for each in tup])


def _hstack(tup: Any) -> Any:
    import numpy as np

    return concatenate(tup, 0 if np.ndim(tup[0]) == 1 else 1)


_OWN: dict[str, Callable[..., Any]] = {
    "average": _average,
    "bincount": _bincount,
    "concatenate": concatenate,
    "diff": _diff,
    "dot": _dot,
    "hstack": _hstack,
    "ndim": lambda a: a.ndim,
    "shape": lambda a: a.shape,
    "size": lambda a, axis=None: a.size if axis is None else a.shape[axis],
    "stack": stack,
    "transpose": lambda a, axes=None: a.transpose(axes),
    "vstack": _vstack,
    "zeros_like": lambda a: 0 * a,
}
