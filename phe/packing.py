"""Many values in one plaintext, as digits in base 2^slot_bits.

Values fill the cells in row-major order. A header's `runs` say where a cell ends early: after
every runs[0] values, within those after every runs[1], and so on. That keeps rows apart.

Cells that were added slot by slot hold several partial sums of the same `fold` values. Modulo
2^(fold * slot_bits) - 1 those add up, and a large random multiple of that modulus hides them.
"""

import math
import secrets
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from phe.encoding import whole_number
from phe.errors import CapacityError, UnsupportedOperationError, require
from phe.header import Encoding
from phe.math.paillier_log import join_slots, split_slots
from phe.math.primes import centred
from phe.math.strength import MARGIN_BITS, MAX_MODULUS_BITS
from phe.plain import Shape
from phe.schemes.base import Operation, Scheme

# Room to sum a million values and multiply by a number of eight digits.
DEFAULT_HEADROOM_BITS = 48
# Each export adds a mask, so one takes 2^-32 of the room: a running total never runs out.
_MASK_BITS = MARGIN_BITS - 32
_MAX_RUNS = 32


def can_pack(scheme: Scheme | type[Scheme]) -> bool:
    return scheme.operation is Operation.ADDITION and not scheme.searches


def slot_width(value_bits: int, headroom_bits: int = DEFAULT_HEADROOM_BITS) -> int:
    return value_bits + 1 + headroom_bits  # one bit is the sign


def slots_within(capacity_bits: int, slot_bits: int) -> int:
    """How many slots fit, below the room that a sum's mask needs."""
    return (capacity_bits - MARGIN_BITS - 2) // slot_bits


def slots_per_cell(scheme: Scheme, slot_bits: int) -> int:
    if not can_pack(scheme):
        raise UnsupportedOperationError(
            f"{scheme.title} cannot pack; use Paillier, Damgard-Jurik or Okamoto-Uchiyama"
        )
    slots = slots_within(scheme.capacity.bit_length(), slot_bits)
    if slots < 2:
        raise UnsupportedOperationError(
            f"this {scheme.title} key cannot pack two slots of {slot_bits} bits; declare a smaller "
            "bound=, decimals= or headroom_bits=, or use a larger Paillier key"
        )
    return slots


def packed(scheme: Scheme, encoding: Encoding, shape: Shape, headroom_bits: int | None) -> Encoding:
    """The header of these values once they are packed, with no row split between two places.

    A long row starts a new cell, and short ones lie whole in theirs, so that rows can be added.
    """
    headroom = DEFAULT_HEADROOM_BITS if headroom_bits is None else headroom_bits
    headroom = whole_number(headroom, "headroom_bits", 0, MAX_MODULUS_BITS)
    encoding = encoding._replace(slot_bits=slot_width(encoding.bound.bit_length(), headroom))
    row = math.prod(shape[1:]) or 1
    run = row * max(1, slots_per_cell(scheme, encoding.slot_bits) // row)
    return encoding._replace(runs=tidy(scheme, encoding, (run,), math.prod(shape)))


def tidy(scheme: Scheme, encoding: Encoding, runs: Sequence[int], size: int) -> tuple[int, ...]:
    """Without the runs that change nothing, so that equal layouts have equal headers."""
    nested: list[int] = []
    for run in runs:
        if run < min([size, *nested]):
            nested.append(run)
    needed = [slots_per_cell(scheme, encoding.slot_bits)]
    for run in reversed(nested):
        if run % needed[0]:
            needed.insert(0, run)
    return tuple(needed[:-1])


def fills(scheme: Scheme, encoding: Encoding, size: int) -> list[int]:
    """How many values each cell holds."""

    def cut(size: int, runs: Sequence[int]) -> list[int]:
        if not (size and runs):
            return [size] if size else []
        whole, rest = divmod(size, runs[0])
        return (cut(runs[0], runs[1:]) * whole if whole else []) + cut(rest, runs[1:])

    return cut(size, (*encoding.runs, slots_per_cell(scheme, encoding.slot_bits)))


def checked_count(scheme: Scheme, encoding: Encoding, shape: Shape) -> int:
    """How many cells a header from outside asks for. It costs nothing by the size."""
    size, runs, fold = math.prod(shape), encoding.runs, encoding.fold
    impossible = "the header's layout of packed values is impossible"
    if not (encoding.slot_bits and shape):
        require(not (runs or fold), impossible)
        return size
    slots = slots_per_cell(scheme, encoding.slot_bits)
    require(
        len(runs) <= _MAX_RUNS
        and all(type(run) is int and run > 0 for run in runs)
        and runs == tidy(scheme, encoding, runs, size)
        and 0 <= fold <= slots // 2
        and not (fold and (size % fold or runs != tidy(scheme, encoding, (fold,), size))),
        impossible,
    )
    lengths = Counter([size])
    for run in (*runs, slots):
        pieces: Counter[int] = Counter()
        for length, count in lengths.items():
            pieces[run] += length // run * count
            pieces[length % run] += count
        lengths = pieces
    return lengths.total() - lengths[0]


def end_to_end(
    scheme: Scheme, joint: Encoding, pieces: list[tuple[Encoding, Shape]], row: int
) -> Encoding:
    """The layout of the pieces' cells, one after another."""
    sizes = [math.prod(shape) for _, shape in pieces]
    found = [
        fill for (each, _), n in zip(pieces, sizes, strict=True) for fill in fills(scheme, each, n)
    ]
    fold = max(each.fold if shape else 1 for each, shape in pieces)
    for run in (row, sizes[0], fold, sum(sizes)):
        runs = tidy(scheme, joint, (run or 1, *pieces[0][0].runs), sum(sizes))
        layout = joint._replace(runs=runs, fold=fold)
        if fills(scheme, layout, sum(sizes)) == found and (not fold or set(found) == {fold}):
            return layout
    raise UnsupportedOperationError(
        "these packed arrays' ciphertexts do not line up; join them first and then call pack()"
    )


def pack(scheme: Scheme, messages: Sequence[int], encoding: Encoding) -> list[int]:
    ends = accumulate(fills(scheme, encoding, len(messages)), initial=0)
    return [join_slots(messages[start:end], encoding.slot_bits) for start, end in pairwise(ends)]


def unpack(scheme: Scheme, joined: Sequence[int], encoding: Encoding, shape: Shape) -> list[int]:
    if encoding.fold or not shape:
        joined = [_folded(scheme, plaintext, encoding) for plaintext in joined]
    pairs = zip(joined, fills(scheme, encoding, math.prod(shape)), strict=True)
    return [value for each, fill in pairs for value in split_slots(each, encoding.slot_bits, fill)]


def sum_mask(scheme: Scheme, total: Encoding) -> int:
    width, fold = total.slot_bits, total.fold or 1
    limit = total.bound << width * (slots_per_cell(scheme, width) - 1 - fold) + _MASK_BITS
    return (secrets.randbelow(2 * limit + 1) - limit) * ((1 << width * fold) - 1)


def _folded(scheme: Scheme, plaintext: int, total: Encoding) -> int:
    width, fold = total.slot_bits, total.fold or 1
    limit = total.bound << width * (slots_per_cell(scheme, width) - 1) + MARGIN_BITS + 1
    if abs(plaintext) > limit:
        raise CapacityError("the result lies outside its bound; the ciphertext is damaged")
    return centred(plaintext, (1 << width * fold) - 1)
