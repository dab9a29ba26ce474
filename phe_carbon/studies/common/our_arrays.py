"""`phe`'s array work, files and whole jobs."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from fractions import Fraction
from typing import Any

import phe
from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.jobs import job_inputs, job_total
from phe_carbon.studies.common.ours import BOUND, Ours


def stored_bytes(encrypted: Any) -> dict[str, int]:
    parts = sum(map(len, encrypted.cells))
    return {"bytes": parts * encrypted.scheme.group.element_bytes}


def _on_cores(workers: int, call: Callable[..., Any], argument: Any, **options: Any) -> Any:
    """Starting the pool and precomputing each worker's powers are part of the call."""
    with ProcessPoolExecutor(workers) if workers > 1 else nullcontext() as pool:
        return call(argument, executor=pool, **options)


class OurArrays(Ours):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.encrypt_values(self.key, [1, 2])  # numpy's import is no part of any operation

    def encrypt_array(self, size: int) -> Trial:
        facts = self.describe(self.key)
        return super().encrypt_array(size)._replace(facts=lambda c: facts | stored_bytes(c))

    def combine_arrays(self, size: int) -> Trial:
        values, v = self._sample(size)
        expected = list(map(self.operator, values, values))
        return self.trial(
            lambda: self.operator(v, v), lambda c: self.holds_all(self.key, c, expected)
        )

    def scale(self, size: int) -> Trial:
        values, v = self._sample(size)
        return self.trial(
            lambda: v * 105, lambda c: self.holds_all(self.key, c, [105 * x for x in values])
        )

    def sum(self, size: int) -> Trial:
        values, v = self._sample(size)
        return self.trial(v.sum, lambda c: self.holds(self.key, c, sum(values)))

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
            lambda: key.decrypt(key.public_key.encrypt(salaries, packed=True).sum(), exact=True),
            lambda total: total == Fraction(sum(cents), 100),
            repeatable=False,
        )

    def parallel_encrypt(self, size: int, workers: int) -> Trial:
        public, values = self.cold_key().public_key, self.draw(size)
        return self.trial(
            lambda: _on_cores(workers, public.encrypt, values, bound=BOUND),
            lambda c: (
                self.holds(self.key, c.sum(), sum(values))
                and self.holds_all(self.key, c[::97], values[::97])
            ),
            repeatable=False,
        )

    def parallel_decrypt(self, size: int, workers: int) -> Trial:
        key, (values, v) = self.cold_key(), self._sample(size)
        return self.trial(
            lambda: _on_cores(workers, key.decrypt, v),
            lambda found: found.tolist() == values,
            repeatable=False,
        )

    def job(self, size: int, weighted: bool, packed: bool = False) -> Trial:
        """Encrypt, sum or weight, and decrypt, under a cold key."""
        key, (values, weights) = self.cold_key(), job_inputs(size)

        def run() -> tuple[Any, int]:
            v = key.public_key.encrypt(values, bound=BOUND, packed=packed)
            # The result is re-randomised, as it would be on leaving the server.
            return v, key.decrypt((v @ weights if weighted else v.sum()).rerandomize())

        expected = job_total(values, weights, weighted)
        facts = self.describe(key)
        return Trial(
            run, lambda out: out[1] == expected, False, lambda out: facts | stored_bytes(out[0])
        )
