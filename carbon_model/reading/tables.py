"""Finds the header of a delimited text file and takes the wanted columns, as text."""

import csv
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import pandas as pd

FilePath = str | os.PathLike[str]
# Given a row's tidied cells: the position of each wanted column, or None if it is not the header.
ColumnFinder = Callable[[list[str]], dict[str, int] | None]

MAX_FILE_BYTES = 4 << 30
MAX_ROWS = 5_000_000
_MAX_LINE_CHARACTERS = 1 << 20
_HEADER_SEARCH_LINES = 50
_SUMMARY_LABELS = {"total", "totals", "sum", "mean", "average"}


class Table(NamedTuple):
    cells: pd.DataFrame  # text, indexed by line number
    headings: dict[str, str]
    separator: str


def tidy(heading: str) -> str:
    """'Carbon_Intensity  gCO₂' is 'carbon intensity gco2'."""
    return " ".join(unicodedata.normalize("NFKC", heading).lower().replace("_", " ").split())


def open_text(path: FilePath, max_bytes: int = MAX_FILE_BYTES) -> TextIO:
    if Path(path).stat().st_size > max_bytes:
        raise ValueError(f"{path} is over the limit of {max_bytes:,} bytes; split it")
    return open(path, encoding="utf-8-sig", errors="replace")


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(_MAX_LINE_CHARACTERS):
        if len(line) == _MAX_LINE_CHARACTERS:
            raise ValueError(f"{file.name} has a line of over {len(line):,} characters")
        yield line


def read_table(
    path: FilePath, find_columns: ColumnFinder, expected: str, *, header_optional: bool = False
) -> Table:
    """`expected` says in words which columns `find_columns` looks for.

    With `header_optional`, it may instead accept a first row that starts with a digit.
    """
    try:
        with open_text(path) as file:
            lines = _lines(file)
            for number, line in enumerate(islice(lines, _HEADER_SEARCH_LINES), start=1):
                for separator in sorted(",;\t|", key=line.count, reverse=True):
                    header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                    if columns := find_columns([tidy(cell) for cell in header]):
                        if header_optional and line[:1].isdigit():
                            lines, number = chain([line], lines), number - 1
                            header = ["column"] * len(header)
                        cells = _read_rows(lines, number, separator, header, columns)
                        if cells.empty:
                            raise ValueError(f"{path} has a header but no rows")
                        headings = {name: tidy(header[at]) for name, at in columns.items()}
                        return Table(cells, headings, separator)
    except csv.Error as error:
        raise ValueError(f"{path} is not readable as CSV: {error}") from None
    raise ValueError(f"{path} has no header with {expected}; it must be a CSV file in UTF-8")


def with_units_row(table: Table, columns: Iterable[str], unit: str) -> Table:
    """Moves a first row of units into the headings: no time, and `unit` (a pattern) or a dash."""
    first = {name: tidy(cell).strip("[]() -–") for name, cell in table.cells.iloc[0].items()}
    only_units = all(re.fullmatch(f"({unit})?", first[name]) for name in columns)
    if len(table.cells) < 2 or not only_units or re.search(r"\d", first["time"]):
        return table
    headings = {name: f"{text} {first[name]}".strip() for name, text in table.headings.items()}
    return Table(table.cells.iloc[1:], headings, table.separator)


def _read_rows(
    lines: Iterator[str],
    header_line: int,
    separator: str,
    header: list[str],
    columns: dict[str, int],
) -> pd.DataFrame:
    positions = list(columns.values())
    needed = max(positions) + 1
    width = max(at for at, cell in enumerate(header) if cell.strip()) + 1
    repeated_header = [header[at].strip() for at in positions]
    last_line = ""

    def remembered() -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:  # noqa: UP028
            yield last_line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    numbers, after_header = [], False
    for row in reader:
        if len(row) < width and not last_line.endswith("\n"):
            break  # cut off while it was being written
        row += [""] * (needed - len(row))
        picked = [row[at].strip() for at in positions]
        if picked == repeated_header:
            after_header = True
            continue
        if not any(picked):
            continue
        # HWiNFO ends with its header again, then a row of sensor names and serial numbers.
        footer, after_header = after_header and not picked[0], False
        first = row[0].strip().lower()
        note = not (first[:1].isdigit() or any(map(str.strip, row[1:])))
        if footer or note or first.startswith("#") or first.rstrip(":") in _SUMMARY_LABELS:
            continue
        number = header_line + reader.line_num
        if any(map(str.strip, row[max(width, len(header)) :])):
            raise ValueError(
                f"line {number} has more cells than the header; "
                "if its numbers have decimal commas, save the file with semicolons"
            )
        if len(rows) == MAX_ROWS:
            raise ValueError(f"the file is over the limit of {MAX_ROWS:,} rows; split it")
        rows.append(picked)
        numbers.append(number)
    return pd.DataFrame(rows, index=numbers, columns=list(columns), dtype=object)


def line_error(cells: pd.Series, line: int, problem: str) -> ValueError:
    return ValueError(f"line {line}: {str(cells[line])[:60]!r} {problem}")


def refuse_first(cells: pd.Series, bad: pd.Series, problem: str) -> None:
    if bad.any():
        raise line_error(cells, bad.idxmax(), problem)
