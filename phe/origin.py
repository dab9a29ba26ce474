"""Where encrypted values came from, as far as that decides what may be done with them."""

import hashlib
import secrets
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from phe.errors import CapacityError, Error, require
from phe.plain import LABELS_DIFFER, Plain, Shape, is_integer
from phe.schemes.base import Cell, Operation, Scheme, Trapdoor

NOTE_BOUND = (1 << 64) - 1  # of a number that travels encrypted beside the values


@dataclass(frozen=True)
class SealedLabels:
    """An axis's labels in a file: their digest, encrypted, since labels may be private."""

    cell: Cell
    length: int

    def __len__(self) -> int:
        return self.length


Axis = Any  # a pandas Index, SealedLabels, or None for an axis without labels


class Origin(NamedTuple):
    foreign: bool = False  # someone else chose the noise of an input
    labels: tuple[Axis, ...] = ()  # for each axis; empty if none has any
    mismatch: Cell | None = None  # encrypts nothing if all sealed labels that met were equal
    divisor: Cell | None = None  # encrypts a divisor that is still to be applied

    def axes(self, ndim: int) -> tuple[Axis, ...]:
        """Aligned at the last axis, as numpy broadcasts."""
        return (None,) * (ndim - len(self.labels)) + self.labels

    def labelled(self, axes: tuple[Axis, ...], shape: Shape) -> "Origin":
        """With these labels, except on an axis that broadcasting has stretched."""
        if not (axes or self.labels):
            return self
        pairs = zip(self._replace(labels=axes).axes(len(shape)), shape, strict=True)
        kept = tuple(axis if axis is not None and len(axis) == n else None for axis, n in pairs)
        return self._replace(labels=kept if any(axis is not None for axis in kept) else ())

    def joined(self, other: "Origin", scheme: Scheme) -> "Origin":
        """Of a result with both as inputs. Labels that differ are refused, now or on decryption."""
        if other is LOCAL:
            return self
        ndim = max(len(self.labels), len(other.labels))
        labels, doubts = [], [other.mismatch] if other.mismatch else []
        for mine, theirs in zip(self.axes(ndim), other.axes(ndim), strict=True):
            labels.append(theirs if mine is None else mine)
            if mine is None or theirs is None or mine is theirs:
                continue
            if isinstance(mine, SealedLabels) or isinstance(theirs, SealedLabels):
                inverse = tuple(map(scheme.group.inv, _digest(theirs, scheme)))
                doubts.append(scheme.combine(_digest(mine, scheme), inverse))
            else:
                require(mine.equals(theirs), LABELS_DIFFER)
        doubts = [_scrambled(doubt, scheme) for doubt in doubts]
        doubts += [self.mismatch] if self.mismatch else []
        mismatch = reduce(scheme.combine, doubts) if doubts else None
        return Origin(self.foreign or other.foreign, tuple(labels), mismatch, self.divisor)

    def indexed(self, index: Any, shape: Shape, scheme: Scheme) -> "Origin":
        """After numpy's indexing, which has given `shape`."""
        if not self.labels:
            return self
        origin, ndim = self, len(self.labels)
        parts: list[Any] = [
            *(index if isinstance(index, tuple) else [index]),
            *[slice(None)] * ndim,
        ]
        for axis, part in enumerate(parts):
            if hasattr(part, "iloc") and part.to_numpy().dtype == bool:
                mask_axes = (None,) * axis + tuple(part.axes) + (None,) * ndim
                origin = origin.joined(Origin(labels=mask_axes[:ndim]), scheme)
        pairs = [pair for pair in zip(self.labels, parts, strict=False) if not is_integer(pair[1])]
        axis_by_axis = len(pairs) == len(shape) and all(
            isinstance(part, slice | list) or getattr(part, "ndim", 0) == 1 for _, part in pairs
        )
        return origin.labelled(
            tuple(_taken(*pair) for pair in pairs) if axis_by_axis else (), shape
        )

    def sealed(self, scheme: Scheme) -> "Origin":
        """As it goes into a file."""

        def noisy(cell: Cell) -> Cell:
            if not scheme.randomised:
                return cell
            return scheme.combine(cell, next(scheme.hiding_noise(len(cell), 1, self.foreign)))

        labels = tuple(
            None if axis is None else SealedLabels(noisy(_digest(axis, scheme)), len(axis))
            for axis in self.labels
        )
        mismatch, divisor = (cell and noisy(cell) for cell in (self.mismatch, self.divisor))
        return Origin(self.foreign, labels, mismatch, divisor)

    def check_labels(self, scheme: Scheme, trapdoor: Trapdoor) -> None:
        if self.mismatch:
            nothing = int(scheme.operation is Operation.MULTIPLICATION)
            try:
                require(trapdoor.extract([self.mismatch], 1) == [nothing], LABELS_DIFFER)
            except CapacityError:
                raise Error(LABELS_DIFFER) from None


LOCAL, FOREIGN = Origin(), Origin(foreign=True)


def plain_origin(plain: Plain) -> Origin:
    return Origin(labels=plain.labels) if plain.labels else LOCAL


def _digest(axis: Axis, scheme: Scheme) -> Cell:
    if isinstance(axis, SealedLabels):
        return axis.cell
    digest = hashlib.sha256(ascii(axis.tolist()).encode()).digest()
    return scheme.embed(int.from_bytes(digest) & NOTE_BOUND | 1, scheme.parts(NOTE_BOUND))


def _scrambled(cell: Cell, scheme: Scheme) -> Cell:
    """Nothing stays nothing. Anything else changes at random, so that two cannot cancel."""
    if scheme.operation is Operation.XOR:
        return tuple(secrets.SystemRandom().sample(cell, len(cell)))
    weight = 1 + secrets.randbelow(NOTE_BOUND)
    return tuple(scheme.group.pow(element, weight) for element in cell)


def _taken(axis: Axis, part: Any) -> Axis:
    if axis is None or (isinstance(part, slice) and part == slice(None)):
        return axis
    # pandas' default labels only count positions, so `v[1:] - v[:-1]` works as in numpy.
    if isinstance(axis, SealedLabels) or type(axis).__name__ == "RangeIndex":
        return None
    return axis[part]
