"""The post-quantum paper's two kinds of file: one for each run, and a summary of all."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from carbon_model.reading.files import FilePath
from carbon_model.reading.numbers import parse_counts, parse_numbers
from carbon_model.reading.sheets import naming, read_sheet, refuse_first, report_left_out, tidy
from phe_carbon.results.columns import as_text

RUN_HEADER = (
    "Timestamp,Iterations,Algorithm,Experiment_ID,Sample_Period,Joules,"
    "Volt,Current,Power,Resistance,G0_mAh,G1_mAh,Temp,D_plus,D_minus"
)
SUMMARY_HEADER = (
    "Timestamp,Iterations,Algorithm,ExperimentID,Total J Expended,Duration,J/1000 keygens,"
    "secs/1000 keygens"
)
SUMMARY_NAME = "all-results.csv"
_SUMMARY_COLUMNS = {"time": 0, "iterations": 1, "algorithm": 2, "joules": 4, "seconds": 5}


def append_row(path: Path, header: str, row: Sequence[Any]) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        if not file.tell():
            file.write(header + "\n")
        csv.writer(file, lineterminator="\n").writerow(map(as_text, row))


def read_collector_summary(path: FilePath) -> pd.DataFrame:
    """`algorithm`, `iterations`, `joules` and `seconds` of each run. The header may be missing."""
    names = [tidy(name) for name in SUMMARY_HEADER.split(",")]

    def find_columns(row: list[str]) -> dict[str, int] | None:
        found = {
            name: row.index(names[at]) for name, at in _SUMMARY_COLUMNS.items() if names[at] in row
        }
        if found.keys() | {"time"} == _SUMMARY_COLUMNS.keys():
            return found
        is_run = len(row) >= len(names) and row[0][:1].isdigit() and row[1].isdigit()
        return _SUMMARY_COLUMNS if is_run else None

    sheet = read_sheet(path, find_columns, "the collector's summary columns", header_optional=True)
    cells = sheet.cells
    runs = {"algorithm": cells["algorithm"].str.removeprefix("'")}
    with naming(path):
        for name in ("iterations", "joules", "seconds"):
            parse = parse_counts if name == "iterations" else parse_numbers
            runs[name] = parse(cells[name], sheet.separator)
            refuse_first(cells[name], runs[name] < 0, f"is a negative number of {name}")
    # Whole runs only: a sum over runs would count the iterations of one whose joules are missing.
    whole = pd.DataFrame(runs).dropna()
    report_left_out(path, cells.index.difference(whole.index), "without a value")
    return whole.reset_index(drop=True)
