"""Tables as HTML, text, CSV and LaTeX. In each, a label stays text."""

import html
from collections.abc import Sequence
from itertools import zip_longest
from numbers import Real
from typing import Any
from urllib.parse import quote

import pandas as pd

from phe_carbon.results.columns import as_text
from phe_carbon.views.theme import display_name

_CELL_STYLE = "padding:2px 9px;line-height:1.4"
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
    }
    | {
        "–": "--",
        "×": r"$\times$",
        "µ": r"$\mu$",
        "₂": "$_2$",
        "±": r"$\pm$",
        "≥": r"$\geq$",
        "✓": "yes",
    }
)


def number(value: float) -> str:
    """About three significant digits, without an exponent where that reads well."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def duration(seconds: float) -> str:
    unit, size = next(
        (pair for pair in (("s", 1), ("ms", 1e-3)) if seconds >= pair[1]), ("µs", 1e-6)
    )
    return f"{number(seconds / size)} {unit}"


def _text(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "✓" if value else "–"
    return number(float(value)) if isinstance(value, Real) else display_name(value)


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """One row of headings, with a meaningful index as ordinary columns."""
    if table.columns.nlevels > 1:
        table = table.set_axis(
            [", ".join(map(display_name, parts)) for parts in table.columns], axis=1
        )
    if table.index.nlevels == 1 and table.index.name is None:
        if pd.api.types.is_integer_dtype(table.index):
            return table
        table = table.rename_axis(" ")
    return table.reset_index()


def _cells(table: pd.DataFrame) -> tuple[list[str], list[bool], list[list[str]]]:
    table = flattened(table)
    numeric = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    rows = [list(map(_text, row)) for row in table.itertuples(index=False)]
    return (
        [display_name(name) if name != "operation" else name for name in table.columns],
        numeric,
        rows,
    )


def to_html(table: pd.DataFrame, links: Sequence[str] = ()) -> str:
    """`links` are the files that the rows' first cells lead to."""
    headings, numeric, rows = _cells(table)

    def line(tag: str, cells: list[str], link: str | None = None) -> str:
        cells = list(map(html.escape, cells))
        if link:
            cells[0] = f'<a href="{quote(link)}">{cells[0]}</a>'
        styled = (
            f'<{tag} style="text-align:{"right" if right else "left"};{_CELL_STYLE}">{cell}</{tag}>'
            for cell, right in zip(cells, numeric, strict=True)
        )
        return f"<tr>{''.join(styled)}</tr>"

    body = "".join(line("td", row, link) for row, link in zip_longest(rows, links))
    head, classes = line("th", headings), "dataframe tex2jax_ignore mathjax_ignore"
    return f'<table class="{classes}"><thead>{head}</thead><tbody>{body}</tbody></table>'


def to_text(table: pd.DataFrame) -> str:
    headings, numeric, rows = _cells(table)
    lines = [["".join(filter(str.isprintable, cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            (cell.rjust if right else cell.ljust)(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in lines
    )


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    headings, numeric, rows = _cells(table)
    head, *body = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in (headings, *rows)
    )
    columns = "".join("r" if right else "l" for right in numeric)
    return "\n".join(
        [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            head,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            "",
        ]
    )


def to_csv(table: pd.DataFrame) -> str:
    """Unrounded."""
    return (
        flattened(table)
        .map(as_text)
        .rename(columns=as_text)
        .to_csv(index=False, lineterminator="\n")
    )
