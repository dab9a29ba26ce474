"""Tables as HTML, text, CSV and LaTeX. In each, a label stays text."""

import html
import re
from collections.abc import Mapping, Sequence
from functools import singledispatch
from itertools import zip_longest
from numbers import Real
from typing import Any
from urllib.parse import quote

import pandas as pd

from phe_carbon.results.columns import as_text
from phe_carbon.views.latex import SUPERSCRIPTS, Column, fitted_table
from phe_carbon.views.theme import display_name

_CELL_STYLE = "padding:2px 9px;line-height:1.4"
_EXPONENT = re.compile(r"(?<![\w.])(\d(?:\.\d+)?)e(?:\+|(-))0?(\d\d?)(?!\w)")
_RAISED = str.maketrans("0123456789-", SUPERSCRIPTS)
_QUANTITY = re.compile(r"([<>≥≤≈±+−-] ?)?[\d.,]+(e[-+]\d+)? ?\S{0,3}|–")
_UNITS = {"g_per_kwh": "g/kWh", "seconds": "s", "percent": "%", "kwh": "kWh", "wh": "Wh"}
_UNITS |= {"mg": "mg", "kg": "kg", "g": "g", "w": "W", "ms": "ms", "mb": "MB", "gb": "GB"}


@singledispatch
def number(value: float, digits: int = 3) -> str:
    """About `digits` significant digits, without an exponent where that reads well."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value:.{digits}g}"


def typeset(text: str) -> str:
    """7.93e-05 is 7.93×10⁻⁵."""
    return _EXPONENT.sub(lambda e: f"{e[1]}×10{((e[2] or '') + e[3]).translate(_RAISED)}", text)


def duration(seconds: float) -> str:
    unit, size = next(
        (pair for pair in (("s", 1), ("ms", 1e-3)) if seconds >= pair[1]), ("µs", 1e-6)
    )
    return f"{number(seconds / size)} {unit}"


def _text(value: Any, digits: int) -> str:
    if pd.isna(value):
        return "–"
    if pd.api.types.is_bool(value):
        return "✓" if value else "–"
    return number(float(value), digits) if isinstance(value, Real) else display_name(value)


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


def in_words(table: pd.DataFrame, headings: Mapping[Any, str]) -> pd.DataFrame:
    """With `headings` as its column and index names. Other code names lose their underscores."""
    names = {*table.index.names, *table.columns.names}
    names |= {name for at in range(table.columns.nlevels) for name in table.columns.unique(at)}
    if unknown := [name for name in headings if name not in names]:
        raise ValueError(f"headings names {unknown}, but the table has no such columns")

    def heading(name: Any) -> Any:
        if name in headings or not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)+", str(name)):
            return headings.get(name, name)
        for suffix, unit in _UNITS.items():
            if name.endswith(f"_{suffix}"):
                name = name.removesuffix(suffix) + f"({unit})"
                break
        return re.sub(r"\bcpu\b", "CPU", name.replace("_", " "))

    return table.rename(columns=heading).rename_axis(index=list(map(heading, table.index.names)))


def _cells(table: pd.DataFrame, digits: int = 3) -> tuple[list[str], list[bool], list[list[str]]]:
    """The headings, which columns are set to the right, and the rows."""
    table = flattened(table)
    rows = [[_text(value, digits) for value in row] for row in table.itertuples(index=False)]
    numeric = [
        pd.api.types.is_numeric_dtype(kind) or all(_QUANTITY.fullmatch(row[at]) for row in rows)
        for at, kind in enumerate(table.dtypes)
    ]
    return (
        [display_name(name) if name != "operation" else name for name in table.columns],
        numeric,
        rows,
    )


def to_html(table: pd.DataFrame, links: Sequence[str] = (), digits: int = 3) -> str:
    """`links` are the files that the rows' first cells lead to."""
    headings, numeric, rows = _cells(table, digits)

    def line(tag: str, cells: list[str], link: str | None = None) -> str:
        cells = [html.escape(typeset(cell)) for cell in cells]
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


def to_latex(
    table: pd.DataFrame, caption: str = "", source: str = "", label: str = "", digits: int = 3
) -> str:
    """A `tabular` for the booktabs package, wrapped or split to fit the width of a page.

    With a `caption` it is a numbered table, labelled `tab:<label>`, with its `source` underneath.
    """
    headings, numeric, rows = _cells(table, digits)
    columns = [
        Column(list(map(typeset, cells)), right)
        for *cells, right in zip(headings, *rows, numeric, strict=True)
    ]
    # The fewest leading columns that tell the rows apart.
    keys = next((n for n in range(1, 5) if len({tuple(row[:n]) for row in rows}) == len(rows)), 1)
    return fitted_table(columns, keys, typeset(caption), source, label)


def to_csv(table: pd.DataFrame) -> str:
    """Unrounded."""
    return (
        flattened(table)
        .map(as_text)
        .rename(columns=as_text)
        .to_csv(index=False, lineterminator="\n")
    )
