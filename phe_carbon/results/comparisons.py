"""Ratios between implementations, and how times grow with size."""

from itertools import pairwise

import numpy as np
import pandas as pd

from phe_carbon.results.sources import with_distinct_environments
from phe_carbon.results.statistics import summarize


def crossover_size(first: pd.Series, second: pd.Series) -> float:
    """The size from which `second` stays cheaper, interpolated on log axes, or NaN."""
    gap = np.log(second / first).dropna().sort_index()
    if gap.empty or gap.iloc[-1] >= 0:
        return float("nan")
    for (large, after), (small, before) in pairwise(reversed(list(gap.items()))):
        if before >= 0:
            return float(small * (large / small) ** (before / (before - after)))
    return float(gap.index[0])


def speedups(rows: pd.DataFrame, reference: str = "phe-carbon") -> pd.DataFrame:
    """Each other implementation's CPU time over `reference`'s. A timeout gives a lower bound."""
    case = ["environment", "study", "scheme", "variant", "security", "operation", "size"]
    table = summarize(with_distinct_environments(rows), "cpu_seconds", by=["implementation", *case])
    ours = table[table["implementation"] == reference]
    joined = table[table["implementation"] != reference].merge(
        ours[[*case, "mean"]].rename(columns={"mean": "reference_seconds"}), on=case
    )
    seconds = joined["mean"].fillna(joined["at_least"])
    return joined.assign(
        seconds=seconds,
        ratio=seconds / joined["reference_seconds"],
        lower_bound=joined["mean"].isna(),
    ).dropna(subset="ratio")[
        ["implementation", *case, "n", "seconds", "reference_seconds", "ratio", "lower_bound"]
    ]


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def scaling_exponent(bits: pd.Series, seconds: pd.Series) -> float:
    """The k in seconds ~ bits^k, by least squares on logarithms. NaN with under two sizes."""
    known = bits.notna() & (seconds > 0)
    if bits[known].nunique() < 2:
        return float("nan")
    return float(np.polyfit(np.log(bits[known]), np.log(seconds[known]), 1)[0])
