"""Key generation as one process for each key, and the same algorithms in process."""

import os
import secrets
import subprocess
from importlib import import_module
from typing import Any

from phe_carbon.bench.trial import Trial
from phe_carbon.errors import UnavailableError
from phe_carbon.studies.common.programs import find_program, program_version

MESSAGE = b"phe-carbon" * 6


class Genpkey:
    def __init__(self) -> None:
        self._openssl = find_program("openssl")
        version = program_version(self._openssl, "version")
        if [int(part) for part in version.split(".")[:2] if part.isdigit()] < [3, 5]:
            raise UnavailableError(f"OpenSSL {version} has no ML-KEM; 3.5 or later is needed")
        self.programs = {"openssl": version}

    def _call(self, *arguments: str, given: bytes = b"") -> bytes:
        done = subprocess.run([self._openssl, *arguments], input=given, capture_output=True)
        if done.returncode:
            raise ValueError(done.stderr.decode(errors="replace").splitlines()[0])
        return done.stdout

    def keygen(self, arguments: list[str]) -> Trial:
        return Trial(
            lambda: self._call("genpkey", "-algorithm", *arguments),
            lambda pem: b"Key is valid" in self._call("pkey", "-check", "-noout", given=pem),
        )

    def start_up(self) -> Trial:
        return Trial(lambda: self._call("version"), lambda printed: printed.startswith(b"OpenSSL"))


class InProcess:
    """Subclasses supply `new_key`, and `seal`/`unseal` or `sign_with`/`accepts`."""

    new_key: Any
    seal: Any  # key -> (ciphertext, shared secret)
    unseal: Any
    sign_with: Any
    accepts: Any

    def _works(self, key: Any) -> bool:
        if hasattr(self, "sign_with"):
            return self.accepts(key, self.sign_with(key))
        ciphertext, secret = self.seal(key)
        return self.unseal(key, ciphertext) == secret

    def keygen(self) -> Trial:
        return Trial(self.new_key, self._works)

    def encapsulate(self) -> Trial:
        key = self.new_key()
        return Trial(
            lambda: self.seal(key),
            lambda sealed: self.unseal(key, sealed[0]) == sealed[1],
            facts=lambda sealed: {"bytes": len(sealed[0])},
        )

    def decapsulate(self) -> Trial:
        key = self.new_key()
        ciphertext, secret = self.seal(key)
        return Trial(lambda: self.unseal(key, ciphertext), lambda found: found == secret)

    def sign(self) -> Trial:
        key = self.new_key()
        return Trial(
            lambda: self.sign_with(key),
            lambda signature: self.accepts(key, signature),
            facts=lambda signature: {"bytes": len(signature)},
        )

    def verify(self) -> Trial:
        key = self.new_key()
        signature = self.sign_with(key)
        forged = signature[:-1] + bytes([signature[-1] ^ 1])
        return Trial(
            lambda: self.accepts(key, signature), lambda ok: ok and not self.accepts(key, forged)
        )


def _passes(verify: Any, rejection: type[Exception], *arguments: Any) -> bool:
    try:
        return verify(*arguments) is not False
    except rejection:
        return False


class MlKem(InProcess):
    libraries = ("pqcrypto",)

    def __init__(self, name: str) -> None:
        module = import_module(f"pqcrypto.kem.{name.lower().replace('-', '_')}")
        self.new_key = module.keygen
        self.seal = lambda key: module.encaps(key[0])
        self.unseal = lambda key, ciphertext: module.decaps(key[1], ciphertext)


class MlDsa(InProcess):
    libraries = ("pqcrypto",)

    def __init__(self, name: str) -> None:
        module = import_module(f"pqcrypto.sign.{name.lower().replace('-', '_')}")
        rejection = import_module("pqcrypto").InvalidSignatureError
        self.new_key = module.keygen
        self.sign_with = lambda key: module.sign(key[1], MESSAGE)
        self.accepts = lambda key, signed: _passes(
            module.verify, rejection, key[0], MESSAGE, signed
        )


class _InOpenSsl(InProcess):
    libraries = ("cryptography",)

    def _signs_with(self, *scheme: Any) -> None:
        from cryptography.exceptions import InvalidSignature

        self.sign_with = lambda key: key.sign(MESSAGE, *scheme)
        self.accepts = lambda key, signature: _passes(
            key.public_key().verify, InvalidSignature, signature, MESSAGE, *scheme
        )


class MlDsaInOpenSsl(_InOpenSsl):
    def __init__(self, name: str) -> None:
        from cryptography.hazmat.primitives.asymmetric import mldsa

        self.new_key = getattr(mldsa, f"{name.replace('-', '')}PrivateKey").generate
        self._signs_with()


class Rsa(_InOpenSsl):
    """OAEP carries a secret, and PSS signs."""

    def __init__(self, name: str) -> None:
        from cryptography.hazmat.primitives.asymmetric import padding, rsa
        from cryptography.hazmat.primitives.hashes import SHA256

        oaep, secret = padding.OAEP(padding.MGF1(SHA256()), SHA256(), None), os.urandom(32)
        self.new_key = lambda: rsa.generate_private_key(65537, int(name.removeprefix("RSA-")))
        self.seal = lambda key: (key.public_key().encrypt(secret, oaep), secret)
        self.unseal = lambda key, ciphertext: key.decrypt(ciphertext, oaep)
        self._signs_with(padding.PSS(padding.MGF1(SHA256()), 32), SHA256())


class NistCurve(_InOpenSsl):
    """Ephemeral ECDH carries a secret, and ECDSA signs."""

    def __init__(self, name: str) -> None:
        from cryptography.hazmat.primitives.asymmetric import ec
        from cryptography.hazmat.primitives.hashes import SHA256
        from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

        curve = getattr(ec, f"SECP{name[-5:-2] if name.startswith('secp') else name[2:]}R1")()

        def seal(key: Any) -> tuple[bytes, bytes]:
            mine = self.new_key()
            share = mine.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
            return share, mine.exchange(ec.ECDH(), key.public_key())

        self.new_key, self.seal = lambda: ec.generate_private_key(curve), seal
        self.unseal = lambda key, share: key.exchange(
            ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(curve, share)
        )
        self._signs_with(ec.ECDSA(SHA256()))


class RetiredCurve:
    """`cryptography` has dropped secp160r1, so this one runs in pure Python."""

    libraries = ("ecpy",)

    def __init__(self, name: str) -> None:
        self._curve = import_module("ecpy.curves").Curve.get_curve(name)

    def keygen(self) -> Trial:
        curve = self._curve
        return Trial(
            lambda: (1 + secrets.randbelow(curve.order - 1)) * curve.generator, curve.is_on_curve
        )
