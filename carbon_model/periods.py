"""How long each value of a series holds. What no value's period covers is a gap."""

import numpy as np
import pandas as pd

# A longer step is a new period only if it repeats this often; otherwise rows are missing.
_STEPS_TO_ESTABLISH = 4
_LONGEST_NEW_PERIOD_SECONDS = 3600


def epoch_seconds(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return np.asarray((times - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1))


def _nominal(steps: np.ndarray) -> np.ndarray:
    """Whole minutes for long steps, since a script that polls is a few seconds early or late."""
    return np.where(steps > 150, np.round(steps / 60) * 60, steps.round(3))


def infer_periods(seconds: np.ndarray) -> np.ndarray:
    """The period that starts at each of two or more rising times."""
    steps = pd.Series(_nominal(np.diff(seconds)))
    run = (steps != steps.shift()).cumsum()
    # The file's edge may have cut a run short, so it counts as one step.
    repeats = run.map(run.value_counts()) + run.isin([1, run.iloc[-1]])
    regular = (repeats >= _STEPS_TO_ESTABLISH) & (steps <= _LONGEST_NEW_PERIOD_SECONDS)
    established = steps.where(regular | (steps == steps.min()))
    periods = np.fmin(steps, np.fmin(established.ffill(), established.bfill())).to_numpy()
    return np.append(periods, periods[-1])


def period_changes(seconds: np.ndarray, periods: np.ndarray) -> tuple[tuple[float, float], ...]:
    """For `attrs["periods"]`: the Unix time from which each period applies, and its seconds."""
    changed = np.append(True, np.diff(periods) != 0)
    return tuple(zip(seconds[changed].tolist(), periods[changed].tolist(), strict=True))


def covered_seconds(grid: pd.Series) -> np.ndarray:
    """How long each value of a sorted series holds."""
    seconds = epoch_seconds(grid.index)
    # A series with a frequency was resampled, and its file's periods no longer apply.
    if "periods" in grid.attrs and grid.index.freq is None:
        since, lengths = np.array(grid.attrs["periods"]).T
        periods = lengths[np.maximum(np.searchsorted(since, seconds, side="right") - 1, 0)]
    else:
        periods = infer_periods(seconds)
    steps = np.append(np.diff(seconds), periods[-1])
    return np.where(_nominal(steps) <= periods, steps, np.minimum(steps, periods))
