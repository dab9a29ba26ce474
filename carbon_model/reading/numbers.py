"""Columns of numbers with either decimal mark."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from carbon_model.reading.sheets import line_error, refuse_first

_NOT_PLAIN = re.compile(r"[^0-9.eE+-]")
_MISSING = {"", "-", "--", "—", "–", "n/a", "#n/a", "na", "nan", "null", "none"}
_MISSING |= {"nd", "unavailable", "unknown", "[n/a]", "[notsupported]"}  # RTE, smart plugs, NVIDIA


def _is_grouped(cells: pd.Series, mark: str) -> pd.Series:
    return cells.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[^\d{mark}]\d*)?")


def _decimal_mark(cells: pd.Series, separator: str, elsewhere_in_file: str | None) -> str:
    marked = {mark: cells[cells.str.contains(mark, regex=False)] for mark in ".,"}
    for mark in ".,":
        if not _is_grouped(marked[mark], mark).all():
            return mark
    # Every mark is followed by three digits: 1,050 could be either.
    if elsewhere_in_file:
        return elsewhere_in_file
    usual, other = (",", ".") if separator == ";" else (".", ",")
    if marked[other].empty:
        return usual
    raise line_error(
        cells,
        pd.concat(marked.values()).index[0],
        "could have a decimal mark or a thousands mark; pass decimal='.' or decimal=','",
    )


def parse_counts(cells: pd.Series, separator: str) -> pd.Series:
    """`parse_numbers` for a column without decimals, where any mark separates thousands."""
    if not "".join(cells.tolist()).isdigit():
        cells = cells.str.replace(r"[.,](?=\d{3}\b)(?<!^0.)", "", regex=True)
    return parse_numbers(cells, separator)


def parse_numbers(cells: pd.Series, separator: str, decimal: str | None = None) -> pd.Series:
    """Floats, with NaN where a cell is empty.

    A column from `read_sheet` carries in its `attrs` the mark that the rest of its file uses.
    """
    if decimal not in (None, ".", ","):
        raise ValueError("decimal must be '.' or ','")
    comma_possible = "," in (decimal, cells.attrs.get("decimal")) or separator == ";"
    if not comma_possible and not _NOT_PLAIN.search("".join(cells.tolist())):
        with suppress(ValueError):  # as a program writes them, which is much the commonest
            numbers = cells.where(cells != "", "nan").astype(float)
            if not np.isinf(numbers).any():
                return numbers
    text = cells.str.replace("[\\s'\u00a0\u202f]", "", regex=True).str.replace("−", "-")
    text = text[~text.str.lower().isin(_MISSING)]
    decimal = decimal or _decimal_mark(text, separator, cells.attrs.get("decimal"))
    thousands = "," if decimal == "." else "."
    mixed = text.str.contains(thousands, regex=False) & ~_is_grouped(text, thousands)
    refuse_first(cells, mixed, f"does not use the column's decimal mark {decimal!r}")
    plain = text.str.replace(thousands, "", regex=False).str.replace(decimal, ".", regex=False)
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    refuse_first(cells, ~np.isfinite(numbers), "is not a number")
    return numbers.reindex(cells.index)
