"""Products of many powers, by Pippenger's buckets."""

from collections.abc import Sequence
from typing import Any

from phe.math import lanes
from phe.math.groups import Element, Group
from phe.math.many import Exponents, Many, Places

_FEW_TERMS, _FEWEST_RESIDUES, _FEWEST_POINTS = 8, 32, 400
_TERMS_AT_ONCE = 1 << 16  # bounds the memory of the buckets' partial products


def multi_power(group: Group, bases: Sequence[Element], exponents: Exponents) -> Element:
    """The product of each base to its signed exponent."""
    if len(bases) < _FEW_TERMS:
        return Many(group, bases).powers(exponents).product()
    import numpy as np

    if not fills_lanes(group, len(bases)):
        bases = Many(group, bases)
    elif not isinstance(bases, Many):
        bits = longest_bits(exponents)
        bases = lanes.choose(group, len(bases), products_per_term(bits))(group, bases)
    return multi_powers(bases, exponents, np.zeros(len(bases), np.intp), 1)[0]


def fills_lanes(group: Group, terms: int) -> bool:
    """Whether a sum repays its many calls of the kernel, each with an inverse on a curve."""
    return terms >= (_FEWEST_POINTS if group.coordinates > 1 else _FEWEST_RESIDUES)


def longest_bits(integers: Exponents) -> int:
    if hasattr(integers, "dtype"):
        integers = [integers.min(initial=0), integers.max(initial=0)]
    return max(-int(min(integers, default=0)), int(max(integers, default=0))).bit_length()


def products_per_term(exponent_bits: int) -> float:
    """Roughly, in a long sum."""
    return max(1.0, exponent_bits / 7)


def multi_powers(bases: Many, exponents: Exponents, bins: Places, count: int) -> Many:
    """For each of `count` bins, the product of its bases, each to its signed exponent."""
    from phe.math.exponents import magnitudes

    sizes, negative = magnitudes(exponents)
    if not negative.any():
        return _positive_powers(bases, sizes, bins, count)
    # One inverse for each bin is cheaper than one for each base.
    sides = _positive_powers(bases, sizes, bins + count * negative, 2 * count)
    return sides[:count] * sides[count:].inverses()


def _positive_powers(bases: Many, exponents: Any, bins: Places, count: int) -> Many:
    import numpy as np

    from phe.math.exponents import bit_length, digits, magnitudes

    terms, bits = len(bases), bit_length(exponents)
    if bits < 2:
        places = np.flatnonzero(exponents[:, 0])
        return bases.products(places, bins[places], count)

    def cost(width: int) -> float:
        windows = -(-bits // width)
        buckets = min(terms, count * ((1 << width) - 2))
        return windows * (terms * (1 - 0.5**width) + 1.5 * buckets + count * (width + 1))

    width = min(range(1, min(bits, 17)), key=cost)
    if cost(width) >= terms * bits * bases.pow_cost_per_bit:
        integers = [int.from_bytes(row.tobytes(), "little") for row in exponents]
        return bases.powers(integers).products(np.arange(terms), bins, count)

    # A bucket holds the bases that share a bin, a window of the exponent and its digit there.
    windows = -(-bits // width)
    by_window = digits(exponents, width, windows).T.astype(np.intp)
    buckets, names, step = [], [], max(1, _TERMS_AT_ONCE // terms)
    for first in range(0, windows, step):
        window, places = np.nonzero(by_window[first : first + step])
        window += first
        keys = (bins[places] * windows + window << width) + by_window[window, places]
        used, bucket = np.unique(keys, return_inverse=True)
        buckets.append(bases.products(places, bucket, len(used)))
        names.append(used)
    # Raising each bucket to its digit is the same problem, with shorter exponents.
    owner, digit = np.divmod(np.concatenate(names), 1 << width)
    filled = buckets[0].followed_by(*buckets[1:])
    return _positive_powers(filled, magnitudes(digit)[0], owner, count * windows).joined(
        windows, width
    )
