"""Textbook RSA: c = m^e mod n. It is deterministic, so anyone can test a guess of m."""

from collections.abc import Sequence

from gmpy2 import invert, mpz, powmod_sec

from phe.errors import UnsupportedOperationError, require
from phe.math.groups import Residues
from phe.math.primes import Remainders, centred, random_prime, random_unit
from phe.schemes.base import Cell, FactoringScheme, Fields, Operation, Request, Trapdoor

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

    def noise(self, parts: int, uniform: bool) -> Cell:
        raise UnsupportedOperationError("RSA is deterministic and cannot be re-randomised")

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Roots(self, fields["p"], fields["q"])


class _Roots(Trapdoor):
    def __init__(self, scheme: RSA, p: mpz, q: mpz) -> None:
        self._group, self._remainders = scheme.group, Remainders(p, q)
        self._exponents = [(invert(PUBLIC_EXPONENT, prime - 1), prime) for prime in (p, q)]

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        return [self._root(element) for (element,) in cells]

    def _root(self, element: mpz) -> int:
        group = self._group
        blind = random_unit(group.modulus)
        blinded = group.mul(element, group.pow(blind, PUBLIC_EXPONENT))
        root = self._remainders.join(
            *(powmod_sec(blinded % prime, exponent, prime) for exponent, prime in self._exponents)
        )
        # A root that is wrong modulo one prime alone would give that prime away.
        require(group.pow(root, PUBLIC_EXPONENT) == blinded, "decryption failed its own check")
        return centred(root * group.inv(blind), group.modulus)
