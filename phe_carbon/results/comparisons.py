"""Where one scheme overtakes another as a job grows."""

from itertools import pairwise

import numpy as np
import pandas as pd


def crossover_size(first: pd.Series, second: pd.Series) -> float:
    """The size from which `second` stays cheaper, interpolated on log axes, or NaN."""
    gap = np.log(second / first).dropna().sort_index()
    if gap.empty or gap.iloc[-1] >= 0:
        return float("nan")
    for (large, after), (small, before) in pairwise(reversed(list(gap.items()))):
        if before >= 0:
            return float(small * (large / small) ** (before / (before - after)))
    return float(gap.index[0])
