"""Many elements of one group, with the arithmetic that algorithms over arrays are written in.

`Many` does it one element at a time, on gmpy2. Its subclass in `lanes` uses vector instructions.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Self

from phe.errors import require
from phe.math.groups import NOT_A_MEMBER, Element, Group

Places = Any  # a flat ndarray of positions
Exponents = Any  # signed integers, in a list or a flat ndarray


class Many(Sequence[Element]):
    path: Any = None  # the kernel's form, for elements in lanes

    def __init__(self, group: Group, elements: Sequence[Element]) -> None:
        self.group = group
        self._elements = elements if type(elements) is list else list(elements)

    @classmethod
    def from_bytes(cls, group: Group, spellings: Sequence[bytes]) -> Self:
        """Elements from outside, checked. The costly part of a check is done for all at once."""
        elements = list(map(group.in_range, map(group.read_integers, spellings)))
        many = cls(group, elements)
        require(group.contains_all(elements, many), NOT_A_MEMBER)
        return many

    @property
    def pow_cost_per_bit(self) -> float:
        """In products."""
        return self.group.pow_cost_per_bit

    def __len__(self) -> int:
        return len(self._elements)

    def __iter__(self) -> Iterator[Element]:
        return iter(self._elements)

    def __getitem__(self, index: Any) -> Any:
        found = self._elements[index]
        return self.like(found) if isinstance(index, slice) else found

    def like(self, elements: Any) -> Self:
        """Other elements of the group, held in the same way."""
        return type(self)(self.group, elements)

    def take(self, places: Places) -> Self:
        return self.like([self._elements[place] for place in places.tolist()])

    def followed_by(self, *others: Self) -> Self:
        return self.like([element for part in (self, *others) for element in part])

    def repeated(self, element: Element) -> Self:
        """One element, as many times as there are of these."""
        return self.like([element] * len(self))

    def reduced(self, group: Group) -> Self:
        """The residues modulo a divisor of their modulus."""
        residues = (self.group.to_integers(element)[0] for element in self)
        return type(self)(group, [residue % group.modulus for residue in residues])

    def __mul__(self, other: Self) -> Self:
        return self.like(list(map(self.group.mul, self, other)))

    def inverses(self) -> Self:
        return self.like(list(map(self.group.inv, self)))

    def pow(self, exponent: int) -> Self:
        """All to one public exponent."""
        return self.like([self.group.pow(element, exponent) for element in self])

    def secret_pow(self, exponent: int) -> Self:
        """All to one positive exponent that is a long-term secret."""
        return self.like([self.group.secret_pow(element, exponent) for element in self])

    def powers(self, exponents: Exponents) -> Self:
        """Each to its own exponent."""
        return self.like(list(map(self.group.pow, self, map(int, exponents))))

    def products(self, places: Places, bins: Places, count: int) -> Self:
        """For each of `count` bins, the product of the elements whose places fall into it."""
        mul, elements, identity = self.group.mul, self._elements, self.group.identity
        totals = [identity] * count
        for place, at in zip(places.tolist(), bins.tolist(), strict=True):
            total = totals[at]
            totals[at] = elements[place] if total is identity else mul(total, elements[place])
        return self.like(totals)

    def signed_digests(self) -> tuple[list[int], list[int]]:
        """Each one's `digest` and `sign`, in a group whose digest is signed."""
        return list(map(self.group.digest, self)), list(map(self.group.sign, self))

    def product(self) -> Element:
        return self.group.product(self)

    def joined(self, slots: int, slot_bits: int) -> Self:
        """Each run of `slots` elements as one: the product of x_i^(2^(i slot_bits)), by Horner."""
        padded = self.followed_by(self.like([self.group.identity] * (-len(self) % slots)))
        result = padded[slots - 1 :: slots]
        for slot in reversed(range(slots - 1)):
            result = result.pow(1 << slot_bits) * padded[slot::slots]
        return result

    def running_products(self, length: int) -> Self:
        """Within each run of `length` elements, the product of each with all before it."""
        import numpy as np

        if length < 2:
            return self
        # The odd places' results are those of neighbours' products, and the even ones follow.
        places = np.arange(len(self)).reshape(-1, length)
        odd, even = places[:, 1::2], places[:, 2::2]
        pairs = self.take(odd.ravel() - 1) * self.take(odd.ravel())
        at_odd = pairs.running_products(length // 2)
        before_even = np.arange(odd.size).reshape(odd.shape)[:, : even.shape[1]]
        at_even = at_odd.take(before_even.ravel()) * self.take(even.ravel())
        order = np.argsort(np.concatenate([places[:, 0], odd.ravel(), even.ravel()]))
        return self[::length].followed_by(at_odd, at_even).take(order)


Kind = type[Many]
