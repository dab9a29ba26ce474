"""The paper's emission tables, recomputed."""

import pandas as pd

import carbon_model as cm
from carbon_model.checks import Quantity
from carbon_model.paper import SCOPE3_RATIO
from phe_carbon.results.sources import published

# Each printed column, and its decimals.
CELLS = {"energy_wh": 6, "scope1_mg": 2, "scope2_mg": 2, "scope3_mg": 2, "total_mg": 2}
_DURATION_ROUNDING_SECONDS = 0.00005
# The paper names only three of its six grids. 100, 300 and 700 are stand-ins from its Table 5.
SECTION_5_6_LEVELS: dict[str, list[float]] = {
    "watts": [34.7, 50, 80, 100, 150, 200],
    "pue": [1.1, 1.2, 1.4, 1.6],
    "scope3_ratio": [0.20, 0.35, 0.50, 0.65],
    "grid_g_per_kwh": [20, 100, 300, 475, 700, 900],
}


def short_formula_mg(
    seconds: Quantity,
    watts: Quantity,
    site: cm.Site = cm.WORLD_AVERAGE,
    scope3_ratio: Quantity = SCOPE3_RATIO,
) -> Quantity:
    """The paper's model as Tables 8, 19 and 21 use it: at full utilisation, without Scope 1."""
    result = cm.footprint(seconds, watts, site=site, scope1_ratio=0, scope3_ratio=scope3_ratio)
    return result.total_mg


def emissions(timings: pd.DataFrame, watts: float = cm.POWER_SCOPES_W["server"]) -> pd.DataFrame:
    """Adds `CELLS` to rows that have `data_centre`, `operation` and `seconds`."""
    sites = pd.DataFrame({name: vars(site) for name, site in cm.DATA_CENTRES.items()}).T
    site = cm.Site(*sites.loc[timings["data_centre"]].to_numpy().T)
    utilization = timings["operation"].map(cm.UTILIZATION)
    result = cm.footprint(timings["seconds"], watts, utilization, site)
    return timings.assign(**{name: getattr(result, name) for name in CELLS})


def cells_within_rounding() -> pd.DataFrame:
    """For each cell of Tables 16 and 17: can some duration that rounds as printed give it?"""
    table = published("table16-17-emissions")
    low, high = (
        emissions(table.assign(seconds=(table["duration_s"] + shift).clip(lower=0)))
        for shift in (-_DURATION_ROUNDING_SECONDS, _DURATION_ROUNDING_SECONDS)
    )
    half_digit = {name: 0.5001 * 10**-decimals for name, decimals in CELLS.items()}
    return pd.DataFrame(
        {n: table[n].between(low[n] - half, high[n] + half) for n, half in half_digit.items()}
    )
