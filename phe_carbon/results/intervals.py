"""How far a mean time may lie from that of many runs on the same machine.

Noise multiplies a time, so spreads and margins are logarithms: 0.1 is about 10%. A spread has
three sources: repetitions within a process, fresh processes, and the machine's drift between runs.
Each is measured where the rows allow it, and blended with an assumed value, which rules where
they are few. docs/measuring.md has the reasons, and the coverage that simulation finds.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from carbon_model.periods import epoch_seconds

REPETITION_SPREAD, PROCESS_SPREAD = 0.3, 0.05
DRIFT = 0.18  # of a shared machine, whose speed changes by half from time to time
ASSUMED_WEIGHT = 4  # an assumed spread counts as this many degrees of freedom
RUN_GAP_SECONDS = 3600  # a longer pause between two repetitions starts another run
TOO_CLOSE = "too close to call"
# Even cases that take turns do not slow down quite alike. This share of drift's variance remains.
_LEAST_UNSHARED = 0.05
_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A mean, with the two parts of its 95% margin."""

    mean: float
    sampling_margin: float = math.nan
    drift_margin: float = math.nan
    processes: int = 0
    span_seconds: tuple[float, float] = (math.nan, math.nan)  # its first and last start

    @property
    def margin(self) -> float:
        return math.hypot(self.sampling_margin, self.drift_margin)

    @property
    def low(self) -> float:
        return self.mean * math.exp(-self.margin)

    @property
    def high(self) -> float:
        return self.mean * math.exp(self.margin)

    def over(self, other: "Estimate") -> "Ratio":
        """Drift cancels out of a ratio as far as the two were timed over the same period."""
        starts, ends = np.transpose([self.span_seconds, other.span_seconds])
        overlap, whole = ends.min() - starts.max(), ends.max() - starts.min()
        unshared = max(_LEAST_UNSHARED, 1 - overlap / whole) if overlap > 0 else 1
        drift = math.sqrt(unshared) * math.hypot(self.drift_margin, other.drift_margin)
        factor = math.exp(math.hypot(self.sampling_margin, other.sampling_margin, drift))
        ratio = self.mean / other.mean if other.mean else math.nan
        return Ratio(ratio, ratio / factor, ratio * factor)


class Ratio(NamedTuple):
    """One mean time over another, with its 95% interval."""

    ratio: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        """Is the first "slower" or "faster", or is it "too close to call"? Empty without times."""
        if math.isnan(self.ratio):
            return ""
        return "slower" if self.low > 1 else "faster" if self.high < 1 else TOO_CLOSE

    def __str__(self) -> str:
        ratio, low, high = (f"{float(f'{value:.3g}'):,.12g}" for value in self)
        return f"{ratio} (95% interval {low} to {high})"


def estimates(rows: pd.DataFrame, value: str, groups: pd.Series) -> Iterator[Estimate]:
    """One for each group, from its `ok` rows. `groups` numbers the rows' groups from 0."""
    samples = rows[value].where(rows["status"] == "ok").to_numpy(float, na_value=math.nan)
    labels = rows.reindex(columns=["started_at", "process"])
    started = pd.to_datetime(labels["started_at"], errors="coerce", utc=True, format="ISO8601")
    moments = epoch_seconds(started)
    processes = pd.factorize(labels["process"].fillna(""))[0]
    for _, own in sorted(groups.groupby(groups.to_numpy()).indices.items()):
        own = own[~np.isnan(samples[own])]
        own = own[np.argsort(moments[own], kind="stable")]
        yield _estimate(samples[own], processes[own], moments[own])


def estimate(rows: pd.DataFrame, value: str = "cpu_seconds") -> Estimate:
    """Of all of `rows` as one group."""
    return next(estimates(rows, value, pd.Series(0, rows.index)), Estimate(math.nan))


def _estimate(samples: np.ndarray, processes: np.ndarray, moments: np.ndarray) -> Estimate:
    mean = float(samples.mean()) if len(samples) else math.nan
    if not mean > 0:
        return Estimate(mean)
    runs = np.cumsum(np.diff(moments, prepend=moments[0]) > RUN_GAP_SECONDS)
    # A file that names no processes had one for each run.
    _, processes = np.unique(processes * len(samples) + runs, return_inverse=True)
    n, process_count, run_count = len(samples), int(processes.max()) + 1, int(runs[-1]) + 1

    measured = math.log1p(samples.var(ddof=1) / mean**2) if n > 1 else 0
    of_repetition = _blend(REPETITION_SPREAD**2, measured, n)
    expected = PROCESS_SPREAD**2 + of_repetition * process_count / n
    of_process = _blend(expected, _variance_between(samples, processes), process_count)
    of_run = _blend(DRIFT**2, _variance_between(samples, runs), run_count)
    return Estimate(
        mean,
        stdtrit(ASSUMED_WEIGHT + process_count - 1, 0.975) * math.sqrt(of_process / process_count),
        ndtri(0.975) * math.sqrt(of_run / run_count),
        process_count,
        (moments[0], moments[-1]),
    )


def _blend(assumed: float, measured: float, count: int) -> float:
    """A variance. One observation has no degree of freedom, and leaves the assumed one."""
    return (ASSUMED_WEIGHT * assumed + (count - 1) * measured) / (ASSUMED_WEIGHT + count - 1)


def _variance_between(samples: np.ndarray, clusters: np.ndarray) -> float:
    """Of the logarithm of one cluster's mean, from a bootstrap that redraws whole clusters."""
    totals, sizes = np.bincount(clusters, samples), np.bincount(clusters)
    if (count := len(sizes)) < 2:
        return 0
    times_drawn = _resamples(count)
    means = times_drawn @ totals / (times_drawn @ sizes)
    # A bootstrap understates a variance by (count - 1) / count.
    return float(np.log(means[means > 0]).var()) * count**2 / (count - 1)


@lru_cache(maxsize=16)
def _resamples(count: int) -> np.ndarray:
    """How often each cluster is drawn in each resample. Seeded, so that a table is repeatable."""
    return np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES) * 1.0
