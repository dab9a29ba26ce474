"""Logs of power or of energy counters, as watts. docs/reading-files.md lists the layouts."""

import re
from functools import partial

import pandas as pd

from carbon_model.reading.columns import labels_of, mixture, without_brackets
from carbon_model.reading.files import FilePath
from carbon_model.reading.numbers import parse_numbers
from carbon_model.reading.sheets import (
    Sheet,
    naming,
    read_sheet,
    refuse_first,
    report_left_out,
    tidy,
)
from carbon_model.reading.times import sheet_times, time_cells
from carbon_model.reading.units import read_values
from phe_carbon.meters.energy_counters import counter_watts
from phe_carbon.meters.power_layouts import POWER_OR_ENERGY, customary_unit, find_power_columns

MAX_WATTS = 100_000
_MOST_GPUS = 16
_LETTER = r"[^\W\d]"
_EXPECTED = (
    "a time and a power that are known by name; say which they are with time_column=, "
    "one of package_column=, system_column= or gpu_column=, and unit="
)


def read_power_log(
    path: FilePath,
    *,
    time_column: str | None = None,
    package_column: str | None = None,
    system_column: str | None = None,
    gpu_column: str | None = None,
    unit: str | None = None,
    timezone: str | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Reads a meter's log into a data frame of watts, indexed by time.

    Its columns are whichever the log has of `package_w` (the processor), `system_w` (the whole
    machine) and `gpu_w`. The times are UTC if a zone is known, and otherwise as they were logged.

    `unit` is that of the columns that you name, or of all if you name none. A column in a unit of
    energy is a running total, and becomes watts. `attrs` holds the number of `rows_without_value`,
    and for a TC66C log its own `counted_joules`.
    """
    named = {"package_w": package_column, "system_w": system_column, "gpu_w": gpu_column}
    finder = partial(find_power_columns, time_column=time_column, named=named)
    sheet = read_sheet(path, finder, _EXPECTED)
    with naming(path):
        readings, bases = {}, {}
        for sensor in sheet.cells.filter(like="_w:"):
            given = unit if named[_result(sensor)] or not any(named.values()) else None
            readings[sensor], bases[sensor] = _read_sensor(sheet, sensor, given, decimal)
        values = pd.DataFrame(readings).dropna(axis=1, how="all")
        if values.empty:
            raise ValueError("its power column has no values")
        known = values.notna().any(axis=1)
        _refuse_mixed_sensors(sheet, known)
        times = sheet_times(sheet, known, timezone, day_first)
        if "power.draw" in tidy(" ".join(sheet.headings.values())):
            values = _sum_gpus(sheet, values, times)
        empty = values.index[values.isna().all(axis=1)]
        values = values.drop(empty)
        log = _watts(sheet, values, bases, _in_order(sheet, times[values.index], values))
        log.attrs = {"rows_without_value": len(empty)}
        if "joules" in sheet.cells:
            counted = parse_numbers(sheet.cells["joules"], sheet.separator, decimal)
            log.attrs["counted_joules"] = float(counted.max() - counted.min())
    report_left_out(path, empty, "without a value")
    return log


def _result(sensor: str) -> str:
    return sensor.partition(":")[0]


def _read_sensor(
    sheet: Sheet, sensor: str, unit: str | None, decimal: str | None
) -> tuple[pd.Series, str]:
    heading = sheet.headings[sensor]
    if tidy(heading) == "state":  # Home Assistant says what it measures in the entity's name
        heading = labels_of(sheet, sheet.cells[sensor] != "").get("entity id", heading)
        sheet = sheet._replace(headings=sheet.headings | {sensor: heading})
    stated = [heading, sheet.units.get(sensor, ""), *sheet.cells.get("unit", [])]
    if re.search(r"(?<![A-Za-z])M(Wh?|J)\b", unit or " ".join([*stated, *sheet.cells[sensor]])):
        raise ValueError(
            "a capital M means mega, which is too large a unit for a computer; "
            "if milli is meant, pass unit='mW', 'mWh' or 'mJ'"
        )
    name = POWER_OR_ENERGY.name_in(heading)
    customary = customary_unit(name) if tidy(without_brackets(heading)) == name else None
    values, base = read_values(
        sheet, sensor, POWER_OR_ENERGY, given=unit, customary=customary, decimal=decimal
    )
    if base == "W" and re.fullmatch(r"(package|cpu)\d* energy", name):
        raise ValueError(
            f"the column {heading!r} is named as an energy, but its unit is one of power; "
            "if it counts joules, put (J) in its heading"
        )
    return values, base


def _refuse_mixed_sensors(sheet: Sheet, known: pd.Series) -> None:
    """By a column that is known to name sensors, or any whose names or numbers take turns."""
    stamps = time_cells(sheet)[known]
    for name, cells in sheet.cells.filter(regex="^(label|other):")[known].items():
        count, changed = cells.nunique(), cells != cells.shift()
        takes_turns = 1 < count <= len(cells) / 2 and changed.mean() > 0.75
        at_once, is_label = (changed & (stamps == stamps.shift())).any(), name.startswith("label")
        if is_label and (
            cells.str.contains(_LETTER).any() or tidy(sheet.headings[name]).endswith("id")
        ):
            mixed = cells[cells != ""].nunique() > 1
        elif cells.str.match(_LETTER).all():
            mixed = takes_turns or at_once
        else:  # these may be readings, which vary too, but not in a fixed cycle
            cycles = takes_turns and (cells == cells.shift(count))[count:].mean() > 0.9
            mixed = (cycles or (is_label and at_once)) and cells.str.fullmatch(r"\d\d?").all()
        if mixed:
            raise mixture(sheet.headings[name], cells.unique())


def _sum_gpus(sheet: Sheet, values: pd.DataFrame, times: pd.Series) -> pd.DataFrame:
    """nvidia-smi writes a row for each GPU in turn. Each round's sum stands on its first line."""
    labels = sheet.cells.filter(like="gpu:").loc[times.index].assign(any="")
    gpus = labels.groupby(list(labels), sort=False).ngroup()
    steps = times[gpus == 0].diff().dt.total_seconds().dropna()
    brief = steps.quantile(0.25)
    pauses = (steps > 5 * brief + 0.01).mean()
    if brief == 0 or (brief < 0.05 and pauses > 1 / (_MOST_GPUS + 1)):
        raise ValueError(
            "its rows come in bursts, as from several GPUs, and no column tells them apart; "
            "add index to nvidia-smi's --query-gpu"
        )
    first_lines = gpus.index.to_series().where(gpus == 0).ffill().astype(int)
    rounds, count = values.loc[times.index].groupby(first_lines), gpus.nunique()
    repeated = pd.DataFrame({"round": first_lines, "gpu": gpus}).duplicated()
    refuse_first(time_cells(sheet), repeated, "is out of turn; each GPU needs a row in each round")
    return rounds.sum(min_count=count)


def _in_order(sheet: Sheet, times: pd.Series, values: pd.DataFrame) -> pd.Series:
    """`times` sorted, if they can be those of one logger."""
    if times.empty:
        raise ValueError(
            "the GPUs' power cannot be summed, since no round of readings has a value for every GPU"
        )
    cells, steps = time_cells(sheet), times.diff()
    if times.dt.tz is None and (steps >= pd.Timedelta(0)).mean() > 0.9:
        refuse_first(
            cells,
            steps.between(pd.Timedelta(minutes=-60), pd.Timedelta(minutes=-45)),
            "steps back about an hour, as when summer time ends; pass timezone=",
        )
    distinct = values.loc[times.index].assign(time=times).drop_duplicates()["time"]
    # A logger may read twice within one tick of its clock: often, if it stamps whole seconds.
    same_tick = (distinct == distinct.shift()) & (times != times.dt.floor("min")).any()
    same_tick &= (times == times.dt.floor("s")).all() or same_tick.sum() <= 1 + len(times) / 10
    refuse_first(
        cells,
        distinct.duplicated() & ~same_tick,
        "repeats a time with another value; the log mixes sensors, or its times lost their seconds",
    )
    newest_first = times.iloc[0] > times.iloc[-1]
    return times.iloc[:: -1 if newest_first else 1].sort_values(kind="stable")


def _watts(
    sheet: Sheet, values: pd.DataFrame, bases: dict[str, str], times: pd.Series
) -> pd.DataFrame:
    sensors: dict[str, pd.Series] = {}
    seen: dict[str, pd.Series] = {}
    for sensor, readings in values.items():
        heading, cells = sheet.headings[sensor], sheet.cells[sensor]
        if readings.equals(seen.get(heading)):
            continue  # the same sensor, listed twice
        seen[heading] = sensors[sensor] = readings
        if bases[sensor] == "J":
            sensors[sensor] = counter_watts(readings, times, cells, sensor.startswith("package"))
        impossible = (sensors[sensor] < 0) | (sensors[sensor] > MAX_WATTS)
        refuse_first(cells, impossible, "is no possible power in watts")
    log = pd.DataFrame(sensors).groupby(times.rename("time")).mean().dropna(how="all")
    results: dict[str, pd.Series] = {}
    for sensor, watts in log.items():
        if bases[sensor] == "J":  # on the same straight lines, at the other sensors' times
            watts = watts.interpolate("time", limit_area="inside").bfill(limit=1)
        results[_result(sensor)] = results.get(_result(sensor), 0) + watts
    return pd.DataFrame(results)
