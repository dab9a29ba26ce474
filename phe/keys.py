"""Key generation, encryption and decryption."""

import hashlib
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gmpy2 import mpz

from phe import cells as arithmetic
from phe import packing, uses
from phe.bundle import encrypt_parts, is_bundle
from phe.ciphertext import Ciphertext
from phe.containers import mapped
from phe.encoding import decode, encode, whole_number
from phe.encrypted import Encrypted, wrap
from phe.errors import (
    Error,
    InsecureKeyWarning,
    KeyMismatchError,
    UnsupportedOperationError,
    require,
)
from phe.header import Encoding
from phe.math.curves import Curve
from phe.math.strength import LOWEST_SAFE_SECURITY, MAX_MODULUS_BITS, MODULUS_BITS
from phe.observing import observed
from phe.origin import FOREIGN, LOCAL, plain_origin
from phe.plain import MAX_VALUES, Plain, is_integer, read_plain
from phe.schemes import SCHEMES, scheme_name
from phe.schemes.base import Fields, Request, Secret, SecretFields
from phe.schemes.paillier import MAX_S
from phe.shapes import to_ndarray

if TYPE_CHECKING:
    from concurrent.futures import Executor


@observed(uses.keygen)
def generate_key(
    scheme: str,
    security: int | None = None,
    *,
    bits: int | None = None,
    curve: str | Curve | None = None,
    s: int | None = None,
) -> "PrivateKey":
    """A new private key, at 128 bits of security unless `security`, `bits` or `curve` says so.

    `s` is Damgård-Jurik's exponent: its plaintext space is n^s, and the default is 2.
    """
    name = scheme_name(scheme)
    request = key_request(name, security, bits, curve, s)
    public_fields, private_fields = SCHEMES[name].generate(request)
    key = PrivateKey(PublicKey(name, public_fields), private_fields, trusted=True)
    _warn_if_insecure(key)
    return key


def key_request(
    name: str, security: int | None, bits: int | None, curve: str | Curve | None, s: int | None
) -> Request:
    """The arguments for a new key, checked."""
    for option, value in (("curve", curve), ("s", s)):
        require(value is None or option in SCHEMES[name].options, f"{name} takes no {option}=")
    require(security in (None, *MODULUS_BITS), f"security must be one of {list(MODULUS_BITS)}")
    return Request(
        security,
        None if bits is None else whole_number(bits, "bits", 1, MAX_MODULUS_BITS),
        curve,
        None if s is None else whole_number(s, "s", 1, MAX_S),
    )


def paillier_key(
    n: int | None = None, *, p: int | None = None, q: int | None = None, h: int | None = None
) -> Any:
    """Another library's Paillier key with g = n + 1: public from `n`, private from `p` and `q`.

    `h` is the base of the noise, if the key has one. Without it, encryption is slower.
    """
    given = {name: x for name, x in {"n": n, "p": p, "q": q, "h": h}.items() if x is not None}
    require(
        all(is_integer(x) and x > 0 for x in given.values()),
        "a key's numbers are positive integers",
    )
    public = {name: mpz(int(x)) for name, x in given.items()}
    private = {name: public.pop(name) for name in "pq" if name in public}
    require(len(private) == 2 or (n and not private), "pass n, or both p and q")
    if private:
        product = private["p"] * private["q"]
        require(public.setdefault("n", product) == product, "p times q is not n")
    return checked_keys("paillier", public, private or None)


def checked_keys(name: str, public: Fields, private: Fields | None) -> "PublicKey | PrivateKey":
    """A key from outside."""
    try:
        key = PublicKey(name, public)
        key.mathematics.check_public()
        checked = key if private is None else PrivateKey(key, private)
    except ZeroDivisionError:
        raise Error("the key is invalid: one of its numbers has no inverse") from None
    _warn_if_insecure(checked)
    return checked


def _warn_if_insecure(key: "_Key") -> None:
    reasons = []
    if key.security < LOWEST_SAFE_SECURITY:
        reasons.append(f"it gives {key.security} bits of security")
    if key.deterministic:
        reasons.append("it is deterministic, so anyone can test a guess of a value")
    if reasons:
        message = f"this {key.scheme} key is insecure: {', and '.join(reasons)}"
        warnings.warn(message, InsecureKeyWarning, stacklevel=4)


class _Key:
    """What both halves say about themselves."""

    scheme: str
    bits: int  # the real size of the modulus or field
    security: int
    fingerprint: str

    @property
    def insecure(self) -> bool:
        """Below 112 bits of security, or deterministic."""
        return self.security < LOWEST_SAFE_SECURITY or self.deterministic

    @property
    def deterministic(self) -> bool:
        """Equal values give equal ciphertexts, so a small value can be found by guessing."""
        return not SCHEMES[self.scheme].randomised

    def __repr__(self) -> str:
        notes = [f"{self.bits} bits", f"{self.security}-bit security"]
        notes += ["insecure"] * self.insecure
        notes += ["deterministic: small values can be guessed"] * self.deterministic
        return f"<{type(self).__name__} {self.scheme} {self.fingerprint[:8]}: {', '.join(notes)}>"

    def __copy__(self) -> "_Key":
        return self

    def __deepcopy__(self, memo: object) -> "_Key":
        return self


class PublicKey(_Key):
    """Encrypts, and cannot decrypt."""

    def __init__(self, scheme: str, fields: Fields) -> None:
        self.scheme, self.fields = scheme, fields
        self.mathematics = SCHEMES[scheme](fields)
        self.bits, self.security = self.mathematics.bits, self.mathematics.security
        self.plaintext_modulus = self.mathematics.plaintext_modulus
        self.backend = self.mathematics.group.backend
        described = scheme + "".join(f";{name}={fields[name]:x}" for name in sorted(fields))
        self.fingerprint = hashlib.sha256(described.encode()).hexdigest()

    def encrypt(
        self,
        values: Any,
        *,
        bound: Any = None,
        decimals: int | None = None,
        packed: bool = False,
        headroom_bits: int | None = None,
        modular: bool = False,
        executor: "Executor | None" = None,
    ) -> Any:
        """A `Ciphertext` for a number; an `EncryptedArray` for a list, ndarray or Series.

        A dictionary of arrays, or a list of ndarrays of different shapes, is an `EncryptedBundle`.

        `bound` (the largest magnitude) and `decimals` are public. `packed` puts many values in one
        ciphertext, in slots with `headroom_bits` to grow. `modular` wraps at `plaintext_modulus`.
        """
        require(packed or headroom_bits is None, "headroom_bits= goes with packed=True")
        if modular:
            require(bound is None and decimals is None and not packed, "modular=True stands alone")
        declared = bound, decimals, modular, headroom_bits
        if type(values) in (int, float) or not is_bundle(values):
            return self._encrypt(values, *declared, "rows" if packed else None, executor=executor)
        layout = "tight" if packed else None
        return encrypt_parts(
            values, lambda part: self._encrypt(part, *declared, layout, executor=executor)
        )

    @observed(uses.each_value("encrypt"))
    def _encrypt(
        self,
        values: Any,
        bound: Any,
        decimals: int | None,
        modular: bool,
        headroom_bits: int | None,
        layout: str | None,
        executor: "Executor | None",
    ) -> Any:
        """A bundle's arrays are packed "tight", and others so that their "rows" can be added."""
        scheme, plain = self.mathematics, read_plain(values)
        require(plain.shape or layout != "rows", "packed=True needs an array")
        encoding, messages = (
            self._modular(plain) if modular else encode(scheme, plain, bound, decimals)
        )
        if layout and plain.shape:
            shape = plain.shape if layout == "rows" else (len(messages),)
            encoding = packing.packed(scheme, encoding, shape, headroom_bits)
            messages = packing.pack(scheme, messages, encoding)
        parts = scheme.parts(encoding.bound)
        if not plain.shape:
            return Ciphertext(self, encoding, (), [scheme.encrypt(messages[0], parts)], LOCAL, True)
        cells = arithmetic.encrypted(self, messages, parts, executor)
        return wrap(self, encoding, plain.shape, cells, plain_origin(plain), fresh=True)

    def _modular(self, plain: Plain) -> tuple[Encoding, Sequence[int]]:
        if self.plaintext_modulus is None:
            raise UnsupportedOperationError(f"{self.scheme} has no public plaintext modulus")
        encoding = Encoding(1, 0, plain.fractional, modular=True).checked(self.mathematics)
        return encoding, [value % self.plaintext_modulus for value in plain.as_integers().values]

    @observed(uses.precomputation)
    def precompute(self, count: int) -> None:
        """Precompute now the powers that suit `count` encryptions, instead of along the way."""
        self.mathematics.expect(whole_number(count, "count", 0, MAX_VALUES), uniform=False)

    def decrypt(self, *_: object, **__: object) -> Any:
        """Always an error: only the private key decrypts."""
        raise Error("You must have private key to decrypt; this is a public key")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PublicKey) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def _recipe(self) -> tuple[Any, ...]:
        return _rebuilt, (self.scheme, tuple(self.fields.items()))

    __reduce__ = _recipe


class PrivateKey(_Key, Secret):
    """Decrypts. Its `public_key` is the half to hand out.

    Both halves have `scheme`, `bits`, `security` (in bits) and `fingerprint`.
    """

    def __init__(self, public_key: PublicKey, fields: Fields, *, trusted: bool = False) -> None:
        self.public_key, self.fields = public_key, SecretFields(fields)
        self.scheme, self.fingerprint = public_key.scheme, public_key.fingerprint
        self.bits, self.security = public_key.bits, public_key.security
        if not trusted:
            public_key.mathematics.check_secret(fields)
        self.trapdoor = public_key.mathematics.trapdoor(fields)

    def encrypt(self, values: Any, **options: Any) -> Any:
        """Short for `public_key.encrypt`."""
        return self.public_key.encrypt(values, **options)

    def decrypt(
        self, encrypted: Any, *, exact: bool = False, executor: "Executor | None" = None
    ) -> Any:
        """An int if nothing fractional was involved, else the nearest float; arrays as ndarrays.

        `exact` gives fractions. A bundle, list, dictionary, object array, Series or DataFrame of
        ciphertexts gives the same kind of holder, with the values in it.
        """
        if isinstance(encrypted, Encrypted):
            return self._decrypt(encrypted, exact, executor=executor)
        items: list[Encrypted] = []
        mapped(encrypted, items.append)
        # Single ciphertexts with one header are decrypted together, which is far quicker.
        alike: dict[tuple[Any, Encoding], list[Encrypted]] = {}
        for item in items:
            if not (item.shape or item.encoding.slot_bits) and item.origin in (LOCAL, FOREIGN):
                alike.setdefault((item.public_key, item.encoding), []).append(item)
        found: dict[int, Any] = {}
        for (key, encoding), group in alike.items():
            cells = [item.cells[0] for item in group]
            array = wrap(key, encoding, (len(group),), cells, LOCAL, fresh=False)
            values = self._decrypt(array, exact, apart=True, executor=executor)
            found.update(zip(map(id, group), values, strict=True))
        return mapped(
            encrypted,
            lambda item: (
                found[id(item)]
                if id(item) in found
                else self._decrypt(item, exact, executor=executor)
            ),
        )

    @observed(uses.decryption)
    def _decrypt(
        self, encrypted: Encrypted, exact: bool, *, apart: bool = False, executor: "Executor | None"
    ) -> Any:
        """`apart` gives a list, in which each value has the type that it would have alone."""
        if encrypted.public_key != self.public_key:
            raise KeyMismatchError(
                f"wrong key: the ciphertext is under key {encrypted.public_key.fingerprint[:8]}, "
                f"and this is key {self.fingerprint[:8]}"
            )
        scheme, encoding, shape = self.public_key.mathematics, encrypted.encoding, encrypted.shape
        encrypted.origin.check_labels(scheme, self.trapdoor)
        if sealed := encrypted.origin.divisor:
            (divisor,) = self.trapdoor.extract([sealed], scheme.capacity)
            require(0 < divisor <= scheme.capacity, "the ciphertext's divisor is damaged")
            encoding = encoding._replace(divisor=int(divisor))
        fills_key = encoding.modular or encoding.slot_bits or encoding.denominator_bits
        bound = scheme.capacity if fills_key else encoding.bound
        messages = arithmetic.decrypted(self, encrypted, encrypted.cells, bound, executor)
        if encoding.slot_bits:
            messages = packing.unpack(scheme, messages, encoding, shape)
        if apart:
            return [decode(scheme, [each], encoding, exact=exact)[0][0] for each in messages]
        values, kind = decode(scheme, messages, encoding, exact=exact)
        return to_ndarray(values, shape, kind) if shape else values[0]

    @observed(uses.precomputation)
    def precompute(self, count: int, *, bound: int) -> None:
        """Precompute now what suits `count` decryptions of integers up to `bound`."""
        self.trapdoor.expect(
            whole_number(count, "count", 0, MAX_VALUES), whole_number(bound, "bound", 1, 1 << 64)
        )

    def _recipe(self) -> tuple[Any, ...]:
        """For the workers of an executor that the owner has passed to `decrypt`."""
        build, public = self.public_key._recipe()
        return build, (*public, tuple(self.fields.items()))


def _rebuilt(scheme: str, public: Any, private: Any = None) -> PublicKey | PrivateKey:
    key = PublicKey(scheme, dict(public))
    return key if private is None else PrivateKey(key, dict(private), trusted=True)
