"""Logarithms modulo a power, where they are easy: the trapdoor of Paillier and its kin."""

import operator
import secrets
from collections.abc import Sequence

import gmpy2
from gmpy2 import mpz

from phe.errors import CapacityError
from phe.math.groups import Residues
from phe.math.many import Many
from phe.math.multi_power import multi_power
from phe.math.primes import centred
from phe.math.strength import secret_prime_capacity

_WEIGHT_BITS = 40  # a forged batch passes once in 2^40 decryptions


class OnePlus:
    """The subgroup that 1 + n generates modulo n^(s+1). Its order is n^s."""

    def __init__(self, n: int, s: int) -> None:
        self.n, self.s = mpz(n), s
        self.order = self.n**s
        self.modulus = self.order * n
        self._reciprocals = [gmpy2.invert(k, self.order) for k in range(2, s + 1)]
        self._normaliser = gmpy2.invert(self._series(mpz(1)), self.order)

    def pow(self, exponent: int) -> mpz:
        return 1 + self.excess(exponent) * self.n

    def excess(self, exponent: int) -> mpz:
        """((1 + n)^exponent - 1) / n: the binomial series ends after s terms."""
        term = total = exponent % self.order
        for k, reciprocal in enumerate(self._reciprocals, start=1):
            term = term * (exponent - k) * reciprocal * self.n % self.order
            total += term
        return total % self.order

    def log(self, excess: mpz) -> mpz:
        """The exponent that gives 1 + excess * n."""
        return excess if self.s == 1 else self._series(excess) * self._normaliser % self.order

    def _series(self, excess: mpz) -> mpz:
        # ln(1 + xn) / n = x - x^2 n / 2 + x^3 n^2 / 3 - ...
        power = total = excess
        for reciprocal in self._reciprocals:
            power = -power * excess * self.n % self.order
            total += power * reciprocal
        return total % self.order


class PrimeLog:
    """Recovers m mod p^s from g^m * noise, where noise^(p-1) = 1 modulo p^(s+1)."""

    def __init__(self, p: int, generator: int, s: int = 1) -> None:
        self._subgroup = OnePlus(p, s)
        self._group = Residues(p, power=s + 1)
        self.order = self._subgroup.order
        self.capacity = secret_prime_capacity(p.bit_length())
        self._normaliser = 1
        self._normaliser = gmpy2.invert(self.find(generator), self.order)

    def find(self, element: int) -> mpz:
        group = self._group
        return self._log(group.secret_pow(element % group.modulus, self._subgroup.n - 1))

    def find_all(self, elements: Many) -> list[mpz]:
        return self._logs(elements.reduced(self._group))

    def _logs(self, reduced: Many) -> list[mpz]:
        return list(map(self._log, reduced.secret_pow(self._subgroup.n - 1)))

    def _log(self, stripped: mpz) -> mpz:
        return self._subgroup.log(stripped // self._subgroup.n) * self._normaliser % self.order

    def products_each(self, bound: int) -> float:
        """For `find_small`, in products modulo p^2."""
        return 2.5 * min(bound.bit_length() + 1, self.capacity.bit_length() // 2)

    def find_small(self, elements: Many, bound: int) -> list[int]:
        """Signed values within `bound` <= `capacity`, many for each exponentiation."""
        width, count = bound.bit_length() + 1, len(elements)
        # A shorter batch where there would not be one for each lane.
        lanes = elements.path.lanes if elements.path else 1
        per_batch = min(self.capacity.bit_length() // width, -(-count // lanes))
        if per_batch < 2 or count < 3:
            return [centred(log, self.order) for log in self.find_all(elements)]

        reduced, values = elements.reduced(self._group), []
        logs = self._logs(reduced.joined(per_batch, width))
        for start, log in zip(range(0, count, per_batch), logs, strict=True):
            values += split_slots(centred(log, self.order), width, min(per_batch, count - start))
        # A value past its bound spills into a neighbour. Two spills could cancel in a plain
        # total, but not in one whose weights the sender could not know.
        weights = _digits(secrets.randbits(_WEIGHT_BITS * count), _WEIGHT_BITS, count)
        expected = sum(map(operator.mul, values, weights)) % self.order
        if expected != self.find(multi_power(self._group, reduced, weights)):
            raise CapacityError("a value lies outside its bound; the ciphertext is damaged")
        return values


def join_slots(values: Sequence[int], width: int) -> int:
    """Signed values as the digits of one integer in base 2^width, lowest first."""
    joined = 0
    for value in reversed(values):
        joined = (joined << width) + value
    return joined


def split_slots(joined: int, width: int, count: int) -> list[int]:
    half = 1 << (width - 1)
    shifted = joined + half * (((1 << (width * count)) - 1) // (2 * half - 1))
    if shifted < 0 or shifted >> (width * count):
        raise CapacityError("a value lies outside its bound; the ciphertext is damaged")
    return [digit - half for digit in _digits(shifted, width, count)]


def _digits(number: int, width: int, count: int) -> list[int]:
    return list(map(int, gmpy2.unpack(mpz(number).bit_set(width * count), width)[:count]))
