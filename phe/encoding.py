"""How a number becomes the integer that is encrypted, and back."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from phe.errors import CapacityError, Error, require
from phe.header import Encoding
from phe.math.discrete_log import WINDOW_BITS
from phe.math.primes import as_fraction
from phe.plain import MANY_VALUES, MAX_DIGITS, Plain, describe_position, is_integer, read_plain
from phe.schemes.base import Operation, Scheme

DEFAULT_MAGNITUDE_BITS = 64
DEFAULT_SEARCH_BITS = 32
DEFAULT_DECIMALS = 18
_DEFAULT_SCALE = 10**DEFAULT_DECIMALS
# Rounding that nobody asked for stays within one part in this many of a call's largest value.
_UNASKED_ROUNDING_PARTS = 10**6
_DAMAGED = "the result lies outside its bound; the ciphertext is damaged"


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    if not (is_integer(value) and low <= value <= high):
        raise Error(f"{name} must be an integer between {low} and {high}")
    return int(value)


def encode(
    scheme: Scheme, plain: Plain, bound: Any, decimals: int | None
) -> tuple[Encoding, Sequence[int]]:
    """The header for `encrypt`'s arguments and the values' types, and the integers to encrypt."""
    fractional, declared = plain.fractional, decimals is not None
    takes_decimals = not scheme.searches and scheme.operation is not Operation.XOR
    if not declared and not plain.shape and takes_decimals:
        limit = _limit(scheme, bound, 1)
        if has_room(math.ceil(limit) * _DEFAULT_SCALE, scheme.capacity):
            # One header for 52000 and 52000.5. The integer takes on its decimals when it leaves.
            scale, padding = (_DEFAULT_SCALE, 1) if fractional else (1, _DEFAULT_SCALE)
            encoding = Encoding(
                scale, math.ceil(limit) * scale, False, padding=padding, from_float=fractional
            )
            return encoding, _messages(scheme, plain, scale, limit * scale, declared)

    if decimals is None:
        decimals = DEFAULT_DECIMALS if fractional and takes_decimals else 0
    scale = 10 ** whole_number(decimals, "decimals", 0, MAX_DIGITS)
    if scheme.operation is Operation.XOR:
        require(scale == 1 and not fractional, f"{scheme.title} encrypts only integers")
    limit = _limit(scheme, bound, scale)
    if scheme.searches and limit > 1 << WINDOW_BITS:
        raise CapacityError(
            f"{scheme.title} decrypts by searching within ±2^{WINDOW_BITS} of the smallest unit; "
            "declare a smaller bound= or fewer decimals=, or use Paillier"
        )
    encoding = Encoding(scale, math.ceil(limit), fractional or scale > 1).checked(scheme)
    return encoding, _messages(scheme, plain, scale, limit, declared)


def has_room(bound: int, capacity: int) -> bool:
    """Whether a quarter of the bits would stay free for arithmetic."""
    return 4 * bound.bit_length() <= 3 * capacity.bit_length()


def _limit(scheme: Scheme, bound: Any, scale: int) -> int | Fraction:
    """The largest magnitude, in the smallest unit."""
    if bound is None:
        if scheme.searches:
            return min(1 << DEFAULT_SEARCH_BITS, scheme.capacity)
        # A toy key keeps a few bits free for arithmetic.
        return min((scale << DEFAULT_MAGNITUDE_BITS) - 1, scheme.capacity >> 8)
    if type(bound) is int and bound > 0:
        return bound * scale
    try:
        plain = read_plain(bound)
    except Error:
        plain = Plain([], (0,))
    require(not plain.shape and plain.ratios[0].numerator > 0, "bound must be a positive number")
    return Fraction(*plain.ratios[0][:2]) * scale


def _messages(
    scheme: Scheme, plain: Plain, scale: int, limit: int | Fraction, decimals_declared: bool
) -> Sequence[int]:
    may_round = decimals_declared or not scheme.searches
    messages, worst_rounding = _all_at_once(scheme, plain, scale, limit, may_round) or _one_by_one(
        scheme, plain, scale, limit, may_round
    )
    if worst_rounding and not decimals_declared:
        require(
            worst_rounding * _UNASKED_ROUNDING_PARTS <= max(map(abs, messages)),
            f"these numbers are too small for the default of {DEFAULT_DECIMALS} decimals; pass a "
            f"larger decimals= to keep their digits, or decimals={DEFAULT_DECIMALS} to round them",
        )
    return messages


def _all_at_once(
    scheme: Scheme, plain: Plain, scale: int, limit: int | Fraction, may_round: bool
) -> tuple[Sequence[int], float] | None:
    """None if any value needs a closer look."""
    if isinstance(plain.numbers, list):
        return None
    messages, worst_rounding = plain.numbers.scaled(round(math.log10(scale)))
    lowest = -limit if scheme.smallest_message is None else scheme.smallest_message
    within = lowest <= min(messages) and max(messages) <= limit
    return (messages, worst_rounding) if within and (may_round or not worst_rounding) else None


def _one_by_one(
    scheme: Scheme, plain: Plain, scale: int, limit: int | Fraction, may_round: bool
) -> tuple[Sequence[int], float]:
    smallest, messages, worst_rounding = scheme.smallest_message, [], 0.0
    for index, (numerator, denominator, _, rounds) in enumerate(plain.ratios):
        message, remainder = divmod(numerator * scale, denominator)
        if remainder:
            if not (rounds and may_round):
                raise Error(
                    f"{describe_position(index, plain.shape)} is not exact with "
                    f"{round(math.log10(scale))} decimals; pass a larger "
                    "decimals=, round it first, or encrypt its numerator and divide"
                )
            message += 2 * remainder + message % 2 > denominator  # half to even
            worst_rounding = max(
                worst_rounding, min(remainder, denominator - remainder) / denominator
            )
        # Rounding may carry a value that is within the limit just past it.
        if abs(message) > limit and abs(numerator) * scale > limit * denominator:
            raise CapacityError(
                f"{describe_position(index, plain.shape)} is outside the declared bound; "
                "pass a larger bound= or fewer decimals="
            )
        if smallest is not None and message < smallest:
            allowed = "positive" if smallest else "zero or positive"
            raise Error(
                f"{describe_position(index, plain.shape)} must be {allowed} for {scheme.title}"
            )
        messages.append(message)
    return messages, worst_rounding


def decode(
    scheme: Scheme, messages: Sequence[int], encoding: Encoding, *, exact: bool
) -> tuple[Any, type]:
    """The values, in a list or a flat ndarray, and the type that they all have."""
    whole, modulus = encoding.scale * encoding.divisor, scheme.plaintext_modulus or 1
    if len(messages) >= MANY_VALUES and not exact and (quick := _decode_small(messages, encoding)):
        return quick
    integers: list[Any] = list(map(int, messages))
    if encoding.modular:
        integers = [integer % modulus for integer in integers]
    elif encoding.denominator_bits:
        integers = [as_fraction(integer, modulus, encoding.bound) for integer in integers]
        if any(each.denominator > 1 << encoding.denominator_bits for each in integers):
            raise CapacityError(_DAMAGED)
    elif max(map(abs, integers), default=0) > encoding.bound:
        raise CapacityError(_DAMAGED)
    if exact:
        return [Fraction(integer, whole) for integer in integers], Fraction
    if not (encoding.fractional or encoding.from_float):
        if whole == 1:
            return integers, int
        # A file does not say whether a single value was an integer.
        if not any(integer % whole for integer in integers):
            return [integer // whole for integer in integers], int
    try:
        return [float(integer / whole) for integer in integers], float
    except OverflowError:
        raise CapacityError("the result is too large for a float; pass exact=True") from None


def _decode_small(messages: Sequence[int], encoding: Encoding) -> tuple[Any, type] | None:
    """In numpy, where a float holds both sides of the division exactly."""
    import numpy as np

    whole = encoding.scale * encoding.divisor
    as_floats = encoding.fractional or encoding.from_float
    if encoding.modular or encoding.denominator_bits or whole > (2**53 if as_floats else 1):
        return None
    try:
        integers = np.asarray(messages, np.int64)
    except OverflowError:
        return None
    if max(-int(integers.min()), int(integers.max())) > min(encoding.bound, 2**53):
        return None
    return (integers / whole, float) if as_floats else (integers, int)
