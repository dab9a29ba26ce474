"""secp256k1 with its multiplications done by libsecp256k1."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gmpy2 import mpz

from phe.errors import Error
from phe.math.curves import Point, Weierstrass
from phe.math.groups import NOT_A_MEMBER

# The C interface itself: a binding's objects would add a tenth to each call.
if sys.version_info >= (3, 14):  # coincurve has no wheel for these
    from btclib_secp256k1 import ffi, lib
    from btclib_secp256k1.context import ctx as _blinded_context
else:
    from coincurve._libsecp256k1 import ffi, lib
    from coincurve.context import GLOBAL_CONTEXT

    _blinded_context = GLOBAL_CONTEXT.ctx

_CONTEXT = lib.secp256k1_context_static
_WHOLE = 2  # SECP256K1_EC_UNCOMPRESSED, a macro that only coincurve exports
_NATIVE_POINT = ffi.typeof("secp256k1_pubkey *")
_ENCODED_POINT, _LENGTH = ffi.typeof("unsigned char[65]"), ffi.typeof("size_t *")
_from_bytes = mpz.from_bytes
# Two short pairs (a, b) with a + b * lambda = 0 modulo the order, where lambda * (x, y) is
# (cube_root * x, y): Gallant, Lambert and Vanstone (2001).
_A1, _B1 = 0x3086D221A7D46BCDE86C90E49284EB15, -0xE4437ED6010E88286F547FA90ABFE4C3
_A2, _B2 = _A1 - _B1, _A1


def _to_native(point: tuple[mpz, mpz]) -> Any:
    native = ffi.new(_NATIVE_POINT)
    encoded = b"\x04" + point[0].to_bytes(32) + point[1].to_bytes(32)
    if not lib.secp256k1_ec_pubkey_parse(_CONTEXT, native, encoded, 65):
        raise Error("a point is not on the curve")
    return native


def _from_native(native: Any) -> Point:
    output = ffi.new(_ENCODED_POINT)
    lib.secp256k1_ec_pubkey_serialize(_CONTEXT, output, ffi.new(_LENGTH, 65), native, _WHOLE)
    encoded = ffi.buffer(output)
    return _from_bytes(encoded[1:33]), _from_bytes(encoded[33:])


class Secp256k1(Weierstrass):
    backend = "libsecp256k1"
    outruns_paths = ("portable",)
    pow_cost_per_bit = 0.07
    entry_use_cost = 0.2
    entry_build_cost = 1.5
    digest_is_signed = True
    cube_root = 0x7AE96A2B657C07106E64479EAC3434E99CF0497512F58995C1396C28719501EE
    native_base = (
        mpz(0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798),
        mpz(0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8),
    )

    def split_exponent(self, exponent: int) -> list[int]:
        first, second = ((b * exponent + self.order // 2) // self.order for b in (_B2, -_B1))
        return [exponent - first * _A1 - second * _A2, -first * _B1 - second * _B2]

    def decompressed(self, written: bytes) -> Point:
        native = ffi.new(_NATIVE_POINT)
        if not lib.secp256k1_ec_pubkey_parse(_CONTEXT, native, written, len(written)):
            raise Error(NOT_A_MEMBER)
        return _from_native(native)

    def digest(self, a: Point) -> int:
        return int(a[0]) if a else 0  # no point has an x of 0

    def sign(self, a: Point) -> int:
        return -1 if a and a[1].is_odd() else 1

    def pow(self, base: Point, exponent: int) -> Point:
        if abs(exponent) < 1 << 10:  # a few additions cost less than one native call
            return super().pow(base, exponent)
        if base == self.native_base:
            native, scalar = ffi.new(_NATIVE_POINT), (exponent % self.order).to_bytes(32)
            finite = lib.secp256k1_ec_pubkey_create(_blinded_context, native, scalar)
            return _from_native(native) if finite else None
        return self.inverse_power(-exponent)(base)

    def inverse_power(self, exponent: int) -> Callable[[Point], Point]:
        scalar = (-exponent % self.order).to_bytes(32)

        def power(base: Point) -> Point:
            if base is None:
                return None
            native = _to_native(base)
            finite = lib.secp256k1_ec_pubkey_tweak_mul(_CONTEXT, native, scalar)
            return _from_native(native) if finite else None

        return power

    def subset_products(self, factors: Sequence[Point]) -> list[Any]:
        return [point and _to_native(point) for point in super().subset_products(factors)]

    def evaluate(self, rounds: Iterable[Iterable[Any]]) -> Point:
        result, native = None, ffi.new(_NATIVE_POINT)
        for entries in rounds:
            terms = list(filter(None, entries))
            finite = terms and lib.secp256k1_ec_pubkey_combine(_CONTEXT, native, terms, len(terms))
            total = _from_native(native) if finite else None
            result = self.mul(self.mul(result, result), total) if result else total
        return result
