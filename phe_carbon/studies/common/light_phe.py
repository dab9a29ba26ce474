"""LightPHE, the main paper's library."""

from typing import Any

from lightphe import LightPHE

from phe_carbon.studies.common.library import Library

_NAMES = {
    "rsa": "RSA",
    "elgamal": "ElGamal",
    "exponential-elgamal": "Exponential-ElGamal",
    "ec-elgamal": "EllipticCurve-ElGamal",
}
_CURVES = {"MNT3-1": "mnt3-1", "P-224": "p224", "P-384": "p384", "Ed25519": "ed25519"}


class LightPhe(Library):
    libraries = ("lightphe", "lightecc", "sympy")

    def new_key(self, keys: dict[str, Any] | None = None) -> Any:
        """A new one, or the one that has these numbers."""
        name = _NAMES.get(self.scheme, self.scheme.title())
        if self.curve:
            form = "edwards" if self.curve == "Ed25519" else "weierstrass"
            return LightPHE(name, keys, form=form, curve=_CURVES.get(self.curve, self.curve))
        return LightPHE(name, keys, key_size=self.bits)

    def keygen(self) -> Any:
        def check(key: Any) -> bool:
            vars(self).setdefault("key", key)  # a large key takes minutes, so keep the first
            return trial.check(key)

        trial = super().keygen()
        return trial._replace(check=check)

    def describe(self, key: Any) -> dict[str, Any]:
        public = key.cs.keys["public_key"]
        modulus = key.cs.ecc.modulo if self.curve else public.get("n") or public["p"]
        return {"bits": modulus.bit_length()}

    def encrypt_value(self, key: Any, value: int) -> Any:
        return key.encrypt(value)

    def decrypt_value(self, key: Any, ciphertext: Any) -> int:
        return key.decrypt(ciphertext)

    def combine(self, key: Any, first: Any, second: Any) -> Any:
        if self.curve:  # `+` forgets the curve, and only the default survives that
            return key.create_ciphertext_obj(key.cs.add(first.value, second.value))
        return super().combine(key, first, second)

    def holds(self, key: Any, ciphertext: Any, value: int) -> bool:
        """Its logarithm is a linear scan, so those two schemes are checked without it."""
        keys = key.cs.keys
        if self.scheme == "exponential-elgamal":
            (c1, c2), p, g = ciphertext.value, keys["public_key"]["p"], keys["public_key"]["g"]
            return c2 == pow(g, value, p) * pow(c1, keys["private_key"]["x"], p) % p
        if self.curve:
            ecc = key.cs.ecc
            c1, c2 = (type(ecc.G)(x=x, y=y, curve=ecc.curve) for x, y in ciphertext.value)
            return c2 == ecc.G * value + c1 * keys["private_key"]["ka"]
        return super().holds(key, ciphertext, value)
