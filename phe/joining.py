"""Several encrypted arrays as one, under a header that covers them all."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import Any

from phe import cells as arithmetic
from phe import packing
from phe.encrypted import Encrypted
from phe.errors import Error, KeyMismatchError, UnsupportedOperationError, require
from phe.header import Encoding
from phe.math.columns import Cells
from phe.origin import appended
from phe.plain import MAX_AXES, MAX_VALUES, TOO_MANY_AXES, TOO_MANY_VALUES, Shape
from phe.schemes.base import Operation
from phe.shapes import one_axis, positions


def stack(arrays: Iterable[Any], axis: int = 0) -> Any:
    """Ciphertexts, or arrays of one shape, along a new axis, as in `numpy.stack`."""
    items = _operands(arrays)
    ndim = len(items[0].shape)
    require(ndim < MAX_AXES, TOO_MANY_AXES)
    at = one_axis(axis, ndim + 1)

    def widened(each: tuple[Any, ...], new: Any) -> tuple[Any, ...]:
        return (*each[:at], new, *each[at:])

    shapes = [widened(item.shape, 1) for item in items]
    return _join(items, shapes, [widened(item.origin.axes(ndim), None) for item in items], at)


def concatenate(arrays: Iterable[Any], axis: int = 0) -> Any:
    """Arrays end to end along an axis that they have, as in `numpy.concatenate`."""
    items = _operands(arrays)
    require(all(item.shape for item in items), "single ciphertexts have no axis; use phe.stack")
    labels = [item.origin.axes(len(item.shape)) for item in items]
    shapes = [item.shape for item in items]
    return _join(items, shapes, labels, one_axis(axis, len(shapes[0])))


def _operands(arrays: Iterable[Any]) -> list[Encrypted]:
    """Under one key. Plain ones among them are embedded."""
    items = list(arrays) if isinstance(arrays, Iterable) else []
    encrypted = [item for item in items if isinstance(item, Encrypted)]
    require(encrypted, "pass a list with at least one ciphertext or encrypted array")
    first = max(encrypted, key=lambda item: item.encoding.level)
    widths = {item.encoding.slot_bits if isinstance(item, Encrypted) else 0 for item in items}
    if len(widths) > 1:
        raise UnsupportedOperationError(
            "packed data joins only packed data of the same slot width; encrypt all with the same "
            "bound= and decimals=, or join first and then call pack()"
        )
    if any(item.public_key != first.public_key for item in encrypted):
        raise KeyMismatchError("cannot join ciphertexts of different keys")
    if not first.encoding.slot_bits:
        items = list(map(first._operand, items))
    return [item._levelled(first)[0] for item in items]


def _join(
    items: list[Encrypted], shapes: list[Shape], labels: list[tuple[Any, ...]], axis: int
) -> Any:
    import numpy as np

    before, after = shapes[0][:axis], shapes[0][axis + 1 :]
    for item, shape in zip(items, shapes, strict=True):
        if len(shape) != len(shapes[0]) or (shape[:axis], shape[axis + 1 :]) != (before, after):
            raise Error(f"the shapes {items[0].shape} and {item.shape} do not fit together")
    whole = (*before, sum(shape[axis] for shape in shapes), *after)
    require(math.prod(whole) <= MAX_VALUES, TOO_MANY_VALUES)

    first, scheme = items[0], items[0].scheme
    headers = list({item.encoding._replace(runs=(), fold=0) for item in items})
    encoding = reduce(Encoding.covering, headers, headers[0]).checked(scheme)
    if encoding.slot_bits:
        if math.prod(before) > 1:
            raise UnsupportedOperationError("packed arrays join only along their first axis")
        pieces = [(item.encoding, item.shape) for item in items]
        encoding = packing.end_to_end(scheme, encoding, pieces, math.prod(after))

    origin = first.origin._replace(labels=())
    for item, axes in zip(items, labels, strict=True):
        others = (*axes[:axis], None, *axes[axis + 1 :])
        origin = origin.joined(item.origin._replace(labels=others), first.public_key.mathematics)
    joint = list(origin.labels)
    joint[axis] = appended([axes[axis] for axes in labels])

    cells = arithmetic.concatenate([_under(encoding, item) for item in items])
    if math.prod(before) > 1:
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        places = [positions(s) + end - math.prod(s) for s, end in zip(shapes, ends, strict=True)]
        cells = arithmetic.take(cells, np.concatenate(places, axis))
    return first._derive(encoding, cells, whole, origin._replace(labels=tuple(joint)))


def _under(joint: Encoding, item: Encrypted) -> Cells:
    """The item's cells at the joint header's scale and width."""
    scheme, factor = item.scheme, item.encoding.factor_to(joint)
    if scheme.operation is Operation.XOR:
        return item._widened(scheme.parts(joint.bound)).cells
    if scheme.operation is Operation.MULTIPLICATION and factor > 1:
        factors = [scheme.embed(factor, scheme.parts(joint.bound))] * len(item.cells)
        return arithmetic.combined(item, item.cells, factors)
    return item._rescaled(joint).cells
