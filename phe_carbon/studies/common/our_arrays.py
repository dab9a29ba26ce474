"""`phe`'s array work, files and whole jobs."""

import operator
from collections.abc import Callable
from fractions import Fraction
from importlib.util import find_spec
from typing import Any

import phe
from phe.math import lanes
from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.jobs import job_inputs, job_total
from phe_carbon.studies.common.ours import BOUND, Ours

_CHECKED_VALUES = 200


def stored_bytes(encrypted: Any) -> dict[str, int]:
    parts = sum(map(len, encrypted.cells))
    return {"bytes": parts * encrypted.scheme.group.element_bytes}


class OurArrays(Ours):
    """Each row names the back end that held its array."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.encrypt_values(self.key, [1, 2])  # numpy's import is no part of any operation
        # Nor is numba's, which would otherwise fall on whichever case came first.
        lanes.engine(self.key.public_key.mathematics.group)

    def _noted(self, v: Any) -> Any:
        self._backend = v.backend
        return v

    def _facts(self) -> dict[str, Any]:
        return self.describe(self.key) | {"backend": self._backend}

    def encrypt_values(self, key: phe.PrivateKey, values: list[int], **options: Any) -> Any:
        return self._noted(key.public_key.encrypt(values, bound=BOUND, **options))

    def _sample(self, size: int) -> tuple[list[int], Any]:
        values, v = super()._sample(size)
        return values, self._noted(v)

    def trial(self, run: Any, check: Any, *, repeatable: bool = True) -> Trial:
        return Trial(run, check, repeatable, lambda _: self._facts())

    def encrypt_array(self, size: int) -> Trial:
        return super().encrypt_array(size)._replace(facts=lambda c: self._facts() | stored_bytes(c))

    def rerandomize(self, size: int) -> Trial:
        values, v = self._sample(size)
        return self.trial(v.rerandomize, lambda c: self.holds_all(self.key, c, values))

    def save(self, size: int) -> Trial:
        _, v = self._sample(size)
        return self.trial(
            lambda: phe.save(v, "array.json"),
            lambda _: phe.dumps(phe.load("array.json", self.key)) == phe.dumps(v),
        )

    def load(self, size: int) -> Trial:
        _, v = self._sample(size)
        phe.save(v, "array.json")
        return self.trial(
            lambda: phe.load("array.json", self.key), lambda c: phe.dumps(c) == phe.dumps(v)
        )

    def payroll(self, size: int) -> Trial:
        """Salaries with cents, under the default declaration and a cold key."""
        key, cents = self.cold_key(), [37 * value for value in self.draw(size)]
        salaries = [value / 100 for value in cents]
        return self.trial(
            lambda: key.decrypt(self._noted(key.encrypt(salaries, packed=True)).sum(), exact=True),
            lambda total: total == Fraction(sum(cents), 100),
            repeatable=False,
        )

    def job(self, size: int, weighted: bool, packed: bool = False) -> Trial:
        """Encrypt, sum or weight, and decrypt, under a cold key."""
        key, (values, weights) = self.cold_key(), job_inputs(size)

        def run() -> tuple[Any, int]:
            v = self.encrypt_values(key, values, packed=packed)
            # The result is re-randomised, as it would be on leaving the server.
            return v, key.decrypt((v @ weights if weighted else v.sum()).rerandomize())

        expected = job_total(values, weights, weighted)
        return Trial(
            run,
            lambda out: out[1] == expected,
            False,
            lambda out: self._facts() | stored_bytes(out[0]),
        )


class LargeArrays(OurArrays):
    """Arrays too long to decrypt after every repetition.

    Unless `cold` is off, each repetition gets its key without precomputed powers, and so pays for
    them. Loading numba, once in a process, is not timed.
    """

    libraries = tuple(filter(find_spec, ("gmpy2", "numba")))  # not every platform has numba

    def __init__(self, cold: bool = True, **arguments: Any) -> None:
        self._cold = cold
        super().__init__(**arguments)
        lanes.choose(self.key.public_key.mathematics.group, 10**9, 10**3)  # starts the engine

    def warm_up(self, key: phe.PrivateKey) -> None:
        if not self._cold:
            super().warm_up(key)

    def holds_all(self, key: phe.PrivateKey, ciphertexts: Any, values: list[int]) -> bool:
        """Evenly spaced values and, where the scheme adds large numbers, the total of all."""
        step = 1 + len(values) // _CHECKED_VALUES
        summable = self.operator is operator.add and not key.public_key.mathematics.searches
        return super().holds_all(key, ciphertexts[::step], values[::step]) and (
            not summable or self.holds(key, ciphertexts.sum(), sum(values))
        )

    def _keyed(self, run: Callable[[phe.PrivateKey], Any], check: Any) -> Trial:
        key = self.cold_key() if self._cold else self.key
        return self.trial(lambda: run(key), check, repeatable=False)

    def encrypt_array(self, size: int) -> Trial:
        values, _ = self._sample(size)
        return self._keyed(
            lambda key: self.encrypt_values(key, values),
            lambda c: self.holds_all(self.key, c, values),
        )

    def decrypt_array(self, size: int) -> Trial:
        values, v = self._sample(size)
        return self._keyed(lambda key: key.decrypt(v), lambda found: found.tolist() == values)

    def packed_sum(self, size: int, slots: int = 0, slot_bits: int = 0) -> Trial:
        """`phe` chooses its own slots."""
        values, _ = self._sample(size)
        return self._keyed(
            lambda key: key.decrypt(self.encrypt_values(key, values, packed=True).sum()),
            lambda total: total == sum(values),
        )
