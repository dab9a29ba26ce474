"""The chart forms that the notebooks share. Times span decades, so most use log axes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from phe_carbon.views.tables import duration, number, typeset
from phe_carbon.views.theme import (
    INK,
    MUTED,
    PALETTE,
    RULE,
    SCALE,
    TEMPLATE,
    chart_text,
    scheme_colour,
    series_styles,
)

_HALO = ", ".join(["0 0 2px white"] * 6)  # keeps text readable where a line runs through it


def _label(value: float) -> str:
    return typeset(number(value))


def _groups(table: pd.DataFrame, column: str | None) -> list[tuple[Any, pd.DataFrame]]:
    return list(table.groupby(column, sort=False)) if column else [("", table)]


def _panels(
    table: pd.DataFrame, facet: str | None, **options: Any
) -> tuple[go.Figure, Iterator[tuple[dict[str, int], pd.DataFrame]], int]:
    groups = _groups(table, facet)
    columns = 2 if len(groups) > 1 else 1
    rows = max(1, math.ceil(len(groups) / columns))
    titles = [chart_text(name).replace("_", " ") for name, _ in groups] if facet else None
    figure = make_subplots(
        rows, columns, subplot_titles=titles, vertical_spacing=0.3 / rows, **options
    )
    figure.update_annotations(font_size=14)
    places = ({"row": at // columns + 1, "col": at % columns + 1} for at in range(len(groups)))
    return figure, zip(places, (group for _, group in groups), strict=True), rows


def log_axis(values: pd.Series) -> dict[str, Any]:
    """At most about five labelled decades, and plain numbers where the range is narrow."""
    values = values[values > 0]
    decades = math.log10(values.max() / values.min()) if len(values) else 0
    if decades < 2.5 and len(values):
        powers = range(
            math.floor(math.log10(values.min())), math.ceil(math.log10(values.max())) + 1
        )
        digits = (1, 3) if decades > 1.5 else (1, 2, 5) if decades > 0.6 else range(1, 10)
        ticks = [digit * 10.0**power for power in powers for digit in digits]
        # `number` changes notation at 0.0001, and one axis should keep to one.
        labels = [typeset(f"{tick:.0e}") if ticks[0] < 1e-4 else _label(tick) for tick in ticks]
        return {"type": "log", "tickvals": ticks, "ticktext": labels}
    return {"type": "log", "exponentformat": "power", "dtick": max(1, math.ceil(decades / 6))}


def _offset(name: Any, names: list[Any]) -> float:
    """Series that share a line sit a little apart, so that equal values stay visible."""
    return 0.2 * (names.index(name) - (len(names) - 1) / 2) * min(1, 3 / len(names))


def dot_chart(
    table: pd.DataFrame,
    value: str,
    label: str,
    axis: str,
    title: str,
    *,
    series: str | None = None,
    facet: str | None = None,
    low: str | None = None,
    high: str | None = None,
    mark: tuple[float, str] | None = None,
    log: bool = True,
) -> go.Figure:
    """One line of dots for each label. Colour shows the scheme, and shape the series."""
    table = table.dropna(subset=value)
    figure, panels, rows = _panels(table, facet, shared_yaxes=True, horizontal_spacing=0.05)
    labels, names = list(table[label].unique()), [name for name, _ in _groups(table, series)]
    by_scheme, styles = all(map(scheme_colour, labels)), series_styles(names)
    for place, panel in panels:
        sharing = {
            each: [name for name in names if not series or name in set(line[series])]
            for each, line in _groups(panel, label)
        }
        for name, part in _groups(panel, series):
            at = names.index(name)
            marker = {
                "size": 10,
                "symbol": styles[name][0],
                "color": styles[name][1],
                "line": {"width": 1, "color": "white"},
            }
            if by_scheme:
                marker["color"] = list(map(scheme_colour, part[label]))
            dots = go.Scatter(
                x=part[value].tolist(),
                y=[labels.index(each) + _offset(name, sharing[each]) for each in part[label]],
                mode="markers",
                marker=marker,
                cliponaxis=False,
                name=chart_text(name),
                text=list(map(chart_text, part[label])),
                hovertemplate="%{text}: %{x:.3g}",
                legendgroup=str(at),
                showlegend=False,
            )
            if low and high:
                dots.error_x = {
                    "array": (part[high] - part[value]).tolist(),
                    "arrayminus": (part[value] - part[low]).tolist(),
                    "color": MUTED,
                    "thickness": 1.2,
                    "width": 3,
                }
            figure.add_trace(dots, **place)
        figure.update_xaxes(
            title_text=axis, **(log_axis(panel[value]) if log else {"rangemode": "tozero"}), **place
        )
    for at, name in enumerate(names if series else []):
        marker = {
            "size": 10,
            "symbol": styles[name][0],
            "color": MUTED if by_scheme else styles[name][1],
        }
        figure.add_scatter(
            x=[None],
            y=[None],
            mode="markers",
            marker=marker,
            name=chart_text(name),
            legendgroup=str(at),
        )
    if mark:
        figure.update_xaxes(range=[0, 1.05 * max(mark[0], table[value].max())])
        line = {"dash": "dot", "color": MUTED, "width": 1.5}
        figure.add_scatter(
            x=[mark[0]] * 2, y=[-0.5, len(labels) - 0.5], mode="lines", line=line, name=mark[1]
        )
    figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=list(map(chart_text, labels)),
        range=[len(labels) - 0.4, -0.6],
        zeroline=False,
    )
    height = 110 + rows * (75 + (30 if series else 24) * len(labels))
    return figure.update_layout(
        template=TEMPLATE, title_text=title, height=height, showlegend=bool(series or mark)
    )


def line_chart(
    table: pd.DataFrame,
    x: str,
    y: str,
    series: str,
    x_axis: str,
    y_axis: str,
    title: str,
    *,
    facet: str | None = None,
    dash: str | None = None,
    log_x: bool = True,
    log_y: bool = True,
) -> go.Figure:
    table = table.dropna(subset=y)
    figure, panels, rows = _panels(table, facet, horizontal_spacing=0.1)
    styles, dashes = (
        series_styles(table[series].unique()),
        [name for name, _ in _groups(table, dash)],
    )
    listed = set()
    for place, panel in panels:
        for name, both in _groups(panel, series):
            for style, part in _groups(both.sort_values(x), dash):
                symbol, colour = styles[name]
                label = ", ".join(chart_text(each) for each in (name, style) if each != "")
                line = {
                    "color": scheme_colour(name) or colour,
                    "dash": ("solid", "dot", "dash")[dashes.index(style) % 3],
                }
                figure.add_scatter(
                    x=part[x].tolist(),
                    y=part[y].tolist(),
                    mode="lines+markers" if len(part) < 30 else "lines",
                    line=line,
                    marker={"symbol": symbol, "size": 7},
                    cliponaxis=False,
                    name=label,
                    legendgroup=label,
                    showlegend=label not in listed,
                    **place,
                )
                listed.add(label)
        figure.update_xaxes(title_text=x_axis, **(log_axis(panel[x]) if log_x else {}), **place)
        figure.update_yaxes(
            title_text=y_axis, **(log_axis(panel[y]) if log_y else {"rangemode": "tozero"}), **place
        )
    return figure.update_layout(template=TEMPLATE, title_text=title, height=130 + 320 * rows)


def bar_trace(
    values: pd.Series, low: pd.Series | None = None, high: pd.Series | None = None
) -> dict[str, Any]:
    """A plain dictionary, which a slider can apply faster than it could build a figure."""
    errors: dict[str, Any] = {"visible": False}
    if low is not None and high is not None:
        errors = {
            "visible": True,
            "array": (high - values).tolist(),
            "arrayminus": (values - low).tolist(),
            "color": INK,
            "thickness": 1.2,
        }
    return {
        "x": values.tolist(),
        "y": list(map(chart_text, values.index)),
        "marker": {
            "color": [scheme_colour(label) or PALETTE[0] for label in values.index],
            "opacity": 0.6 if errors["visible"] else 1,  # a dark bar would hide its whisker
        },
        "text": [] if errors["visible"] else list(map(_label, values)),
        "error_x": errors,
    }


def bar_height(values: pd.Series) -> int:
    return 130 + 28 * max(5, len(values))


def bar_chart(
    values: pd.Series,
    axis: str,
    title: str,
    low: pd.Series | None = None,
    high: pd.Series | None = None,
) -> go.Figure:
    bars = go.Bar(
        orientation="h", textposition="outside", cliponaxis=False, **bar_trace(values, low, high)
    )
    layout = {
        "xaxis": {"title": {"text": axis}, "exponentformat": "power"},
        "yaxis": {"autorange": "reversed", "type": "category"},
        "margin": {"r": 70, "t": 50},
    }
    return go.Figure(bars, layout).update_layout(
        template=TEMPLATE, title_text=title, height=bar_height(values)
    )


def heat_map(grid: pd.DataFrame, x_axis: str, y_axis: str, unit: str, title: str) -> go.Figure:
    labelled = grid.size <= 60
    cells = go.Heatmap(
        z=grid.to_numpy().tolist(),
        x=list(map(chart_text, grid.columns)),
        y=list(map(chart_text, grid.index)),
        colorscale=SCALE,
        colorbar={"title": {"text": unit}},
        text=grid.map(_label).to_numpy().tolist() if labelled else None,
        texttemplate="%{text}" if labelled else None,
    )
    figure = go.Figure(cells).update_layout(template=TEMPLATE, title_text=title, height=420)
    figure.update_xaxes(title_text=x_axis, type="category", showgrid=False)
    return figure.update_yaxes(
        title_text=y_axis, type="category", showgrid=False, autorange="reversed"
    )


def tornado_chart(swings: pd.DataFrame, base: float, axis: str, title: str) -> go.Figure:
    figure = go.Figure()
    for column, name in (
        ("at_lowest", "input at its lowest"),
        ("at_highest", "input at its highest"),
    ):
        figure.add_bar(
            x=(swings[column] - base).tolist(),
            base=base,
            y=list(map(chart_text, swings.index)),
            orientation="h",
            name=name,
            text=list(map(_label, swings[column])),
            textposition="outside",
            cliponaxis=False,
        )
    figure.update_xaxes(
        title_text=axis, range=[-0.2 * swings.max(axis=None), 1.12 * swings.max(axis=None)]
    ).update_yaxes(autorange="reversed")
    return figure.update_layout(
        template=TEMPLATE, title_text=title, barmode="overlay", height=170 + 45 * len(swings)
    )


def radar_chart(seconds: pd.DataFrame, title: str) -> go.Figure:
    """One spoke for each row and one ring for each column. A missing time leaves a gap."""
    figure, spokes = go.Figure(), list(map(chart_text, seconds.index))
    styles = series_styles(seconds.columns)
    for name, ring in seconds.where(seconds > 0).items():
        symbol, colour = styles[name]
        radii = [None if math.isnan(value) else math.log10(value) for value in ring]
        figure.add_scatterpolar(
            r=radii + radii[:1],
            theta=spokes + spokes[:1],
            mode="lines+markers",
            name=chart_text(name),
            marker={"symbol": symbol, "color": colour, "size": 7},
            text=[f"{value:.3g} s" for value in (*ring, ring.iloc[0])],
            hoverinfo="text+name",
        )
    logs = np.log10(seconds.where(seconds > 0).stack().astype(float))
    decades = list(range(math.floor(logs.min()) - 1, math.ceil(logs.max()) + 1))
    ticks = decades[:0:-2]
    radial = {
        "range": [decades[0], decades[-1]],
        "tickvals": ticks,
        "ticktext": [duration(10.0**power) for power in ticks],
        "angle": 67.5,
        "tickangle": 67.5,
        "gridcolor": RULE,
        "showline": False,
        "ticks": "",
        "tickfont": {"size": 11, "color": INK, "shadow": _HALO},
    }
    polar = {
        "bgcolor": "white",
        "radialaxis": radial,
        "angularaxis": {"gridcolor": RULE, "linecolor": RULE, "direction": "clockwise"},
    }
    below = 50 + 20 * len(seconds.columns)  # long names take a line of the legend each
    margin = {"t": 80, "b": below}
    return figure.update_layout(
        template=TEMPLATE, title_text=title, polar=polar, height=430 + below, margin=margin
    )
