"""Chooses the columns that grids and power logs have in common, by their tidied headings."""

import re
from collections.abc import Callable, Iterable

import pandas as pd

from carbon_model.reading.sheets import Sheet, listed, tidy

_TIME = re.compile(
    r"time(?! ?zone)|\b(date|datum|(uhr)?zeit|heures?|hour)\b|utc$"
    r"|^(period|last changed|((period|interval|valid) )?(from|to|start|end))( ?[\[(].*)?$"
)
_TIME_WORDS = re.compile(
    r"(date|datum|time|stamp|(uhr)?zeit|heures?|hour|minutes5|period|interval|point|system|local"
    r"|valid|last changed|unix|epoch|utc|gmt|from|to|start|beginning|ending|end|at|of|et|and|\W)"
)
_DATE_ALONE = re.compile(r"date|datum")
_EDGE = re.compile(r"start|from|begin(ning)?|end(ing)?|until|to")
_END = re.compile(r"(\b|period|interval|hour|time)(end(ing)?|to|until)(\b|time|date)")
_UNIT_COLUMN = re.compile(r"(.*?)\W*(units?( of measure(ment)?)?|uom|einheit|unité)")


def without_brackets(heading: str) -> str:
    return re.sub(r"[\[(][^\[\]()]*[\])]", "", heading).strip()


def is_end(heading: str) -> bool:
    """Whether a time column's heading says that it holds the ends of periods."""
    return bool(_END.search(tidy(heading)))


def named_columns(header: list[str], name: str) -> list[int]:
    """The name may leave out what the heading has in brackets."""
    exact = [at for at, cell in enumerate(header) if cell == tidy(name)]
    return exact or [at for at, cell in enumerate(header) if without_brackets(cell) == tidy(name)]


def choose(
    header: list[str], found: list[int], argument: str, *preferences: Callable[[str], object]
) -> int:
    """The one column that is left when each preference in turn has narrowed those `found`."""
    for preferred in preferences:
        found = [at for at in found if preferred(header[at])] or found
    if len(found) > 1:
        raise ValueError(
            f"several columns fit: {listed([header[at] for at in found])}; "
            f"name one with {argument}="
        )
    return found[0]


def find_time_columns(
    header: list[str], name: str | None, taken: set[int]
) -> dict[str, int] | None:
    """The `time`, and whichever the file has of its `date`, `end` and `end date`."""
    times = [at for at, cell in enumerate(header) if _TIME.search(cell) and at not in taken]
    dates = [at for at in times if _DATE_ALONE.fullmatch(without_brackets(header[at]))]
    found = named_columns(header, name) if name else times
    if name and not found:
        date, _, clock = (named_columns(header, part) for part in name.partition(" + "))
        if not (" + " in name and date and clock):
            return None
        return {"time": clock[0], "date": date[0]} | _find_end(header, times, clock[0])
    if name and found[0] in dates:  # its clock may stand beside it
        found += [at for at in times if at == found[0] + 1 and _is_plain_time(header[at])]
    if not found:
        return None
    time = choose(
        header,
        found,
        "time_column",
        _is_plain_time,
        lambda cell: not re.fullmatch(r"(\w+ )?(date|datum)|period", without_brackets(cell)),
        lambda cell: not is_end(cell),
        lambda cell: "utc" in cell or "gmt" in cell,
        lambda cell: re.search("start|from|begin", cell),
        lambda cell: re.search("date|stamp", cell),
        lambda cell: "time" in cell,
    )
    dates = [at for at in _own_dates(header, times, time) + dates if at != time]
    return {"time": time} | ({"date": dates[0]} if dates else {}) | _find_end(header, times, time)


def _own_dates(header: list[str], times: list[int], time: int) -> list[int]:
    """'Start date' belongs to 'Start time'."""
    return [at for at in times if at != time and header[at] == header[time].replace("time", "date")]


def _find_end(header: list[str], times: list[int], start: int) -> dict[str, int]:
    """Of several ends, 'End (UTC)' belongs to 'Start (UTC)'."""
    ends = [at for at in times if at != start and is_end(header[at]) and _is_plain_time(header[at])]
    ends = [at for at in ends if _EDGE.sub("", header[at]) == _EDGE.sub("", header[start])] or ends
    if len(ends) != 1:
        return {}
    dates = _own_dates(header, times, ends[0])
    return {"end": ends[0]} | ({"end date": dates[0]} if dates else {})


def _is_plain_time(heading: str) -> bool:
    """'Start time (UTC)' is, and HWiNFO's sensor 'Frame Time [ms]' is not."""
    return len(heading) < 80 and not _TIME_WORDS.sub("", without_brackets(heading))


def find_companions(header: list[str], value: int, labels: str) -> dict[str, int]:
    """The `unit` column of the column `value`, and `label:` columns that match a pattern."""
    found = {f"label:{at}": at for at, cell in enumerate(header) if re.fullmatch(labels, cell)}
    for at, cell in enumerate(header):
        unit = _UNIT_COLUMN.fullmatch(cell[:80])
        if unit and unit[1] in f"{header[value]} value meta intensity power energy":
            found["unit"] = at
    return found


def labels_of(sheet: Sheet, needed: pd.Series) -> dict[str, str]:
    """The one value of each `label:` column, by its tidied heading."""
    labels = {}
    for name in sheet.cells.filter(like="label:"):
        values = {tidy(value): value for value in sheet.cells[name][needed].unique() if value}
        if len(values) > 1:
            raise mixture(sheet.headings[name], values.values())
        labels[tidy(sheet.headings[name])] = "".join(values)
    return labels


def mixture(heading: str, values: Iterable[str]) -> ValueError:
    return ValueError(
        f"it mixes places, sensors or kinds of figure: the column {heading!r} holds "
        f"{listed(list(values), 8)}; keep the rows of one"
    )
