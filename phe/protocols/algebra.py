"""What the protocols need to know of a key's group, and how its elements are written."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

from gmpy2 import mpz, powmod_sec

from phe.errors import Error, UnsupportedOperationError, require
from phe.keys import PublicKey
from phe.math.curves import Weierstrass
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element
from phe.math.safe_primes import EXPONENT_BITS
from phe.math.strength import MARGIN_BITS
from phe.schemes.elgamal import EllipticCurveElGamal, ExponentialElGamal
from phe.schemes.paillier import Paillier

_VERSION = "phe protocols 1"


def digest(size: int, *parts: bytes | str | int) -> bytes:
    """`size` bytes of SHAKE-256. Each part follows its length, so none can run into another."""
    state = hashlib.shake_256()
    for part in (_VERSION, *parts):
        text = f"{part:x}" if not isinstance(part, bytes | str) else part
        data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
        state.update(len(data).to_bytes(8) + data)
    return state.digest(size)


def hashed_below(limit: int, *parts: bytes | str | int) -> mpz:
    return mpz.from_bytes(digest(byte_length(limit << MARGIN_BITS), *parts)) % limit


def byte_length(limit: int) -> int:
    """Of the numbers below `limit`."""
    return ((limit - 1).bit_length() + 7) // 8


class Algebra:
    """ElGamal's: a group of prime order, in which an encryption of nothing is (g^r, h^r)."""

    def __init__(self, key: PublicKey) -> None:
        self.key, self.scheme = key, key.mathematics
        self.group: Any = key.mathematics.group
        self.order: int | None = getattr(self.group, "order", None)
        self.challenge_bytes = (max(MARGIN_BITS, key.security) + 7) // 8
        # Where a square root is one power, a point is written as x and the parity of y.
        self._compresses = isinstance(self.group, Weierstrass) and self.group.modulus % 4 == 3
        self.element_bytes = (
            1 + self.group.coordinate_bytes if self._compresses else self.group.element_bytes
        )

    @cached_property
    def noise_bases(self) -> tuple[Element, ...]:
        return self.group.generator, self.scheme.h  # type: ignore[attr-defined]

    @property
    def noise_bits(self) -> int:
        on_curve = isinstance(self.scheme, EllipticCurveElGamal)
        return self.group.order.bit_length() if on_curve else EXPONENT_BITS[self.key.bits]

    def powers_of(self, base: Element, exponent_bits: int) -> Callable[[int], Element]:
        """For a base that is used again and again."""
        if base == self.group.native_base:
            return partial(self.group.pow, base)
        return FixedBase(self.group, base, exponent_bits, max_megabytes=32).pow

    @cached_property
    def _messages(self) -> Callable[[int], Element]:
        return self.powers_of(self.group.generator, 8 * self.challenge_bytes)

    def message(self, number: int) -> Element:
        """The factor by which a ciphertext's last element holds `number`."""
        return self.group.generator if number == 1 else self._messages(number)

    def secret_pow(self, base: Element, exponent: int) -> Element:
        return self.group.secret_pow(base, exponent) if exponent else self.group.identity

    def same(self, first: Element, second: Element) -> bool:
        return self.group.to_integers(first) == self.group.to_integers(second)

    def write(self, elements: Iterable[Element]) -> bytes:
        group, size = self.group, self.group.coordinate_bytes
        if self._compresses:
            return b"".join(
                (b"\3" if y % 2 else b"\2") + x.to_bytes(size) if x or y else bytes(1 + size)
                for x, y in map(group.to_integers, elements)
            )
        return b"".join(n.to_bytes(size) for each in elements for n in group.to_integers(each))

    def read(self, data: bytes) -> list[Element]:
        """Checked members of the group. Each has only one spelling."""
        step = self.element_bytes
        require(len(data) % step == 0, "a group element is cut short")
        written = [data[at : at + step] for at in range(0, len(data), step)]
        if self._compresses:
            return [self.group.decompressed(each) if any(each) else None for each in written]
        return [self.group.from_integers(self.group.read_integers(each)) for each in written]


class PaillierAlgebra(Algebra):
    """A group whose order is secret, in which an encryption of nothing is h^r."""

    scheme: Paillier

    @cached_property
    def noise_bases(self) -> tuple[Element, ...]:
        # Not the key's own h: nobody can check that that one is an n^s-th power.
        n, group = self.scheme.n, self.group
        root = -(hashed_below(n, "noise base", n) ** 2) % n
        return (group.pow(group.from_integers([root]), self.scheme.plaintext_modulus),)

    @property
    def noise_bits(self) -> int:
        """Half as long as n only where the primes were chosen for it, as a key's `h` shows."""
        bits = self.key.bits
        return (bits + 1) // 2 if "h" in self.key.fields else bits + MARGIN_BITS

    def message(self, number: int) -> Element:
        return self.group.one_plus(number)

    def secret_pow(self, base: Element, exponent: int) -> Element:
        group = self.group
        if not exponent:
            return group.identity
        return group.split(powmod_sec(group.join(base), exponent, group.modulus))

    def same(self, first: Element, second: Element) -> bool:
        """Up to sign. Anyone can multiply by -1, which random weights catch only half the time."""
        return super().same(self.group.mul(first, first), self.group.mul(second, second))


def algebra_of(key: PublicKey) -> Algebra:
    if not isinstance(key, PublicKey):
        raise Error(f"this takes a public key, and was given a {type(key).__name__}")
    require_supported(key.scheme, type(key.mathematics))
    if isinstance(key.mathematics, Paillier):
        return PaillierAlgebra(key)
    algebra = Algebra(key)
    require(
        algebra.group.order >> 8 * algebra.challenge_bytes,
        "this curve is too small for proofs, whose challenges have 128 bits",
    )
    return algebra


def is_supported(scheme: type) -> bool:
    return issubclass(scheme, EllipticCurveElGamal | ExponentialElGamal | Paillier)


def require_supported(name: str, scheme: type) -> None:
    if not is_supported(scheme):
        raise UnsupportedOperationError(
            f"{name} has no proofs or shared keys here; use ec-elgamal, exponential-elgamal, "
            "paillier or damgard-jurik"
        )
