"""Textbook RSA: c = m^e mod n. It is deterministic, so anyone can test a guess of m."""

from collections.abc import Sequence
from typing import Any

from gmpy2 import invert, mpz

from phe.errors import require
from phe.math.columns import to_parts
from phe.math.groups import Residues
from phe.math.many import Kind, Many
from phe.math.primes import Remainders, centred, random_prime, random_unit
from phe.schemes.base import (
    Cell,
    FactoringScheme,
    Fields,
    Operation,
    Request,
    Trapdoor,
)

PUBLIC_EXPONENT = mpz(65537)


class RSA(FactoringScheme):
    title = "RSA"
    operation = Operation.MULTIPLICATION
    public_names = ("n",)
    randomised = False

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        p, q = (
            random_prime(request.modulus_bits, accept=lambda prime: prime % PUBLIC_EXPONENT != 1)
            for _ in range(2)
        )
        return {"n": p * q}, {"p": p, "q": q}

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        self.group = Residues(self.n)
        self.plaintext_modulus = int(self.n)
        self.capacity = int(self.n // 2)

    def embed(self, message: int, parts: int) -> Cell:
        return (self.group.pow(message, PUBLIC_EXPONENT),)

    def encrypt(self, message: int, parts: int) -> Cell:
        return self.embed(message, parts)

    def embed_many(self, kind: Kind, messages: Any, parts: int, upcoming: int) -> list[Many]:
        return [kind(self.group, [int(m) % self.n for m in messages]).pow(PUBLIC_EXPONENT)]

    def embedding_products(self, message_bits: int) -> float:
        return PUBLIC_EXPONENT.bit_length()

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Roots(self, fields["p"], fields["q"])


class _Roots(Trapdoor):
    def __init__(self, scheme: RSA, p: mpz, q: mpz) -> None:
        self._group, self._remainders = scheme.group, Remainders(p, q)
        self._exponents = {Residues(prime): invert(PUBLIC_EXPONENT, prime - 1) for prime in (p, q)}

    def products_each(self, bound: int) -> float:
        return self._group.modulus.bit_length() / 3

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        (elements,), n = to_parts(cells, self._group), self._group.modulus
        blinds = elements.like([random_unit(n) for _ in range(len(cells))])
        blinded = elements * blinds.pow(PUBLIC_EXPONENT)
        halves = (blinded.reduced(field).secret_pow(d) for field, d in self._exponents.items())
        roots = elements.like(list(map(self._remainders.join, *halves)))
        # A root that is wrong modulo one prime alone would give that prime away.
        require(
            list(roots.pow(PUBLIC_EXPONENT)) == list(blinded), "decryption failed its own check"
        )
        return [centred(message, n) for message in roots * blinds.inverses()]
