"""How often an interval holds the true mean, counted on a simulated machine whose mean is 1."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from phe_carbon.results.intervals import Estimate, estimates
from phe_carbon.results.statistics import half_width

TRIALS = 600
_DAY_SECONDS = 86_400


class Machine(NamedTuple):
    """The standard deviations of a time's logarithm."""

    between_runs: float
    between_processes: float
    between_repetitions: float


MACHINES = {
    "a quiet desktop": Machine(0.02, 0.01, 0.02),
    "a shared machine": Machine(0.18, 0.05, 0.25),
    "a shared machine, searching for primes": Machine(0.18, 0.05, 0.6),
    "a machine worse than is assumed": Machine(0.25, 0.15, 0.3),
}


def simulated_seconds(machine: Machine, shape: tuple[int, int, int], seed: int = 0) -> np.ndarray:
    """By trial, then by run, process and repetition, of which `shape` has the counts."""
    chance, seconds = np.random.default_rng(seed), np.ones((TRIALS, *shape))
    for level, spread in enumerate(machine, start=1):
        draws = chance.lognormal(-(spread**2) / 2, spread, (TRIALS, *shape[:level]))
        seconds *= draws.reshape(draws.shape + (1,) * (len(shape) - level))
    return seconds


def estimates_of(seconds: np.ndarray) -> list[Estimate]:
    """One for each trial of `simulated_seconds`, whose runs are a day apart."""
    trial, run, process, repetition = (index.ravel() for index in np.indices(seconds.shape))
    moments = _DAY_SECONDS * run + seconds.shape[-1] * process + repetition
    rows = pd.DataFrame({"status": "ok", "seconds": seconds.ravel(), "process": process})
    rows["started_at"] = pd.to_datetime(moments, unit="s", utc=True)
    return list(estimates(rows, "seconds", pd.Series(trial)))


def coverage_percent(seconds: np.ndarray) -> dict[str, float]:
    """Of the kit's interval, and of the textbook's, which needs two repetitions."""
    samples = pd.DataFrame(seconds.reshape(len(seconds), -1))
    margins = half_width(samples.std(axis=1), samples.shape[1])
    return {
        "kit": 100 * float(np.mean([each.low < 1 < each.high for each in estimates_of(seconds)])),
        "textbook": 100 * ((samples.mean(axis=1) - 1).abs() < margins)[margins.notna()].mean(),
    }


def coverage_table() -> pd.DataFrame:
    """For one run of each profile on each of `MACHINES`, and for a single repetition."""
    plans = {
        "1 repetition": (1, 1, 1),
        "5 repetitions in 1 process": (1, 1, 5),
        "30 repetitions in 3 processes": (1, 3, 10),
    }
    return pd.DataFrame(
        {"machine": name, "plan": plan} | coverage_percent(simulated_seconds(machine, shape))
        for name, machine in MACHINES.items()
        for plan, shape in plans.items()
    )
