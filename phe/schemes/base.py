"""What a scheme supplies: keys, how a message is embedded, its noise, and extraction."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple, NoReturn

from gmpy2 import gcd, mpz

from phe.errors import Error, UnsupportedOperationError, require
from phe.math.columns import Cell as Cell
from phe.math.columns import to_parts
from phe.math.curves import Curve
from phe.math.discrete_log import WINDOW_BITS
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element, Group
from phe.math.many import Kind, Many
from phe.math.primes import is_prime
from phe.math.strength import MAX_MODULUS_BITS, MIN_MODULUS_BITS, MODULUS_BITS, modulus_security
from phe.math.weak_moduli import weakness
from phe.schemes.noise import Noises

Fields = dict[str, mpz]


class Operation(StrEnum):
    """Spelt as in the paper's error messages."""

    ADDITION = "addition"
    MULTIPLICATION = "multiplication"
    XOR = "exclusive or"


class Request(NamedTuple):
    """The arguments of `generate_key`."""

    security: int | None
    bits: int | None
    curve: str | Curve | None
    s: int | None

    @property
    def modulus_bits(self) -> int:
        bits = MODULUS_BITS[self.security or 128] if self.bits is None else self.bits
        require(
            MIN_MODULUS_BITS <= bits <= MAX_MODULUS_BITS,
            f"bits must be between {MIN_MODULUS_BITS} and {MAX_MODULUS_BITS}",
        )
        require(
            modulus_security(bits) >= (self.security or 0),
            f"{bits} bits do not give {self.security} bits of security",
        )
        return bits


class Secret:
    """Neither printed nor pickled, since both happen by accident: in logs and in worker pools."""

    def __repr__(self) -> str:
        return "<secret>"

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise Error("a private key is never pickled; use phe.save, or pass its public_key")


class SecretFields(Secret, dict[str, Any]):
    """A private key's numbers. `dict(fields)` shows them."""

    def __deepcopy__(self, memo: object = None) -> "SecretFields":
        return SecretFields(self)

    __copy__ = __deepcopy__


class Trapdoor(Secret, ABC):
    """A scheme's private half."""

    @abstractmethod
    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        """The signed message of each cell. The caller checks it against `bound`."""

    def products_each(self, bound: int) -> float:
        """About what a cell costs, in its group's products, if `extract` can work in lanes."""
        return 0

    def expect(self, count: int, bound: int) -> None:
        """Prepare for `count` extractions."""

    def at_level(self, level: int) -> "Trapdoor":
        return self


class Scheme(ABC):
    """A scheme's public half. Its constructor checks the fields that it is given."""

    title: ClassVar[str]
    operation: ClassVar[Operation] = Operation.ADDITION
    public_names: ClassVar[tuple[str, ...]]
    private_names: ClassVar[tuple[str, ...]] = ("p", "q")
    optional_names: ClassVar[tuple[str, ...]] = ()
    options: ClassVar[tuple[str, ...]] = ()  # which of `curve` and `s` it takes
    randomised: ClassVar[bool] = True
    searches: ClassVar[bool] = False  # decrypts by searching for a small logarithm
    divides: ClassVar[bool] = False  # any divisor has an inverse modulo `plaintext_modulus`
    embeds_by_power: ClassVar[bool] = True  # so a longer message takes longer to encrypt
    smallest_message: ClassVar[int | None] = None
    levels: ClassVar[int] = 1

    group: Group
    bits: int
    security: int
    capacity: int  # the largest magnitude that never wraps
    plaintext_modulus: int | None = None  # where it is public and all of it decrypts
    noises: Noises | None = None  # or else override `noise`, which lanes then do not serve

    @classmethod
    @abstractmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        """New public and private fields."""

    @classmethod
    def result_bits(cls, security: int) -> int:
        """How many bits of a result every default key at this level can decrypt."""
        return WINDOW_BITS if cls.searches else MODULUS_BITS[security] - 2

    @classmethod
    def batch_bits(cls, security: int) -> int:
        """How many bits of an array's values one exponentiation decrypts; 0 if each has its own."""
        return 0

    @abstractmethod
    def __init__(self, fields: Fields) -> None: ...

    @abstractmethod
    def embed(self, message: int, parts: int) -> Cell:
        """The message as a ciphertext without noise."""

    def embed_many(self, kind: Kind, messages: Any, parts: int, upcoming: int) -> list[Many]:
        """`embed` in lanes, part by part."""
        return to_parts([self.embed(int(message), parts) for message in messages], self.group, kind)

    def embedding_products(self, message_bits: int) -> float:
        """About what `embed` costs, if `embed_many` does better."""
        return 0

    def noise(self, parts: int, uniform: bool) -> Cell:
        """A fresh encryption of nothing; `uniform` over the noise group, to hide a computation."""
        if not self.noises:
            raise UnsupportedOperationError(
                f"{self.title} is deterministic and cannot be re-randomised"
            )
        return self.noises[uniform].draw()

    @abstractmethod
    def check_secret(self, fields: Fields) -> None:
        """Raise unless private fields from outside belong to this public key."""

    @abstractmethod
    def trapdoor(self, fields: Fields) -> Trapdoor: ...

    def check_public(self) -> None:  # noqa: B027
        """Raise if a key from outside is weak, by tests that our own keys need not pay for."""

    def encrypt(self, message: int, parts: int) -> Cell:
        return self.combine(self.embed(message, parts), self.noise(parts, uniform=False))

    def hiding_noise(self, parts: int, count: int, foreign: bool) -> Iterator[Cell]:
        """For about `count` derived cells. `foreign`: someone else chose an input's noise."""
        source = self.noises.hiding(foreign) if self.noises else None
        if source:
            source.expect(count)
        while True:
            yield source.draw() if source else self.noise(parts, uniform=True)

    def parts(self, bound: int) -> int:
        """How many group elements a cell has."""
        return 1

    def expect(self, count: int, uniform: bool) -> None:
        """Prepare for `count` draws of noise."""
        if self.noises:
            self.noises[uniform].expect(count)

    def at_level(self, level: int) -> "Scheme":
        """The scheme that ciphertexts follow after `level - 1` pairings."""
        return self

    def multiply(self, first: Cell, second: Cell) -> Cell:
        """The product, one level up, on an additive scheme."""
        raise self.unsupported(Operation.MULTIPLICATION)

    def unsupported(self, operation: str, hint: str = "") -> UnsupportedOperationError:
        return UnsupportedOperationError(
            f"{self.title} is not homomorphic with respect to the {operation}{hint}"
        )

    def combine(self, first: Cell, second: Cell) -> Cell:
        return tuple(map(self.group.mul, first, second))


class FactoringScheme(Scheme):
    """A scheme whose secret is the factors of the field `n`."""

    p_power = 1  # n = p^p_power * q

    def __init__(self, fields: Fields) -> None:
        self.n = fields["n"]
        self.bits = self.n.bit_length()
        # Other libraries' moduli fall a few bits short of their nominal length.
        require(
            MIN_MODULUS_BITS - 32 <= self.bits <= MAX_MODULUS_BITS,
            f"the modulus must have between {MIN_MODULUS_BITS} and {MAX_MODULUS_BITS} bits",
        )
        self.security = modulus_security(self.bits)

    def check_public(self) -> None:
        if problem := weakness(self.n):
            raise Error(f"anyone can break this key, since its modulus {problem}; make a new one")

    def check_secret(self, fields: Fields) -> None:
        p, q = fields["p"], fields["q"]
        require_match(p**self.p_power * q == self.n and p != q and is_prime(p) and is_prime(q))
        require(
            min(p, q).bit_length() >= self.bits // (self.p_power + 1) - 64,
            "this key is weaker than its length says, since one prime is short; make a new one",
        )

    def _noise_base(self, h: mpz) -> Element:
        element = self.group.from_integers([h])
        require(gcd(h**2 - 1, self.n) == 1, "the key's noise base hides nothing, or gives a factor")
        return element


class PowerEmbedding(Scheme):
    """A scheme whose cells end in a fixed base to the power of the message."""

    message_base: FixedBase

    def embed(self, message: int, parts: int) -> Cell:
        return *[self.group.identity] * (self.parts(0) - 1), self.message_base.pow(message)

    def embed_many(self, kind: Any, messages: Any, parts: int, upcoming: int) -> list[Many]:
        powers = kind.signed_powers(self.message_base, messages, upcoming)
        return [*[powers.repeated(self.group.identity)] * (self.parts(0) - 1), powers]

    def embedding_products(self, message_bits: int) -> float:
        return message_bits / 6 if message_bits <= self.message_base.exponent_bits else message_bits

    def expect(self, count: int, uniform: bool) -> None:
        super().expect(count, uniform)
        if not uniform:
            self.message_base.expect(count)


def require_match(condition: object) -> None:
    require(condition, "the private key does not match its public key")
