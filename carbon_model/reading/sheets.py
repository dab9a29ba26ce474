"""Finds the header of a delimited text file and takes the wanted columns, as text."""

import csv
import logging
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple, TextIO

import pandas as pd

from carbon_model.reading.files import FilePath, open_text

# Given a row's tidied cells: the position of each wanted column, or None if it is not the header.
# The first is the key: a column such as the time, in which every row of data has a digit.
ColumnFinder = Callable[[list[str]], dict[str, int] | None]

MAX_ROWS = 5_000_000
_MAX_LINE_CHARACTERS = 1 << 20
_MAX_COLUMNS = 20_000
_HEADER_SEARCH_LINES = 50
_SAMPLE_ROWS = 100
_REMARK = re.compile(
    r"#|((grand |sub)?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count)\b", re.I
)
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[+-]?[.,]?\d")
_CLEAR_DECIMAL = re.compile(r"0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,})")
_log = logging.getLogger("carbon_model")


class Sheet(NamedTuple):
    cells: pd.DataFrame  # text, indexed by line number
    headings: dict[str, str]  # as written
    separator: str
    header: list[str]  # of all columns, wanted or not
    units: dict[str, str]  # the row under the header, if it holds units
    notes: str = ""  # the title, and remarks among the rows


def tidy(heading: str) -> str:
    """'Carbon_Intensity  gCO₂' is 'carbon intensity gco2'."""
    return " ".join(unicodedata.normalize("NFKC", heading).lower().replace("_", " ").split())


def listed(names: Sequence[str], most: int = 40) -> str:
    shown = [repr(name.strip()[:70]) for name in names if name.strip()]
    if len(shown) > most:  # HWiNFO logs hundreds of sensors
        shown.sort(key=lambda name: not re.search(r"(?i)\[w\]|power|co2", name))
        shown[most:] = [f"and {len(shown) - most} more"]
    return ", ".join(shown)


def report_left_out(
    path: FilePath, lines: Sequence[int], reason: str, row_name: str = "line"
) -> None:
    if len(lines):
        count = f"{len(lines):,} {'row' if len(lines) == 1 else 'rows'}"
        _log.warning(
            "%s: left out %s %s, starting at %s %d", path, count, reason, row_name, lines[0]
        )


def read_sheet(
    path: FilePath,
    find_columns: ColumnFinder,
    expected: str,
    *,
    header_optional: bool = False,
    last_line_cut: bool = False,
) -> Sheet:
    """`expected` says in words which columns `find_columns` looks for.

    With `header_optional`, it may instead accept a first row that starts with a digit.
    With `last_line_cut`, a last line that has no line end is not read.
    """
    above: list[list[str]] = []
    with open_text(path) as file:
        lines = _lines(file, path)
        if last_line_cut:
            lines = (line for line in lines if line.endswith("\n"))
        for line in islice(lines, _HEADER_SEARCH_LINES):
            separators = sorted(",;\t|", key=line.count, reverse=True)
            if line.count(separators[0]) >= _MAX_COLUMNS:
                raise ValueError(f"{path} is over the limit of {_MAX_COLUMNS:,} columns")
            splits = [next(_records([line], mark, path, len(above)))[1] for mark in separators]
            for separator, header in zip(separators, splits, strict=True):
                if columns := find_columns([tidy(cell) for cell in header]):
                    if header_optional and line[:1].isdigit():
                        lines, header = chain([line], lines), ["column"] * len(header)
                    else:
                        above.append([])
                    return _read_rows(path, lines, separator, header, columns, above)
            above.append(splits[0])
    raise ValueError(f"{path} has no header with {expected}. {_describe_header(above)}")


def _describe_header(rows: list[list[str]]) -> str:
    if any("\0" in cell for row in rows for cell in row):
        return "It is UTF-16 or is not text; save it as CSV in UTF-8"
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    data = (at for at, row in enumerate(filled) if len(row) > 1 and _NUMBER.match(row[0]))
    header = max(filled[: next(data, len(filled)) or 1], key=len, default=[])
    return f"Its columns are {listed(header)}" if header else "It is empty"


def _lines(file: TextIO, path: FilePath) -> Iterator[str]:
    for _ in range(MAX_ROWS + _HEADER_SEARCH_LINES):
        if not (line := file.readline(_MAX_LINE_CHARACTERS)):
            return
        if len(line) == _MAX_LINE_CHARACTERS:
            raise ValueError(f"{path} has a line of over {len(line):,} characters")
        yield line
    raise ValueError(f"{path} is over the limit of {MAX_ROWS:,} rows; split it")


def _records(
    lines: Iterator[str] | list[str], separator: str, path: FilePath, lines_above: int
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's line number, its cells, and the lines that it was read from."""
    source: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            source.append(line)
            yield line

    number = lines_above + 1
    try:
        for row in csv.reader(remembered(), delimiter=separator, skipinitialspace=True):
            yield number, row, source
            number, source = number + len(source), []
    except csv.Error as error:
        raise ValueError(f"{path}: line {number}: {error}; is a quote left open?") from None


def _is_remark(row: list[str], picked: list[str]) -> bool:
    """A note, a comment or a summary. A row with a proper key is data, whatever it is called."""
    if not any(picked) or not (_NUMBER.match(row[0]) or any(map(str.strip, row[1:]))):
        return True
    label = picked[0] if _DIGIT.search(picked[0]) else next(filter(None, map(str.strip, row)))
    return bool(_REMARK.match(label))


def _read_rows(
    path: FilePath,
    lines: Iterator[str],
    separator: str,
    header: list[str],
    columns: dict[str, int],
    above: list[list[str]],
) -> Sheet:
    positions = list(columns.values())
    needed = max(positions) + 1
    shortest = max(at for at, cell in enumerate(header) if cell.strip()) + 1
    headings = [header[at].strip() for at in positions]
    notes = [" ".join(row) for row in above]
    rows: dict[int, list[str]] = {}
    units: list[str] = []
    sample: list[str] = []
    remarks, after_header = [], False
    for number, row, source in _records(lines, separator, path, len(above)):
        if len(source) > 1 and any(_holds_rows(cell, separator, needed) for cell in row):
            raise ValueError(
                f"{path}: line {number} opens a quote that takes in the rows below it; "
                "close the quote or remove it"
            )
        length = len(row)
        row += [""] * (needed - length)
        picked = [row[at].strip() for at in positions]
        if not picked[0][:1].isdigit():
            if not any(map(str.strip, row)):
                continue
            wordy = not _DIGIT.search(picked[0]) and not any(map(_NUMBER.match, picked))
            if picked in (headings, units):
                after_header = True
                continue
            if wordy and not rows and not units and any(picked[1:]) and "#" not in picked[0]:
                units = picked
                continue
            # HWiNFO ends with its header again, then a row of sensor names and serial numbers.
            footer = wordy and after_header and not (picked[0] or units)
            if footer or _is_remark(row, picked):
                if not footer:
                    remarks.append(number)
                if len(notes) < _SAMPLE_ROWS:
                    notes.append(" ".join(row))
                continue
        after_header = False
        if length < shortest:
            if not source[-1].endswith("\n"):
                report_left_out(path, [number], "that ends before its last cell")
                break
            shortest = length
        if any(map(str.strip, row[len(header) :])):
            raise ValueError(
                f"{path}: line {number} has more cells than the header; "
                "if its numbers have decimal commas, save the file with semicolons"
            )
        if len(rows) < _SAMPLE_ROWS:
            sample += row
        rows[number] = picked
    if not rows:
        raise ValueError(f"{path} has a header but no rows")
    report_left_out(path, remarks, "of notes or totals")
    cells = pd.DataFrame(list(rows.values()), list(rows), list(columns), dtype=object)
    cells.attrs["decimal"] = _clear_decimal_mark(sample)
    named, named_units = (dict(zip(columns, texts, strict=False)) for texts in (headings, units))
    return Sheet(cells, named, separator, header, named_units, "\n".join(notes))


def _holds_rows(cell: str, separator: str, row_length: int) -> bool:
    """Whether a quoted cell's further lines look like rows, not like a note with line breaks."""
    return cell.count(separator) >= row_length - 1 and bool(_DIGIT.search(cell.partition("\n")[2]))


def _clear_decimal_mark(cells: list[str]) -> str | None:
    """The mark that numbers such as 0.5 or 12,25 show the file to use, if they agree."""
    marks = {found[1] or found[2] for found in map(_CLEAR_DECIMAL.fullmatch, cells) if found}
    return marks.pop() if len(marks) == 1 else None


@contextmanager
def naming(path: FilePath, row_name: str = "line") -> Iterator[None]:
    """Puts the file's name before an error about its cells."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {re.sub('^line', row_name, str(error))}") from None


def line_error(cells: pd.Series, line: int, problem: str) -> ValueError:
    return ValueError(f"line {line}: {str(cells[line])[:60]!r} {problem}")


def refuse_first(cells: pd.Series, bad: pd.Series, problem: str) -> None:
    if bad.any():
        raise line_error(cells, bad.idxmax(), problem)
