"""Mean, median, standard deviation, 95% t-interval and CV. Nothing is trimmed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from carbon_model.checks import Quantity
from phe_carbon.bench.cases import LABELS


def half_width(std: Quantity, count: Quantity) -> Quantity:
    """Half of the 95% t-interval of a mean."""
    return stdtrit(count - 1.0, 0.975) * std / np.sqrt(count)


def summarize(
    rows: pd.DataFrame, value: str = "seconds", by: Sequence[str] = ("environment", *LABELS)
) -> pd.DataFrame:
    """One row for each group, from its `ok` repetitions.

    A group with none keeps its row. Where its operation was stopped, `at_least` is the timeout.
    """
    stopped = rows["detail"] == "stopped during run"
    prepared = rows.assign(
        sample=rows[value].where(rows["status"] == "ok").astype(float),
        at_least=rows["timeout_seconds"].where(stopped).astype(float),
    )
    shuffled = rows["order"].eq("shuffled").any()  # then the file's order means nothing
    table = prepared.groupby(list(by), sort=bool(shuffled), dropna=False).agg(
        bits=("bits", "median"),
        bytes=("bytes", "median"),
        peak_memory_mb=("peak_memory_mb", "max"),
        n=("sample", "count"),
        **{name: ("sample", name) for name in ("mean", "median", "std", "min", "max")},
        at_least=("at_least", "max"),
    )
    margin = half_width(table["std"], table["n"])
    return table.assign(
        ci_low=table["mean"] - margin,
        ci_high=table["mean"] + margin,
        cv_percent=100 * table["std"] / table["mean"],
    ).reset_index()
