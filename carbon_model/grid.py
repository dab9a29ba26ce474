"""Time series of grid carbon intensity, from Electricity Maps, WattTime, NESO or a plain CSV."""

import re
from functools import partial

import pandas as pd

from carbon_model.grid_responses import read_response
from carbon_model.reading.numbers import parse_numbers
from carbon_model.reading.tables import (
    FilePath,
    Table,
    open_text,
    read_table,
    refuse_first,
    tidy,
    with_units_row,
)
from carbon_model.reading.times import find_time_columns, index_by_time, table_times

BASES = ("direct", "life-cycle")
MAX_G_PER_KWH = 3000  # well above any grid
_GRAMS = {
    "g": 1,
    "gram": 1,
    "kg": 1000,
    "lb": 453.59237,
    "pound": 453.59237,
    "t": 1e6,
    "tonne": 1e6,
}
_UNIT = re.compile(
    rf"(?<![a-z])({'|'.join(_GRAMS)})s? ?(?:co2[ -]?(?:eq|e)?)? ?(?:/|per) ?(kwh|mwh)"
)
_INTENSITY = re.compile(
    r"intensity|co2|moer|aoer|emission|carbon(?![ -]free| percent)|/ ?[km]wh|^value\b|^(actual|"
    r"forecast)$"
)
_NOT_INTENSITY = re.compile(r"percent|%|index|type|source|method|price|eur|usd")


def read_grid(
    path: FilePath,
    *,
    basis: str | None = None,
    forecast: bool = False,
    timezone: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> pd.Series:
    """g/kWh on a UTC index of period starts. Periods without a value are left out, not filled.

    `attrs` holds the `basis` and the `signal`: average, or marginal. Where a file has both bases
    the default is direct. `forecast` takes NESO's forecast in place of its actual values.
    """
    if basis not in (None, *BASES):
        raise ValueError(f"basis must be one of {', '.join(BASES)}")
    with open_text(path) as file:
        is_json = file.read(4096).lstrip().startswith(("{", "["))
    if is_json:
        table = read_response(path, forecast)
        if not _UNIT.search(signal := table.headings["value"]):
            raise ValueError(f"{path}: the signal {signal[:60]!r} is not a carbon intensity")
    else:
        finder = partial(_find_columns, basis=basis, forecast=forecast)
        table = read_table(path, finder, "a time column and a carbon intensity column")
        table = with_units_row(table, ["value"], r"[a-z].*(/|per) ?[a-z]+")
    try:
        return _series(table, basis, timezone, day_first, decimal)
    except ValueError as error:
        raise ValueError(f"{path}: {error}".replace("line", "entry", is_json)) from None


def _basis_of(heading: str) -> str:
    if re.search(r"life[ -]?cycle|\blca\b", heading):
        return "life-cycle"
    return "direct" if "direct" in heading else "unstated"


def _find_columns(header: list[str], basis: str | None, forecast: bool) -> dict[str, int] | None:
    times = find_time_columns(header)
    values = [
        at
        for at, cell in enumerate(header)
        if _INTENSITY.search(cell)
        and not _NOT_INTENSITY.search(cell)
        and at not in (times or {}).values()
    ]
    if not times or not values:
        return None
    for preferred in (
        lambda cell: _basis_of(cell) == (basis or "direct"),
        lambda cell: ("forecast" in cell) == forecast,
        lambda cell: "intensity" in cell,
    ):
        values = [at for at in values if preferred(header[at])] or values
    if len(values) > 1:
        raise ValueError(
            f"several columns could be the intensity: {[header[at] for at in values]}; keep one"
        )
    if forecast and "forecast" not in header[values[0]]:
        raise ValueError("the file has no forecast column")
    signal = {"signal": header.index("signal type")} if "signal type" in header else {}
    return times | signal | {"value": values[0]}


def _series(
    table: Table,
    basis: str | None,
    timezone: str | None,
    day_first: bool | None,
    decimal: str | None,
) -> pd.Series:
    cells, heading = table.cells, table.headings["value"]
    if "signal" in cells:
        heading += " " + " ".join(map(tidy, cells["signal"].unique()))
    if basis and _basis_of(heading) not in (basis, "unstated"):
        raise ValueError(f"it has only {_basis_of(heading)} figures, not {basis} ones")
    times = table_times(table, timezone, day_first)
    if times.dt.tz is None:
        raise ValueError(
            "its times have no zone; pass timezone='UTC', or the zone that they are in"
        )

    values = parse_numbers(cells["value"], table.separator, decimal)
    watttime = bool(re.search("[ma]oer", heading)) or table.headings["time"] == "point time"
    factors = {_GRAMS[mass] / (1000 if per == "mwh" else 1) for mass, per in _UNIT.findall(heading)}
    if len(factors) > 1:
        raise ValueError(f"the heading {heading!r} names two units; keep one")
    if factors:
        values *= factors.pop()
    elif re.search(r"/ ?\w*(wh|j|btu)\b", heading):
        raise ValueError(
            f"the unit in {heading!r} is not known; use g/kWh, kg/kWh, kg/MWh or lb/MWh"
        )
    elif watttime:
        values *= _GRAMS["lb"] / 1000
    elif 0 < values.max() < 2:
        raise ValueError("its values look like kg/kWh; write the unit in the column's heading")
    refuse_first(
        cells["value"], (values < 0) | (values > MAX_G_PER_KWH), "is no possible intensity"
    )

    known = values.dropna().to_frame("value")
    if known.empty:
        hint = "; for NESO's forecast pass forecast=True" if "actual" in heading else ""
        raise ValueError(f"it has no values{hint}")
    series = index_by_time(known, times[known.index], cells["time"])["value"]
    marginal = bool(re.search("moer|marginal", heading)) or (watttime and "aoer" not in heading)
    series = series.rename("marginal_g_per_kwh" if marginal else "g_per_kwh")
    series.attrs = {"basis": _basis_of(heading), "signal": "marginal" if marginal else "average"}
    # From all rows, so that missing values cannot pass for a longer period.
    if len(steps := times.drop_duplicates().sort_values().diff().dropna()):
        series.attrs["period_seconds"] = steps.min().total_seconds()
    return series
