"""What a packed array can do: whatever treats all slots of a ciphertext alike."""

import math
from typing import TYPE_CHECKING, Any

from phe import cells as arithmetic
from phe import packing, uses
from phe.array import EncryptedArray
from phe.encrypted import Encrypted
from phe.errors import UnsupportedOperationError
from phe.header import Encoding
from phe.math.columns import Cells
from phe.observing import observed
from phe.origin import Origin, plain_origin
from phe.plain import Plain, Shape
from phe.shapes import Positions, broadcast_places, checked_places, positions, selected

if TYPE_CHECKING:
    from concurrent.futures import Executor


class PackedArray(EncryptedArray, kind="packed"):
    """Many values to a ciphertext."""

    __slots__ = ()

    def _derive(
        self,
        encoding: Encoding,
        cells: Cells,
        shape: Shape | None = None,
        origin: Origin | None = None,
    ) -> Any:
        shape = self.shape if shape is None else shape
        runs = packing.tidy(self.scheme, encoding, encoding.runs, math.prod(shape))
        fold = encoding.fold if shape else 0  # a single packed value is always read as a sum
        return super()._derive(encoding._replace(runs=runs, fold=fold), cells, shape, origin)

    def _apart(self, length: int) -> bool:
        """Whether each run of that many values has its ciphertexts to itself."""
        runs = self.encoding.runs
        return packing.tidy(self.scheme, self.encoding, (length, *runs), self.size) == runs

    def _rows(self, axis: int, encoding: Encoding) -> tuple[int, Encoding]:
        """How many cells one step along the axis passes, and a header for any number of steps."""
        row = math.prod(self.shape[axis + 1 :])
        if not (self.size and self._apart(row)):
            raise UnsupportedOperationError(
                "this packed array's values share ciphertexts along that axis; pack each row "
                "by itself and join them with phe.stack, or encrypt without packed=True"
            )
        return len(self.cells) * row // self.size, encoding._replace(runs=(row, *encoding.runs))

    def _grid(self, axis: int, encoding: Encoding) -> tuple[Positions, Encoding]:
        row_cells, encoding = self._rows(axis, encoding)
        return positions((math.prod(self.shape[:axis]), self.shape[axis], row_cells)), encoding

    def _lanes(self, axes: list[int], encoding: Encoding) -> tuple[Positions, Encoding]:
        places, count = positions((len(self.cells),)), math.prod(self.shape[at] for at in axes)
        if len(axes) == self.ndim:
            return places[None], encoding._replace(runs=(), fold=1)
        if self.size and axes == list(range(len(axes))):
            row = self.size // count
            if self._apart(row):
                return places.reshape(count, -1).T, encoding
            if not any(fill % row for fill in packing.fills(self.scheme, encoding, self.size)):
                return places[None], encoding._replace(runs=(), fold=row)
        if self.size and axes[0] == self.ndim - len(axes) and self._apart(count):
            return places.reshape(self.size // count, -1), encoding._replace(runs=(1,), fold=1)
        raise UnsupportedOperationError(
            "this packed array cannot be summed along that axis; put the axis first before you "
            "pack, or encrypt without packed=True"
        )

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple) or index is None or getattr(index, "ndim", 1) > 1:
            return super().__getitem__(index)
        rows, (row_cells, encoding) = selected(self.shape[:1], index), self._rows(0, self.encoding)
        shape = (*rows.shape, *self.shape[1:])
        places = checked_places(rows)[..., None] * row_cells + positions((row_cells,))
        origin = self.origin.indexed(index, shape, self.public_key.mathematics)
        return self._derive(encoding, arithmetic.take(self.cells, places), shape, origin)

    def _select(self, places: Positions, origin: Origin) -> Any:
        if places.size != self.size or (places.ravel() != positions((self.size,))).any():
            raise UnsupportedOperationError(
                "a packed array cannot be taken apart or reordered; join whole ones with "
                "phe.stack, or encrypt without packed=True"
            )
        return self._derive(self.encoding, self.cells, checked_places(places).shape, origin)

    def _embedded(self, plain: Plain) -> Encrypted:
        encoding, messages = self._plain_header(plain)
        _, places = broadcast_places(self.shape, plain.shape)
        if places.shape != self.shape:
            raise UnsupportedOperationError(
                "a packed array cannot grow by broadcasting; encrypt without packed=True"
            )
        encoding = encoding._replace(runs=self.encoding.runs)
        joined = packing.pack(self.scheme, arithmetic.take(messages, places), encoding)
        cells = arithmetic.embedded(self, joined, 1)
        return self._derive(encoding, cells, self.shape, plain_origin(plain))

    @observed(uses.each_value("rerandomize"))
    def rerandomize(self, *, executor: "Executor | None" = None) -> Any:
        cells = self.cells
        if self.encoding.fold:
            masks = [packing.sum_mask(self.scheme, self.encoding) for _ in range(len(cells))]
            cells = arithmetic.combined(self, cells, arithmetic.embedded(self, masks, 1))
        return Encrypted.rerandomize(self._derive(self.encoding, cells), executor=executor)
