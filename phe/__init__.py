"""Partially homomorphic encryption that is right or raises.

>>> import phe
>>> key = phe.generate_key("paillier")
>>> key.decrypt(1.05 * key.public_key.encrypt(10_001) + 500)
11001.05
"""

from typing import NoReturn

from phe.array import EncryptedArray
from phe.bundle import EncryptedBundle
from phe.ciphertext import Ciphertext
from phe.errors import (
    CapacityError,
    Error,
    InsecureKeyWarning,
    KeyMismatchError,
    UnsupportedOperationError,
)
from phe.files import load, save
from phe.joining import concatenate, stack
from phe.keys import PrivateKey, PublicKey, generate_key, paillier_key
from phe.math.curves import Curve
from phe.observing import import_observer_from_environment as _import_observer
from phe.protocols.ballots import Ballot, Rule, Tally
from phe.protocols.ceremony import Deal, Offer, Trustee, joint_key
from phe.protocols.dealer import generate_shared_key
from phe.protocols.sharing import KeyShare, PartialDecryption, SharedKey, recheck
from phe.protocols.sigma import ProofError
from phe.schemes import SCHEMES, scheme_name
from phe.serialize import dumpb, dumps, loadb, loads

__all__ = [
    "SCHEMES",
    "Ballot",
    "CapacityError",
    "Ciphertext",
    "Curve",
    "Deal",
    "EncryptedArray",
    "EncryptedBundle",
    "Error",
    "InsecureKeyWarning",
    "KeyMismatchError",
    "KeyShare",
    "Offer",
    "PartialDecryption",
    "PrivateKey",
    "ProofError",
    "PublicKey",
    "Rule",
    "SharedKey",
    "Tally",
    "Trustee",
    "UnsupportedOperationError",
    "concatenate",
    "dumpb",
    "dumps",
    "generate_key",
    "generate_shared_key",
    "joint_key",
    "load",
    "loadb",
    "loads",
    "paillier_key",
    "recheck",
    "save",
    "scheme_name",
    "stack",
]


def __getattr__(name: str) -> NoReturn:
    if name in ("paillier", "generate_paillier_keypair", "EncodedNumber", "EncryptedNumber") or (
        name.startswith("Paillier")
    ):
        raise ImportError(
            f"phe.{name} belongs to python-paillier, and this `phe` is phe-carbon's. Use "
            'phe.generate_key("paillier") or phe.paillier_key(n), or install '
            "python-paillier in an environment of its own."
        )
    raise AttributeError(f"module 'phe' has no attribute {name!r}")


_import_observer()
