"""secp256k1 with its multiplications done by libsecp256k1, through coincurve."""

from collections.abc import Iterable, Sequence

from coincurve import PublicKey
from gmpy2 import mpz

from phe.math.curves import Point, Weierstrass


def _to_native(point: tuple[mpz, mpz]) -> PublicKey:
    return PublicKey(b"\x04" + point[0].to_bytes(32) + point[1].to_bytes(32))


def _from_native(native: PublicKey) -> Point:
    encoded = native.format(compressed=False)
    return mpz.from_bytes(encoded[1:33]), mpz.from_bytes(encoded[33:])


class NativeSecp256k1(Weierstrass):
    backend = "libsecp256k1"
    pow_cost_per_bit = 0.08
    entry_use_cost = 0.25
    entry_build_cost = 2.0
    digest_is_exact = True

    def digest(self, a: Point) -> int:
        return int(2 * a[0] + a[1] % 2) if a else -1

    def pow(self, base: Point, exponent: int) -> Point:
        if abs(exponent) < 1 << 10:  # a few additions cost less than one native call
            return super().pow(base, exponent)
        exponent %= self.order
        if base is None or not exponent:
            return None
        return _from_native(_to_native(base).multiply(exponent.to_bytes(32)))

    def table_entries(self, elements: list[Point]) -> list[PublicKey | None]:
        return [_to_native(point) if point else None for point in elements]

    def evaluate(self, rounds: Iterable[Sequence[PublicKey | None]]) -> Point:
        result = None
        for entries in rounds:
            finite = list(filter(None, entries))
            total = _from_native(PublicKey.combine_keys(finite)) if finite else None
            result = self.mul(self.mul(result, result), total) if result else total
        return result
