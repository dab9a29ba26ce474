"""Mean times and their ratios. A case that was not timed gives NaN or no row, never an error."""

from typing import Any

import pandas as pd

from phe_carbon.results.sources import published
from phe_carbon.results.statistics import summarize


def companion_figures() -> pd.Series:
    """What the companion papers state in their prose, by name."""
    return published("companion-figures").set_index("figure")["value"]


def mean_cpu_seconds(rows: pd.DataFrame, study: str, **labels: Any) -> pd.DataFrame:
    """One row for each timed case of `study` that has these labels.

    `seconds` is the case's mean, and `each` that over its size. `number` is the one in its
    variant's name, such as the 30 of "30 features".
    """
    wanted = {"study": study, **labels}
    chosen = rows[rows[list(wanted)].eq(list(wanted.values())).all(axis=1)]
    means = summarize(chosen, "cpu_seconds").rename(columns={"mean": "seconds"})
    return means.assign(
        each=means["seconds"] / means["size"],
        number=means["variant"].str.extract(r"(\d+)")[0].astype(float),
    ).dropna(subset="seconds")


def over_twin(
    means: pd.DataFrame, name: str, twin: str, by: str | list[str], column: str = "scheme"
) -> pd.Series:
    """`name`'s time for each value over `twin`'s, in each group of `by` that has both."""
    top, bottom = (
        means[means[column] == one].groupby(by, sort=False)["each"].mean() for one in (name, twin)
    )
    return (top / bottom.reindex(top.index)).dropna()
