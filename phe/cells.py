"""Arithmetic on many cells. Each function chooses between gmpy2 and the vector engine.

`item` gives the key, the level and the number of parts; it is usually what the cells belong to.
One cell goes straight to the group, since choosing would cost as much as its arithmetic.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from phe import tasks
from phe.header import Encoding
from phe.math import lanes
from phe.math.columns import Cells, Columns, gathered, to_cells, to_parts
from phe.math.many import Exponents, Many, Places
from phe.math.multi_power import longest_bits, products_per_term
from phe.schemes.base import Scheme
from phe.tasks import Key, KeyPair
from phe.work import in_chunks

if TYPE_CHECKING:
    from concurrent.futures import Executor

    Pool = Executor | None

_PAIRING_PRODUCTS = 20_000


class Item(Protocol):
    @property
    def public_key(self) -> Key: ...

    @property
    def encoding(self) -> Encoding: ...


def _scheme(item: Item) -> Scheme:
    return item.public_key.mathematics.at_level(item.encoding.level)


def _run(
    label: str,
    task: Any,
    item: Item,
    inputs: Sequence[Any],
    products_each: float,
    executor: "Pool" = None,
    **settings: Any,
) -> Any:
    task = partial(task, level=item.encoding.level, **settings)
    group = _scheme(item).group
    return in_chunks(label, task, item.public_key, inputs, group, products_each, executor)


def backend(item: Item, cells: Cells) -> str:
    return cells.parts[0].path.name if isinstance(cells, Columns) else _scheme(item).group.backend


def take(cells: Sequence[Any], places: Places) -> Any:
    """The cells at an ndarray of places, in row-major order. It serves plain values too."""
    if isinstance(cells, Columns):
        return to_cells([part.take(places.ravel()) for part in cells.parts])
    if hasattr(cells, "dtype"):
        return cells[places.ravel()]
    return [cells[place] for place in places.ravel().tolist()]


class Taken:
    """`take`, put off until a slice is asked for, so that no job holds all of its operands."""

    def __init__(self, source: Sequence[Any], places: Places) -> None:
        self.source, self._places = source, places.ravel()

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: slice) -> Any:
        return take(self.source, self._places[index])


def concatenate(pieces: Sequence[Cells]) -> Cells:
    """Cells of one key, level and number of parts."""
    return gathered(pieces, sum(map(len, pieces)))


def _embedding_products(scheme: Scheme, messages: Sequence[int]) -> float:
    sample = messages[:: 1 + len(messages) // 16]
    return scheme.embedding_products(longest_bits(sample))


def embedded(item: Item, messages: Sequence[int], parts: int) -> Cells:
    """Messages as cells without noise."""
    if len(messages) == 1:
        return [_scheme(item).embed(int(messages[0]), parts)]
    if products := _embedding_products(_scheme(item), messages):
        products = max(lanes.FEWEST_PRODUCTS, products)  # no operand has to be converted
    return _run("adding", tasks.embed, item, [messages], products, parts=parts)


def encrypted(key: Key, messages: Sequence[int], parts: int, executor: "Pool") -> Cells:
    scheme = key.mathematics
    products = scheme.noises.fresh.products_each(len(messages)) if scheme.noises else 0
    if products or not scheme.randomised:  # any other noise is drawn one cell at a time
        products += _embedding_products(scheme, messages)
    task = partial(tasks.encrypt, parts=parts)
    return in_chunks("encrypting", task, key, [messages], scheme.group, products, executor)


def rerandomized(item: Item, cells: Cells, foreign: bool, executor: "Pool") -> Cells:
    scheme = _scheme(item)
    products = scheme.noises.hiding(foreign).products_each(len(cells)) if scheme.noises else 0
    settings = {"parts": scheme.parts(item.encoding.bound), "foreign": foreign}
    return _run("re-randomising", tasks.rerandomize, item, [cells], products, executor, **settings)


def decrypted(key: KeyPair, item: Item, cells: Cells, bound: int, executor: "Pool") -> list[int]:
    level = item.encoding.level
    task, products = partial(tasks.extract, level=level, bound=bound), 0.0
    if len(cells) > 1:
        products = key.trapdoor.at_level(level).products_each(bound)
    return in_chunks("decrypting", task, key, [cells], _scheme(item).group, products, executor)


def combined(item: Item, firsts: Any, seconds: Any) -> Cells:
    """The group's operation, pair by pair. Either side may be `Taken`."""
    if len(firsts) == 1:
        return [_scheme(item).combine(firsts[:][0], seconds[:][0])]
    return _run("combining", tasks.combine, item, [firsts, seconds], 1)


def _power_products(item: Item, bits: int) -> float:
    scheme = _scheme(item)
    return bits * scheme.group.pow_cost_per_bit * scheme.parts(item.encoding.bound)


def powered(item: Item, cells: Cells, exponent: int, executor: "Pool" = None) -> Cells:
    """All cells to one exponent."""
    if len(cells) == 1:
        group = _scheme(item).group
        return [
            tuple([group.inv(x) if exponent == -1 else group.pow(x, exponent) for x in cells[0]])
        ]
    products = max(lanes.FEWEST_PRODUCTS, _power_products(item, exponent.bit_length()))
    return _run("scaling", tasks.power, item, [cells], products, executor, exponent=exponent)


def powers(item: Item, cells: Any, exponents: Any, executor: "Pool" = None) -> Cells:
    """Each cell to its own exponent. Either side may be `Taken`."""
    products = _power_products(item, longest_bits(getattr(exponents, "source", exponents)))
    return _run("scaling", tasks.powers, item, [cells, exponents], products, executor)


def paired(item: Item, firsts: Any, seconds: Any, executor: "Pool") -> Cells:
    """Products one level up, on a scheme that has a pairing."""
    key, group = item.public_key, item.public_key.mathematics.at_level(2).group
    inputs = [firsts, seconds]
    return in_chunks("multiplying", tasks.multiply, key, inputs, group, _PAIRING_PRODUCTS, executor)


def sums(
    item: Item,
    cells: Cells,
    places: Places,
    bins: Places,
    count: int,
    weights: Exponents | None = None,
    executor: "Pool" = None,
) -> Cells:
    """`count` totals. Term i is cells[places[i]] times weights[i], and goes to total bins[i].

    `places` and `bins` are flat ndarrays. `weights` are integers in a list, an array or `Taken`.
    It is quickest when `bins` is sorted. A total without terms is the group's identity.
    """
    import numpy as np

    scheme = _scheme(item)
    parts, pieces = scheme.parts(item.encoding.bound), []
    if len(places):
        inputs = [Taken(cells, places), bins, *([] if weights is None else [weights])]
        products = 1.0
        if weights is not None:
            products = products_per_term(longest_bits(getattr(weights, "source", weights))) * parts
        pieces = _run("summing", tasks.sums, item, inputs, products, executor)
    if len(pieces) == 1 and len(pieces[0][0]) == count:
        return pieces[0][1]
    owners = np.concatenate([np.zeros(0, np.intp), *(used for used, _ in pieces)])
    totals = to_parts(concatenate([piece for _, piece in pieces]), scheme.group, parts=parts)
    return to_cells([part.products(np.arange(len(owners)), owners, count) for part in totals])


def _whole(item: Item, cells: Cells, products_each: float) -> list[Many]:
    group = _scheme(item).group
    kind = lanes.choose(group, len(cells), products_each, isinstance(cells, Columns))
    return to_parts(cells, group, kind)


def running_sums(item: Item, cells: Cells, length: int) -> Cells:
    """Within each run of `length` cells, the total of each with all before it."""
    return to_cells([part.running_products(length) for part in _whole(item, cells, 2)])


def joined(item: Item, cells: Cells, slots: int, slot_bits: int) -> Cells:
    """Each run of `slots` cells as one, whose plaintext has theirs as digits, lowest first."""
    parts = _whole(item, cells, _power_products(item, slot_bits))
    return to_cells([part.joined(slots, slot_bits) for part in parts])


def to_bytes(cells: Cells, scheme: Scheme) -> bytes:
    """As a file has them. For a stream, pass one slice of the cells after another."""
    group = scheme.group
    return b"".join(
        [
            integer.to_bytes(group.coordinate_bytes, "big")
            for cell in cells
            for element in cell
            for integer in group.to_integers(element)
        ]
    )


class _Records:
    def __init__(self, data: bytes, size_bytes: int) -> None:
        self._data, self._starts = data, range(0, len(data), size_bytes)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: slice) -> list[bytes]:
        return [self._data[at : at + self._starts.step] for at in self._starts[index]]


def from_bytes(key: Key, level: int, parts: int, data: bytes) -> Cells:
    """Whole cells from outside, checked. `columns.gathered` joins the chunks of a stream."""
    group = key.mathematics.at_level(level).group
    if len(data) <= parts * group.element_bytes:
        starts = range(0, len(data), size := group.element_bytes)
        cell = [group.from_integers(group.read_integers(data[at : at + size])) for at in starts]
        return [tuple(cell)] if data else []
    records, task = _Records(data, parts * group.element_bytes), partial(tasks.read, level=level)
    return in_chunks("checking", task, key, [records], group, parts * group.check_cost)
