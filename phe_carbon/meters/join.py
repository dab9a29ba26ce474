"""Joins a power log to a benchmark's rows, by integrating over each timed window."""

import logging

import numpy as np
import pandas as pd

from carbon_model.checks import positive, within
from carbon_model.reading.times import localise
from phe_carbon.results.logged_power import window_names, with_logged_power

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
    """A copy of `rows`, with the watts and joules that `log` shows during each one.

    What a live meter has measured is kept.
    `clock_offset_seconds` is how far the logger's clock ran ahead of the benchmark's.
    A window shorter than one sampling period keeps its modelled joules.
    """
    rows = rows.reset_index(drop=True)
    timed, log = rows[rows["status"] == "ok"], _with_zone(log, timezone)
    watts = _window_watts(timed, log, clock_offset_seconds, max_gap_seconds)
    return with_logged_power(rows, watts)


def add_log(
    logged: pd.DataFrame, timed: pd.DataFrame, log: pd.DataFrame, clock_offset_seconds: float
) -> pd.DataFrame:
    """`logged` (see `results.logged_power`) with this log's watts for the `timed` rows.

    The rows of each earlier log form a run, and so do those that have none yet. This log must
    cover whole runs, so that a correction leaves no part of the mistake behind.
    """
    log = _with_zone(log, None)
    starts, ends = _windows(timed, log, clock_offset_seconds)
    runs = window_names(timed).map(logged["join"]).fillna(0)
    touched = runs[(ends > 0) & (starts < (log.index[-1] - log.index[0]).total_seconds())]
    if len(touched):
        timed = timed[runs.isin(touched)]
    watts = _window_watts(timed, log, clock_offset_seconds, None)
    if watts.isna().all(axis=None):
        raise ValueError(
            "the log is too coarse: every timed window is shorter than its sampling period, "
            "so nothing was joined. Log more often, or measure again with a longer window"
        )
    # A GPU usually has a logger of its own, whose log corrects nothing of the processor's.
    for columns in (["package_w", "system_w"], ["gpu_w"]):
        if watts.columns.intersection(columns).empty:
            watts[columns] = logged.reindex(index=watts.index, columns=columns)
    watts = watts.assign(join=logged["join"].max() + 1 if len(logged) else 1)
    kept = logged.drop(watts.index, errors="ignore")
    return pd.concat([kept, watts]) if len(kept) else watts


def _with_zone(log: pd.DataFrame, timezone: str | None) -> pd.DataFrame:
    if log.index.tz is not None:
        return log
    if timezone is None:
        raise ValueError("the log's times have no zone; give its timezone, such as Europe/Berlin")
    naive = pd.Series(log.index, index=range(1, len(log) + 1))
    return log.set_axis(pd.DatetimeIndex(localise(naive, naive, timezone)))


def _windows(
    timed: pd.DataFrame, log: pd.DataFrame, clock_offset_seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Their starts and ends, in seconds after the log's first sample."""
    offset = within("clock_offset_seconds", clock_offset_seconds, -1e6, 1e6)
    started = pd.to_datetime(timed["started_at"], utc=True, format="ISO8601", errors="coerce")
    for name, cells in (("started_at", started), ("loops", timed["loops"])):
        if cells.isna().any():
            raise ValueError(
                f"these results have no {name} as the kit writes it, so they cannot be matched "
                "to a log; use the file as it was measured"
            )
    starts = (started - log.index[0]).dt.total_seconds().to_numpy() + offset
    return starts, starts + (timed["seconds"] * timed["loops"]).to_numpy()


def _window_watts(
    timed: pd.DataFrame,
    log: pd.DataFrame,
    clock_offset_seconds: float,
    max_gap_seconds: float | None,
) -> pd.DataFrame:
    """By window name, with NaN where the log is too coarse."""
    times, (starts, ends) = log.index, _windows(timed, log, clock_offset_seconds)
    seconds = (times - times[0]).total_seconds().to_numpy()
    readings, periods = pd.DataFrame(index=window_names(timed).to_numpy()), []
    for column in log:
        known = log[column].notna().to_numpy()
        if known.sum() < 2:
            raise ValueError(f"the log has fewer than two samples of {column}; log for longer")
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
                f"first at {timed['started_at'][uncovered].iloc[0]}, lie outside {times[0]} to "
                f"{times[-1]} or in a gap of over {limit:g} s; check the timezone and the clock "
                "offset"
            )
        means = mean_watts(sampled, log[column].to_numpy()[known], starts, ends)
        readings[column] = np.where(ends - starts >= period, means, np.nan)
        periods.append(period)
    if unresolved := readings.isna().all(axis=1).sum():
        logging.getLogger("phe_carbon").warning(
            f"{unresolved} of {len(readings)} windows are below the log's resolution of "
            f"{min(periods):g} s, and get no watts from it. Log faster, or measure with a window "
            "of several samples."
        )
    return readings[~readings.index.duplicated()]


def _covered(
    seconds: np.ndarray, starts: np.ndarray, ends: np.ndarray, max_gap: float
) -> np.ndarray:
    gap = np.diff(seconds) > max_gap
    opened_before_end = np.searchsorted(seconds[:-1][gap], ends, side="left")
    closed_before_start = np.searchsorted(seconds[1:][gap], starts, side="right")
    return (
        (starts >= seconds[0]) & (ends <= seconds[-1]) & (opened_before_end == closed_before_start)
    )
