"""How a number becomes the integer that is encrypted, and back."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from phe.errors import CapacityError, Error, require
from phe.math.discrete_log import WINDOW_BITS
from phe.plain import MAX_DIGITS, Plain, describe_position, is_integer, read_plain
from phe.schemes.base import Operation, Scheme

DEFAULT_MAGNITUDE_BITS = 64
DEFAULT_SEARCH_BITS = 32
DEFAULT_DECIMALS = 18
MAX_SCALE_BITS = 4 * MAX_DIGITS
# Rounding that nobody asked for stays within one part in this many of a call's largest value.
_UNASKED_ROUNDING_PARTS = 10**6


class Encoding(NamedTuple):
    """A ciphertext's public header: its value is an integer of at most `bound`, over `scale`.

    It follows from the declaration and the computation, never from the data.
    """

    scale: int
    bound: int
    fractional: bool
    modular: bool = False  # wraps at the plaintext modulus; `bound` is then 0
    level: int = 1
    slot_bits: int = 0  # the slot width of a packed array, or of its sum

    def capacity(self, scheme: Scheme) -> int:
        return (1 << (self.slot_bits - 1)) - 1 if self.slot_bits else scheme.capacity

    def checked(self, scheme: Scheme) -> "Encoding":
        """This header, provided that nothing under it can wrap."""
        if self.modular:
            require(not self.fractional, "modular arithmetic takes only integers")
            return self._replace(bound=0)
        if self.bound > self.capacity(scheme):
            room = "slot" if self.slot_bits else "key"
            other = "a larger headroom_bits=" if self.slot_bits else "use a larger key"
            raise CapacityError(
                f"the result could need {self.bound.bit_length()} bits, more than the {room}'s "
                f"{self.capacity(scheme).bit_length()}; encrypt with a smaller bound= or fewer "
                f"decimals=, or {other}"
            )
        if self.scale.bit_length() > MAX_SCALE_BITS:
            raise CapacityError(f"the result's denominator would pass {MAX_SCALE_BITS:,} bits")
        return self


def size_class(integers: list[int]) -> int:
    """The next power of two: all that a header says about public operands."""
    return 1 << (max(1, max(map(abs, integers), default=1)) - 1).bit_length()


def whole_number(value: Any, name: str, low: int, high: int) -> int:
    if not (is_integer(value) and low <= value <= high):
        raise Error(f"{name} must be an integer between {low} and {high}")
    return int(value)


def encode(
    scheme: Scheme, plain: Plain, bound: Any, decimals: int | None
) -> tuple[Encoding, list[int]]:
    """The header for `encrypt`'s arguments and the values' types, and the integers to encrypt."""
    fractional, declared = plain.fractional, decimals is not None
    if decimals is None:
        exact_only = scheme.searches or scheme.operation is Operation.XOR
        decimals = DEFAULT_DECIMALS if fractional and not exact_only else 0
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
) -> list[int]:
    smallest, may_round = scheme.smallest_message, decimals_declared or not scheme.searches
    messages, worst_rounding = [], 0.0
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
    if worst_rounding and not decimals_declared:
        require(
            worst_rounding * _UNASKED_ROUNDING_PARTS <= max(map(abs, messages)),
            f"these numbers are too small for the default of {DEFAULT_DECIMALS} decimals; pass a "
            f"larger decimals= to keep their digits, or decimals={DEFAULT_DECIMALS} to round them",
        )
    return messages


def decode(scheme: Scheme, messages: list[int], encoding: Encoding, *, exact: bool) -> list[Any]:
    if encoding.modular:
        messages = [message % (scheme.plaintext_modulus or 1) for message in messages]
    elif any(abs(message) > encoding.bound for message in messages):
        raise CapacityError("the result lies outside its bound; the ciphertext is damaged")
    if exact:
        return [Fraction(int(message), encoding.scale) for message in messages]
    if not encoding.fractional:
        return list(map(int, messages))
    try:
        return [int(message) / encoding.scale for message in messages]
    except OverflowError:
        raise CapacityError("the result is too large for a float; pass exact=True") from None
