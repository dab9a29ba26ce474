"""A paper's claim beside our figure. The verdict is computed by one rule, never written.

A claim's words and printed value are data, in a TOML file beside the code that recomputes it.
"""

import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pandas as pd

REPRODUCED, CONDITIONAL, DIFFERS, UNCHECKED = VERDICTS = (
    "reproduced",
    "holds with a condition",
    "differs",
    "cannot be checked",
)

_EXACT_FACTOR, _ABOUT_FACTOR, _OTHER_MACHINE_FACTOR = 1.02, 1.10, 2.0
TOLERANCE_RULE = (
    "Our figure **agrees** with the paper's if it rounds to the printed digits, or lies within a "
    f"margin of them. The margin is {_EXACT_FACTOR - 1:.0%}, because the paper's inputs are "
    f"rounded too. It is {_ABOUT_FACTOR - 1:.0%} where the paper says “about” or the like, and a "
    f"factor of {_OTHER_MACHINE_FACTOR:g} where our figure depends on the speed or memory of "
    "another machine. A bound (“at least”), a count, an exponent and an order of magnitude get no "
    "margin, and a ranking must name the same things."
)

_NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?"
_PRINTED = re.compile(
    r"(?:(?P<about>about|approximately|roughly|around|circa|nearly)"
    r"|(?P<floor>at least|over|exceeding)|(?P<ceiling>under|below|less than)"
    r"|(?P<whole>all|rounds to)|up to)? ?"
    rf"(?P<low>{_NUMBER})(?: to (?P<high>{_NUMBER}))?(?P<unit>.*)"
)

# A number, or the names that a ranking picks out. NaN and no names both mean "not known".
Found = float | list[str]


class Conditional(NamedTuple):
    """Our figure for the claim as it is worded, and under the claim's `condition`."""

    as_worded: Found
    under_condition: Found


def _parsed(printed: str) -> re.Match[str]:
    if not (match := _PRINTED.fullmatch(printed)):
        raise ValueError(f"{printed!r} is not a figure such as 'about 2.3 times'; give a read_as")
    return match


def _number(digits: str) -> float:
    return float(digits.replace(",", ""))


def half_digit(digits: str) -> float:
    """How far a number may lie from the digits that it was rounded to."""
    last_place = Decimal(digits.replace(",", "")).as_tuple().exponent
    return 0.5 * 10.0 ** int(last_place)


def agrees(printed: str, ours: float, *, other_machine: bool = False) -> bool:
    """`TOLERANCE_RULE`, for a figure such as "116.9", "about 30 bits" or "152 to 182%"."""
    figure = _parsed(printed)
    ends = figure["low"], figure["high"] or figure["low"]
    low, high = map(_number, ends)
    if figure["floor"]:
        return ours >= low if figure["floor"] == "at least" else ours > low
    if figure["ceiling"]:
        return ours < high
    if low - half_digit(ends[0]) <= ours <= high + half_digit(ends[1]):
        return True
    if figure["whole"]:
        return False
    factor = _ABOUT_FACTOR if figure["about"] else _EXACT_FACTOR
    if other_machine:
        factor = _OTHER_MACHINE_FACTOR
    return min(low / factor, low * factor) <= ours <= max(high / factor, high * factor)


def is_known(found: Found) -> bool:
    return bool(found) if isinstance(found, list) else not math.isnan(found)


@dataclass(frozen=True)
class Claim:
    """One row of the audit. All but `name` and our two figures are the keys of its TOML table."""

    name: str
    where: str  # the section or table
    quote: str  # the paper's own words; "…" marks a gap
    published: str | list[str]  # the figure as printed, or the names that the paper ranks
    check: str  # how we checked it, or why we cannot
    # Our figure comes from the "paper"'s numbers, or from a rerun: one whose result depends on the
    # "machine", or only on the "software". With "none", there is nothing to check it against.
    basis: str = "paper"
    read_as: str = ""  # the figure that we test, where the paper has words
    condition: str = ""
    note: str = ""
    ours: Found = math.nan
    ours_under_condition: Found = math.nan

    @property
    def value(self) -> float:
        """The published number."""
        return _number(_parsed(self._figure)["low"])

    @property
    def digits(self) -> int:
        """How many significant digits the published number has."""
        return len(Decimal(str(self.value)).normalize().as_tuple().digits)

    @property
    def unit(self) -> str:
        """What follows the published number, such as " ms" or "%"."""
        return _parsed(self._figure)["unit"]

    @property
    def verdict(self) -> str:
        if not is_known(self.ours):
            return UNCHECKED
        if self._agrees(self.ours):
            return REPRODUCED
        if self.condition and not is_known(self.ours_under_condition):
            return UNCHECKED  # it may yet hold
        return CONDITIONAL if self._agrees(self.ours_under_condition) else DIFFERS

    @property
    def _figure(self) -> str:
        return self.read_as or str(self.published)

    def _agrees(self, found: Found) -> bool:
        if isinstance(found, list):
            return set(found) == set(self.published)
        return is_known(found) and agrees(
            self._figure, found, other_machine=self.basis == "machine"
        )


def read_claims(path: Path, ours: Mapping[str, Found | Conditional]) -> list[Claim]:
    """The claims of a TOML file, each with the figure of its name in `ours`."""
    claims = []
    for name, words in tomllib.loads(path.read_text(encoding="utf-8")).items():
        found = math.nan if words.get("basis") == "none" else ours[name]
        first, second = found if isinstance(found, Conditional) else (found, math.nan)
        claims.append(Claim(name, **words, ours=first, ours_under_condition=second))
    return claims


def ranked(values: pd.Series) -> list[str]:
    """The labels from the smallest value to the largest. With a value missing, no ranking."""
    return [] if values.isna().any() else list(values.sort_values().index)


def orders(ratio: float) -> float:
    """A ratio in orders of magnitude."""
    return math.log10(ratio)


def rank_agreement(first: pd.DataFrame, second: pd.DataFrame) -> float:
    """The median, over the columns, of the rank correlation of the rows. 1 is the same order."""
    return pd.Series(
        [first[name].corr(second[name], "spearman", min_periods=4) for name in first], dtype=float
    ).median()
