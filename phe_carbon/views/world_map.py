"""A world map that needs no network: plotly's own maps download their outlines."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from carbon_model.reference import FOLDER
from phe_carbon.views.theme import RULE, SCALE, TEMPLATE, chart_text

_EDGES_G_PER_KWH = (0, 100, 200, 350, 500, 700)


def world_map(countries: pd.DataFrame, title: str) -> go.Figure:
    """`countries` has `name` and `grid_g_per_kwh`, indexed by three-letter code."""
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
        f"{chart_text(row.name)}: {row.grid_g_per_kwh:.0f} g/kWh" for row in drawn.itertuples()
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
        title_text=title,
        legend_title_text="g CO₂e/kWh",
        height=500,
        margin={"t": 40, "b": 30},
    )
