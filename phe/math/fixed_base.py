"""Powers of one base from a Lim-Lee comb of precomputed powers that grows as use repays it."""

from functools import cache
from operator import getitem
from threading import Lock
from typing import Any, NamedTuple

from gmpy2 import mpz, unpack

from phe.math.groups import Element, Group

_MAX_TEETH = 14
_ENTRY_OVERHEAD_BYTES = 260  # Python's objects around an entry's digits


class Comb(NamedTuple):
    """An exponent is cut into `blocks`. In each round, `teeth` bits of a block choose its power."""

    teeth: int
    blocks: int
    rounds: int

    @property
    def columns(self) -> int:
        return self.blocks * self.rounds

    @property
    def entries(self) -> int:
        return self.blocks << self.teeth


@cache
def _combs(exponent_bits: int, max_entries: int) -> list[Comb]:
    combs = set()
    for teeth in range(2, _MAX_TEETH + 1):
        columns = -(-exponent_bits // teeth)
        for blocks in range(1, min(columns, max_entries >> teeth) + 1):
            rounds = -(-columns // blocks)
            combs.add(Comb(teeth, -(-columns // rounds), rounds))
    return sorted(combs)


class FixedBase:
    def __init__(self, group: Group, base: Element, exponent_bits: int, max_megabytes: int) -> None:
        self.group, self.base, self.max_bytes = group, base, max_megabytes * 10**6
        self._squares = [base]
        self.exponent_bits = exponent_bits
        self._max_entries = self.max_bytes // (group.element_bytes + _ENTRY_OVERHEAD_BYTES)
        # One attribute, replaced whole, so that another thread never sees half of it.
        self._powers: tuple[Comb, list[list[Any]]] | None = None
        self._uses = 0
        self._next_review = 4
        self.twins: dict[type, Any] = {}  # the same powers in lanes
        self.lock = Lock()

    def pow(self, exponent: int) -> Element:
        return self._power(exponent, self._rounds(exponent))

    def pow_times(self, exponent: int, other: "FixedBase", other_exponent: int) -> Element:
        """`pow(exponent)` times `other.pow(other_exponent)`, in one pass where possible."""
        group = self.group
        longer, shorter = self._rounds(exponent), other._rounds(other_exponent)
        if not (longer and shorter):
            return group.mul(self._power(exponent, longer), other._power(other_exponent, shorter))
        if len(longer) < len(shorter):
            longer, shorter = shorter, longer
        for at, entries in enumerate(shorter, len(longer) - len(shorter)):
            longer[at] += entries
        return group.evaluate(longer)

    def _power(self, exponent: int, rounds: list[list[Any]]) -> Element:
        if exponent < 0:
            return self.group.inv(self.pow(-exponent))
        if rounds:
            return self.group.evaluate(rounds)
        return self.group.pow(self.base, exponent)

    def _rounds(self, exponent: int) -> list[list[Any]]:
        """The precomputed powers that give this one, or nothing if they do not reach it."""
        self._uses += 1
        if self._uses >= self._next_review:
            self.expect(1)
        if self._powers is None or exponent >> self.exponent_bits:
            return []
        (teeth, blocks, rounds), by_block = self._powers
        # An extra top bit in each round keeps its leading zeros.
        if rounds == 1:
            spread = [mpz(exponent).bit_set(teeth * blocks)]
        else:
            bits = "1" * rounds + format(int(exponent), f"0{teeth * blocks * rounds}b")
            spread = [mpz(int(bits[at::rounds], 2)) for at in range(rounds)]
        return [list(map(getitem, by_block, unpack(digits, teeth))) for digits in spread]

    def expect(self, count: int) -> None:
        """Precompute more, if `count` further powers would repay it."""
        if self._uses + count < self._next_review:
            return
        # Expect at least as much again as the past, however small the batches are.
        count = max(count, self._uses)
        self._next_review = self._uses + count + 1
        best = min(
            _combs(self.exponent_bits, self._max_entries),
            key=lambda comb: self._build_cost(comb) + count * self._use_cost(comb),
        )
        saving = self._use_cost(self._powers[0] if self._powers else None) - self._use_cost(best)
        if count * saving > self._build_cost(best):
            self._powers = best, self._build(best)

    def products_each(self, count: int) -> float:
        """Roughly, for `count` powers with their share of the precomputing."""
        teeth = min(_MAX_TEETH, max(count, self._uses).bit_length() + 1)
        return 1.5 * self.group.entry_use_cost * self.exponent_bits / teeth

    def _use_cost(self, comb: Comb | None) -> float:
        if comb is None:
            return self.exponent_bits * self.group.pow_cost_per_bit
        return comb.columns * self.group.entry_use_cost + comb.rounds

    def _build_cost(self, comb: Comb) -> float:
        squarings = max(0, comb.teeth * comb.columns - len(self._squares))
        return squarings + comb.entries * self.group.entry_build_cost

    def _teeth(self, comb: Comb) -> list[list[Element]]:
        """For each block, the squares whose products are its entries."""
        group, squares = self.group, list(self._squares)
        while len(squares) < comb.teeth * comb.columns:
            squares.append(group.mul(squares[-1], squares[-1]))
        self._squares = squares
        span = comb.teeth * comb.rounds
        return [squares[at : at + span : comb.rounds] for at in range(0, comb.blocks * span, span)]

    def _build(self, comb: Comb) -> list[list[Any]]:
        return list(map(self.group.subset_products, self._teeth(comb)))
