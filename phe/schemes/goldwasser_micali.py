"""Goldwasser-Micali: each bit b becomes (-1)^b * r^2 mod n. With Blum primes -1 is no square."""

import secrets
from collections.abc import Sequence

from gmpy2 import jacobi, mpz, unpack

from phe.errors import require
from phe.math.groups import Residues
from phe.math.primes import blum_primes
from phe.math.strength import MARGIN_BITS
from phe.schemes.base import (
    Cell,
    FactoringScheme,
    Fields,
    Operation,
    Request,
    Trapdoor,
    require_match,
)

MAX_WIDTH_BITS = 4096


class _JacobiOne(Residues):
    def contains(self, a: mpz) -> bool:
        return bool(jacobi(a, self.modulus) == 1)


class GoldwasserMicali(FactoringScheme):
    title = "Goldwasser-Micali"
    operation = Operation.XOR
    public_names = ("n",)
    smallest_message = 0

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        p, q = blum_primes(request.modulus_bits)
        return {"n": p * q}, {"p": p, "q": q}

    @classmethod
    def result_bits(cls, security: int) -> int:
        return MAX_WIDTH_BITS

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        require(self.n % 4 == 1, "the modulus is not a product of two Blum primes")
        self.group = _JacobiOne(self.n)
        self.capacity = (1 << MAX_WIDTH_BITS) - 1

    def parts(self, bound: int) -> int:
        # The width follows the declared bound, so that length says nothing of the value.
        return max(1, bound.bit_length())

    def embed(self, message: int, parts: int) -> Cell:
        signs = self.group.identity, -self.group.identity
        return tuple([signs[message >> bit & 1] for bit in range(parts)])

    def noise(self, parts: int, uniform: bool) -> Cell:
        n, root_bits = self.n, self.bits + MARGIN_BITS
        entropy = mpz(secrets.randbits(root_bits * parts)).bit_set(root_bits * parts)
        return tuple([root * root % n for root in unpack(entropy, root_bits)[:parts]])

    def encrypt(self, message: int, parts: int) -> Cell:
        squares, n = enumerate(self.noise(parts, uniform=False)), self.n
        return tuple([n - square if message >> bit & 1 else square for bit, square in squares])

    def check_secret(self, fields: Fields) -> None:
        super().check_secret(fields)
        require_match(fields["p"] % 4 == 3)

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Symbols(fields["p"])


class _Symbols(Trapdoor):
    def __init__(self, p: mpz) -> None:
        self._p = p

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        return [
            sum(1 << bit for bit, element in enumerate(cell) if jacobi(element, self._p) < 0)
            for cell in cells
        ]
