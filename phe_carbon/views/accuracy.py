"""How close estimates came to real runs."""

import pandas as pd
import plotly.graph_objects as go

from phe_carbon.advisor.cost import WORST_ERROR_PERCENT
from phe_carbon.views.theme import MUTED, PALETTE, TEMPLATE, chart_text


def accuracy_chart(compared: pd.DataFrame, title: str) -> go.Figure:
    """Each job's predicted time and interval, as a share of what it really took."""
    compared = compared.sort_values("error_percent")
    labels = [
        f"{row.job.rpartition(' ')[0]}: {chart_text(row.scheme)}, {row.security} bits"
        for row in compared.itertuples()
    ]
    compared = compared.assign(place=range(len(compared)))
    figure = go.Figure()
    steady, within = compared["steady"], compared["within_interval"]
    for jobs, name, colour, symbol in (
        (compared[steady & within], "inside the 95% interval", PALETTE[0], "circle"),
        (compared[steady & ~within], "outside it", PALETTE[5], "x"),
        (compared[~steady], "the machine's speed had changed", MUTED, "circle-open"),
    ):
        up, down = (
            100 * (jobs[end] - jobs["predicted_seconds"]).abs() / jobs["measured_seconds"]
            for end in ("high_seconds", "low_seconds")
        )
        figure.add_scatter(
            x=jobs["error_percent"].tolist(),
            y=jobs["place"].tolist(),
            error_x={"array": up.tolist(), "arrayminus": down.tolist(), "thickness": 1, "width": 0},
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 8},
            name=name,
            customdata=jobs[["predicted_seconds", "measured_seconds"]].to_numpy().tolist(),
            hovertemplate="predicted %{customdata[0]:.2f} s, measured %{customdata[1]:.2f} s",
        )
    solid = {"color": MUTED, "width": 1}
    dotted = solid | {"dash": "dot"}
    for percent in (-WORST_ERROR_PERCENT, 0, WORST_ERROR_PERCENT):
        figure.add_vline(percent, line=dotted if percent else solid)
    figure.add_scatter(
        x=[None], y=[None], mode="lines", line=dotted, name=f"target: ±{WORST_ERROR_PERCENT}%"
    )
    figure.update_xaxes(title_text="error of the predicted CPU time", ticksuffix="%")
    figure.update_yaxes(
        tickvals=compared["place"].tolist(),
        ticktext=labels,
        tickfont={"size": 11},
        range=[-1, len(labels)],
        showgrid=False,
        zeroline=False,
    )
    return figure.update_layout(template=TEMPLATE, title_text=title, height=170 + 16 * len(labels))
