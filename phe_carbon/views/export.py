"""Figures as files."""

from importlib.util import find_spec
from pathlib import Path

import plotly.graph_objects as go

FIGURE_FORMATS = ("html", "png", "svg", "pdf")
WIDTH_PIXELS = 900


def check_figure_format(kind: str) -> str:
    if kind not in FIGURE_FORMATS:
        raise ValueError(f"a figure's format must be one of {', '.join(FIGURE_FORMATS)}")
    if kind != "html" and not find_spec("kaleido"):
        raise ValueError(
            f"{kind} figures need Chromium and the kit's `figures` extra; html needs neither"
        )
    return kind


def save_figure(figure: go.Figure, path: Path, plotly_script: str | bool = True) -> None:
    """`plotly_script` is where an HTML file finds plotly.js; by default, inside itself."""
    if check_figure_format(path.suffix.lstrip(".").lower()) == "html":
        figure.write_html(path, include_plotlyjs=plotly_script)
    else:
        figure.write_image(path, width=WIDTH_PIXELS, scale=2)
