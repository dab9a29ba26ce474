"""Figures as files."""

import base64
import gzip
import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import jinja2
import plotly.graph_objects as go
import plotly.io
from plotly.offline import get_plotlyjs

from phe_carbon.views.captions import Figure, description, title_and_credit, titled

FIGURE_FORMATS = ("html", "png", "svg", "pdf")
WIDTH_PIXELS = 900


@cache
def _packed_plotly() -> str:
    return base64.b64encode(gzip.compress(get_plotlyjs().encode(), 5, mtime=0)).decode()


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["packed_plotly"] = _packed_plotly


def check_figure_format(kind: str) -> str:
    if kind not in FIGURE_FORMATS:
        raise ValueError(f"a figure's format must be one of {', '.join(FIGURE_FORMATS)}")
    if kind != "html" and not find_spec("kaleido"):
        raise ValueError(
            f"{kind} figures need Chromium and the kit's `figures` extra; html needs neither"
        )
    return kind


def figure_file(figure: Figure, kind: str) -> bytes:
    """The content of a file of this kind. An HTML file needs no other file, and no network."""
    if check_figure_format(kind) != "html":
        height = figure["layout"]["height"]
        return plotly.io.to_image(figure, kind, WIDTH_PIXELS, height, scale=2)
    words = {"title": title_and_credit(figure)[0], "alt": description(figure)}
    page = TEMPLATES.get_template("figure.html")
    return page.render(figure=figure, width=WIDTH_PIXELS, **words).encode()


def save_figure(figure: go.Figure, path: Path, source: str = "") -> None:
    drawn = titled(json.loads(plotly.io.to_json(figure)), source)
    path.write_bytes(figure_file(drawn, path.suffix.lstrip(".").lower()))
