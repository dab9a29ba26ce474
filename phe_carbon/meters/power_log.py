"""Power logs: HWiNFO, the TC66C collector's, and any CSV of times and watts."""

import re
from functools import partial

import pandas as pd

from carbon_model.reading.numbers import parse_numbers
from carbon_model.reading.tables import (
    FilePath,
    Table,
    read_table,
    refuse_first,
    tidy,
    with_units_row,
)
from carbon_model.reading.times import find_time_columns, index_by_time, table_times, time_cells

# HWiNFO's sensor names in English, German and Chinese. Others are named by the caller.
_HEADINGS = {
    "package_w": r"(cpu )?package( power)?|cpu-gesamtleistungsaufnahme|cpu ?封装功率",
    "system_w": r"total system power|system( power)?",
}
_PLAIN = r"((active|real|true|wall|ac|total) )?(power|leistung|watts?|wattage|p|)"
_UNITS = "kw|mw|w|watts?"
_UNIT = rf" ?[\[(]?({_UNITS})?[\])]?"
_WATTS_PER_UNIT = {"kw": 1000, "mw": 0.001}
MAX_WATTS = 100_000


def read_power_log(
    path: FilePath,
    *,
    timezone: str | None = None,
    package_column: str | None = None,
    system_column: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """`package_w` and/or `system_w` on a time index: UTC if a zone is known, else as logged.

    A TC66C log's own energy counter is in `attrs["counted_joules"]`.
    """
    named = {"package_w": package_column, "system_w": system_column}
    expected = "a time column and a power column (name one with package_column= or system_column=)"
    table = read_table(path, partial(_find_columns, named=named), expected)
    table = with_units_row(table, _power_columns(table), _UNITS)
    try:
        return _log(table, timezone, day_first, decimal)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _power_columns(table: Table) -> list[str]:
    return [name for name in table.cells if ":" in name]


def _watts_per_unit(heading: str) -> float:
    units = re.findall(rf"\b({_UNITS})\b", heading) + re.findall(f"({_UNITS})$", heading)
    factors = {_WATTS_PER_UNIT.get(unit, 1) for unit in units} or {1}
    if len(factors) > 1:
        raise ValueError(f"the heading {heading!r} names two units; keep one")
    return factors.pop()


def _matching(header: list[str], pattern: str) -> list[int]:
    return [
        at for at, cell in enumerate(header) if cell and re.fullmatch(f"(?:{pattern}){_UNIT}", cell)
    ]


def _find_columns(header: list[str], named: dict[str, str | None]) -> dict[str, int] | None:
    # Only the first cells: HWiNFO has sensors such as "Frame Time".
    columns = find_time_columns(header[:2]) or find_time_columns(header)
    if not columns:
        return None
    powers: dict[str, int] = {}
    for column, name in named.items():
        found = _matching(header, re.escape(tidy(name)) if name else _HEADINGS[column])
        if name and not found:
            return None
        # A repeated name is one sensor on each of several sockets.
        powers |= {f"{column}:{at}": at for at in (found if column == "package_w" else found[:1])}
    if not powers:
        plain = _matching(header, _PLAIN)
        if len(plain) > 1:
            raise ValueError("several columns could be the power; name one with system_column=")
        powers = {f"system_w:{at}": at for at in plain}
    counter = {"joules": header.index("joules")} if "joules" in header else {}
    return columns | powers | counter if powers else None


def _log(
    table: Table, timezone: str | None, day_first: bool | None, decimal: str | None
) -> pd.DataFrame:
    cells, times = table.cells, table_times(table, timezone, day_first)
    steps = times.diff()
    if times.dt.tz is None and (steps > pd.Timedelta(0)).mean() > 0.9:
        problem = "steps back about an hour, as when summer time ends; pass timezone="
        refuse_first(
            cells["time"],
            steps.between(pd.Timedelta(minutes=-60), pd.Timedelta(minutes=-45)),
            problem,
        )
    watts: dict[str, pd.Series] = {}
    for name in _power_columns(table):
        values = parse_numbers(cells[name], table.separator, decimal)
        values *= _watts_per_unit(table.headings[name])
        refuse_first(
            cells[name], (values < 0) | (values > MAX_WATTS), "is no possible power in watts"
        )
        column = name.partition(":")[0]
        if column in watts and watts[column].equals(values):
            continue  # the same sensor, listed twice
        watts[column] = watts.get(column, 0) + values
    known = pd.DataFrame(watts).dropna(how="all").dropna(axis=1, how="all")
    if known.empty:
        raise ValueError("its power column has no values")
    log = index_by_time(known, times[known.index], time_cells(table))
    if "joules" in cells:
        counted = parse_numbers(cells["joules"], table.separator, decimal)
        log.attrs["counted_joules"] = float(counted.max() - counted.min())
    return log
