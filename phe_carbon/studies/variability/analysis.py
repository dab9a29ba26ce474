"""Table 18's intervals, and whether the order of repetitions matters."""

import math

import pandas as pd
from scipy.stats import mannwhitneyu

from phe_carbon.results.sources import published
from phe_carbon.results.statistics import half_width

_REPETITIONS = 30


def table18() -> pd.DataFrame:
    """As published, with each interval recomputed from its mean and standard deviation."""
    table = published("table18-variability")
    table.index = (table.pop("scheme") + " " + table.pop("variant")).rename("configuration")
    margin = half_width(table["std_s"], _REPETITIONS)
    table["recomputed low"] = table["mean_s"] - margin
    table["recomputed high"] = table["mean_s"] + margin
    return table


def compare_orders(rows: pd.DataFrame) -> pd.DataFrame:
    """Each configuration's two medians, and the rank test's chance `p` of so large a difference."""

    def compare(group: pd.DataFrame) -> pd.Series:
        first, second = (
            group.loc[group["order"] == order, "seconds"] for order in ("sequential", "shuffled")
        )
        return pd.Series(
            {
                "sequential median (s)": first.median(),
                "shuffled median (s)": second.median(),
                "ratio": second.median() / first.median(),
                "p": mannwhitneyu(first, second).pvalue if len(first) and len(second) else math.nan,
            }
        )

    timed = rows[rows["status"] == "ok"]
    configuration = (timed["scheme"] + " " + timed["variant"]).rename("configuration")
    groups = timed.groupby(["implementation", configuration], sort=False)
    return groups[["order", "seconds"]].apply(compare)
