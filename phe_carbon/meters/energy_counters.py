"""Turns a logged counter of energy into watts."""

import numpy as np
import pandas as pd

from carbon_model.reading.sheets import refuse_first

# RAPL counts 2^32 steps of 2^-16 J or more, so its range is a power of two from here up.
_SMALLEST_RAPL_RANGE_JOULES = 2.0**16


def counter_watts(joules: pd.Series, times: pd.Series, cells: pd.Series, rapl: bool) -> pd.Series:
    """Watts by line, whose straight lines enclose the joules that the counter gained.

    `times` rise. Only the lines where the counter moved get a value, and the first and the last:
    a coarse counter says nothing of the power between its steps.
    """
    joules = joules[times.index].dropna()
    seconds = (times[joules.index] - times.iloc[0]).dt.total_seconds()
    gains = joules.diff().fillna(0)
    if rapl:
        gains = _across_wraps(gains, joules.shift(), seconds.diff())
    refuse_first(
        cells,
        gains < 0,
        "is less than the energy before it; the column must be a running total, "
        "and a log whose counter was reset must be split there",
    )
    samples = pd.DataFrame({"seconds": seconds, "total": gains.cumsum()})
    # EnergiBridge stamps its first two readings with the same instant, give or take a tick.
    if len(samples) > 2 and seconds.iloc[1] - seconds.iloc[0] < seconds.diff().median() / 20:
        samples = samples.iloc[1:]
    samples = samples.drop_duplicates("seconds")
    moved = samples["total"].diff() > 0
    if not moved.any():
        raise ValueError("its energy counter never moves; log for longer, or log the power")
    moved.iloc[[0, -1]] = True
    samples = samples[moved]
    # The mean power from the sample before to the one after; trapezoids then sum exactly.
    spans = samples.shift(-1).fillna(samples) - samples.shift().fillna(samples)
    return spans["total"] / spans["seconds"]


def _across_wraps(gains: pd.Series, before: pd.Series, steps: pd.Series) -> pd.Series:
    """A fall is a wrap only if the power across it is then like the rest of the log's."""
    full_range = 2 ** np.ceil(np.log2(before.clip(lower=_SMALLEST_RAPL_RANGE_JOULES)))
    peak_watts = (gains / steps)[(gains >= 0) & (steps > 0)].max()
    wrapped = (gains < 0) & (gains + full_range <= 3 * peak_watts * steps)
    return gains.mask(wrapped, gains + full_range)
