"""Partially homomorphic encryption that is right or raises.

>>> import phe
>>> key = phe.generate_key("paillier")
>>> key.decrypt(1.05 * key.public_key.encrypt(10_001) + 500)
11001.05
"""

from typing import NoReturn

from phe.array import EncryptedArray
from phe.ciphertext import Ciphertext
from phe.errors import (
    CapacityError,
    Error,
    InsecureKeyWarning,
    KeyMismatchError,
    UnsupportedOperationError,
)
from phe.files import load, save
from phe.keys import PrivateKey, PublicKey, generate_key
from phe.math.curves import Curve
from phe.observing import import_observer_from_environment as _import_observer
from phe.schemes import SCHEMES, scheme_name
from phe.serialize import dumps, loads

__all__ = [
    "SCHEMES",
    "CapacityError",
    "Ciphertext",
    "Curve",
    "EncryptedArray",
    "Error",
    "InsecureKeyWarning",
    "KeyMismatchError",
    "PrivateKey",
    "PublicKey",
    "UnsupportedOperationError",
    "dumps",
    "generate_key",
    "load",
    "loads",
    "save",
    "scheme_name",
]


def __getattr__(name: str) -> NoReturn:
    if name in ("paillier", "generate_paillier_keypair", "EncodedNumber", "EncryptedNumber") or (
        name.startswith("Paillier")
    ):
        raise ImportError(
            f"phe.{name} belongs to python-paillier, and this `phe` is phe-carbon's. Use "
            'phe.generate_key("paillier"), or install python-paillier in an environment of its own.'
        )
    raise AttributeError(f"module 'phe' has no attribute {name!r}")


_import_observer()
