"""Reads results files: one row for each repetition."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from carbon_model.reading.files import MAX_FILE_BYTES, FilePath
from carbon_model.reading.numbers import parse_counts, parse_numbers
from carbon_model.reading.sheets import naming, read_sheet, refuse_first
from phe_carbon.results.columns import (
    CASE,
    COLUMNS,
    FORMAT_VERSION,
    HEADER,
    STATUSES,
    own_columns,
)
from phe_carbon.results.last_row import without_cut_row
from phe_carbon.results.logged_power import read_logged_power, with_logged_power

_OPTIONAL_DEFAULTS = {"size": "1", "order": "sequential"}
_REQUIRED = {
    "format_version",
    "study",
    "environment",
    "implementation",
    "scheme",
    "security",
    "operation",
    "repetition",
    "seconds",
    "cpu_seconds",
    "status",
}
_EXPECTED = f"the columns of a results file ({', '.join(sorted(_REQUIRED))})"


def _find_columns(header: list[str]) -> dict[str, int] | None:
    names = [re.sub(r"[ -]", "_", cell) for cell in header]
    return (
        {name: names.index(name) for name in COLUMNS if name in names}
        if set(names) >= _REQUIRED
        else None
    )


def read_results(path: FilePath, *others: FilePath, joined: bool = True) -> pd.DataFrame:
    """One row for each repetition. A failure that a later attempt has replaced is left out.

    The watts and joules of a power log that was joined to a file are filled in, if `joined`.
    """
    paths, kept = (path, *others), []
    for rows in map(_read_all_rows, paths):
        replaced = rows.duplicated([*CASE, "repetition"], keep="last") & (rows["status"] != "ok")
        kept.append(rows[~replaced])
    # Before the joins, which could make a file and its copy look different.
    rows = pd.concat(kept).drop_duplicates().reset_index(drop=True)
    for each in paths if joined else ():
        rows = with_logged_power(rows, read_logged_power(each))
    return rows


def _ends_in_cut_row(path: Path) -> bool:
    """Only a file as the kit wrote it can show that."""
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:  # a pipe is read only once
        return False
    with path.open("rb") as file:
        if not own_columns(file.readline(2 * len(HEADER))):
            return False
    content = path.read_bytes()
    return len(without_cut_row(content, path)) < len(content)


def _read_all_rows(path: FilePath) -> pd.DataFrame:
    sheet = read_sheet(path, _find_columns, _EXPECTED, last_line_cut=_ends_in_cut_row(Path(path)))
    columns = {}
    with naming(path):
        for name, kind in COLUMNS.items():
            cells = sheet.cells.get(
                name, pd.Series(_OPTIONAL_DEFAULTS.get(name, ""), sheet.cells.index)
            )
            if kind is str:
                columns[name] = cells.str.removeprefix("'")
                continue
            parse = parse_counts if kind is int else parse_numbers
            columns[name] = parse(cells, sheet.separator)
            refuse_first(cells, columns[name] < 0, f"is a negative {name}")
        rows = pd.DataFrame(columns)
        rows["status"] = rows["status"].str.lower()
        refuse_first(
            sheet.cells["format_version"],
            rows["format_version"] != FORMAT_VERSION,
            "is not a format version that this release reads; upgrade phe-carbon",
        )
        refuse_first(rows["status"], ~rows["status"].isin(STATUSES), f"is not one of {STATUSES}")
        untimed = (rows["status"] == "ok") & rows[["seconds", "cpu_seconds"]].isna().any(axis=1)
        refuse_first(rows["status"], untimed, "has no time")
        for name in ("format_version", "security", "size", "repetition"):
            refuse_first(
                sheet.cells.get(name, rows[name]), rows[name] % 1 != 0, f"is no whole {name}"
            )
            rows[name] = rows[name].astype(int)
    return rows


def _metrics(text: str) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(found := json.loads(text or "{}"), dict):
            return found
    raise ValueError(f"the metrics cell {text[:60]!r} is not a JSON object")


def metric(rows: pd.DataFrame, name: str) -> pd.Series:
    """One of a study's own measurements, from the `metrics` column."""
    return rows["metrics"].map(lambda text: _metrics(text).get(name))
