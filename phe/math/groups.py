"""The group interface, written multiplicatively, and the groups of residues."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import gmpy2
from gmpy2 import mpz

from phe.errors import require

# A bare mpz, or a pair of them. No object is wrapped around an element.
Element = Any

NOT_A_MEMBER = "an element does not belong to the key's group"

# Not a Mersenne prime: modulo one of those, the powers of 2 would all collide.
_DIGEST_MODULUS = mpz(2**62 - 57)


class Group(ABC):
    identity: Element
    coordinates = 1
    backend = "gmpy2"
    native_base: Element = None  # one whose powers the back end has precomputed itself
    digest_is_signed = False  # only an element and its inverse share one, and `sign` parts them

    # What precomputing weighs up, in units of one `mul`.
    pow_cost_per_bit = 1.2
    entry_use_cost = 1.0
    entry_build_cost = 1.2
    check_cost = 0.0  # of `contains_all` for each element, where lanes can do it

    lane_form = ""  # its formulas in `lanes.forms`, if it has any
    outruns_paths: tuple[str, ...] = ()  # those of the engine that its `inverse_power` beats

    def __init__(self, modulus: int, power: int = 1) -> None:
        self.modulus, self.modulus_as_power = mpz(modulus) ** power, (modulus, power)
        self.coordinate_bytes = (self.modulus.bit_length() + 7) // 8
        self.element_bytes = self.coordinates * self.coordinate_bytes
        self.forms: dict[Any, Any] = {}
        # Roughly what one `mul` takes, to tell a short job from a long one.
        seconds = 1.5e-7 + 2e-6 * (self.modulus.bit_length() / 3072) ** 1.6
        self.product_seconds = seconds * (1 if self.coordinates == 1 else 15)

    @abstractmethod
    def mul(self, a: Element, b: Element) -> Element: ...

    @abstractmethod
    def inv(self, a: Element) -> Element: ...

    @abstractmethod
    def contains(self, a: Element) -> bool:
        """Whether an element from outside, with coordinates in range, is a member."""

    def contains_all(self, elements: Sequence[Element], many: Any) -> bool:
        """`many` is the same elements as a `Many`, for checks that they can share."""
        return all(map(self.contains, elements))

    def pow(self, base: Element, exponent: int) -> Element:
        """Left-to-right powering with a sliding window."""
        if exponent < 0:
            base, exponent = self.inv(base), -exponent
        mul, bits = self.mul, format(exponent, "b")
        width = max(1, len(bits).bit_length() - 4)
        odd_powers = [base]
        if width > 1:
            square = mul(base, base)
            while len(odd_powers) < 1 << (width - 1):
                odd_powers.append(mul(odd_powers[-1], square))
        result, position = self.identity, 0
        while position < len(bits):
            window = bits[position : position + width].rstrip("0") if bits[position] == "1" else "0"
            for _ in window:
                result = mul(result, result)
            if window != "0":
                result = mul(result, odd_powers[int(window, 2) >> 1])
            position += len(window)
        return result

    def secret_pow(self, base: Element, exponent: int) -> Element:
        """`pow` for a long-term secret exponent, hardened where the back end can."""
        return self.pow(base, exponent)

    def split_exponent(self, exponent: int) -> list[int]:
        """Shorter exponents for a base and its image, where the group has a quick endomorphism."""
        return [exponent]

    def inverse_power(self, exponent: int) -> Callable[[Element], Element]:
        """Raises many bases to the negative of one secret exponent."""
        return lambda base: self.inv(self.secret_pow(base, exponent))

    def product(self, elements: Iterable[Element]) -> Element:
        return reduce(self.mul, elements, self.identity)

    def canonical(self, a: Element) -> Element:
        """The one spelling of an element that is compared and exported."""
        return a

    def digest(self, a: Element) -> int:
        """A short key for look-ups. Equal elements share it."""
        return hash(a)

    def sign(self, a: Element) -> int:
        return 1

    def subset_products(self, factors: Sequence[Element]) -> list[Any]:
        """Entry i is the product of the factors at i's bits, in the form that `evaluate` takes."""
        products = [self.identity]
        for factor in factors:
            products += [self.mul(product, factor) for product in products]
        return products

    def evaluate(self, rounds: Iterable[Iterable[Any]]) -> Element:
        """For each round, square the result and multiply it by that round's precomputed powers."""
        result = self.identity
        for entries in rounds:
            result = reduce(self.mul, entries, self.mul(result, result))
        return result

    def to_integers(self, a: Element) -> tuple[int, ...]:
        return (self.canonical(a),) if self.coordinates == 1 else a

    def read_integers(self, data: bytes) -> list[mpz]:
        size = self.coordinate_bytes
        return [mpz.from_bytes(data[at : at + size]) for at in range(0, len(data), size)]

    def assembled(self, integers: Sequence[mpz]) -> Element:
        """The inverse of `to_integers`. It checks nothing."""
        return integers[0] if self.coordinates == 1 else tuple(integers)

    def in_range(self, integers: Sequence[mpz]) -> Element:
        fits = len(integers) == self.coordinates and min(integers) >= 0
        require(fits and max(integers) < self.modulus, "a group element is out of range")
        return self.assembled(integers)

    def from_integers(self, integers: Sequence[int]) -> Element:
        """The way in for one element from outside. `Many.from_bytes` takes many."""
        element = self.in_range([x if type(x) is mpz else mpz(x) for x in integers])
        require(self.contains(element), NOT_A_MEMBER)
        return element


class Residues(Group):
    """Multiplication modulo n. All residues count as members, as in RSA."""

    identity = mpz(1)
    pow_cost_per_bit = 0.95
    lane_form = "residues"

    def mul(self, a: mpz, b: mpz) -> mpz:
        return a * b % self.modulus

    def inv(self, a: mpz) -> mpz:
        return gmpy2.invert(a, self.modulus)

    def pow(self, base: mpz, exponent: int) -> mpz:
        return gmpy2.powmod(base, exponent, self.modulus)

    def secret_pow(self, base: mpz, exponent: int) -> mpz:
        return gmpy2.powmod_sec(base, exponent, self.modulus)

    def evaluate(self, rounds: Iterable[Iterable[mpz]]) -> mpz:
        modulus, product = self.modulus, self.identity
        for entries in rounds:
            product = product * product % modulus
            for entry in entries:
                product = product * entry % modulus
        return product

    def contains(self, a: mpz) -> bool:
        return True

    def digest(self, a: mpz) -> int:
        return int(self.canonical(a) % _DIGEST_MODULUS)


class Units(Residues):
    """The invertible residues."""

    check_cost = 3

    def contains(self, a: mpz) -> bool:
        return bool(gmpy2.gcd(a, self.modulus) == 1)

    def contains_all(self, elements: Sequence[mpz], many: Any) -> bool:
        return self.contains(many.product())


class SignedResidues(Residues):
    """Units modulo a safe prime, with x and p - x as one element: a group of prime order.

    It has no Legendre symbol to leak, and every small positive integer is a member.
    """

    def __init__(self, modulus: int) -> None:
        super().__init__(modulus)
        self.order = self.modulus // 2
        self.generator = mpz(2)

    def contains(self, a: mpz) -> bool:
        return bool(0 < a <= self.order)

    def canonical(self, a: mpz) -> mpz:
        return a if a <= self.order else self.modulus - a
