"""LightPHE's interface over `phe`, enough for the main paper's Listings 1-7."""

import copyreg
import json
from types import SimpleNamespace
from typing import Any

from gmpy2 import is_square, isqrt, mpz

from phe.array import EncryptedArray
from phe.bundle import EncryptedBundle
from phe.encrypted import Encrypted, wrap
from phe.errors import Error, require
from phe.files import opened, read_whole, replacing
from phe.header import Encoding
from phe.keys import PrivateKey, PublicKey, checked_keys, generate_key
from phe.math.discrete_log import WINDOW_BITS
from phe.math.strength import MODULUS_BITS
from phe.origin import FOREIGN
from phe.plain import read_plain
from phe.schemes import SCHEMES, scheme_name
from phe.schemes.base import Fields, Operation, SecretFields
from phe.serialize import pickled
from phe.work import progress_hidden

_WHY_FOREIGN_KEYS_DIFFER = {
    "rsa": "its public exponent is random, and ours is 65537",
    "elgamal": "its prime is not a standard safe prime",
    "exponential-elgamal": "its prime is not a standard safe prime",
    "ec-elgamal": "it does not carry its curve's parameters",
    "damgard-jurik": "its noise is r^n and not r^(n^s), which is another scheme",
}
_CURVE_FOR_FORM = {"weierstrass": None, "edwards": "Ed25519", "koblitz": "K-283"}


class _Tensor(EncryptedArray, kind="tensor"):
    """An array whose dot product is a vector of one value, as in LightPHE."""

    __slots__ = ()

    @classmethod
    def of(cls, item: Encrypted) -> Any:
        shape = item.shape or (1,)
        return cls(item.public_key, item.encoding, shape, item.cells, item.origin, item.fresh)

    def _derive(self, *arguments: Any) -> Any:
        result = super()._derive(*arguments)
        return self.of(result) if type(result) is EncryptedArray else result

    def __matmul__(self, weights: Any) -> Any:
        return self.of(self.dot(weights))


copyreg.pickle(_Tensor, pickled)


class LightPHE:
    """New keys are at 128 bits of security unless `key_size` says otherwise.

    `precision` is the number of decimals that fractional values keep.
    """

    def __init__(
        self,
        algorithm_name: str,
        keys: dict[str, Any] | None = None,
        key_file: str | None = None,
        key_size: int | None = None,
        form: str | None = None,
        curve: str | None = None,
        *,
        precision: int | None = None,
    ) -> None:
        name, self._precision = scheme_name(algorithm_name), precision
        require(keys is None or key_file is None, "pass keys= or key_file=, not both")
        require(name == "ec-elgamal" or not (form or curve), f"{name} takes no form= or curve=")
        if key_file is not None:
            try:
                with opened(key_file) as file:
                    keys = json.loads(read_whole(file))
            except (json.JSONDecodeError, UnicodeError, RecursionError):
                raise Error(f"{key_file} is not JSON") from None
        self.key = _new_key(name, key_size, form, curve) if keys is None else _read_keys(name, keys)
        self.public_key = self.key if isinstance(self.key, PublicKey) else self.key.public_key
        self.cs = SimpleNamespace(keys=_write_keys(self.key))

    def encrypt(self, plaintext: Any, silent: bool = False, **options: Any) -> Any:
        if self._precision is not None and read_plain(plaintext).fractional:
            options.setdefault("decimals", self._precision)
        with progress_hidden(silent):
            encrypted = self.public_key.encrypt(plaintext, **options)
        return _Tensor.of(encrypted) if type(encrypted) is EncryptedArray else encrypted

    def decrypt(self, ciphertext: Any) -> Any:
        result = self.key.decrypt(self.create_ciphertext_obj(ciphertext))
        return result.tolist() if hasattr(result, "tolist") else result

    def regenerate_ciphertext(self, ciphertext: Encrypted) -> Any:
        return ciphertext.rerandomize()

    def create_ciphertext_obj(self, ciphertext: Any) -> Any:
        """A bare `.value` as the encryption of an integer."""
        if isinstance(ciphertext, Encrypted | EncryptedBundle):
            return ciphertext
        return from_value(ciphertext, self.public_key)

    def export_keys(self, target_file: str, public: bool = False, overwrite: bool = False) -> None:
        keys = _write_keys(self.public_key if public else self.key)
        try:
            text = json.dumps(keys)
        except ValueError:
            raise Error(
                "this key is too long for decimal JSON; use phe.save(cs.key, path)"
            ) from None
        with replacing(target_file, secret="private_key" in keys, overwrite=overwrite) as file:
            file.write(text.encode())


def from_value(value: Any, key: PublicKey | PrivateKey) -> Any:
    """The bare integers of a ciphertext, ours or another library's, as that of a signed integer."""
    public = key if isinstance(key, PublicKey) else key.public_key
    scheme = public.mathematics
    elements = _as_tuple(value)
    if scheme.operation is Operation.XOR:
        bound = (1 << len(elements)) - 1
    else:
        bound = _bare_bound(public)
        elements = (value,) if scheme.parts(bound) == 1 else elements
    integers = [_as_tuple(element) for element in elements]
    require(
        len(integers) == scheme.parts(bound)
        and all(isinstance(integer, int) for element in integers for integer in element),
        f"this is not the bare value of a {scheme.title} ciphertext",
    )
    cell = tuple(map(scheme.group.from_integers, integers))
    encoding = Encoding(1, bound, False).checked(scheme)
    return wrap(public, encoding, (), [cell], FOREIGN, fresh=True)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _bare_bound(key: PublicKey) -> int:
    """A bare value has no header. This bound leaves room to compute and exposes a wrapped value."""
    scheme = key.mathematics
    bits = scheme.capacity.bit_length()
    if scheme.searches:
        return 1 << WINDOW_BITS + 1
    return 1 << (bits * 3 // 4 if scheme.operation is Operation.ADDITION else bits // 16 + 2)


def _new_key(name: str, key_size: int | None, form: str | None, curve: str | None) -> PrivateKey:
    if name != "ec-elgamal":
        return generate_key(name, bits=key_size)
    require(form in (None, *_CURVE_FOR_FORM), f"form must be one of {', '.join(_CURVE_FOR_FORM)}")
    if chosen := curve or _CURVE_FOR_FORM[form or "weierstrass"]:
        return generate_key(name, curve=chosen)
    # The listings give every scheme a modulus length; a curve takes the level that it stands for.
    levels = {bits: level for level, bits in MODULUS_BITS.items()}
    if key_size in levels:
        return generate_key(name, security=levels[key_size])
    return generate_key(name, bits=key_size)


def _write_keys(key: PublicKey | PrivateKey) -> dict[str, Any]:
    public_key = key if isinstance(key, PublicKey) else key.public_key
    public: dict[str, Any] = {name: int(value) for name, value in public_key.fields.items()}
    paillier = key.scheme == "paillier"
    public |= {"g": public["n"] + 1} if paillier else {"fingerprint": key.fingerprint}
    if isinstance(key, PublicKey):
        return {"public_key": public}
    private = {name: int(value) for name, value in key.fields.items()}
    if paillier:
        private = {"phi": (private["p"] - 1) * (private["q"] - 1)}
    return {"public_key": public, "private_key": SecretFields(private)}


def _integers(half: Any, names: tuple[str, ...], optional: tuple[str, ...] = ()) -> Fields:
    require(isinstance(half, dict), "keys must be a dictionary")
    present = [*names, *(name for name in optional if name in half)]
    require(
        all(type(half.get(name)) is int and half[name] >= 0 for name in present),
        f"the key needs the integers {', '.join(names)}",
    )
    return {name: mpz(half[name]) for name in present}


def _read_keys(name: str, keys: dict[str, Any]) -> PublicKey | PrivateKey:
    require(isinstance(keys, dict), "keys must be a dictionary")
    scheme, given, secret = SCHEMES[name], keys.get("public_key", keys), keys.get("private_key")
    if name != "paillier" and not (isinstance(given, dict) and "fingerprint" in given):
        reason = _WHY_FOREIGN_KEYS_DIFFER.get(name, "its parameters are not built as ours are")
        raise Error(
            f"a foreign {scheme.title} key is refused: {reason}; only Paillier keys transfer"
        )
    public = _integers(given, scheme.public_names, scheme.optional_names)
    if name != "paillier":
        private = None if secret is None else _integers(secret, scheme.private_names)
        key = checked_keys(name, public, private)
        require(key.fingerprint == given["fingerprint"], f"this is not a {scheme.title} key")
        return key
    require(
        given.get("g") == public["n"] + 1 and "s" not in given, "Paillier needs g = n + 1, no s"
    )
    return checked_keys(name, public, None if secret is None else _factor(public["n"], secret))


def _factor(n: mpz, secret: Any) -> Fields:
    """The primes from phi(n), as the roots of x^2 - (n + 1 - phi) x + n."""
    total = n + 1 - _integers(secret, ("phi",))["phi"]
    require(is_square(total**2 - 4 * n), "the private key does not match its public key")
    gap = isqrt(total**2 - 4 * n)
    return {"p": (total + gap) // 2, "q": (total - gap) // 2}
