"""Charts of places. Each holds figures of one basis, and states their source and years."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale
from plotly.subplots import make_subplots

from carbon_model.reference import FOLDER
from phe_carbon.views.tables import number
from phe_carbon.views.theme import PALETTE, RULE, SCALE, TEMPLATE, chart_text

_EDGES_G_PER_KWH = (0, 100, 200, 350, 500, 700)
_BAR_PIXELS = 17


def _credited(title: str, places: pd.DataFrame) -> str:
    bases = places["basis"].unique()
    if len(bases) > 1:
        raise ValueError(f"{' and '.join(bases)} figures cannot be ranked together; keep one basis")
    # After a comma, a source says which area or copy its figure is from.
    sources = " and ".join(places["source"].str.partition(",")[0].unique())
    counts = places["year"].value_counts().sort_index(ascending=False)
    years = ", ".join(f"{year:.0f} ({n})" for year, n in counts.items())
    when = f"Places by year: {years}" if len(counts) > 1 else f"Year: {counts.index[0]:.0f}"
    credit = f"Basis: {bases[0]}. Grid figures: {sources}. {when}."
    return f"{chart_text(title)}<br><sub>{chart_text(credit)}</sub>"


def place_ranking(places: pd.DataFrame, column: str, axis: str, title: str) -> go.Figure:
    """Bars of `column` from the lowest, running down two panels on one scale.

    `places` has `label`, `basis`, `source` and `year`. A bar of an unusual year says so.
    """
    ranked = places.sort_values([column, "label"])
    usual_year, rows = ranked["year"].mode()[0], -(-len(ranked) // 2)
    figure = make_subplots(cols=2, horizontal_spacing=0.33)
    for panel, half in enumerate((ranked.iloc[:rows], ranked.iloc[rows:]), start=1):
        figure.add_bar(
            x=half[column].tolist(),
            y=list(map(chart_text, half["label"])),
            text=[
                number(value) if year == usual_year else f"{number(value)} ({year:.0f})"
                for value, year in zip(half[column], half["year"], strict=True)
            ],
            hovertext=list(map(chart_text, half["source"])),
            hoverinfo="y+text",
            orientation="h",
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            marker_color=PALETTE[0],
            row=1,
            col=panel,
        )
    figure.update_xaxes(title_text=axis, range=[0, 1.1 * ranked[column].max()])
    figure.update_yaxes(type="category", range=[rows - 0.5, -0.5], showgrid=False)
    return figure.update_layout(
        template=TEMPLATE,
        title_text=_credited(title, places),
        title_pad_t=24,
        font_size=11,
        showlegend=False,
        height=130 + _BAR_PIXELS * rows,
    )


def world_map(countries: pd.DataFrame, title: str) -> go.Figure:
    """`countries` has `name`, `grid_g_per_kwh`, `basis`, `source` and `year`, by three-letter code.

    The outlines are the kit's own, since plotly's maps download theirs.
    """
    outlines = json.loads((FOLDER / "country-outlines.json").read_text())
    bands = pd.Series(np.digitize(countries["grid_g_per_kwh"], _EDGES_G_PER_KWH), countries.index)
    ends = [f"–{edge}" for edge in _EDGES_G_PER_KWH[1:]] + [" or more"]
    names = [
        "no figure",
        *(f"{edge}{end}" for edge, end in zip(_EDGES_G_PER_KWH, ends, strict=True)),
    ]
    colours = [RULE, *sample_colorscale(SCALE, len(_EDGES_G_PER_KWH))]
    figure = go.Figure()
    for band, (name, colour) in enumerate(zip(names, colours, strict=True)):
        rings = [
            ring for code, shape in outlines.items() if bands.get(code, 0) == band for ring in shape
        ]
        x, y = ([value for ring in rings for value in (*ring[start::2], None)] for start in (0, 1))
        line = {"color": "white", "width": 0.4}
        figure.add_scatter(
            x=x,
            y=y,
            mode="lines",
            fill="toself",
            fillcolor=colour,
            line=line,
            name=name,
            hoverinfo="skip",
        )

    drawn = countries[countries.index.isin(list(outlines))]
    centres = np.array(
        [np.reshape(max(outlines[code], key=len), (-1, 2)).mean(axis=0) for code in drawn.index]
    )
    notes = [
        f"{chart_text(row.name)}: {row.grid_g_per_kwh:.0f} g/kWh in {row.year:.0f}"
        for row in drawn.itertuples()
    ]
    figure.add_scatter(
        x=centres[:, 0].tolist(),
        y=centres[:, 1].tolist(),
        mode="markers",
        opacity=0,
        text=notes,
        hoverinfo="text",
        showlegend=False,
    )
    figure.update_xaxes(visible=False, range=[-170, 180]).update_yaxes(
        visible=False, scaleanchor="x", scaleratio=1.15
    )
    return figure.update_layout(
        template=TEMPLATE,
        title_text=_credited(title, countries),
        title_pad_t=24,
        legend_title_text="g CO₂e/kWh",
        height=500,
        margin={"t": 60, "b": 30},
    )
