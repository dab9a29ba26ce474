"""Encrypted arrays of one or two dimensions."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from phe import packing, tasks
from phe.encoding import Encoding, size_class, whole_number
from phe.encrypted import Encrypted
from phe.errors import CapacityError, UnsupportedOperationError, require
from phe.plain import MAX_VALUES, TOO_MANY_VALUES, Plain, Shape, read_plain
from phe.schemes.base import Cell, Operation
from phe.shapes import Positions, broadcast, positions, selected, take
from phe.work import in_chunks

if TYPE_CHECKING:
    from concurrent.futures import Executor

# A weighted sum is cut into pieces of this many terms, for progress and for workers.
_TERMS_PER_PIECE = 1 << 14


class EncryptedArray(Encrypted, kind="array"):
    """Behaves like a small ndarray. `out` and `dtype` are there for `np.sum` and `np.mean`."""

    __slots__ = ()

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Any:  # noqa: N802
        return self._select(positions(self.shape).T)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        return self._select(selected(self.shape, index))

    def _select(self, places: Positions) -> Any:
        require(places.ndim <= 2, "arrays have one or two dimensions")
        return self._derive(self.encoding, take(self.cells, places), places.shape)

    def sum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        self._need(Operation.ADDITION)
        lanes, shape = self._lanes(axis, dtype, out)
        return self._reduced(lanes, shape, self._scaled_header(1, lanes.shape[1], False))

    def mean(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        total = self.sum(axis, dtype, out)
        count = self.size if axis is None else self.shape[axis]
        require(count, "an empty array has no mean")
        return total / count

    def prod(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        self._need(Operation.MULTIPLICATION)
        lanes, shape = self._lanes(axis, dtype, out)
        count, old = lanes.shape[1], self.encoding
        if (max(old.bound, old.scale).bit_length() - 1) * count > 8 * self.scheme.bits:
            raise CapacityError(
                f"a product of {count} values cannot fit the key; encrypt with a smaller bound= "
                "or fewer decimals="
            )
        encoding = old._replace(scale=old.scale**count, bound=old.bound**count)
        return self._reduced(lanes, shape, encoding.checked(self.scheme))

    def xor(self, axis: int | None = None) -> Any:
        self._need(Operation.XOR)
        full_width = (1 << self.scheme.parts(self.encoding.bound)) - 1
        return self._reduced(*self._lanes(axis), self.encoding._replace(bound=full_width))

    def _lanes(
        self, axis: int | None, dtype: None = None, out: None = None
    ) -> tuple[Positions, Shape]:
        """One row of positions for each result, and the shape of the results."""
        require(dtype is None and out is None, "dtype= and out= are not supported")
        if axis is not None:
            whole_number(axis, "axis", -self.ndim, self.ndim - 1)
        if axis is None or self.ndim == 1:
            return positions((1, self.size)), ()
        lanes = positions(self.shape).swapaxes(axis, -1)
        return lanes, lanes.shape[:1]

    def _product(self, cells: Sequence[Cell]) -> Cell:
        group, parts = self.scheme.group, self.scheme.parts(self.encoding.bound)
        return tuple(group.product(cell[part] for cell in cells) for part in range(parts))

    def _reduced(self, lanes: Positions, shape: Shape, encoding: Encoding) -> Any:
        return self._derive(encoding, [self._product(take(self.cells, at)) for at in lanes], shape)

    def __matmul__(self, weights: Any) -> Any:
        return self.dot(weights)

    def __rmatmul__(self, weights: Any) -> Any:
        plain = read_plain(weights)
        order = positions(plain.shape).T
        product = self.T._weighted(Plain(take(plain.ratios, order), order.shape), None)
        return product.T if product.shape else product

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
        scale = weights.common_scale()
        factors = weights.scaled(scale)
        encoding = self._scaled_header(scale, size_class(factors) * length, weights.fractional)

        starts = range(0, max(1, length), _TERMS_PER_PIECE)
        height, width = math.prod(self.shape[:-1]), math.prod(weights.shape[1:])
        rows = [_cut(self.cells[at * length : (at + 1) * length], starts) for at in range(height)]
        columns = [_cut(factors[at::width], starts) for at in range(width)]
        terms = [
            pair for row in rows for column in columns for pair in zip(row, column, strict=True)
        ]
        task = partial(tasks.weighted_sums, level=encoding.level)
        chunk_items = max(1, 1024 // max(1, length))
        pieces = in_chunks("weighting", task, self.public_key, terms, executor, chunk_items)
        cells = [
            self._product(pieces[at : at + len(starts)])
            for at in range(0, len(pieces), len(starts))
        ]
        return self._derive(encoding, cells, shape)


def _cut(items: list[Any], starts: range) -> list[list[Any]]:
    return [items[start : start + starts.step] for start in starts]


class PackedArray(EncryptedArray, kind="packed"):
    """Many values to a ciphertext. It adds, scales by one number, and sums as a whole."""

    __slots__ = ()

    def sum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        if self._lanes(axis, dtype, out)[1]:
            raise _cannot("be summed along one axis")
        encoding = self._scaled_header(1, self.size, False)
        return self._derive(encoding, [self._product(self.cells)], ())

    def _embedded(self, plain: Plain) -> Any:
        encoding, messages = self._plain_header(plain)
        pairs, shape = broadcast(range(self.size), self.shape, messages, plain.shape)
        if shape != self.shape:
            raise _cannot("grow by broadcasting")
        joined = packing.pack(self.scheme, [message for _, message in pairs], encoding.slot_bits)
        return self._derive(encoding, [self.scheme.embed(plaintext, 1) for plaintext in joined])

    def _select(self, places: Positions) -> Any:
        raise _cannot("be indexed, transposed or weighted")

    def _weighted(self, weights: Plain, executor: "Executor | None") -> Any:
        raise _cannot("be weighted with @")


def _cannot(action: str) -> UnsupportedOperationError:
    return UnsupportedOperationError(f"a packed array cannot {action}; encrypt without packed=True")
