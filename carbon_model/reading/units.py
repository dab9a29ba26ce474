"""A column's numbers in one unit, wherever the file states theirs. No statement is ignored."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from carbon_model.reading.numbers import parse_numbers
from carbon_model.reading.sheets import Sheet, line_error, listed, tidy

_NUMBER_AND_UNIT = r"^([^a-zA-Zµμ]*\d(?:[eE][+-]?\d+)?)\s*((?![eE][+-]?\d)[a-zA-Zµμ].*)$"
_SCALED = r"\bx? ?10{3,}\b|\b10 ?\^|thousand|million"


class Unit(NamedTuple):
    size: float
    base: str


class Quantity(NamedTuple):
    pattern: re.Pattern[str]  # any of its units, in tidied text
    unit_of: Callable[[re.Match[str]], Unit]
    foreign: str  # a pattern for signs of other units
    examples: str

    def units_in(self, text: str) -> set[Unit]:
        return {self.unit_of(found) for found in self.pattern.finditer(tidy(text))}

    def name_in(self, heading: str) -> str:
        """'Power [kW]' is 'power'."""
        return tidy(re.sub(r"[\[\](),]", " ", self.pattern.sub(" ", tidy(heading))))

    def unknown(self, text: str) -> ValueError:
        return ValueError(f"the unit in {text[:80]!r} is not known; use {self.examples}")

    def is_foreign(self, text: str) -> bool:
        return bool(re.search(f"{self.foreign}|{_SCALED}", self.name_in(text)))


def read_values(
    sheet: Sheet,
    column: str,
    quantity: Quantity,
    *,
    given: str | None,
    customary: str | None,
    decimal: str | None,
) -> tuple[pd.Series, str]:
    """The values in their base unit, with NaN where a row has none, and that unit.

    `given` is the caller's unit. `customary` is the layout's, and holds if none is stated.
    """
    cells, heading = sheet.cells[column], sheet.headings[column]
    if given is not None and (not quantity.units_in(given) or quantity.name_in(given)):
        raise quantity.unknown(given)
    # A heading has its unit in brackets or at its end.
    ending = re.findall(r"\S\S+$", quantity.name_in(heading)[-80:])
    if any(map(quantity.is_foreign, re.findall(r"[\[(]([^\[\]()]*)", heading) + ending)):
        raise quantity.unknown(heading)
    numbers, suffixes = _split_units(cells)
    values = parse_numbers(numbers, sheet.separator, decimal)
    beside = pd.DataFrame({"suffix": suffixes, "unit": sheet.cells.get("unit", "")})
    bases = set()
    for (suffix, unit_cell), rows in beside[values.notna()].groupby(["suffix", "unit"], sort=False):
        if suffix and (not quantity.units_in(suffix) or quantity.name_in(suffix)):
            raise line_error(cells, rows.index[0], f"is not a number in {quantity.examples}")
        texts = [text.strip("[]() -–") for text in (sheet.units.get(column, ""), unit_cell)]
        for text in filter(None, texts):
            if quantity.is_foreign(text) or not (given or quantity.units_in(text)):
                raise quantity.unknown(text)
        stated = [
            text for text in (heading, *texts, suffix, given or "") if quantity.units_in(text)
        ]
        units = set().union(*map(quantity.units_in, stated))
        if len(units) > 1:
            raise ValueError(f"one column is given two units, in {listed(stated)}; keep one")
        unit = units.pop() if units else _customary(sheet, heading, quantity, customary)
        values[rows.index] *= unit.size
        bases.add(unit.base)
    if len(bases) > 1:
        raise ValueError(f"the column {heading!r} mixes {' and '.join(sorted(bases))}; keep one")
    return values, "".join(bases)


def _split_units(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """'61.25 W' is '61.25' and 'W'."""
    if not re.search("[a-zA-Zµμ]", "".join(cells.tolist())):
        return cells, pd.Series("", cells.index)
    parts = cells.str.extract(_NUMBER_AND_UNIT)
    return cells.where(parts[0].isna(), parts[0]), parts[1].fillna("")


def _customary(sheet: Sheet, heading: str, quantity: Quantity, customary: str | None) -> Unit:
    units = quantity.units_in(customary or "")
    if not units:
        raise ValueError(
            f"the column {heading!r} states no unit; pass unit= ({quantity.examples}), "
            f"or name another of {listed(sheet.header)}"
        )
    if quantity.units_in(sheet.notes) - units:
        raise ValueError(
            f"its title or a note names a unit, and the column {heading!r} has none; pass unit="
        )
    return units.pop()
