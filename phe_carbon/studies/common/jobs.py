"""The sum, dot product and variance that every scheme computes, and their plaintext twins."""

import operator
import random
import statistics

from phe_carbon.bench.trial import Trial

VARIANCE_VALUES = 4000


def job_inputs(size: int) -> tuple[list[int], list[int]]:
    """18-bit values, and weights from 1 to 100."""
    draw = random.Random(size).randint
    return [draw(1 << 17, (1 << 18) - 1) for _ in range(size)], [draw(1, 100) for _ in range(size)]


def job_total(values: list[int], weights: list[int], weighted: bool) -> int:
    return sum(map(operator.mul, values, weights)) if weighted else sum(values)


def variance_inputs() -> tuple[list[int], float]:
    values = random.Random(0).choices(range(1, 101), k=VARIANCE_VALUES)
    return values, statistics.pvariance(values)


class Plaintext:
    libraries = ("numpy",)

    def job(self, size: int, weighted: bool) -> Trial:
        import numpy as np

        values, weights = job_inputs(size)
        v, w = np.array(values), np.array(weights)
        expected = job_total(values, weights, weighted)
        run = (lambda: v @ w) if weighted else v.sum
        return Trial(run, lambda total: total == expected, facts=lambda _: {"bytes": v.nbytes})

    def variance(self) -> Trial:
        import numpy as np

        values, expected = variance_inputs()
        return Trial(np.array(values).var, lambda found: abs(found - expected) < 1e-9)
