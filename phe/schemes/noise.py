"""The two ways in which schemes draw an encryption of nothing, one at a time or in lanes."""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from phe.math.columns import Cell
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element, Group
from phe.math.many import Many
from phe.math.primes import random_unit


class PowersOfBases:
    """Each of the key's `bases` to one secret exponent below `limit`."""

    def __init__(
        self, group: Group, bases: Sequence[Element], limit: int, max_megabytes: int
    ) -> None:
        self._limit, bits = int(limit), (limit - 1).bit_length()
        self.bases = [FixedBase(group, base, bits, max_megabytes) for base in bases]

    def exponent(self) -> int:
        return 1 + secrets.randbelow(self._limit - 1)

    def draw(self) -> Cell:
        exponent = self.exponent()
        return tuple([base.pow(exponent) for base in self.bases])

    def draw_many(self, kind: Any, count: int, upcoming: int) -> list[Many]:
        from phe.math.exponents import random_below

        exponents = random_below(self._limit, count)
        return [kind.fixed_powers(base, exponents, upcoming) for base in self.bases]

    def expect(self, count: int) -> None:
        for base in self.bases:
            base.expect(count)

    def products_each(self, count: int) -> float:
        return len(self.bases) * self.bases[0].products_each(count)


class PowerOfUnit:
    """A secret unit modulo `n`, to a public exponent."""

    def __init__(self, group: Group, n: int, exponent: int) -> None:
        self._group, self._n, self._exponent = group, n, exponent

    def _unit(self) -> Element:
        return self._group.assembled((random_unit(self._n),))

    def draw(self) -> Cell:
        return (self._group.pow(self._unit(), self._exponent),)

    def draw_many(self, kind: Any, count: int, upcoming: int) -> list[Many]:
        return [kind(self._group, [self._unit() for _ in range(count)]).pow(self._exponent)]

    def expect(self, count: int) -> None:
        """Nothing can be precomputed."""

    def products_each(self, count: int) -> float:
        return self._exponent.bit_length() * self._group.pow_cost_per_bit


Noise = PowersOfBases | PowerOfUnit


class Noises(NamedTuple):
    fresh: Noise  # for an encryption
    uniform: Noise  # over all the noise of the key's own encryptions, to hide a computation
    foreign: Noise  # over any noise that a sender could have chosen

    def hiding(self, foreign: bool) -> Noise:
        return self.foreign if foreign else self.uniform
