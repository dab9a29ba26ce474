"""Many values in one plaintext, as digits in base 2^slot_bits."""

import secrets

from phe.errors import CapacityError, UnsupportedOperationError
from phe.header import Encoding
from phe.math.paillier_log import join_slots, split_slots
from phe.math.primes import centred
from phe.math.strength import MARGIN_BITS
from phe.schemes.base import Operation, Scheme

# Room to sum a million values and multiply by a number of eight digits.
DEFAULT_HEADROOM_BITS = 48
# Each export adds a mask, so one takes 2^-32 of the room: a running total never runs out.
_MASK_BITS = MARGIN_BITS - 32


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


def pack(scheme: Scheme, messages: list[int], slot_bits: int) -> list[int]:
    slots = slots_per_cell(scheme, slot_bits)
    return [
        join_slots(messages[at : at + slots], slot_bits) for at in range(0, len(messages), slots)
    ]


def unpack(scheme: Scheme, joined: list[int], slot_bits: int, count: int) -> list[int]:
    slots = slots_per_cell(scheme, slot_bits)
    return [
        message
        for at, plaintext in zip(range(0, count, slots), joined, strict=True)
        for message in split_slots(plaintext, slot_bits, min(slots, count - at))
    ]


# Modulo 2^slot_bits - 1 a plaintext is the sum of its slots. A large random multiple of that
# modulus leaves the sum alone and hides everything else.
def sum_mask(scheme: Scheme, total: Encoding) -> int:
    width = total.slot_bits
    limit = total.bound << width * (slots_per_cell(scheme, width) - 2) + _MASK_BITS
    return (secrets.randbelow(2 * limit + 1) - limit) * ((1 << width) - 1)


def read_sum(scheme: Scheme, plaintext: int, total: Encoding) -> int:
    width = total.slot_bits
    if (
        abs(plaintext)
        > total.bound << width * (slots_per_cell(scheme, width) - 1) + MARGIN_BITS + 1
    ):
        raise CapacityError("the result lies outside its bound; the ciphertext is damaged")
    return centred(plaintext, (1 << width) - 1)
