"""Encrypted arrays, which follow numpy's rules."""

import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from phe import cells as arithmetic
from phe import packing, uses
from phe.dispatch import Ufuncs, array_function
from phe.encrypted import Encrypted
from phe.errors import Error, require
from phe.header import Encoding
from phe.joining import stack
from phe.math.columns import Cells, gathered
from phe.observing import observed
from phe.origin import Origin
from phe.plain import MAX_VALUES, TOO_MANY_VALUES, Integers
from phe.schemes.base import Operation
from phe.shapes import (
    Axes,
    Positions,
    as_one_object,
    broadcast_places,
    checked_places,
    many_axes,
    one_axis,
    positions,
    selected,
    to_ndarray,
)
from phe.terms import Terms, group_terms, matrix_terms

if TYPE_CHECKING:
    from concurrent.futures import Executor

_TERMS_AT_ONCE = 1 << 20  # bounds the memory of a matrix product's indices


class EncryptedArray(Ufuncs, Encrypted, kind="array"):
    """Behaves like an ndarray. `dtype` and `out` are there for numpy's functions, and stay None."""

    __slots__ = ()
    __array_function__ = array_function

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        places = selected(self.shape, index)
        origin = self.origin.indexed(index, places.shape, self.public_key.mathematics)
        return self._select(places, origin)

    def __array__(self, dtype: None = None, copy: None = None) -> Any:
        # scipy has no protocol for `sparse @ other`: it gives way only to what is no array.
        if sys._getframe(1).f_globals.get("__name__", "").startswith("scipy.sparse"):
            return as_one_object(self)
        # pandas takes this way for `weights @ encrypted`, and would then ignore both sides' labels.
        require(
            not self.origin.labels,
            "this would drop the array's pandas labels; write `encrypted @ weights` with the "
            "encrypted side first, join arrays with phe.stack, or encrypt values.to_numpy()",
        )
        numbers = [self._select(place, self.origin) for place in positions(self.shape).flat]
        return to_ndarray(numbers, self.shape, object)

    def _select(self, places: Positions, origin: Origin) -> Any:
        cells = arithmetic.take(self.cells, checked_places(places))
        return self._derive(self.encoding, cells, places.shape, origin)

    def _moved(self, move: Callable[[Positions], Any]) -> Any:
        """The values where `move` puts their positions. It may give a list of arrays."""
        try:
            moved = move(positions(self.shape))
        except (IndexError, TypeError, ValueError) as error:
            raise Error(f"cannot rearrange an array of shape {self.shape}: {error}") from None
        pieces = [
            self._select(places, self.origin.moved(self.shape, places))
            for places in (moved if isinstance(moved, list) else [moved])
        ]
        return pieces if isinstance(moved, list) else pieces[0]

    def reshape(self, *shape: Any, order: str = "C") -> Any:
        """The same values in another shape. One length may be -1."""
        return self._moved(lambda places: places.reshape(*shape, order=order))

    def ravel(self, order: str = "C") -> Any:
        """The values along one axis."""
        return self.reshape(-1, order=order)

    flatten = ravel

    def squeeze(self, axis: Axes = None) -> Any:
        """Without the axes of length 1."""
        return self._moved(lambda places: places.squeeze(axis))

    def copy(self) -> Any:
        """The array itself, since none is ever changed in place."""
        return self

    def transpose(self, *axes: Any) -> Any:
        """With the axes reversed, or in the given order."""
        given = axes[0] if len(axes) == 1 else axes or None
        order = many_axes(given, self.ndim)[:: -1 if given is None else 1]
        require(len(order) == self.ndim, f"transpose needs all {self.ndim} axes")
        labels = tuple(self.origin.axes(self.ndim)[axis] for axis in order)
        places = positions(self.shape).transpose(order)
        return self._select(places, self.origin._replace(labels=labels))

    @property
    def T(self) -> Any:  # noqa: N802
        """The transpose."""
        return self.transpose()

    @observed(uses.reduction)
    def sum(
        self, axis: Axes = None, dtype: None = None, out: None = None, keepdims: bool = False
    ) -> Any:
        """The encrypted total of all values, or the totals along an axis or a tuple of axes."""
        self._need(Operation.ADDITION, dtype, out)
        return self._reduced(axis, keepdims, partial(self.encoding.summed, scheme=self.scheme))

    @observed(uses.reduction)
    def mean(
        self, axis: Axes = None, dtype: None = None, out: None = None, keepdims: bool = False
    ) -> Any:
        """The exact encrypted mean, with the arguments of `sum`."""
        total = self.sum(axis, dtype, out, keepdims)
        count = math.prod(self.shape[at] for at in many_axes(axis, self.ndim))
        require(count, "an empty array has no mean")
        # The sum's bound shows the count already, so it need not be hidden as a divisor is.
        encoding = total.encoding.scaled(Integers([1], scale=count), fractional=True)
        return total._derive(encoding.checked(self.scheme), total.cells)

    @observed(uses.reduction)
    def prod(
        self, axis: Axes = None, dtype: None = None, out: None = None, keepdims: bool = False
    ) -> Any:
        """The encrypted product, on the schemes that multiply."""
        self._need(Operation.MULTIPLICATION, dtype, out)
        return self._reduced(axis, keepdims, partial(self.encoding.multiplied, scheme=self.scheme))

    @observed(uses.reduction)
    def xor(self, axis: Axes = None) -> Any:
        """The encrypted exclusive or, on Goldwasser-Micali."""
        self._need(Operation.XOR)
        full_width = (1 << self.scheme.parts(self.encoding.bound)) - 1
        return self._reduced(axis, False, lambda count: self.encoding._replace(bound=full_width))

    def _need(self, operation: Operation, dtype: None = None, out: None = None) -> None:
        require(dtype is None and out is None, "dtype= and out= are not supported")
        super()._need(operation)

    def _reduced(self, axis: Axes, keepdims: bool, header: Callable[[int], Encoding]) -> Any:
        """`header` takes the number of values that make each result."""
        axes = sorted(many_axes(axis, self.ndim))
        kept = [at for at in range(self.ndim) if keepdims or at not in axes]
        shape = tuple(1 if at in axes else self.shape[at] for at in kept)
        labels = tuple(None if at in axes else self.origin.axes(self.ndim)[at] for at in kept)
        lanes, encoding = self._lanes(axes, header(math.prod(self.shape[at] for at in axes)))
        bins = positions(lanes.shape[:1]).repeat(lanes.shape[1])
        cells = arithmetic.sums(self, self.cells, lanes.ravel(), bins, len(lanes))
        return self._derive(encoding, cells, shape, self.origin.labelled(labels, shape))

    def _lanes(self, axes: list[int], encoding: Encoding) -> tuple[Positions, Encoding]:
        """A row for each cell of the result, with the places of its terms; and its header."""
        kept = [at for at in range(self.ndim) if at not in axes]
        lengths = [math.prod(self.shape[at] for at in each) for each in (kept, axes)]
        return positions(self.shape).transpose(kept + axes).reshape(lengths), encoding

    def _grid(self, axis: int, encoding: Encoding) -> tuple[Positions, Encoding]:
        """The cells' places by what comes before the axis, the axis, and what comes after it."""
        before, after = math.prod(self.shape[:axis]), math.prod(self.shape[axis + 1 :])
        return positions((before, self.shape[axis], after)), encoding

    @observed(uses.reduction)
    def cumsum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        """The running totals of all values, or along one axis."""
        self._need(Operation.ADDITION, dtype, out)
        if axis is None:
            return self.ravel().cumsum(0)
        axis = one_axis(axis, self.ndim)
        length = self.shape[axis]
        grid, encoding = self._grid(axis, self.encoding.summed(length, self.scheme))
        cells = arithmetic.take(self.cells, grid.swapaxes(1, 2))
        cells = arithmetic.running_sums(self, cells, length) if self.size else cells
        return self._derive(encoding, _axis_restored(cells, grid, length))

    @observed(uses.reduction)
    def bincount(self, groups: Any, minlength: int = 0) -> Any:
        """The total of each group, where `groups` numbers each value's (or row's) group from 0.

        The header gives no group's size: each total has the bound of the whole array's.
        """
        self._need(Operation.ADDITION)
        return self._mapped(group_terms(groups, minlength), 0, self.encoding, None)

    def __matmul__(self, weights: Any) -> Any:
        return self.dot(weights)

    @observed(uses.weighting(-2))
    def __rmatmul__(self, weights: Any) -> Any:
        return self._weighted(weights, max(0, self.ndim - 2), 1, None)

    @observed(uses.weighting(-1))
    def dot(self, weights: Any, *, executor: "Executor | None" = None) -> Any:
        """The matrix product `self @ weights`. The weights may be a scipy sparse matrix."""
        if not isinstance(weights, Encrypted):
            return self._weighted(weights, self.ndim - 1, 0, executor)
        require(
            self.ndim == 1 and weights.shape == self.shape,
            "two encrypted operands of @ must be vectors of the same length",
        )
        return (self * weights).sum()

    def _weighted(self, weights: Any, axis: int, inner: int, executor: "Executor | None") -> Any:
        """Sums over our `axis` and a matrix's rows (`inner` is 0) or columns (1)."""
        self._need_scalars()
        matrices, batch, integers, fractional = matrix_terms(weights, inner)
        encoding = self.encoding.scaled(integers, fractional)
        if not batch:
            return self._mapped(matrices[0], axis, encoding, executor)
        # A stack of matrices: each meets its own matrix of ours, by broadcasting.
        mine, theirs = broadcast_places(self.shape[:-2], batch)
        ours = self.reshape(-1, *self.shape[-2:])
        axis -= max(0, self.ndim - 2)
        pairs = zip(mine.flat, theirs.flat, strict=True)
        products = stack(ours[a]._mapped(matrices[b], axis, encoding, executor) for a, b in pairs)
        return products.reshape(*mine.shape, *products.shape[1:])

    def _mapped(
        self, terms: Terms, axis: int, encoding: Encoding, executor: "Executor | None"
    ) -> Any:
        """With one axis replaced by the sums that `terms` describes."""
        import numpy as np

        length, count = self.shape[axis], math.prod(terms.shape)
        require(
            terms.length == length,
            f"the lengths differ: {length} encrypted values against {terms.length} plain ones",
        )
        shape = (*self.shape[:axis], *terms.shape, *self.shape[axis + 1 :])
        require(math.prod(filter(None, shape)) <= MAX_VALUES, TOO_MANY_VALUES)
        origin = self._with(Origin(labels=(terms.labels[0], *[None] * (self.ndim - axis - 1))))
        labels = origin.axes(self.ndim)
        origin = origin.labelled((*labels[:axis], *terms.labels[1:], *labels[axis + 1 :]), shape)
        # The bound counts every value of the axis, so it shows nothing of where the terms are.
        grid, encoding = self._grid(axis, encoding.summed(length, self.scheme))
        lanes = grid.swapaxes(1, 2).reshape(grid.shape[0] * grid.shape[2], length)

        def sums(some: Positions) -> Cells:
            places = some[:, terms.sources].ravel()
            bins = (positions((len(some), 1)) * count + terms.targets).ravel()
            weights = None if terms.weights is None else np.tile(terms.weights, len(some))
            total = len(some) * count
            return arithmetic.sums(self, self.cells, places, bins, total, weights, executor)

        step = max(1, _TERMS_AT_ONCE // max(1, len(terms.sources)))
        pieces = (sums(lanes[at : at + step]) for at in range(0, len(lanes), step))
        cells = gathered(pieces, len(lanes) * count)
        return self._derive(encoding, _axis_restored(cells, grid, count), shape, origin)

    @observed(uses.each_value("scale"))
    def pack(self, headroom_bits: int | None = None) -> Any:
        """The same values in far fewer ciphertexts, as `packed=True` would have given them.

        With `headroom_bits=0` they are tightest, and can be decrypted but no longer added to.
        """
        import numpy as np

        old = self.encoding
        require(not old.slot_bits, "this array is packed already")
        require(not old.modular, "modular values fill a ciphertext, so they cannot be packed")
        require(not old.denominator_bits, "these quotients cannot be packed; pack, and then divide")
        # The slots' width must not tell single integers from floats.
        padded = old._replace(scale=old.scale * old.padding, bound=old.bound * old.padding)
        encoding = packing.packed(self.scheme, padded, self.shape, headroom_bits)
        fills = np.array(packing.fills(self.scheme, encoding, self.size), int)[:, None]
        cells, slots = self.cells, int(fills.max(initial=1))
        if (fills[:-1] < slots).any():  # an empty slot takes a zero from past the last cell
            places = fills.cumsum(axis=0) - fills + np.arange(slots)
            places = np.where(np.arange(slots) < fills, places, self.size)
            cells = arithmetic.concatenate([cells, [self.scheme.embed(0, 1)]])
            cells = arithmetic.take(cells, places)
        cells = arithmetic.joined(self, cells, slots, encoding.slot_bits) if self.size else cells
        if old.padding > 1:
            cells = arithmetic.powered(self, cells, old.padding)
        return self._derive(encoding._replace(padding=1), cells)


def _axis_restored(cells: Cells, grid: Positions, length: int) -> Cells:
    """From the order in which the grid's middle axis, now of that `length`, comes last."""
    before, _, after = grid.shape
    order = positions((before, after, length)).swapaxes(1, 2)
    return cells if 1 in (after, length) else arithmetic.take(cells, order)
