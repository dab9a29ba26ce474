"""Columns of dates and times, in their usual spellings and zones."""

import re
from datetime import timedelta, tzinfo
from datetime import timezone as fixed_zone
from zoneinfo import ZoneInfo

import pandas as pd

from carbon_model.reading.sheets import Sheet, line_error, refuse_first, tidy

_DATE = r"(?P<a>\d{1,4})(?P<mark>[./-]) ?(?P<b>\d{1,2})[./-] ?(?P<c>\d{1,4})\.?"
_CLOCK = r"(?P<hour>\d{1,2}):(?P<minute>\d{1,2})(?::(?P<second>\d{1,2}(?:[.,]\d+|:\d{3})?))?"
_ZONE = r"(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)"
_STAMP = rf"^{_DATE}(?:[t, ]+{_CLOCK} ?(?P<half>[ap]m)?)? ?{_ZONE}?$"
_ISO_WITH_ZONE = r"20\d\d-\d\d-\d\d[T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)"
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ZONE_IN_HEADING = re.compile(r"(?:utc|gmt)\b(?! ?/) ?([+-] ?\d\d?(?::?\d\d)?)?")
_MONTH = rf"({'|'.join(_MONTH_NAMES)})[a-z]*\.?"


def _find_zone(name: str) -> tzinfo:
    if offset := re.fullmatch(r"(?:UTC)?([+-])([01]?\d):?([0-5]\d)?", name, re.IGNORECASE):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return fixed_zone(shift if offset[1] == "+" else -shift)
    try:
        return ZoneInfo("UTC" if name.upper() == "UTC" else name)
    except (KeyError, ValueError, OSError):
        raise ValueError(
            f"unknown timezone {name!r}; use a name such as 'Europe/Berlin', or '+01:00'"
        ) from None


def _with_dates(times: pd.Series, dates: pd.Series | None) -> pd.Series:
    if dates is None:
        return times
    return times.where(~times.str.match(r"\d\d?:|$"), dates + " " + times).str.strip()


def time_cells(sheet: Sheet) -> pd.Series:
    """The text of the time column, after that of the date column where it needs one."""
    return _with_dates(sheet.cells["time"], sheet.cells.get("date"))


def _heading_zone(sheet: Sheet, *columns: str) -> str | None:
    heading = " ".join(
        texts.get(name, "") for name in columns for texts in (sheet.headings, sheet.units)
    )
    stated = _ZONE_IN_HEADING.search(tidy(heading).replace("−", "-"))
    return (stated[1] or "UTC").replace(" ", "") if stated else None


def sheet_times(
    sheet: Sheet, needed: pd.Series, timezone: str | None, day_first: bool | None
) -> pd.Series:
    """In UTC if the file or `timezone` gives a zone, and otherwise naive.

    A row that is not `needed` is left out if it has no time, or one that the clocks skip.
    """
    cells = time_cells(sheet)
    cells = cells[needed | (cells != "")]
    times = parse_times(cells, day_first)
    timezone = _heading_zone(sheet, "date", "time") or timezone
    if times.dt.tz or timezone is None:
        return times
    return localise(cells, times, timezone, needed[cells.index]).dropna()


def sheet_ends(sheet: Sheet, timezone: str | None, day_first: bool | None) -> pd.Series:
    """The `end` column in UTC, of a sheet whose starts have a zone. An hour's number is no end."""
    rows = sheet.cells[(sheet.cells["time"] != "") & ~sheet.cells["end"].str.fullmatch(r"\d{0,2}")]
    cells = _with_dates(rows["end"], rows.get("end date", rows.get("date")))
    starts = parse_times(time_cells(sheet)[rows.index], day_first)
    ends = parse_times(cells, day_first)
    if (starts.dt.tz is None) != (ends.dt.tz is None):
        raise ValueError("only one of its start and end columns has a UTC offset")
    if "date" in rows and "end date" not in rows:
        # 23:30 to 00:00 ends on the next day. Up to an hour back is only the end of summer time.
        ends = ends.mask(starts - ends > timedelta(hours=1), ends + timedelta(days=1))
    timezone = _heading_zone(sheet, "end", "date", "time") or timezone
    return ends if ends.dt.tz or timezone is None else localise(cells, ends, timezone, False)


def parse_times(cells: pd.Series, day_first: bool | None) -> pd.Series:
    """In UTC if the cells give a zone, and otherwise naive."""
    if cells.str.fullmatch(_ISO_WITH_ZONE).all():  # the commonest form, in one quick pass
        times = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        refuse_first(cells, times.isna(), "is not a possible date and time")
        return times.dt.as_unit("ns")
    text = cells.str.lower().str.strip().str.replace("[\u00a0\u202f]", " ", regex=True)
    is_number = text.str.fullmatch(r"\d+(?:[.,]\d+)?")
    if is_number.mean() > 0.5:
        refuse_first(cells, ~is_number, "is not a number, as most of the column's times are")
        times = _from_numbers(cells, text.str.replace(",", ".").astype(float))
    else:
        times = _from_text(cells, text, day_first)
    return times.dt.as_unit("ns")


def _from_numbers(cells: pd.Series, numbers: pd.Series) -> pd.Series:
    for low, unit in ((1e9, "s"), (1e12, "ms"), (1e15, "us"), (1e18, "ns")):
        if (fits := numbers.between(low, 4 * low)).any():
            refuse_first(cells, ~fits, f"is not a Unix time in {unit}, as others in the column are")
            return pd.to_datetime(numbers, unit=unit, utc=True).dt.round("us")
    refuse_first(cells, ~numbers.between(30_000, 80_000), "is not a date and time")
    advice = "format the column as a date and time, and save again"
    raise line_error(cells, cells.index[0], f"looks like a spreadsheet's day number; {advice}")


def _number_months(text: pd.Series) -> pd.Series:
    def rewrite(day: str, month: str, year: str) -> str:
        return f"{year if len(year) == 4 else '20' + year}-{_MONTH_NAMES.index(month) + 1}-{day}"

    text = text.str.replace(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "", regex=True)
    day_month = rf"^(\d\d?)(?:st|nd|rd|th)?[ .-]*{_MONTH}[ ,-]*(\d{{4}}|\d\d)\b"
    month_day = rf"^{_MONTH} (\d\d?)(?:st|nd|rd|th)?,? (\d{{4}})"
    text = text.str.replace(day_month, lambda m: rewrite(m[1], m[2], m[3]), regex=True)
    return text.str.replace(month_day, lambda m: rewrite(m[2], m[1], m[3]), regex=True)


def _from_text(cells: pd.Series, text: pd.Series, day_first: bool | None) -> pd.Series:
    if text.str.contains("[a-z]{3}").any():
        text = _number_months(text)
    parts = text.str.extract(_STAMP)
    if text.str.fullmatch(r"\d\d?:\d\d?:[\d:.,]+( ?[ap]m)?").all():  # as from Intel Power Gadget
        raise line_error(cells, cells.index[0], "has no date; add a column named Date")
    refuse_first(cells, parts["a"].isna(), "is not a date and time")
    a, b, c = (parts[name].astype(int) for name in "abc")
    year_first = parts["a"].str.len() == 4
    if day_first is None:
        day_first = _day_comes_first(cells, a[~year_first], b[~year_first], parts["mark"])
    day, month = (a, b) if day_first else (b, a)
    fields = {
        "year": a.where(year_first, c.where(c > 99, c + 2000)),
        "month": b.where(year_first, month),
        "day": c.where(year_first, day),
    }
    hour, minute = (parts[name].astype(float).fillna(0) for name in ("hour", "minute"))
    second = parts["second"].fillna("0").str.replace("[,:]", ".", regex=True).astype(float)
    hour = hour.where(parts["half"].isna(), hour % 12 + 12 * (parts["half"] == "pm"))
    dates = pd.to_datetime(pd.DataFrame(fields), errors="coerce")
    impossible = (hour > 24) | (minute > 59) | (second >= 61) | ~fields["year"].between(1970, 2200)
    refuse_first(cells, dates.isna() | impossible, "is not a possible date and time")
    microseconds = ((hour * 3600 + minute * 60 + second) * 1e6).round().astype("int64")
    times = dates + pd.to_timedelta(microseconds, unit="us")
    if parts["zone"].isna().all():
        return times
    refuse_first(cells, parts["zone"].isna(), "has no UTC offset, though other rows have one")
    offsets = {
        zone: _find_zone(zone if zone[0] in "+-" else "+0").utcoffset(None)
        for zone in parts["zone"].unique()
    }
    return (times - pd.to_timedelta(parts["zone"].map(offsets))).dt.tz_localize("UTC")


def _day_comes_first(cells: pd.Series, a: pd.Series, b: pd.Series, marks: pd.Series) -> bool:
    if (a > 12).any() or (b > 12).any():
        return bool((a > 12).any())
    # No locale writes the month first with full stops.
    refuse_first(
        cells,
        (a != b) & (marks[a.index] != "."),
        "could have the day or the month first; pass day_first=True or day_first=False",
    )
    return True


def localise(
    cells: pd.Series, times: pd.Series, timezone: str, needed: pd.Series | bool = True
) -> pd.Series:
    """Naive `times` in UTC. An error quotes `cells`; a time that is not `needed` raises none."""
    zone = _find_zone(timezone)
    ordered = times[::-1] if times.iloc[0] > times.iloc[-1] else times
    summer, winter = (
        ordered.dt.tz_localize(zone, ambiguous=[is_summer] * len(ordered), nonexistent="NaT")
        for is_summer in (True, False)
    )
    skipped = summer.isna()
    refuse_first(cells, skipped & needed, f"does not exist in {zone}, whose clocks skip that hour")
    # In the hour that autumn repeats, the second pass starts where the clock steps back.
    twice = (summer != winter) & ~skipped
    days = ordered[twice].dt.date
    stepped_back = (ordered[twice].groupby(days).diff() <= pd.Timedelta(0)).groupby(days)
    unclear = (stepped_back.transform("sum") != 1).reindex(ordered.index, fill_value=False)
    refuse_first(
        cells,
        unclear & needed,
        f"happens twice in {zone}, and the file does not show which; use times with a UTC offset",
    )
    second_pass = (stepped_back.cumsum() > 0).reindex(ordered.index, fill_value=False)
    return winter.where(second_pass, summer).dt.tz_convert("UTC").reindex(times.index)
