"""The work on one chunk of cells, which `in_chunks` may send to a thread or another process."""

from collections.abc import Sequence
from typing import Any, Protocol

from phe.math.columns import Cells, Columns, to_cells, to_parts
from phe.math.many import Exponents, Many, Places
from phe.math.multi_power import fills_lanes, multi_powers
from phe.schemes.base import Scheme, Trapdoor
from phe.work import Share


class Key(Protocol):
    """What the work needs of a public key."""

    scheme: str
    fingerprint: str
    mathematics: Scheme


class KeyPair(Protocol):
    trapdoor: Trapdoor

    @property
    def public_key(self) -> Key: ...


def _parts(key: Key, share: Share, cells: Cells, level: int) -> list[Many]:
    group = key.mathematics.at_level(level).group
    return to_parts(cells, group, share.kind(group))


def _products(firsts: list[Many], seconds: list[Many]) -> Cells:
    return to_cells([first * second for first, second in zip(firsts, seconds, strict=True)])


def embed(key: Key, share: Share, messages: Sequence[int], *, level: int, parts: int) -> Cells:
    scheme = key.mathematics.at_level(level)
    if (kind := share.kind(scheme.group)) is Many:
        return [scheme.embed(int(message), parts) for message in messages]
    return to_cells(scheme.embed_many(kind, messages, parts, share.upcoming))


def encrypt(key: Key, share: Share, messages: Sequence[int], *, parts: int) -> Cells:
    scheme = key.mathematics
    if (kind := share.kind(scheme.group)) is Many:
        scheme.expect(share.upcoming, uniform=False)
        return [scheme.encrypt(int(message), parts) for message in messages]
    embedded = scheme.embed_many(kind, messages, parts, share.upcoming)
    if not scheme.noises:
        return to_cells(embedded)
    return _products(embedded, scheme.noises.fresh.draw_many(kind, len(messages), share.upcoming))


def rerandomize(
    key: Key, share: Share, cells: Cells, *, level: int, parts: int, foreign: bool
) -> Cells:
    scheme = key.mathematics.at_level(level)
    if (kind := share.kind(scheme.group)) is Many or not scheme.noises:
        return list(map(scheme.combine, cells, scheme.hiding_noise(parts, share.upcoming, foreign)))
    noise = scheme.noises.hiding(foreign).draw_many(kind, len(cells), share.upcoming)
    return _products(_parts(key, share, cells, level), noise)


def extract(key: KeyPair, share: Share, cells: Cells, *, level: int, bound: int) -> list[int]:
    if share.in_lanes:
        cells = to_cells(_parts(key.public_key, share, cells, level))
    elif isinstance(cells, Columns):
        cells = list(cells)
    return key.trapdoor.at_level(level).extract(cells, bound)


def combine(key: Key, share: Share, firsts: Cells, seconds: Cells, *, level: int) -> Cells:
    if not share.in_lanes:
        return list(map(key.mathematics.at_level(level).combine, firsts, seconds))
    return _products(_parts(key, share, firsts, level), _parts(key, share, seconds, level))


def power(key: Key, share: Share, cells: Cells, *, level: int, exponent: int) -> Cells:
    parts = _parts(key, share, cells, level)
    return to_cells([part.inverses() if exponent == -1 else part.pow(exponent) for part in parts])


def powers(key: Key, share: Share, cells: Cells, exponents: Exponents, *, level: int) -> Cells:
    return to_cells([part.powers(exponents) for part in _parts(key, share, cells, level)])


def multiply(key: Key, share: Share, firsts: Cells, seconds: Cells) -> Cells:
    return list(map(key.mathematics.multiply, firsts, seconds))


def sums(
    key: Key, share: Share, cells: Cells, bins: Places, weights: Exponents = None, *, level: int
) -> list[tuple[Places, Cells]]:
    """The bins that occur in this chunk, and their totals."""
    import numpy as np

    if not fills_lanes(key.mathematics.at_level(level).group, len(cells)):
        share = share._replace(in_lanes=False)
    used, bins = np.unique(bins, return_inverse=True)
    totals = [
        part.products(np.arange(len(part)), bins, len(used))
        if weights is None
        else multi_powers(part, weights, bins, len(used))
        for part in _parts(key, share, cells, level)
    ]
    return [(used, to_cells(totals))]


def read(key: Key, share: Share, records: Any, *, level: int) -> Cells:
    """Cells from outside, checked. A record is the bytes of one cell."""
    group = key.mathematics.at_level(level).group
    kind, size = share.kind(group), group.element_bytes
    starts = range(0, len(records[0]), size)
    return to_cells([kind.from_bytes(group, [r[at : at + size] for r in records]) for at in starts])
