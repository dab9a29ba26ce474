"""NIST's prime curves, with a secret multiplication done by OpenSSL's Diffie-Hellman."""

from collections.abc import Callable

from cryptography.hazmat.primitives.asymmetric import ec
from gmpy2 import invert, mpz

from phe.math.curves import Curve, Point, Weierstrass


class OpenSslCurve(Weierstrass):
    backend = "gmpy2 and OpenSSL"

    def __init__(self, curve: Curve, name: str) -> None:
        super().__init__(curve)
        self._named = getattr(ec, name.upper())()
        self.outruns_paths = () if name == "secp384r1" else ("portable",)

    def inverse_power(self, exponent: int) -> Callable[[Point], Point]:
        scalar, p = int(-exponent % self.order), self.modulus
        if scalar in (0, self.order - 1):  # OpenSSL has no point at infinity to return
            return super().inverse_power(exponent)
        keys = [ec.derive_private_key(k, self._named) for k in (scalar, scalar + 1)]

        def power(base: Point) -> Point:
            if base is None:
                return None
            x, y = base
            peer = ec.EllipticCurvePublicNumbers(int(x), int(y), self._named).public_key()
            # It gives only x. The next multiple's x fixes y, by the addition law.
            own, following = (mpz.from_bytes(key.exchange(ec.ECDH(), peer)) for key in keys)
            twice_product = (self.a + x * own) * (x + own) + 2 * self.b - following * (x - own) ** 2
            return own, twice_product * invert(2 * y, p) % p

        return power
