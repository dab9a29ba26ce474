"""The work on cells that `in_chunks` may send to another process."""

from collections.abc import Sequence
from typing import Protocol

from phe.math.multi_power import multi_power
from phe.schemes.base import Cell, Scheme, Trapdoor


class Key(Protocol):
    """What the work needs of a public key."""

    scheme: str
    fingerprint: str
    mathematics: Scheme


class KeyPair(Protocol):
    trapdoor: Trapdoor


def encrypt(key: Key, messages: Sequence[int], upcoming: int, *, parts: int) -> list[Cell]:
    scheme = key.mathematics
    scheme.expect(upcoming, uniform=False)
    return [scheme.encrypt(message, parts) for message in messages]


def rerandomize(
    key: Key, cells: Sequence[Cell], upcoming: int, *, level: int, parts: int, foreign: bool
) -> list[Cell]:
    scheme = key.mathematics.at_level(level)
    return list(map(scheme.combine, cells, scheme.hiding_noise(parts, upcoming, foreign)))


def extract(
    key: KeyPair, cells: Sequence[Cell], upcoming: int, *, level: int, bound: int
) -> list[int]:
    return key.trapdoor.at_level(level).extract(cells, bound)


def power(key: Key, pairs: Sequence[tuple[Cell, int]], upcoming: int, *, level: int) -> list[Cell]:
    raise_to = key.mathematics.at_level(level).group.pow
    return [tuple([raise_to(element, exponent) for element in cell]) for cell, exponent in pairs]


def multiply(key: Key, pairs: Sequence[tuple[Cell, Cell]], upcoming: int) -> list[Cell]:
    return [key.mathematics.multiply(*pair) for pair in pairs]


def weighted_sums(
    key: Key,
    terms: Sequence[tuple[Sequence[Cell], Sequence[int]]],
    upcoming: int,
    *,
    level: int,
) -> list[Cell]:
    scheme = key.mathematics.at_level(level)
    return [
        tuple(
            multi_power(scheme.group, [cell[part] for cell in cells], weights)
            for part in range(scheme.parts(0))
        )
        for cells, weights in terms
    ]
