"""Time series of grid carbon intensity. docs/reading-files.md lists the layouts."""

import re
from functools import partial

import numpy as np
import pandas as pd

from carbon_model.grid_layouts import INTENSITY, Layout, basis_of, find_grid_columns, layout_of
from carbon_model.grid_responses import read_response
from carbon_model.periods import epoch_seconds, infer_periods, period_changes
from carbon_model.reading.columns import is_end, labels_of
from carbon_model.reading.files import FilePath, open_text
from carbon_model.reading.sheets import (
    Sheet,
    naming,
    read_sheet,
    refuse_first,
    report_left_out,
    tidy,
)
from carbon_model.reading.times import sheet_ends, sheet_times, time_cells
from carbon_model.reading.units import read_values

BASES = ("direct", "life-cycle")
MAX_G_PER_KWH = 3000  # well above any grid
_EXPECTED = (
    "a time and a carbon intensity that are known by name; "
    "say which they are with time_column=, value_column= and unit="
)
_NOT_CARBON = re.compile(
    r"\b(so2|sox|nox|ch4|n2o|pm ?(2\.?5|10)|monoxide|non.co2|water|health damage|price)\b"
)


def read_grid(
    path: FilePath,
    *,
    time_column: str | None = None,
    value_column: str | None = None,
    unit: str | None = None,
    basis: str | None = None,
    forecast: bool = False,
    timezone: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> pd.Series:
    """g/kWh on a UTC index of period starts. Periods without a value are left out, not filled.

    A file in an unknown layout needs `time_column`, `value_column` and `unit`. Where a file has
    both bases the default is direct. `forecast` takes the forecast in place of actual values.
    `attrs` holds the `basis`, the `signal` (average or marginal), the `periods` and the number of
    `rows_without_value`.
    """
    if basis not in (None, *BASES):
        raise ValueError(f"basis must be one of {', '.join(BASES)}")
    with open_text(path) as file:
        is_json = re.match(r"\s*(\{|\[\s*[\[\]{])", file.read(4096))
    finder = partial(
        find_grid_columns,
        time_column=time_column,
        value_column=value_column,
        basis=basis,
        forecast=forecast,
    )
    sheet = (
        read_response(path, finder, _EXPECTED) if is_json else read_sheet(path, finder, _EXPECTED)
    )
    layout = layout_of(sheet.headings["value"], sheet.header) or Layout("", None)
    row_name = "entry" if is_json else "line"
    with naming(path, row_name):
        _check_forecast(sheet, forecast, named=bool(value_column))
        values = _intensities(sheet, layout, unit, decimal)
        known = values.notna()
        attrs = _describe(sheet, known, basis, named=bool(value_column))
        times = sheet_times(sheet, known, timezone, day_first)
        if times.dt.tz is None:
            raise ValueError(
                "its times have no zone; pass timezone='UTC', or the zone that they are in"
            )
        ends = sheet_ends(sheet, timezone, day_first) if "end" in sheet.cells else None
        series = _by_period(sheet, layout, times, ends, values)
    report_left_out(path, values.index[~known], "without a value", row_name)
    series.name = "marginal_g_per_kwh" if attrs["signal"] == "marginal" else "g_per_kwh"
    series.attrs |= attrs | {"rows_without_value": int((~known).sum())}
    return series


def _check_forecast(sheet: Sheet, forecast: bool, named: bool) -> None:
    heading = tidy(sheet.headings["value"])
    if "forecast" in heading and not (forecast or named):
        raise ValueError("it has only a forecast; pass forecast=True to use that")
    all_forecast = "actual" not in heading and re.search("forecast|generated at", tidy(sheet.notes))
    if forecast and "forecast" not in heading and not all_forecast:
        raise ValueError("it has no forecast column; leave out forecast=")


def _intensities(sheet: Sheet, layout: Layout, unit: str | None, decimal: str | None) -> pd.Series:
    heading = tidy(sheet.headings["value"])
    read = partial(read_values, sheet, "value", INTENSITY, given=unit, decimal=decimal)
    values, _ = read(customary=layout.unit)
    if values.isna().all():
        hint = "; for its forecast pass forecast=True" if "actual" in heading else ""
        raise ValueError(f"it has no values{hint}")
    if 0 < values.max() < 2:  # too clean to believe, unless the unit is stated
        try:
            read(customary=None)
        except ValueError:
            raise ValueError("its values look like kg/kWh; pass unit= to say") from None
    refuse_first(
        sheet.cells["value"], (values < 0) | (values > MAX_G_PER_KWH), "is no possible intensity"
    )
    return values


def _describe(sheet: Sheet, known: pd.Series, basis: str | None, named: bool) -> dict[str, str]:
    words = [sheet.headings["value"], sheet.units.get("value", "")]
    text = tidy(" ".join([*words, *labels_of(sheet, known).values()]))
    if other := _NOT_CARBON.search(text):
        raise ValueError(f"it is about {other[0]!r}, which is not a carbon intensity")
    stated = basis_of(text)
    if stated == "unstated" and basis and named:
        stated = basis
    if stated == "unstated" and basis == "life-cycle":
        raise ValueError("no column says that it is life-cycle; if one is, pass value_column= too")
    if basis and stated not in (basis, "unstated"):
        raise ValueError(f"it has only {stated} figures, not {basis} ones")
    watttime = tidy(sheet.headings["time"]) == "point time"
    marginal = re.search("moer|marginal", text) or (watttime and "aoer" not in text)
    return {"basis": stated, "signal": "marginal" if marginal else "average"}


def _by_period(
    sheet: Sheet, layout: Layout, times: pd.Series, ends: pd.Series | None, values: pd.Series
) -> pd.Series:
    """Rows without a value take part, so that a gap cannot pass for a longer period."""
    rows = pd.DataFrame({"time": times, "value": values[times.index]})
    if layout.half_hours_on_quarter_rows:
        rows = rows[rows["value"].notna() | (rows["time"].dt.minute % 30 == 0)]
    rows = rows.sort_values(["time", "value"]).drop_duplicates()
    refuse_first(
        time_cells(sheet),
        rows["time"].duplicated() & rows["value"].notna(),
        "repeats a time with another value; if the file mixes places, keep the rows of one",
    )
    rows = rows.drop_duplicates("time")
    seconds = epoch_seconds(rows["time"])
    heading = f"{sheet.headings['time']} {sheet.units.get('time', '')}"
    fixed = layout.seconds_before_stamp
    at_end = is_end(heading) or (fixed and not re.search("start|from|begin", tidy(heading)))
    if fixed:
        periods = np.full(len(rows), float(fixed))
    elif len(rows) > 1:
        periods = infer_periods(-seconds[::-1])[::-1] if at_end else infer_periods(seconds)
    elif at_end:
        raise ValueError("its only time is the end of a period, so the start is not known")
    else:
        periods = np.zeros(1)
    if at_end:
        rows["time"] -= pd.to_timedelta(periods, unit="s")
    elif ends is not None:
        stated = (ends.reindex(rows.index) - rows["time"]).dt.total_seconds()
        # 00:00 to 00:29 is half an hour.
        stated = stated.where(stated < 240, np.ceil(stated / 300) * 300)
        periods = np.where(stated > 0, stated, periods)
    series = rows.dropna().set_index("time")["value"]
    series.attrs = {"periods": period_changes(epoch_seconds(rows["time"]), periods)}
    return series
