"""`Many`, held as limbs and worked on by the kernel."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numba.core import config
from numba.core.codegen import get_host_cpu_features

from phe.errors import require
from phe.math import exponents as matrices
from phe.math.fixed_base import Comb, FixedBase
from phe.math.groups import Element, Group, Residues
from phe.math.lanes import algorithms
from phe.math.lanes.forms import form_of
from phe.math.lanes.paths import IFMA, PORTABLE, Path
from phe.math.lanes.ring import Rows
from phe.math.many import Exponents, Kind, Many, Places

_CONVERTED_AT_ONCE = 4096
_LONG_RUN = 8  # factors in one call, where bins are full enough


class Lanes(Many):
    path: Path
    rows: Rows
    pow_cost_per_bit = 1.2

    def __init__(self, group: Group, elements: Sequence[Element] | Rows) -> None:
        self.group, self.form = group, form_of(group, self.path)
        if isinstance(elements, type(self)):
            elements = elements.rows
        self.rows = elements if isinstance(elements, np.ndarray) else self.form.to_rows(elements)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Element]:
        for start in range(0, len(self), _CONVERTED_AT_ONCE):
            yield from self.form.to_elements(self.rows[start : start + _CONVERTED_AT_ONCE])

    def __getitem__(self, index: Any) -> Any:
        rows = self.rows[index]
        return self.like(rows) if isinstance(index, slice) else self.form.to_elements(rows)[0]

    def take(self, places: Places) -> Self:
        return self.like(self.rows.take(places, axis=0))

    def followed_by(self, *others: Self) -> Self:
        return self.like(np.concatenate([part.rows for part in (self, *others)]))

    def room_for(self, count: int) -> Self:
        """To be filled through `rows`, which spares a long job a second copy of its result."""
        return self.like(np.empty((count, self.rows.shape[1]), self.rows.dtype))

    def repeated(self, element: Element) -> Self:
        return self.like(np.broadcast_to(self.form.to_rows([element]), self.rows.shape))

    def reduced(self, group: Group) -> Self:
        return type(self)(
            group, form_of(group, self.path).ring.from_ring(self.form.ring, self.rows)
        )

    def __mul__(self, other: Self) -> Self:
        return self.like(self.form.run(algorithms.product, [self.rows, other.rows]))

    def inverses(self) -> Self:
        return self.like(self.form.inverses(self.rows))

    def pow(self, exponent: int) -> Self:
        bases = self.inverses() if exponent < 0 else self
        return self.like(self.form.run(algorithms.power, [bases.rows], abs(exponent)))

    def secret_pow(self, exponent: int) -> Self:
        sizes, negative = matrices.magnitudes(self.group.split_exponent(exponent))
        images = [self.rows]
        if len(sizes) > 1:
            images.append(self.form.ring.evaluate(self.form.endomorphism, images))
        bases = [
            self.form.inverses(rows) if inverted else rows
            for rows, inverted in zip(images, negative, strict=True)
        ]
        # Rounded up, so that the number of steps tells little of the exponent's length.
        bits = -(-matrices.bit_length(sizes) // 4) * 4
        return self._own_powers(bases, sizes, bits, shared=True)

    def powers(self, exponents: Exponents) -> Self:
        sizes, negative = matrices.magnitudes(exponents)
        bases = self.inverted_where(negative)
        return self._own_powers([bases.rows], sizes, matrices.bit_length(sizes), shared=False)

    def _own_powers(self, bases: list[Rows], sizes: Any, bits: int, shared: bool) -> Self:
        width = min(range(1, 6), key=lambda width: (1 << width) + bits / width)
        windows = max(1, -(-bits // width))
        digits = np.ascontiguousarray(matrices.digits(sizes, width, windows), self.rows.dtype)
        if shared:
            digits = np.broadcast_to(digits.ravel(), (len(self), digits.size))
        settings = len(bases), windows, width
        return self.like(self.form.run(algorithms.own_powers, [*bases, digits], *settings))

    def inverted_where(self, mask: Any) -> Self:
        if not mask.any():
            return self
        rows = self.rows.copy()
        rows[mask] = self.form.inverses(rows[mask])
        return self.like(rows)

    def products(self, places: Places, bins: Places, count: int) -> Self:
        """Multiplies runs of neighbours within each bin, again and again, until one is left."""
        totals, rows = self.form.identity_row.repeat(count, axis=0), self.rows
        order = np.argsort(bins, kind="stable")
        places, bins = places[order].astype(np.int64), bins[order]
        while len(bins):
            starts = np.flatnonzero(np.diff(bins, prepend=-1))
            lengths = np.diff(starts, append=len(bins))
            run = _LONG_RUN if len(bins) >= 2 * _LONG_RUN * len(starts) else 2
            alone = starts[lengths == 1]
            totals[bins[alone]] = rows[places[alone]]
            in_runs = np.arange(len(bins)) < (starts + lengths - lengths % run).repeat(lengths)
            rest = ~in_runs
            rest[alone] = False
            factors = [(rows, each) for each in places[in_runs].reshape(-1, run).T.copy()]
            products = self.form.run(algorithms.product, factors, run)
            rows = np.concatenate([products, rows[places[rest]]]) if rest.any() else products
            bins = np.concatenate([bins[in_runs][::run], bins[rest]])
            places = np.argsort(bins, kind="stable").astype(np.int64)
            bins = bins[places]
        return self.like(totals)

    def joined(self, slots: int, slot_bits: int) -> Self:
        if len(self) > 2 * self.group.coordinates**2 * slots:
            return super().joined(slots, slot_bits)
        # So few runs would leave lanes empty, and pay for a call of the kernel at each step.
        return self.like(Many(self.group, self).joined(slots, slot_bits))

    def signed_digests(self) -> tuple[list[int], list[int]]:
        """Without making the points, which would take longer than adding them."""
        # Zero, and so the identity, can come out as the modulus.
        plain = self.form.ring.to_bytes(self.rows.reshape(-1, self.form.ring.width))
        xs, modulus = plain[::2, ::-1].copy().view(f"V{plain.shape[1]}"), int(self.group.modulus)
        digests = [x if x < modulus else 0 for x in map(int.from_bytes, xs.ravel().tolist())]
        return digests, (1 - 2 * (plain[1::2, 0] & 1).astype(int)).tolist()

    def product(self) -> Element:
        return self.products(np.arange(len(self)), np.zeros(len(self), np.intp), 1)[0]

    @classmethod
    def fixed_powers(cls, base: FixedBase, exponents: Any, upcoming: int) -> Self:
        """The base to each row of a matrix of exponents, with about `upcoming` more to come."""
        with base.lock:
            twin = base.twins.get(cls) or base.twins.setdefault(cls, _FixedLanes(base, cls))
            (teeth, blocks, rounds), by_block = twin.ready_for(len(exponents), upcoming)
        digits = matrices.comb_digits(exponents, teeth, blocks, rounds).astype(np.int64)
        inputs = [
            (rows, places)
            for rows, by_round in zip(by_block, digits, strict=True)
            for places in by_round
        ]
        return cls(
            base.group, form_of(base.group, cls.path).run(algorithms.comb, inputs, blocks, rounds)
        )

    @classmethod
    def signed_powers(cls, base: FixedBase, exponents: Exponents, upcoming: int) -> Self:
        sizes, negative = matrices.magnitudes(exponents)
        if matrices.bit_length(sizes) <= base.exponent_bits:
            return cls.fixed_powers(base, sizes, upcoming).inverted_where(negative)
        return cls(base.group, [base.base]).take(np.zeros(len(sizes), np.intp)).powers(exponents)


class _FixedLanes(FixedBase):
    """The same comb, with its precomputed powers as limbs."""

    def __init__(self, original: FixedBase, kind: type[Lanes]) -> None:
        super().__init__(original.group, original.base, original.exponent_bits, 0)
        self._kind, self._next_review = kind, 0
        self._max_entries = original.max_bytes // kind(self.group, [self.base]).rows.nbytes

    def ready_for(self, count: int, upcoming: int) -> Any:
        self.expect(max(count, upcoming))
        self._uses += count
        return self._powers

    def _use_cost(self, comb: Comb | None) -> float:
        return comb.columns + comb.rounds if comb else np.inf

    def _build_cost(self, comb: Comb) -> float:
        return 1.5 * comb.entries

    def _build(self, comb: Comb) -> list[Any]:
        # Entries lie by digit and then by block, so that each tooth doubles all blocks at once.
        entries = self._kind(self.group, [self.group.identity] * comb.blocks).room_for(comb.entries)
        entries.rows[: comb.blocks] = entries.form.identity_row
        for at, tooth in enumerate(zip(*self._teeth(comb), strict=True)):
            filled = comb.blocks << at
            factors = entries.like(tooth).rows, np.arange(filled, dtype=np.int64) % comb.blocks
            doubled = entries.form.run(algorithms.product, [entries.rows[:filled], factors])
            entries.rows[filled : 2 * filled] = doubled
        return [entries.rows[block :: comb.blocks] for block in range(comb.blocks)]


class IfmaLanes(Lanes):
    path = IFMA


class PortableLanes(Lanes):
    path = PORTABLE


def checked_kind(asked: str) -> Kind:
    """The kind asked for, or the quickest that this processor runs, after a test of its kernel."""
    features = (config.CPU_FEATURES or get_host_cpu_features()).split(",")
    has_ifma = "+avx512ifma" in features and not config.CPU_NAME
    require(asked != IFMA.name or has_ifma, "this processor has no AVX-512 IFMA; unset PHE_BACKEND")
    if config.DISABLE_JIT or not (asked or "+avx2" in features):
        require(not asked, f"PHE_BACKEND={asked} needs numba's compiler; unset NUMBA_DISABLE_JIT")
        return Many
    kind = IfmaLanes if has_ifma and asked != PORTABLE.name else PortableLanes
    for group in Residues(2**255 - 19), Residues(2**607 - 1, power=2):
        numbers = [group.modulus - 1, 1, *(group.modulus // at for at in range(2, 9))]
        if list(kind(group, numbers).pow(11)) != list(Many(group, numbers).pow(11)):
            raise ArithmeticError(f"the {kind.path.name} kernel failed its own check")
    return kind
