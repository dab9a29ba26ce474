"""The trials that every PHE library goes through. An adapter supplies the library's own calls.

IPCL's worker imports this, so it keeps to Python 3.8.
"""

from __future__ import annotations

import operator
import random
from abc import ABC, abstractmethod
from functools import cached_property, reduce
from typing import Any

from phe_carbon.bench.trial import Trial

PLAINTEXT_BITS = 18
_OPERATORS = {"rsa": operator.mul, "elgamal": operator.mul, "goldwasser-micali": operator.xor}


def _digits(number: int, count: int, bits: int) -> list[int]:
    return [number >> bits * at & (1 << bits) - 1 for at in range(count)]


class Library(ABC):
    """Adapts an encryption library to the kit's trials. Three methods are enough."""

    def __init__(self, scheme: str, bits: int | None = None, curve: str | None = None) -> None:
        self.scheme, self.bits, self.curve = scheme, bits, curve
        self.operator = _OPERATORS.get(scheme, operator.add)
        self._random = random.Random(0)
        self._samples: dict[int, tuple[list[int], Any]] = {}

    @abstractmethod
    def new_key(self) -> Any:
        """A new key, for `self.scheme` at `self.bits` or on `self.curve`."""

    @abstractmethod
    def encrypt_value(self, key: Any, value: int) -> Any:
        """The library's own encryption of one integer."""

    @abstractmethod
    def decrypt_value(self, key: Any, ciphertext: Any) -> int:
        """The library's own decryption."""

    def describe(self, key: Any) -> dict[str, Any]:
        """The key's real size, and whatever else a row should record."""
        return {"bits": self.bits}

    def warm_up(self, key: Any) -> None:  # noqa: B027
        """Precompute the powers that a long-lived key would have."""

    def holds(self, key: Any, ciphertext: Any, value: int) -> bool:
        return self.decrypt_value(key, ciphertext) == value

    def combine(self, key: Any, first: Any, second: Any) -> Any:
        return self.operator(first, second)

    def encrypt_values(self, key: Any, values: list[int]) -> Any:
        return [self.encrypt_value(key, value) for value in values]

    def decrypt_values(self, key: Any, ciphertexts: Any) -> list[int]:
        return [self.decrypt_value(key, ciphertext) for ciphertext in ciphertexts]

    def holds_all(self, key: Any, ciphertexts: Any, values: list[int]) -> bool:
        return self.decrypt_values(key, ciphertexts) == values

    def combine_values(self, key: Any, first: Any, second: Any) -> Any:
        return list(map(self.operator, first, second))

    def multiply_values(self, key: Any, ciphertexts: Any, weights: list[int]) -> Any:
        return list(map(operator.mul, ciphertexts, weights))

    def total(self, key: Any, ciphertexts: Any) -> Any:
        return reduce(operator.add, ciphertexts)

    def weighted_sum(self, key: Any, ciphertexts: Any, weights: list[int]) -> Any:
        return self.total(key, self.multiply_values(key, ciphertexts, weights))

    def packed_total(self, key: Any, values: list[int], slots: int, slot_bits: int) -> int:
        """Packed by hand, as the digits of one long plaintext."""
        plaintexts = [
            sum(value << slot_bits * at for at, value in enumerate(values[start : start + slots]))
            for start in range(0, len(values), slots)
        ]
        total = self.decrypt_value(key, self.total(key, self.encrypt_values(key, plaintexts)))
        return sum(_digits(total, slots, slot_bits))

    @cached_property
    def key(self) -> Any:
        key = self.new_key()
        self.warm_up(key)
        return key

    def draw(self, count: int) -> list[int]:
        """Plaintexts of exactly 18 bits, as in the paper."""
        low = 1 << (PLAINTEXT_BITS - 1)
        return [self._random.randrange(low, 2 * low) for _ in range(count)]

    def trial(self, run: Any, check: Any, *, repeatable: bool = True) -> Trial:
        return Trial(run, check, repeatable, lambda _: self.describe(self.key))

    def keygen(self) -> Trial:
        # One key a repetition: looping would average away the prime search's spread.
        return Trial(
            self.new_key,
            lambda key: self.holds(key, self.encrypt_value(key, 17), 17),
            repeatable=False,
            facts=self.describe,
        )

    def first_use(self) -> Trial:
        """A new key and one encryption, with whatever the library precomputes for them."""
        (value,) = self.draw(1)

        def run() -> tuple[Any, Any]:
            key = self.new_key()
            return key, self.encrypt_value(key, value)

        return Trial(
            run,
            lambda out: self.holds(out[0], out[1], value),
            False,
            lambda out: self.describe(out[0]),
        )

    def cycle(self, repeatable: bool = False) -> Trial:
        """The paper's calibration unit. Its plaintext is unpublished; 17 is Listing 2's."""

        def run() -> tuple[Any, int]:
            key = self.new_key()
            return key, self.decrypt_value(key, self.encrypt_value(key, 17))

        return Trial(run, lambda out: out[1] == 17, repeatable, lambda out: self.describe(out[0]))

    def encrypt(self) -> Trial:
        key, (value,) = self.key, self.draw(1)
        return self.trial(
            lambda: self.encrypt_value(key, value), lambda c: self.holds(key, c, value)
        )

    def decrypt(self) -> Trial:
        key, (value,) = self.key, self.draw(1)
        ciphertext = self.encrypt_value(key, value)
        return self.trial(lambda: self.decrypt_value(key, ciphertext), lambda found: found == value)

    def operation(self) -> Trial:
        key, values = self.key, self.draw(2)
        first, second = (self.encrypt_value(key, value) for value in values)
        return self.trial(
            lambda: self.combine(key, first, second),
            lambda c: self.holds(key, c, self.operator(*values)),
        )

    def encrypt_array(self, size: int) -> Trial:
        key, values = self.key, self.draw(size)
        return self.trial(
            lambda: self.encrypt_values(key, values), lambda c: self.holds_all(key, c, values)
        )

    def _sample(self, size: int) -> tuple[list[int], Any]:
        """Values with their ciphertexts, made once for each size."""
        if size not in self._samples:
            values = self.draw(size)
            self._samples[size] = values, self.encrypt_values(self.key, values)
        return self._samples[size]

    def decrypt_array(self, size: int) -> Trial:
        values, ciphertexts = self._sample(size)
        return self.trial(
            lambda: self.decrypt_values(self.key, ciphertexts), lambda got: got == values
        )

    def decrypt_joined(self, size: int, slots: int) -> Trial:
        """By hand, as `phe` does by itself: shift and add ciphertexts, then decrypt the few."""
        key, (values, ciphertexts) = self.key, self._sample(size // slots)
        shifts = [1 << PLAINTEXT_BITS] * len(values)

        def run() -> list[list[int]]:
            joined = ciphertexts
            for _ in range(slots - 1):
                shifted = self.multiply_values(key, joined, shifts)
                joined = self.combine_values(key, shifted, ciphertexts)
            return [_digits(n, slots, PLAINTEXT_BITS) for n in self.decrypt_values(key, joined)]

        return self.trial(run, lambda found: found == [[value] * slots for value in values])

    def combine_arrays(self, size: int) -> Trial:
        values, ciphertexts = self._sample(size)
        expected = list(map(self.operator, values, values))
        return self.trial(
            lambda: self.combine_values(self.key, ciphertexts, ciphertexts),
            lambda c: self.holds_all(self.key, c, expected),
        )

    def multiply_arrays(self, size: int) -> Trial:
        (values, ciphertexts), weights = self._sample(size), self.draw(size)
        expected = list(map(operator.mul, values, weights))
        return self.trial(
            lambda: self.multiply_values(self.key, ciphertexts, weights),
            lambda c: self.holds_all(self.key, c, expected),
        )

    def sum(self, size: int) -> Trial:
        values, ciphertexts = self._sample(size)
        return self.trial(
            lambda: self.total(self.key, ciphertexts),
            lambda c: self.holds(self.key, c, sum(values)),
        )

    def dot(self, size: int) -> Trial:
        (values, ciphertexts), weights = self._sample(size), self.draw(size)
        return self.trial(
            lambda: self.weighted_sum(self.key, ciphertexts, weights),
            lambda c: self.holds(self.key, c, sum(map(operator.mul, values, weights))),
        )

    def packed_sum(self, size: int, slots: int, slot_bits: int) -> Trial:
        key, values = self.key, self.draw(size)
        return self.trial(
            lambda: self.packed_total(key, values, slots, slot_bits),
            lambda total: total == sum(values),
        )
