"""The results file: one row for each repetition. docs/measuring.md describes the columns."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from carbon_model.reading.numbers import parse_counts, parse_numbers
from carbon_model.reading.tables import FilePath, read_table, refuse_first
from phe_carbon.bench.cases import LABELS

FORMAT_VERSION = 1
STATUSES = ("ok", "timeout", "unavailable", "failed")
COLUMNS: dict[str, type] = {
    "format_version": int,
    **dict.fromkeys(("study", "environment", "implementation", "scheme", "variant"), str),
    **dict.fromkeys(("security", "bits"), int),
    "operation": str,
    **dict.fromkeys(("size", "repetition"), int),
    "status": str,
    **dict.fromkeys(("seconds", "cpu_seconds", "joules"), float),
    "energy_source": str,
    **dict.fromkeys(("package_w", "system_w", "dram_w", "gpu_w", "peak_memory_mb"), float),
    **dict.fromkeys(("bytes", "loops"), int),
    **dict.fromkeys(("started_at", "order", "metrics", "detail"), str),
    **dict.fromkeys(("budget_seconds", "timeout_seconds"), float),
    **dict.fromkeys(("cores", "memory_gb"), int),
    **dict.fromkeys(("cpu", "os", "python", "kit", "libraries"), str),
}
# Rows that differ in any of these were timed on different machines.
MACHINE = ("environment", "cpu", "cores", "memory_gb", "os")
CASE = ("environment", "cpu", "order", *LABELS)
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
_FORMULA = re.compile(r"\s*[=+\-@']")


def as_text(value: Any) -> Any:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return int(value) if value.is_integer() else f"{value:.6g}"
    return as_text(" ".join(value.splitlines())) if isinstance(value, str) else value


def _line(cells: Iterable[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue().encode()


class ResultsFile:
    """Appends rows as they come, so that whatever stops a run, the finished ones are kept."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        header = _line(COLUMNS)
        with self.path.open("a+b") as file:
            file.seek(0)
            start = file.read(len(header))
            if not header.startswith(start):
                raise ValueError(f"{path} holds something else, or was re-saved; choose a new file")
            content = start + file.read()
            # A row without its line end was cut off by a kill or a full disk.
            file.truncate(content.rfind(b"\n") + 1)
            if start != header:
                file.write(header)

    def append(self, row: dict[str, Any]) -> None:
        row = row | {"format_version": FORMAT_VERSION}
        with self.path.open("ab") as file:
            file.write(_line(_cell(row.get(name)) for name in COLUMNS))

    def read(self) -> pd.DataFrame:
        if self.path.stat().st_size == len(_line(COLUMNS)):
            return pd.DataFrame(columns=list(COLUMNS))
        return read_results(self.path)


def write_results(rows: pd.DataFrame, path: FilePath) -> None:
    """Replace a file whole, or leave it as it was."""
    if Path(path).exists():
        ResultsFile(path)  # refuses a re-saved file, whose own columns would be lost
    draft = Path(path).with_name(f".{Path(path).name}.{os.getpid()}.tmp")
    try:
        lines = (_line(map(_cell, row)) for row in rows[list(COLUMNS)].itertuples(index=False))
        draft.write_bytes(_line(COLUMNS) + b"".join(lines))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _find_columns(header: list[str]) -> dict[str, int] | None:
    names = [re.sub(r"[ -]", "_", cell) for cell in header]
    return (
        {name: names.index(name) for name in COLUMNS if name in names}
        if set(names) >= _REQUIRED
        else None
    )


def read_results(path: FilePath, *others: FilePath) -> pd.DataFrame:
    """One row for each repetition. A failure that a later attempt has replaced is left out."""
    kept = []
    for rows in map(read_all_rows, (path, *others)):
        replaced = rows.duplicated([*CASE, "repetition"], keep="last") & (rows["status"] != "ok")
        kept.append(rows[~replaced])
    return pd.concat(kept).drop_duplicates().reset_index(drop=True)


def read_all_rows(path: FilePath) -> pd.DataFrame:
    table = read_table(
        path, _find_columns, f"the columns of a results file ({', '.join(sorted(_REQUIRED))})"
    )
    columns = {}
    try:
        for name, kind in COLUMNS.items():
            cells = table.cells.get(
                name, pd.Series(_OPTIONAL_DEFAULTS.get(name, ""), table.cells.index)
            )
            if kind is str:
                columns[name] = cells.str.removeprefix("'")
                continue
            parse = parse_counts if kind is int else parse_numbers
            columns[name] = parse(cells, table.separator)
            refuse_first(cells, columns[name] < 0, f"is a negative {name}")
        rows = pd.DataFrame(columns)
        rows["status"] = rows["status"].str.lower()
        refuse_first(
            table.cells["format_version"],
            rows["format_version"] != FORMAT_VERSION,
            "is not a format version that this release reads; upgrade phe-carbon",
        )
        refuse_first(rows["status"], ~rows["status"].isin(STATUSES), f"is not one of {STATUSES}")
        untimed = (rows["status"] == "ok") & rows[["seconds", "cpu_seconds"]].isna().any(axis=1)
        refuse_first(rows["status"], untimed, "has no time")
        for name in ("format_version", "security", "size", "repetition"):
            refuse_first(
                table.cells.get(name, rows[name]), rows[name] % 1 != 0, f"is no whole {name}"
            )
            rows[name] = rows[name].astype(int)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return rows


def metric(rows: pd.DataFrame, name: str) -> pd.Series:
    """One of a study's own measurements, from the `metrics` column."""
    return rows["metrics"].map(lambda text: json.loads(text or "{}").get(name))
