"""The CPU time that measured timings predict for a job."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from carbon_model import UTILIZATION
from phe import SCHEMES
from phe.math.discrete_log import GIANT_STEP_OVERHEAD, MAX_BABY_STEPS
from phe_carbon.advisor.workload import MEASURED_BITS, Workload
from phe_carbon.results.statistics import summarize


class Timing(NamedTuple):
    mean: float
    std: float
    n: int


class Cost(NamedTuple):
    seconds: float
    std_seconds: float  # the measured spread, and the doubt left in the measured means
    utilization: float  # the paper's, weighted by time


# By (scheme, variant, security), then by (operation, size).
Timings = dict[tuple[str, str, int], dict[tuple[str, int], Timing]]


def timings_of(rows: pd.DataFrame) -> Timings:
    table: Timings = {}
    for row in summarize(
        rows, "cpu_seconds", ["scheme", "variant", "security", "operation", "size"]
    ).itertuples():
        if row.n:
            timing = Timing(row.mean, 0 if row.n < 2 else row.std, row.n)
            table.setdefault((row.scheme, row.variant, row.security), {})[
                row.operation, row.size
            ] = timing
    return table


def _total(parts: list[tuple[float, Timing, str]]) -> Cost:
    seconds = sum(count * timing.mean for count, timing, _ in parts)
    variance = sum(timing.std**2 * (count + count**2 / timing.n) for count, timing, _ in parts)
    busy = sum(count * timing.mean * UTILIZATION[kind] for count, timing, kind in parts)
    return Cost(seconds, math.sqrt(variance), busy / seconds if seconds else 1.0)


def value_by_value_cost(scheme: str, timings: dict[tuple[str, int], Timing], job: Workload) -> Cost:
    """The cheaper of building tables for each key and doing without. KeyError if not measured."""
    timing = {operation: value for (operation, _), value in timings.items()}
    # Goldwasser-Micali works bit by bit.
    width = job.value_bits / MEASURED_BITS if scheme == "goldwasser-micali" else 1
    operations = job.operations * width
    if SCHEMES[scheme].searches and job.result_bits > MEASURED_BITS:
        # Baby steps and giant steps, at one group product each; an operation is one for each part.
        span = GIANT_STEP_OVERHEAD * 2**job.result_bits * job.decryptions / max(1, job.keys)
        table = min(math.sqrt(span), MAX_BABY_STEPS)
        steps = max(1, job.keys) * (table + span / table) if span else 0
        operations += steps / (1 if scheme == "boneh-goh-nissim" else 2)
    shared = [
        (job.keys, timing["keygen"], "keygen"),
        (operations, timing["operation"], "operation"),
    ]

    def with_timings(prefix: str, tables: float) -> Cost:
        return _total(
            [
                *shared,
                (tables, timing["tables"], "keygen"),
                (job.encryptions * width, timing[f"{prefix}encrypt"], "encrypt"),
                (job.decryptions * width, timing[f"{prefix}decrypt"], "decrypt"),
            ]
        )

    return min(with_timings("first_", 0), with_timings("", max(1, job.keys)))


def batched_cost(timings: dict[tuple[str, int], Timing], keygen: Timing, job: Workload) -> Cost:
    """From whole measured sums: interpolated between sizes, and in proportion past the largest."""
    measured = sorted(
        (size, timing) for (name, size), timing in timings.items() if name == "sum_job"
    )
    sizes, results = [size for size, _ in measured], max(1, job.decryptions)
    size = max(1, job.encryptions / results)
    mean = math.exp(
        np.interp(math.log(size), np.log(sizes), [math.log(t.mean) for _, t in measured])
    )
    mean *= max(1, size / sizes[-1])
    nearest = min(measured, key=lambda pair: abs(math.log(pair[0] / size)))[1]
    timing = Timing(mean, mean * nearest.std / nearest.mean, nearest.n)
    return _total([(job.keys, keygen, "keygen"), (results, timing, "encrypt")])
