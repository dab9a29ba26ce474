"""Any results as a chart, and the paper's timing tables."""

import pandas as pd
import plotly.graph_objects as go

from phe_carbon.results.sources import with_distinct_environments
from phe_carbon.results.statistics import summarize
from phe_carbon.views.charts import dot_chart
from phe_carbon.views.tables import duration


def _joined(table: pd.DataFrame, first: str, others: dict[str, str]) -> pd.Series:
    """`first`, then whichever of the `others` tell rows apart, each in its format."""
    label = table[first].astype(str)
    for name, pattern in others.items():
        if table[name].nunique() > 1:
            label = label + " " + table[name].map(pattern.format)
    return label.str.strip()


def timing_chart(rows: pd.DataFrame, title: str = "Time for one operation (measured)") -> go.Figure:
    """A plotly figure of any results: each case's mean time, and its range."""
    table = summarize(with_distinct_environments(rows)).dropna(subset="mean")
    if table.empty:
        raise ValueError("these results have no timings to draw")
    table["label"] = _joined(
        table, "scheme", {"variant": "{}", "security": "({}-bit)", "size": "×{:,}"}
    )
    table["series"] = _joined(table, "implementation", {"environment": "on {}"})
    return dot_chart(
        table,
        "mean",
        "label",
        "seconds (mean, with range)",
        title,
        series="series",
        facet="operation",
        low="min",
        high="max",
    )


def side_by_side(series: pd.DataFrame) -> pd.DataFrame:
    """Rows of `three_series` at one level, as text: '> 10 s' where an operation timed out."""
    stopped = series["at_least"].map(lambda limit: f"> {duration(limit)}", na_action="ignore")
    cells = series.assign(
        text=series["seconds"]
        .map(duration, na_action="ignore")
        .astype(object)
        .combine_first(stopped.astype(object))
    )
    key = ["scheme", "series"]
    table = cells.pivot_table(
        index=key, columns="operation", values="text", aggfunc="first", sort=False
    )
    table = table.reindex(columns=["keygen", "encrypt", "decrypt", "operation"]).rename(
        columns={"operation": "combine"}
    )
    table.insert(0, "key bits", cells.groupby(key)["bits"].median())
    schemes = list(series["scheme"].unique())
    return table.sort_index(
        level=0, sort_remaining=False, key=lambda names: names.map(schemes.index)
    )
