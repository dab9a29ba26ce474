"""Units modulo n^(s+1): the group of Paillier's ciphertexts."""

from collections.abc import Iterable, Sequence
from typing import Any

from gmpy2 import gcd, invert, mpz, powmod

from phe.math.groups import Group
from phe.math.paillier_log import OnePlus

Digits = tuple[mpz, mpz]


class PowerUnits(Group):
    """An element x is held as divmod(x, n): its products then need only short divisions.

    A precomputed power is held as (u, t) with x = u * (1 + n)^t and u < n. A product of entries
    multiplies by the short u's and merely adds the t's.
    """

    identity = (mpz(0), mpz(1))
    pow_cost_per_bit = 1.2
    entry_build_cost = 1.5
    check_cost = 3
    lane_form = "residues"

    def __init__(self, messages: OnePlus) -> None:
        super().__init__(messages.n, messages.s + 1)
        self._messages, self._n, self._order = messages, messages.n, messages.order
        self.entry_use_cost = 1.4 / (messages.s + 1)
        # GMP shifts both sides of a division unless the divisor fills its top word.
        self._aligned_modulus = self.modulus << -self.modulus.bit_length() % 64

    def one_plus(self, exponent: int) -> Digits:
        """(1 + n)^exponent."""
        return self._messages.excess(exponent), self.identity[1]

    def split(self, residue: mpz) -> Digits:
        return divmod(residue, self._n)

    def join(self, a: Digits) -> mpz:
        return a[0] * self._n + a[1]

    def mul(self, a: Digits, b: Digits) -> Digits:
        (high, low), (other_high, other_low) = a, b
        carry, product_low = divmod(low * other_low, self._n)
        # The product of the high digits vanishes modulo n^2.
        partner = other_low if self._messages.s == 1 else self.join(b)
        return (carry + low * other_high + high * partner) % self._order, product_low

    def inv(self, a: Digits) -> Digits:
        return self.split(invert(self.join(a), self.modulus))

    def pow(self, base: Digits, exponent: int) -> Digits:
        return self.split(powmod(self.join(base), exponent, self.modulus))

    def contains(self, a: Digits) -> bool:
        return bool(gcd(a[1], self._n) == 1)

    def contains_all(self, elements: Sequence[Digits], many: Any) -> bool:
        return self.contains(many.product())

    def to_integers(self, a: Digits) -> tuple[int, ...]:
        return (self.join(a),)

    def assembled(self, integers: Sequence[mpz]) -> Digits:
        return self.split(integers[0])

    def subset_products(self, factors: Sequence[Digits]) -> list[tuple[mpz, mpz]]:
        n, order, messages = self._n, self._order, self._messages
        # Each u's inverse modulo n^s is built along with it, which spares an inversion an entry.
        entries, inverses = [(mpz(1), mpz(0))], [mpz(1)]
        for high, low in factors:
            low_inverse = invert(low, order)
            low_offset = messages.log(high * low_inverse % order)
            for at in range(len(entries)):
                short, offset = entries[at]
                carry, short = divmod(short * low, n)
                inverse = inverses[at] * low_inverse % order
                dropped = -messages.log(-carry * inverse % order)  # with the carry
                if messages.s > 1:
                    inverse = inverse * messages.pow(dropped) % order
                entries.append((short, offset + low_offset + dropped))
                inverses.append(inverse)
        return entries

    def evaluate(self, rounds: Iterable[Iterable[tuple[mpz, mpz]]]) -> Digits:
        modulus, product, exponent = self._aligned_modulus, mpz(1), mpz(0)
        for entries in rounds:
            product, exponent = product * product % modulus, 2 * exponent
            for short, offset in entries:
                product = product * short % modulus
                exponent += offset
        return self.mul(self.split(product), self.one_plus(exponent))
