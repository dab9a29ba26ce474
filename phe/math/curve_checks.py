"""Turns a curve's parameters into a checked group, and says how strong it really is."""

import math
from functools import lru_cache

from phe.errors import Error, require
from phe.math.binary_curves import BinaryCurve
from phe.math.curves import Curve, CurveGroup, Edwards, Weierstrass
from phe.math.named_curves import standard_name
from phe.math.primes import is_prime
from phe.math.strength import MODULUS_BITS, modulus_security, special_field_security

FORMS: dict[str, type[CurveGroup]] = {
    "weierstrass": Weierstrass,
    "edwards": Edwards,
    "binary": BinaryCurve,
}
MIN_ORDER_BITS, MAX_FIELD_BITS = 96, 1024


@lru_cache(maxsize=32)
def checked_group(curve: Curve) -> CurveGroup:
    require(curve.form in FORMS, f"a curve's form must be one of {', '.join(FORMS)}")
    require(
        MIN_ORDER_BITS <= curve.order.bit_length() <= curve.modulus.bit_length() + 1,
        f"the curve's order must have at least {MIN_ORDER_BITS} bits and fit its field",
    )
    require(
        curve.modulus > 0 and curve.modulus.bit_length() <= MAX_FIELD_BITS,
        f"the curve's modulus must be positive, of at most {MAX_FIELD_BITS} bits",
    )
    group = FORMS[curve.form](curve)
    require(
        all(0 <= number < group.field_size for number in (curve.a, curve.b, *curve.generator)),
        "the curve's coefficients and generator must lie in its field",
    )
    require(group.has_field(), "the curve's modulus is not prime (for a binary curve, irreducible)")
    require(not group.is_singular(), "the curve is singular")
    require(group.on_curve(*group.generator), "the generator is not on the curve")
    require(is_prime(curve.order), "the generator's order is not prime")
    if group.generator == group.identity or not group.has_order(group.generator):
        raise Error("the generator does not have the stated order")
    require(curve.order != curve.modulus, "the curve is anomalous, so its logarithms are easy")

    return _native(curve) or group


def _native(curve: Curve) -> CurveGroup | None:
    """The same group over a native library, where one knows the curve."""
    name = standard_name(curve)
    if name == "secp256k1":
        from phe.math.secp256k1 import Secp256k1

        return Secp256k1(curve)
    if name in ("secp224r1", "secp256r1", "secp384r1", "secp521r1"):
        from phe.math.openssl_curves import OpenSslCurve

        return OpenSslCurve(curve, name)
    return None


def field_bits(group: CurveGroup) -> int:
    return (group.field_size - 1).bit_length()


def curve_security(group: CurveGroup) -> int:
    """The cheaper of Pollard's rho and a pairing transfer to a finite field."""
    security, bits = int(group.order.bit_length()) // 2, field_bits(group)
    if isinstance(group, BinaryCurve) and max(group.a, group.b) == 1:
        security -= int(math.log2(bits) / 2)  # the Frobenius map speeds rho up on Koblitz curves
    for degree in range(1, max(MODULUS_BITS.values()) // bits + 1):
        if pow(group.field_size, degree, group.order) == 1:
            # Curves of a higher degree come from families whose primes have a special form.
            in_field = modulus_security if degree <= 6 else special_field_security
            return min(security, in_field(degree * bits))
    return min(security, max(MODULUS_BITS))
