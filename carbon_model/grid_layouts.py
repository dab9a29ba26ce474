"""The headings and units by which a file shows that a column is a carbon intensity."""

import re
from typing import NamedTuple

from carbon_model.reading.columns import choose, find_companions, find_time_columns, named_columns
from carbon_model.reading.sheets import tidy
from carbon_model.reading.units import Quantity, Unit

_GRAMS = {"g": 1, "gram": 1, "kg": 1e3, "kilogram": 1e3, "lb": 453.59237}
_GRAMS |= {"pound": 453.59237, "t": 1e6, "tonne": 1e6, "metric ton": 1e6}
_KWH = {"": 1e-3, "k": 1, "kilo": 1, "m": 1e3, "mega": 1e3, "g": 1e6, "giga": 1e6}
INTENSITY = Quantity(
    re.compile(
        rf"(?<![a-z])({'|'.join(_GRAMS)})s?"
        r"(?:[ .-]?(?:of |eq\.? ?)?co2(?:[ .-]?(?:eq?|equivalent))?)?"
        rf"\.?(?: ?/ ?| ?per ?|[ ·*])({'|'.join(_KWH)})(?:wh|watt[ -]?hours?)(?:\^?[-−]1)?(?![a-z])"
    ),
    lambda found: Unit(round(_GRAMS[found[1]] / _KWH[found[2]], 12), "g/kWh"),
    r"[%$€£]|/ ?\w*(wh|j|btu|hr?)\b|\b(pp[mb]|percent\w*|[kmgt]?wh?|[km]?g|lbs?|[km]?t(co2e?)?"
    r"|tons?|tonnes?|eur|usd)\b",
    "g/kWh, kg/kWh, kg/MWh, t/MWh, lb/kWh or lb/MWh",
)


class Layout(NamedTuple):
    name: str  # a pattern for the heading, without its unit
    unit: str | None  # if the file states none
    seconds_before_stamp: float | None = None  # the period, where stamps are at its end
    half_hours_on_quarter_rows: bool = False


_QUALIFIER = (
    r"(carbon|co2( ?eq?\b)?|ghg|grid|emissions?|electricity|actual|forecast|direct|lca"
    r"|life[ -]?cycle|marginal|average|avg|mean|hourly|operating|value|in|[ .-])"
)
_LAYOUTS = (
    Layout(r"co2 emissions intensity for (consumed|generated) electricity", "lb/kWh", 3600),  # EIA
    Layout(r"taux (de )?co2", "g/kWh", half_hours_on_quarter_rows=True),  # RTE
    Layout(rf"{_QUALIFIER}*+[ma]oer{_QUALIFIER}*+", "lb/MWh"),  # WattTime
    # Electricity Maps, NESO, EirGrid, and a plain file
    Layout(rf"(?:(?!intensity){_QUALIFIER})*+intensity{_QUALIFIER}*+|actual|forecast", "g/kWh"),
    Layout(rf"({_QUALIFIER}|factor|rate)*+", None),
)
# These headings mean an intensity only beside their exporter's time column: WattTime, Energinet.
_UNITS_BESIDE = {("point time", "value"): "lb/MWh", ("minutes5utc", "co2emission"): "g/kWh"}
_LABELS = (
    r"(meta\.)?((bidding |price ?|grid ?)?(zone|region|area|country)( ?(id|name|code|key))?"
    r"|shortname|ba|balancing authority|respondent|location|place|site|state|p.rim.tre|entity id"
    r"|signal( type)?|datatype|emission ?factor ?type|basis|pollutant|gas type|variable|metric)"
)


def layout_of(heading: str, header: list[str]) -> Layout | None:
    name = INTENSITY.name_in(heading)
    for (time, value), unit in _UNITS_BESIDE.items():
        if name == value and time in map(tidy, header):
            return Layout(value, unit)
    if heading and (found := [one for one in _LAYOUTS if re.fullmatch(one.name, name)]):
        return found[0]
    says_carbon = INTENSITY.units_in(heading) and re.search("co2|carbon", tidy(heading))
    return Layout(name, None) if says_carbon else None


def basis_of(text: str) -> str:
    if re.search(r"life[ -]?cycle|\blca\b", text):
        return "life-cycle"
    return "direct" if re.search(r"\bdirect", text) else "unstated"


def find_grid_columns(
    header: list[str],
    time_column: str | None,
    value_column: str | None,
    basis: str | None,
    forecast: bool,
) -> dict[str, int] | None:
    layouts = {cell: layout for cell in set(header) if (layout := layout_of(cell, header))}
    values = [at for at, cell in enumerate(header) if cell in layouts]
    if value_column:
        values = named_columns(header, value_column)
    if not values or not (times := find_time_columns(header, time_column, set(values))):
        return None
    value = choose(
        header,
        values,
        "value_column",
        lambda cell: INTENSITY.units_in(cell) or (cell in layouts and layouts[cell].unit),
        lambda cell: ("forecast" in cell) == forecast,
        lambda cell: basis_of(cell) == (basis or "direct"),
        lambda cell: "for generated electricity" not in cell,  # a job consumes
    )
    labels = find_companions(header, value, _LABELS)
    return times | {"value": value} | {name: at for name, at in labels.items() if at != value}
