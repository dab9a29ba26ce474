"""Powers of one base from a Lim-Lee comb table that grows as use repays it."""

from functools import cache
from operator import getitem
from typing import Any, NamedTuple

from gmpy2 import mpz, unpack

from phe.math.groups import Element, Group

_MAX_TEETH = 14
_ENTRY_OVERHEAD_BYTES = 260  # Python's objects around an entry's digits


class _Comb(NamedTuple):
    """An exponent is cut into `blocks`. In each round, `teeth` bits of a block index its table."""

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
def _combs(exponent_bits: int, max_entries: int) -> list[_Comb]:
    combs = set()
    for teeth in range(2, _MAX_TEETH + 1):
        columns = -(-exponent_bits // teeth)
        for blocks in range(1, min(columns, max_entries >> teeth) + 1):
            rounds = -(-columns // blocks)
            combs.add(_Comb(teeth, -(-columns // rounds), rounds))
    return sorted(combs)


class FixedBase:
    def __init__(self, group: Group, base: Element, exponent_bits: int, max_megabytes: int) -> None:
        self._group = group
        self._squares = [base]
        self.exponent_bits = exponent_bits
        self._max_entries = max_megabytes * 10**6 // (group.element_bytes + _ENTRY_OVERHEAD_BYTES)
        # One attribute, replaced whole, so that another thread never sees half a table.
        self._table: tuple[_Comb, list[list[Any]]] | None = None
        self._uses = 0
        self._next_review = 4

    def pow(self, exponent: int) -> Element:
        if exponent < 0:
            return self._group.inv(self.pow(-exponent))
        self._uses += 1
        if self._uses >= self._next_review:
            self.expect(1)
        if self._table is None or exponent >> self.exponent_bits:
            return self._group.pow(self._squares[0], exponent)
        (teeth, blocks, rounds), tables = self._table
        if rounds == 1:  # plain windows; the extra top bit keeps the leading zeros
            digits = unpack(mpz(exponent).bit_set(teeth * blocks), teeth)
            return self._group.evaluate([list(map(getitem, tables, digits))])
        span = teeth * rounds
        bits = format(int(exponent), f"0{span * blocks}b")
        block_bits = [bits[start - span : start] for start in range(span * blocks, 0, -span)]
        return self._group.evaluate(
            [
                table[int(block[at::rounds], 2)]
                for table, block in zip(tables, block_bits, strict=True)
            ]
            for at in range(rounds)
        )

    def expect(self, count: int) -> None:
        """Build a larger table if `count` more powers would repay it."""
        if self._uses + count < self._next_review:
            return
        # Expect at least as much again as the past, however small the batches are.
        count = max(count, self._uses)
        self._next_review = self._uses + count + 1
        best = min(
            _combs(self.exponent_bits, self._max_entries),
            key=lambda comb: self._build_cost(comb) + count * self._use_cost(comb),
        )
        saving = self._use_cost(self._table[0] if self._table else None) - self._use_cost(best)
        if count * saving > self._build_cost(best):
            self._table = best, self._build(best)

    def _use_cost(self, comb: _Comb | None) -> float:
        if comb is None:
            return self.exponent_bits * self._group.pow_cost_per_bit
        return comb.columns * self._group.entry_use_cost + comb.rounds

    def _build_cost(self, comb: _Comb) -> float:
        squarings = max(0, comb.teeth * comb.columns - len(self._squares))
        return squarings + comb.entries * self._group.entry_build_cost

    def _build(self, comb: _Comb) -> list[list[Any]]:
        group, squares = self._group, list(self._squares)
        while len(squares) < comb.teeth * comb.columns:
            squares.append(group.mul(squares[-1], squares[-1]))
        self._squares = squares
        tables = []
        for block in range(comb.blocks):
            elements = [group.identity]
            for tooth in range(comb.teeth):
                square = squares[(block * comb.teeth + tooth) * comb.rounds]
                elements += [group.mul(element, square) for element in elements]
            tables.append(group.table_entries(elements))
        return tables
