"""A job's emissions over a grid's time series, and its cleanest start."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from carbon_model.checks import positive, within
from carbon_model.cloud import JOULES_PER_KWH
from carbon_model.periods import covered_seconds

_SLACK_SECONDS = 1e-3


@dataclass(frozen=True)
class Job:
    start: pd.Timestamp
    end: pd.Timestamp
    energy_kwh: float
    mean_g_per_kwh: float
    signal: str  # a marginal signal compares start times; it is not a footprint
    basis: str
    skipped_starts: int = 0  # candidates that would have run through a gap
    model: str = "energy x intensity"

    @property
    def grams(self) -> float:
        return self.energy_kwh * self.mean_g_per_kwh


class _Timeline:
    """Each value holds for its own period from its time. What no period covers is a gap."""

    def __init__(self, grid: pd.Series) -> None:
        if getattr(grid.index, "tz", None) is None or not grid.index.is_unique or len(grid) < 2:
            raise ValueError(
                "grid must have two or more distinct times with a zone, as from read_grid"
            )
        self.attrs, grid = grid.attrs, grid.sort_index()
        self.origin = grid.index[0].tz_convert("UTC")
        starts = (grid.index - self.origin).total_seconds().to_numpy()
        period = covered_seconds(grid)
        known = grid.notna().to_numpy()
        self.edges = np.column_stack([starts, starts + period]).ravel()
        self._area = self._running(within("grid", grid.fillna(0).to_numpy()) * period)
        self._covered = self._running(known * period)

    @staticmethod
    def _running(amounts: np.ndarray) -> np.ndarray:
        totals = np.cumsum(amounts)
        return np.column_stack([np.append(0, totals[:-1]), totals]).ravel()

    def seconds(self, name: str, time: Any) -> float:
        stamp = pd.Timestamp(time)
        if stamp is pd.NaT or stamp.tz is None:
            raise ValueError(f"{name} needs a time zone, as in '2024-06-01 08:00+02:00' or '...Z'")
        return (stamp - self.origin).total_seconds()

    def time(self, seconds: float) -> pd.Timestamp:
        return self.origin + pd.Timedelta(seconds=seconds)

    def means(self, starts: np.ndarray, duration: float) -> np.ndarray:
        """NaN for a start whose job is not wholly covered."""
        area, covered = (
            np.interp(starts + duration, self.edges, total) - np.interp(starts, self.edges, total)
            for total in (self._area, self._covered)
        )
        return np.where(
            covered >= duration - min(_SLACK_SECONDS, duration / 2), area / duration, np.nan
        )

    def job(
        self, start: float, duration: float, mean: float, watts: float, pue: float, skipped: int = 0
    ) -> Job:
        kwh = within("watts", watts) * within("pue", pue, 1) * duration / JOULES_PER_KWH
        signal, basis = self.attrs.get("signal", "unstated"), self.attrs.get("basis", "unstated")
        return Job(
            self.time(start), self.time(start + duration), kwh, float(mean), signal, basis, skipped
        )

    def uncovered(self, problem: str) -> ValueError:
        return ValueError(
            f"{problem}: the series has a gap there, or spans only {self.origin} to "
            f"{self.time(self.edges[-1])}"
        )


def job_emissions(grid: pd.Series, start: Any, hours: float, watts: float, pue: float = 1.0) -> Job:
    """The grams of a job that draws `watts` from `start`, on a series from `read_grid`."""
    timeline, duration = _Timeline(grid), 3600 * positive("hours", hours)
    begin = timeline.seconds("start", start)
    (mean,) = timeline.means(np.array([begin]), duration)
    if np.isnan(mean):
        raise timeline.uncovered("the job is not covered")
    return timeline.job(begin, duration, mean, watts, pue)


def best_start(
    grid: pd.Series,
    hours: float,
    watts: float,
    pue: float = 1.0,
    *,
    earliest: Any = None,
    deadline: Any = None,
) -> Job:
    """The cleanest uninterrupted run that ends by `deadline`. The earliest wins a tie."""
    timeline, duration = _Timeline(grid), 3600 * positive("hours", hours)
    first = 0.0 if earliest is None else timeline.seconds("earliest", earliest)
    last = (
        timeline.edges[-1] if deadline is None else timeline.seconds("deadline", deadline)
    ) - duration
    if last < first:
        raise ValueError(f"a job of {hours:g} hours does not fit before the deadline")
    # The integral is piecewise linear in the start, so it is lowest where an end meets an edge.
    starts = np.unique(np.concatenate([timeline.edges, timeline.edges - duration, [first, last]]))
    starts = starts[(starts >= first) & (starts <= last)]
    means = timeline.means(starts, duration)
    if np.isnan(means).all():
        raise timeline.uncovered("no start before the deadline is covered")
    best = np.argmax(means <= np.nanmin(means) + 1e-6)
    return timeline.job(starts[best], duration, means[best], watts, pue, int(np.isnan(means).sum()))
