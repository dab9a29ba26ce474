"""Many cells, each a tuple of group elements, held part by part."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from phe.math.groups import Element, Group
from phe.math.lanes import FEWEST_ELEMENTS
from phe.math.many import Kind, Many

Cell = tuple[Element, ...]  # one encrypted number
Cells = Sequence[Cell]  # a list, or `Columns`


class Columns(Sequence[Cell]):
    """Cells in lanes. Reading one converts it, which costs more than a product."""

    def __init__(self, parts: list[Any]) -> None:
        self.parts = parts

    def __len__(self) -> int:
        return len(self.parts[0])

    def __iter__(self) -> Iterator[Cell]:
        return zip(*self.parts, strict=True)

    def __getitem__(self, index: Any) -> Any:
        found = [part[index] for part in self.parts]
        return Columns(found) if isinstance(index, slice) else tuple(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)  # another process may have no engine


def to_parts(cells: Cells, group: Group, kind: Kind | None = None, parts: int = 1) -> list[Many]:
    """As `kind`, or else as they are held. `parts` matters only if there are no cells."""
    if isinstance(cells, Columns):
        return [kind(group, part) for part in cells.parts] if kind else cells.parts
    columns = zip(*cells, strict=True) if cells else [()] * parts
    return [(kind or Many)(group, column) for column in columns]


def to_cells(parts: Sequence[Many]) -> Cells:
    if parts[0].path and len(parts[0]) >= FEWEST_ELEMENTS:
        return Columns(list(parts))
    return list(zip(*parts, strict=True))


def gathered(chunks: Iterable[Sequence[Any]], count: int) -> Sequence[Any]:
    """Chunks of `count` cells in all, as one sequence. Only one chunk is held twice at a time."""
    whole: Any = []
    filled = 0
    for chunk in chunks:
        if isinstance(chunk, Columns) and not isinstance(whole, Columns):
            earlier, whole = whole, Columns([part.room_for(count) for part in chunk.parts])
            _fill(whole, 0, earlier)
        if isinstance(whole, Columns):
            _fill(whole, filled, chunk)
        else:
            whole += chunk
        filled += len(chunk)
    if isinstance(whole, Columns) and filled != count:
        raise IndexError(f"expected {count} cells, and got {filled}")
    return whole


def _fill(whole: Columns, start: int, cells: Cells) -> None:
    first = whole.parts[0]
    given: list[Any] = to_parts(cells, first.group, type(first), len(whole.parts))
    for part, source in zip(whole.parts, given, strict=True):
        part.rows[start : start + len(cells)] = source.rows
