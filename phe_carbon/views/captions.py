"""The words around a table or a figure: its title, caption, source and description."""

import html
import re
import textwrap
from typing import Any

Figure = dict[str, Any]  # plotly's `data` and `layout`

_TITLE_LETTERS, _SOURCE_LETTERS = 100, 150  # in a line of an exported figure
_LINE_PIXELS = 21


def small_print(*lines: str) -> str:
    text = "<br>".join(map(html.escape, filter(None, lines)))
    classes = "phe-source tex2jax_ignore mathjax_ignore"
    return text and f'<p class="{classes}" style="opacity:.75;font-size:13px">{text}</p>'


def captioned_table(table_html: str, caption: str, source: str) -> str:
    heading = f'<p class="phe-caption"><b>{html.escape(caption)}</b></p>' * bool(caption)
    return heading + table_html + small_print(source)


def plain_text(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup.replace("<br>", " ")))


def title_and_credit(figure: Figure) -> tuple[str, str]:
    """As plain text. A chart that knows its own source has it in small type under the title."""
    title, _, credit = figure["layout"].get("title", {}).get("text", "").partition("<br><sub>")
    return plain_text(title), plain_text(credit)


def titled(figure: Figure, source: str = "") -> Figure:
    """With its title wrapped and its source beneath that, and taller by the lines that they add.

    plotly wraps no text, and cuts off what is too long.
    """
    layout, (title, credit) = figure["layout"], title_and_credit(figure)

    def wrapped(text: str, letters: int) -> list[str]:
        return [html.escape(line, quote=False) for line in textwrap.wrap(text, letters)]

    lines = wrapped(title, _TITLE_LETTERS) or [""]
    lines += [
        f"<sub>{line}</sub>" for line in wrapped(f"{credit} {source}".strip(), _SOURCE_LETTERS)
    ]
    margin = layout.get("template", {}).get("layout", {}).get("margin", {}) | layout.get(
        "margin", {}
    )
    added = _LINE_PIXELS * (len(lines) - 1) - _title_pixels(layout)
    return figure | {
        "layout": layout
        | {
            # plotly anchors one line by its top, and several by the first one's baseline.
            "title": {"text": "<br>".join(lines), "pad": {"t": 26 if lines[1:] else 14}},
            "margin": margin | {"t": margin.get("t", 100) + added},
            "height": layout.get("height", 450) + added,
            "meta": {"title_pixels": _title_pixels(layout) + added},
        }
    }


def _title_pixels(layout: dict[str, Any]) -> int:
    """The room that an earlier call of `titled` made."""
    return layout.get("meta", {}).get("title_pixels", 0)


def description(figure: Figure) -> str:
    """Alternative text: the finding, what the axes measure, and the series."""
    layout = figure["layout"]
    axes = (
        plain_text(axis.get("title", {}).get("text", ""))
        for name, axis in layout.items()
        if name.startswith(("xaxis", "yaxis"))
    )
    series = (plain_text(trace.get("name", "")) for trace in figure["data"])
    parts = [f"Chart: {title_and_credit(figure)[0].rstrip('.')}."]
    for label, names in (("Axes", axes), ("Series", series)):
        if listed := "; ".join(dict.fromkeys(filter(None, names))):
            parts.append(f"{label}: {listed}.")
    return " ".join(parts)
