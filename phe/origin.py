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
        # numpy moves a list's axis to the front if a slice stands between it and an integer.
        picks = [at for at, part in enumerate(parts) if not isinstance(part, slice)]
        in_place = all(is_integer(parts[at]) for at in picks) or picks[-1] - picks[0] < len(picks)
        axis_by_axis = (
            in_place
            and len(pairs) == len(shape)
            and not any(part is None or part is ... for part in parts)
            and all(isinstance(p, slice | list) or getattr(p, "ndim", 0) == 1 for _, p in pairs)
        )
        return origin.labelled(
            tuple(_taken(*pair) for pair in pairs) if axis_by_axis else (), shape
        )

    def moved(self, shape: Shape, places: Any) -> "Origin":
        """An axis keeps its labels if the `places` run along it on exactly one of their axes."""
        if not (self.labels and places.size):
            return self._replace(labels=())
        import numpy as np

        labels: list[Axis] = [None] * places.ndim
        claims = [0] * places.ndim
        for axis, steps in zip(self.axes(len(shape)), np.unravel_index(places, shape), strict=True):
            along = [at for at in range(places.ndim) if np.diff(steps, axis=at).any()]
            for at in along:
                claims[at] += len(along)
                line = np.moveaxis(steps, at, -1).reshape(-1, places.shape[at])[0]
                whole = axis is None or np.array_equal(line, range(len(axis)))
                labels[at] = _taken(axis, slice(None) if whole else line)
        kept = (axis if n == 1 else None for axis, n in zip(labels, claims, strict=True))
        return self.labelled(tuple(kept), places.shape)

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


def appended(axes: list[Axis]) -> Axis:
    """The labels of axes that are joined end to end."""
    return axes[0].append(axes[1:]) if all(map(_has_names, axes)) else None


def _has_names(axis: Axis) -> bool:
    # pandas' default labels only count positions, so `v[1:] - v[:-1]` works as in numpy.
    return not (
        axis is None or isinstance(axis, SealedLabels) or type(axis).__name__ == "RangeIndex"
    )


def _taken(axis: Axis, part: Any) -> Axis:
    if isinstance(part, slice) and part == slice(None):
        return axis
    return axis[part] if _has_names(axis) else None
