"""Ratios between implementations, and how times grow with size."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd

from phe_carbon.results.intervals import Ratio, estimate
from phe_carbon.results.sources import one_machine, with_distinct_environments
from phe_carbon.results.statistics import with_estimates


def crossover_size(first: pd.Series, second: pd.Series) -> float:
    """The size from which `second` stays cheaper, interpolated on log axes, or NaN."""
    gap = np.log(second / first).dropna().sort_index()
    if gap.empty or gap.iloc[-1] >= 0:
        return float("nan")
    for (large, after), (small, before) in pairwise(reversed(list(gap.items()))):
        if before >= 0:
            return float(small * (large / small) ** (before / (before - after)))
    return float(gap.index[0])


def compare(first: pd.DataFrame, second: pd.DataFrame, value: str = "cpu_seconds") -> Ratio:
    """The mean of one case's repetitions over another's, with its 95% interval and a verdict."""
    one_machine(pd.concat([first, second]))
    return estimate(first, value).over(estimate(second, value))


def speedups(
    rows: pd.DataFrame, reference: str = "phe-carbon", value: str = "cpu_seconds"
) -> pd.DataFrame:
    """Each other implementation's CPU time over `reference`'s. A timeout gives a lower bound.

    `verdict` calls the other one "slower" or "faster" only if the ratio's 95% interval leaves
    out 1, and otherwise says "too close to call". `value="seconds"` compares wall time.
    """
    case = ["environment", "study", "scheme", "variant", "security", "operation", "size"]
    table = with_estimates(with_distinct_environments(rows), value, ["implementation", *case])
    ours = table.loc[table["implementation"] == reference, [*case, "mean", "estimate"]]
    joined = table[table["implementation"] != reference].merge(
        ours.rename(columns={"mean": "reference_seconds", "estimate": "reference"}), on=case
    )
    joined = joined[joined["reference_seconds"] > 0]
    ratios = [
        row.estimate.over(row.reference)
        if row.n
        else Ratio(row.at_least / row.reference.mean, row.at_least / row.reference.high, math.nan)
        for row in joined.itertuples()
    ]
    shown = ["implementation", *case, "n", "seconds", "reference_seconds", "ratio", "lower_bound"]
    return joined.assign(
        seconds=joined["mean"].fillna(joined["at_least"]),
        ratio=[each.ratio for each in ratios],
        lower_bound=joined["mean"].isna(),
        ratio_low=[each.low for each in ratios],
        ratio_high=[each.high for each in ratios],
        verdict=[each.verdict for each in ratios],
    ).dropna(subset="ratio")[[*shown, "ratio_low", "ratio_high", "verdict"]]


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def scaling_exponent(bits: pd.Series, seconds: pd.Series) -> float:
    """The k in seconds ~ bits^k, by least squares on logarithms. NaN with under two sizes."""
    known = bits.notna() & (seconds > 0)
    if bits[known].nunique() < 2:
        return float("nan")
    return float(np.polyfit(np.log(bits[known]), np.log(seconds[known]), 1)[0])
