"""Turns a ciphertext into the twin that others may see. docs/security.md says what that shows."""

from phe.encoding import has_room
from phe.encrypted import Encrypted, wrap
from phe.errors import CapacityError
from phe.header import size_bits, size_class
from phe.math.discrete_log import WINDOW_BITS
from phe.schemes.base import Operation


def exported(item: Encrypted) -> Encrypted:
    """Made once, so that saving twice gives the same file."""
    if item.exported is None:
        twin = _without_divisor(_padded(item))
        encoding = twin.encoding._replace(padding=1, from_float=False)
        origin = twin.origin.sealed(item.public_key.mathematics)
        item.exported = wrap(
            item.public_key, encoding, item.shape, twin._fresh_cells(), origin, fresh=True
        )
    return item.exported


def _padded(item: Encrypted) -> Encrypted:
    """With the decimals that a float would have had, where the key has room for them."""
    old, scheme = item.encoding, item.scheme
    encoding = old._replace(scale=old.scale * old.padding, bound=old.bound * old.padding)
    if old.padding == 1 or not has_room(
        encoding.bound << old.denominator_bits, old.capacity(scheme)
    ):
        return item
    parts = scheme.parts(encoding.bound)
    if scheme.operation is Operation.MULTIPLICATION:
        factor = scheme.embed(old.padding, parts)
        cells = [scheme.combine(cell, factor) for cell in item.cells]
        return wrap(item.public_key, encoding, item.shape, cells, item.origin, fresh=item.fresh)
    padded = item._powered([old.padding], encoding)
    if item.fresh and not (item.origin.foreign or old.slot_bits):
        # There is no computation to hide, only the power, so an encryption's shorter noise does.
        padded.cells = [scheme.combine(cell, scheme.noise(parts, False)) for cell in padded.cells]
        padded.fresh = True
    return padded


def _without_divisor(item: Encrypted) -> Encrypted:
    """A divisor may be private, as a head count is, so the header gives at most its size."""
    old, scheme, key = item.encoding, item.public_key.mathematics, item.public_key
    if old.divisor == 1:
        return item
    # The exact bound of a sum of quotients would give their divisors away.
    encoding = old._replace(divisor=1, bound=min(size_class([old.bound]), old.capacity(scheme)))
    in_ring = encoding._replace(denominator_bits=old.denominator_bits + size_bits([old.divisor]))
    if scheme.divides and scheme.plaintext_modulus and not old.slot_bits and in_ring.fits(scheme):
        return item._powered([pow(old.divisor, -1, scheme.plaintext_modulus)], in_ring)

    origin = item.origin
    if pow(10, old.divisor.bit_length(), old.divisor) == 0:  # like decimals, and it can be added to
        encoding = old._replace(scale=old.scale * old.divisor, divisor=1)
    elif old.divisor <= (1 << WINDOW_BITS if scheme.searches else scheme.capacity):
        encoding = encoding._replace(sealed_divisor=True)
        origin = origin._replace(divisor=scheme.embed(old.divisor, 1))
    else:
        raise CapacityError(
            "this value's divisor is too large to be hidden in a file; divide after decrypting, "
            "or multiply by a float with few decimals"
        )
    return wrap(key, encoding.checked(scheme), item.shape, item.cells, origin, fresh=item.fresh)
