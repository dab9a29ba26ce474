"""The paper's smaller tables, recomputed cell by cell from the inputs that it prints."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import pandas as pd

import carbon_model as cm
from phe_carbon.paths import DATA
from phe_carbon.results.sources import published
from phe_carbon.results.statistics import half_width
from phe_carbon.studies.common.claims import DIFFERS, agrees, half_digit
from phe_carbon.studies.main_paper.emissions import emissions, short_formula_mg

TO_THE_DIGIT, WITHIN_MARGIN = "to the last digit", "within the margin"
TABLE18_REPETITIONS, TABLE21_SECONDS = 30, 6.833
_PACKAGE_W, _SERVER_W = cm.POWER_SCOPES_W["cpu-package"], cm.POWER_SCOPES_W["server"]
_HEADINGS = {
    "ratio": "150 W over package power",
    "server_to_package_ratio": "server over package",
    "energy_wh": "energy (Wh)",
    "energy_kwh": "energy (kWh)",
    "wh_per_security_bit": "Wh per security bit",
    "scope12_mg": "Scopes 1 and 2 (mg)",
    "total_mg": "total (mg)",
    "cv_percent": "CV (%)",
    "ci_low_s": "lower limit (s)",
    "ci_high_s": "upper limit (s)",
}


def _table6(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {"ratio": table["assumed_w"] / table["package_w"]}


def _table8(table: pd.DataFrame) -> dict[str, pd.Series]:
    servers = table[table["watts"] == _SERVER_W]
    return {
        "total_mg": short_formula_mg(table["seconds"], table["watts"]),
        "server_to_package_ratio": servers["watts"] / _PACKAGE_W,
    }


def _table15(table: pd.DataFrame) -> dict[str, pd.Series]:
    rebuilt = emissions(table.assign(data_centre="DC1", seconds=table["duration_s"]))
    return {
        "energy_wh": rebuilt["energy_wh"],
        "total_mg": rebuilt["total_mg"],
        "wh_per_security_bit": rebuilt["energy_wh"] / 128,
    }


def recompute_table18(table: pd.DataFrame) -> dict[str, pd.Series]:
    mean, margin = table["mean_s"], half_width(table["std_s"], TABLE18_REPETITIONS)
    return {
        "cv_percent": 100 * table["std_s"] / mean,
        "ci_low_s": mean - margin,
        "ci_high_s": mean + margin,
    }


def _table19(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {"total_mg": short_formula_mg(table["seconds"], _PACKAGE_W)}


def _table21(table: pd.DataFrame) -> dict[str, pd.Series]:
    result = cm.footprint(TABLE21_SECONDS, table["watts"], scope1_ratio=0)
    return {
        "energy_kwh": result.energy_wh / 1000,
        "scope12_mg": result.scope2_mg,
        "total_mg": result.total_mg,
    }


class _Table(NamedTuple):
    file: str
    row_label: str
    rounded_inputs: tuple[str, ...]
    recompute: Callable[[pd.DataFrame], dict[str, pd.Series]]


_TABLES = {
    6: _Table("table06-calibration", "{scheme} {variant}", ("package_w",), _table6),
    8: _Table("table08-bridging", "{scheme} {variant}, {watts} W", ("seconds",), _table8),
    15: _Table("table15-per-operation", "{scheme} {operation}", ("duration_s",), _table15),
    18: _Table("table18-variability", "{scheme} {variant}", ("mean_s", "std_s"), recompute_table18),
    19: _Table("table19-security-normalized", "{scheme} {key_bits}", ("seconds",), _table19),
    21: _Table("table21-sensitivity", "{watts} W", (), _table21),
}


def _agreement(printed: str, low: float, high: float) -> str:
    nearest = min(max(float(printed), low), high)
    if agrees(f"rounds to {printed}", nearest):
        return TO_THE_DIGIT
    return WITHIN_MARGIN if agrees(printed, nearest) else DIFFERS


def table_cells(number: int) -> pd.DataFrame:
    """A row for each computed cell of Table 6, 8, 15, 18, 19 or 21, with its printed digits.

    A cell agrees if it does for some inputs that round to the printed ones.
    """
    if number not in _TABLES:
        raise ValueError(f"Table {number} is not one of {', '.join(map(str, _TABLES))}")
    file, row_label, inputs, recompute = _TABLES[number]
    table = published(file)
    digits = pd.read_csv(DATA / "published" / f"{file}.csv", dtype=str, keep_default_na=False)
    ends = [
        [table[name] + sign * digits[name].map(half_digit) for sign in (-1, 1)] for name in inputs
    ]
    corners = [
        recompute(table.assign(**dict(zip(inputs, corner, strict=True))))
        for corner in product(*ends)
    ]
    cells = []
    for (column, at), ours in pd.concat(recompute(table)).sort_index(level=1).items():
        possible, printed = [corner[column][at] for corner in corners], digits.loc[at, column]
        cells.append(
            {
                "row": row_label.format(**digits.loc[at]).strip(),
                "column": _HEADINGS[column],
                "agreement": _agreement(printed, min(possible), max(possible)),
                "published": printed,
                "ours": ours,
            }
        )
    return pd.DataFrame(cells)


def agreeing_cells(number: int) -> int:
    return int((table_cells(number)["agreement"] != DIFFERS).sum())
