"""Encrypted arrays of one or two dimensions."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from phe import cells as arithmetic
from phe import packing, uses
from phe.cells import take
from phe.encoding import whole_number
from phe.encrypted import Encrypted
from phe.errors import UnsupportedOperationError, require
from phe.header import Encoding
from phe.observing import observed
from phe.origin import Origin, plain_origin
from phe.plain import MAX_VALUES, TOO_MANY_VALUES, Integers, Plain, read_plain
from phe.schemes.base import Operation
from phe.shapes import Positions, broadcast_places, positions, selected, to_ndarray

if TYPE_CHECKING:
    from concurrent.futures import Executor


class EncryptedArray(Encrypted, kind="array"):
    """Behaves like a small ndarray. `out` and `dtype` are there for `np.sum` and `np.mean`."""

    __slots__ = ()

    @property
    def ndim(self) -> int:
        """The number of axes: 1 or 2."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of values."""
        return math.prod(self.shape)

    @property
    def T(self) -> Any:  # noqa: N802
        """The transpose."""
        origin = self.origin._replace(labels=self.origin.labels[::-1])
        return self._select(positions(self.shape).T, origin)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        places = selected(self.shape, index)
        origin = self.origin.indexed(index, places.shape, self.public_key.mathematics)
        return self._select(places, origin)

    def __array__(self, dtype: None = None, copy: None = None) -> Any:
        # pandas takes this way for `weights @ encrypted`, and would then ignore both sides' labels.
        require(
            not self.origin.labels,
            "this would drop the array's pandas labels; write `encrypted @ weights` with the "
            "encrypted side first, or encrypt values.to_numpy()",
        )
        numbers = [self._select(place, self.origin) for place in positions(self.shape).flat]
        return to_ndarray(numbers, self.shape, object)

    def _select(self, places: Positions, origin: Origin) -> Any:
        require(places.ndim <= 2, "arrays have one or two dimensions")
        return self._derive(self.encoding, take(self.cells, places), places.shape, origin)

    @observed(uses.reduction)
    def sum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        """The encrypted total of all values, or the totals along one axis."""
        self._need(Operation.ADDITION)
        lanes = self._lanes(axis, dtype, out)
        return self._reduced(lanes, axis, self.encoding.summed(lanes.shape[-1], self.scheme))

    @observed(uses.reduction)
    def mean(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        """The exact encrypted mean of all values, or the means along one axis."""
        total = self.sum(axis, dtype, out)
        count = self.size if axis is None else self.shape[axis]
        require(count, "an empty array has no mean")
        # The sum's bound shows the count already, so it need not be hidden as a divisor is.
        encoding = total.encoding.scaled(Integers([1], scale=count), fractional=True)
        return total._derive(encoding.checked(self.scheme), total.cells)

    @observed(uses.reduction)
    def prod(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        """The encrypted product, on the schemes that multiply."""
        self._need(Operation.MULTIPLICATION)
        lanes = self._lanes(axis, dtype, out)
        return self._reduced(lanes, axis, self.encoding.multiplied(lanes.shape[-1], self.scheme))

    @observed(uses.reduction)
    def xor(self, axis: int | None = None) -> Any:
        """The encrypted exclusive or, on Goldwasser-Micali."""
        self._need(Operation.XOR)
        full_width = (1 << self.scheme.parts(self.encoding.bound)) - 1
        return self._reduced(self._lanes(axis), axis, self.encoding._replace(bound=full_width))

    def _lanes(self, axis: int | None, dtype: None = None, out: None = None) -> Positions:
        """The positions that make each result lie along the last axis."""
        require(dtype is None and out is None, "dtype= and out= are not supported")
        if axis is None:
            return positions((self.size,))
        axis = whole_number(axis, "axis", -self.ndim, self.ndim - 1)
        return positions(self.shape).swapaxes(axis, -1)

    def _totals(self, lanes: Positions) -> Any:
        count = math.prod(lanes.shape[:-1])
        bins = positions((count,)).repeat(lanes.shape[-1])
        return arithmetic.sums(self, self.cells, lanes.ravel(), bins, count)

    def _reduced(self, lanes: Positions, axis: int | None, encoding: Encoding) -> Any:
        shape, labels = lanes.shape[:-1], list(self.origin.axes(self.ndim))
        del labels[slice(None) if axis is None else axis]
        cells = self._totals(lanes)
        return self._derive(encoding, cells, shape, self.origin.labelled(tuple(labels), shape))

    def __matmul__(self, weights: Any) -> Any:
        return self.dot(weights)

    @observed(uses.weighting(0))
    def __rmatmul__(self, weights: Any) -> Any:
        plain = read_plain(weights)
        order = positions(plain.shape).T
        transposed = Plain(take(plain.ratios, order), order.shape, plain.labels[::-1])
        product = self.T._weighted(transposed, None)
        return product.T if product.shape else product

    @observed(uses.weighting(-1))
    def dot(self, weights: Any, *, executor: "Executor | None" = None) -> Any:
        """The matrix product `self @ weights`."""
        if not isinstance(weights, Encrypted):
            return self._weighted(read_plain(weights), executor)
        require(
            self.ndim == 1 and weights.shape == self.shape,
            "two encrypted operands of @ must be vectors of the same length",
        )
        return (self * weights).sum()

    def _weighted(self, weights: Plain, executor: "Executor | None") -> Any:
        self._need_scalars()
        length, shape = self.shape[-1], self.shape[:-1] + weights.shape[1:]
        require(
            weights.shape[:1] == (length,),
            f"the inner lengths of @ differ: {length} encrypted values against weights of shape "
            f"{weights.shape}",
        )
        require(math.prod(shape) <= MAX_VALUES, TOO_MANY_VALUES)
        integers, axes = weights.as_integers(), plain_origin(weights).axes(len(weights.shape))
        factors = integers.values
        encoding = self.encoding.scaled(integers, weights.fractional).summed(length, self.scheme)
        origin = self._with(Origin(labels=axes[:1]))
        origin = origin.labelled(origin.axes(self.ndim)[:-1] + axes[1:], shape)

        height, width = math.prod(self.shape[:-1]), math.prod(weights.shape[1:])
        places = positions((height, length)).repeat(width, axis=0)
        _, order = broadcast_places((height, 1, 1), (width, length))
        terms = arithmetic.Taken(factors, take(positions((length, width)).T.ravel(), order))
        bins = positions((height * width,)).repeat(length)
        cells = arithmetic.sums(
            self, self.cells, places.ravel(), bins, height * width, terms, executor
        )
        return self._derive(encoding, cells, shape, origin)


class PackedArray(EncryptedArray, kind="packed"):
    """Many values to a ciphertext. It adds, scales by one number, and sums as a whole."""

    __slots__ = ()

    @observed(uses.reduction)
    def sum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        if self._lanes(axis, dtype, out).ndim > 1:
            raise _cannot("be summed along one axis")
        encoding = self.encoding.summed(self.size, self.scheme)
        return self._derive(
            encoding, self._totals(positions((len(self.cells),))), (), self.origin.labelled((), ())
        )

    def _embedded(self, plain: Plain) -> Any:
        encoding, messages = self._plain_header(plain)
        _, places = broadcast_places(shape := self.shape, plain.shape)
        if places.shape != shape:
            raise _cannot("grow by broadcasting")
        joined = packing.pack(self.scheme, take(messages, places), encoding.slot_bits)
        cells = arithmetic.embedded(self, joined, 1)
        return self._derive(encoding, cells, shape, plain_origin(plain))

    def _select(self, places: Positions, origin: Origin) -> Any:
        raise _cannot("be indexed, transposed or weighted")

    def _weighted(self, weights: Plain, executor: "Executor | None") -> Any:
        raise _cannot("be weighted with @")


def _cannot(action: str) -> UnsupportedOperationError:
    return UnsupportedOperationError(f"a packed array cannot {action}; encrypt without packed=True")
