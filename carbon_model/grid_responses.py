"""The JSON of a grid's web service, as the table that its CSV would be."""

import json
from collections import ChainMap
from collections.abc import Iterator
from typing import Any

import pandas as pd

from carbon_model.reading.files import FilePath, open_text
from carbon_model.reading.sheets import ColumnFinder, Sheet, listed, tidy

MAX_JSON_BYTES = 256 << 20
_LISTS_OF_ENTRIES = ("history", "data", "forecast", "regions", "records", "results", "Rows")
_MAX_DEPTH = 4


def read_response(path: FilePath, find_columns: ColumnFinder, expected: str) -> Sheet:
    """The table's notes are the names of all fields, those that hold lists among them."""
    with open_text(path, MAX_JSON_BYTES) as file:
        try:
            document = json.load(file)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"{path} is not valid JSON: {error}") from None
    is_column: dict[str, bool] = {}
    entries = list(_entries(document, ChainMap(), is_column, _MAX_DEPTH))
    header = [name for name in is_column if is_column[name]]
    if not (columns := find_columns([tidy(name) for name in header])):
        raise ValueError(
            f"{path} is not a response with {expected}. Its fields are {listed(header) or 'none'}"
        )
    headings = {name: header[at] for name, at in columns.items()}
    values = ([entry.get(field) for field in headings.values()] for entry in entries)
    rows = [["" if value is None else str(value) for value in row] for row in values]
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), list(columns), dtype=object)
    return Sheet(cells, headings, ",", header, {}, " ".join(is_column))


def _entries(
    node: Any, outer: ChainMap[str, Any], is_column: dict[str, bool], depth: int
) -> Iterator[ChainMap[str, Any]]:
    """The innermost objects, each with the fields of those around it, such as its region."""
    for item in node if isinstance(node, list) else [node]:
        fields = item if isinstance(item, dict) else {}
        inner = next((k for k in _LISTS_OF_ENTRIES if isinstance(fields.get(k), list | dict)), None)
        flat: dict[str, Any] = {}
        for name, value in fields.items():
            if isinstance(value, list) or name == inner:
                is_column.setdefault(name, False)
            elif isinstance(value, dict):
                flat |= {f"{name}.{part}": cell for part, cell in value.items()}
            else:
                flat[name] = value
        is_column |= dict.fromkeys(flat, True)
        if inner and depth:
            yield from _entries(fields[inner], outer.new_child(flat), is_column, depth - 1)
        else:
            yield outer.new_child(flat)
