"""Joins a power log to a benchmark's rows, by integrating over each timed window."""

import numpy as np
import pandas as pd

from carbon_model.checks import positive, within
from carbon_model.reading.times import localise
from phe_carbon.bench.metering import measured_energy

_GAP_PERIODS = 10


def mean_watts(
    seconds: np.ndarray, watts: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """The mean over each window of the straight lines between samples."""
    running = np.append(0, np.cumsum(np.diff(seconds) * (watts[1:] + watts[:-1]) / 2))

    def joules_until(times: np.ndarray) -> np.ndarray:
        before = np.searchsorted(seconds, times, side="right") - 1
        return (
            running[before]
            + (times - seconds[before]) * (watts[before] + np.interp(times, seconds, watts)) / 2
        )

    return (joules_until(ends) - joules_until(starts)) / (ends - starts)


def join_power_log(
    rows: pd.DataFrame,
    log: pd.DataFrame,
    *,
    timezone: str | None = None,
    clock_offset_seconds: float = 0,
    max_gap_seconds: float | None = None,
) -> pd.DataFrame:
    """`rows` with the log's watts and joules. What a live meter has measured is kept.

    `clock_offset_seconds` is how far the logger's clock ran ahead of the benchmark's.
    A window shorter than one sampling period is marked as below resolution.
    """
    times = log.index
    if times.tz is None:
        if timezone is None:
            raise ValueError(
                "the log's times have no zone; give its timezone, such as Europe/Berlin"
            )
        naive = pd.Series(times, index=range(1, len(times) + 1))
        times = pd.DatetimeIndex(localise(naive, naive, timezone))
    offset = within("clock_offset_seconds", clock_offset_seconds, -1e6, 1e6)
    seconds = (times - times[0]).total_seconds().to_numpy()
    joined = rows.reset_index(drop=True)
    timed = joined[joined["status"] == "ok"]
    if timed["started_at"].eq("").any():
        raise ValueError("these results have no started_at times to join by")
    started = pd.to_datetime(timed["started_at"], utc=True, format="ISO8601")
    starts = (started - times[0]).dt.total_seconds().to_numpy() + offset
    ends = starts + (timed["seconds"] * timed["loops"]).to_numpy()

    readings = pd.DataFrame(index=timed.index)
    for column in log:
        known = log[column].notna().to_numpy()
        if known.sum() < 2:
            raise ValueError(f"the log has fewer than two samples of {column}")
        sampled = seconds[known]
        period = float(np.median(np.diff(sampled)))
        limit = (
            _GAP_PERIODS * period
            if max_gap_seconds is None
            else positive("max_gap_seconds", max_gap_seconds)
        )
        if (uncovered := ~_covered(sampled, starts, ends, limit)).any():
            raise ValueError(
                f"the log does not cover the run: {uncovered.sum()} of {len(starts)} windows, the "
                f"first at {started[uncovered].iloc[0]}, lie outside {times[0]} to {times[-1]} "
                f"or in a gap of over {limit:g} s; check the timezone and the clock offset"
            )
        means = mean_watts(sampled, log[column].to_numpy()[known], starts, ends)
        readings[column] = np.where(ends - starts >= period, means, np.nan)
        joined[column] = joined[column].fillna(readings[column])

    unmeasured = timed[timed["energy_source"].eq("modelled") | timed["joules"].isna()]
    energies = [
        measured_energy("log", {name: w for name, w in watts.items() if w == w}, duration)
        for watts, duration in zip(
            readings.loc[unmeasured.index].to_dict("records"), unmeasured["seconds"], strict=True
        )
    ]
    joined.loc[unmeasured.index, "joules"] = np.array(
        [energy["joules"] for energy in energies], float
    )
    joined.loc[unmeasured.index, "energy_source"] = [energy["energy_source"] for energy in energies]
    return joined


def _covered(
    seconds: np.ndarray, starts: np.ndarray, ends: np.ndarray, max_gap: float
) -> np.ndarray:
    gap = np.diff(seconds) > max_gap
    opened_before_end = np.searchsorted(seconds[:-1][gap], ends, side="left")
    closed_before_start = np.searchsorted(seconds[1:][gap], starts, side="right")
    return (
        (starts >= seconds[0]) & (ends <= seconds[-1]) & (opened_before_end == closed_before_start)
    )
