"""Any results as a chart, the paper's timing tables, the waterfall, and ratios to peers."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from phe_carbon.results.sources import with_distinct_environments
from phe_carbon.results.statistics import summarize
from phe_carbon.views.charts import dot_chart, log_axis
from phe_carbon.views.tables import duration
from phe_carbon.views.theme import MUTED, PALETTE, TEMPLATE, chart_text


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


def waterfall_chart(seconds: pd.DataFrame, title: str) -> go.Figure:
    """A panel for each row. A bar leads from the time before a column's stage to that after it."""
    rows = (len(seconds) + 1) // 2
    figure = make_subplots(
        rows,
        2,
        subplot_titles=list(map(chart_text, seconds.index)),
        shared_yaxes=True,
        horizontal_spacing=0.04,
        vertical_spacing=0.28 / rows,
    )
    figure.update_annotations(font_size=14)
    explained: set[str] = set()
    for at, (_, times) in enumerate(seconds.iterrows()):
        place, step = {"row": at // 2 + 1, "col": at % 2 + 1}, times.diff()
        for name, colour, moved in (
            ("the stage saves time", PALETTE[0], -step[step < 0]),
            ("the stage costs time", PALETTE[5], step[step > 0]),
        ):
            figure.add_bar(
                y=list(moved.index),
                x=moved.tolist(),
                base=times.rolling(2).min()[moved.index].tolist(),
                orientation="h",
                width=0.7,
                marker_color=colour,
                name=name,
                legendgroup=name,
                showlegend=len(moved) > 0 and name not in explained,
                hoverinfo="skip",
                **place,
            )
            explained |= {name} if len(moved) else set()
        timed = times[step != 0].dropna()
        figure.add_scatter(
            y=list(timed.index),
            x=timed.tolist(),
            mode="markers+text",
            text=list(map(duration, timed)),
            textposition=["middle left" if step[s] < 0 else "middle right" for s in timed.index],
            textfont_size=11,
            marker={"color": MUTED, "size": 6},
            hoverinfo="text+y",
            showlegend=False,
            **place,
        )
    times = seconds.stack()
    span = np.log10([times.min() / 12, times.max() * 12]).tolist()
    # plotly takes an empty set of bars for upright ones, and would drop that panel's grid.
    figure.update_xaxes(**log_axis(times), range=span, showgrid=True)
    figure.update_xaxes(title_text="CPU seconds to encrypt and decrypt one value", row=rows)
    stages = list(seconds.columns)
    figure.update_yaxes(
        categoryorder="array", categoryarray=stages, range=[len(stages) - 0.5, -0.5], showgrid=False
    )
    height = 150 + rows * (60 + 19 * len(stages))
    return figure.update_layout(
        template=TEMPLATE, title_text=title, height=height, barmode="overlay"
    )


def peers_chart(ratios: pd.DataFrame, title: str) -> go.Figure:
    """Rows of `against_peers`, with a line where the two libraries are level."""
    panel = ratios["scheme"] + ratios["security"].map(" ({}-bit security)".format)
    figure = dot_chart(
        ratios.assign(panel=panel),
        "ratio",
        "work",
        "times phe's CPU time",
        title,
        series="peer",
        facet="panel",
        low="low",
        high="high",
    )
    return figure.add_vline(1, line={"dash": "dot", "color": MUTED, "width": 1.5})
