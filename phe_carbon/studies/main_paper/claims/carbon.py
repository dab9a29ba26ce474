"""What the main paper says of power and emissions, against its own tables and model."""

from itertools import product
from pathlib import Path

import pandas as pd

import carbon_model as cm
from carbon_model.paper import SCOPE3_RATIO
from phe_carbon.results.sources import published
from phe_carbon.studies.common.claims import Claim, Conditional, Found, orders, ranked, read_claims
from phe_carbon.studies.main_paper.cells import TABLE21_SECONDS, agreeing_cells
from phe_carbon.studies.main_paper.emissions import (
    SECTION_5_6_LEVELS,
    cells_within_rounding,
    short_formula_mg,
)

_HERE = Path(__file__).parent
_SEARCHING_DECRYPTIONS = ["exponential-elgamal decrypt", "ec-elgamal decrypt"]


def _spread(values: pd.Series) -> float:
    return values.max() / values.min()


def _mg_a_second(scope3_ratio: float = SCOPE3_RATIO, **replaced: float) -> pd.Series:
    """At each of Table 5's sites."""
    return pd.Series(
        {
            name: cm.footprint(
                1, site=site.replacing(**replaced), scope3_ratio=scope3_ratio
            ).total_mg
            for name, site in cm.DATA_CENTRES.items()
        }
    )


def _cloud(column: str) -> pd.DataFrame:
    """A column of Tables 16 and 17, by security, site and scheme, for each operation."""
    return published("table16-17-emissions").pivot(
        index=["security", "data_centre", "scheme"], columns="operation", values=column
    )


def _power() -> dict[str, Found]:
    return {
        "overestimate": cm.POWER_SCOPES_W["server"] / cm.POWER_SCOPES_W["cpu-package"],
        "system-gap": cm.POWER_SCOPES_W["local-system"] - cm.POWER_SCOPES_W["cpu-package"],
        "power-difference": 100 * (37.0 / 26.7 - 1),
        **{f"table-{number}": agreeing_cells(number) for number in (6, 8, 15)},
        "tables-16-17": cells_within_rounding().sum().sum(),
    }


def _sites() -> dict[str, Found | Conditional]:
    sites, rate = published("table05-data-centres").set_index("data_centre"), _mg_a_second()
    fossil, renewable = (rate[sites["type"] == kind] for kind in ("carbon", "renewable"))
    savings = pd.Series([100 * (1 - new / old) for old, new in product(fossil, renewable)])
    rsa_seconds, rsa_mg = (
        _cloud(column)["keygen"].loc[80, :, "rsa"] for column in ("duration_s", "total_mg")
    )
    dc5_mg = rate["DC5"] * cm.UTILIZATION["keygen"] * rsa_seconds
    between = rate.between(renewable.max(), fossil.min(), inclusive="neither")
    dc1_mg = {f"Scope {n}": _cloud(f"scope{n}_mg").loc[:, "DC1", :].sum().sum() for n in (1, 2, 3)}
    dc2 = cm.DATA_CENTRES["DC2"]
    energy_wh = _cloud("energy_wh").loc[128, "DC1"]
    levers = {
        "grid intensity": _spread(_mg_a_second(pue=1)),
        "PUE": _spread(sites["pue"]),
        "algorithm": _spread(energy_wh.sum(axis=1)),
    }
    return {
        "renewable-example": 100 * (1 - rsa_mg["DC4"] / rsa_mg["DC1"]),
        "renewable-saving": savings.median(),
        "renewable-best": savings.max(),
        "hybrid-sites": list(rate.index[between].difference(["DC10"])),
        "largest-scope": ranked(pd.Series(dc1_mg))[-1:],
        "site-range": orders(_spread(rate)),
        "site-outweighs-algorithm": Conditional(
            orders(energy_wh.drop(columns="operation").apply(_spread).max()),
            orders(levers["algorithm"]),
        ),
        "algorithm-range": orders(levers["algorithm"]),
        "first-lever": ranked(pd.Series(levers))[-1:],
        "second-lever": ranked(pd.Series(levers))[-2:-1],
        "all-levers": orders(_spread(_cloud("total_mg").loc[128].sum(axis=1))),
        "dc2-emissions": cm.footprint(
            3600,
            0.007571,
            site=dc2.replacing(pue=1),  # the printed Wh already include PUE
        ).total_mg,
        "dc2-efficiency": ranked(sites.loc[["DC1", "DC2"], "pue"])[:1],
        "dc5-emissions": Conditional(dc5_mg["DC1"], dc5_mg["DC4"]),
        "scope3-range": (SCOPE3_RATIO * sites["grid_g_per_kwh"]).between(200, 500).sum(),
        "scope3-ranking": (_mg_a_second(0.2).rank() == _mg_a_second(0.5).rank()).sum(),
    }


def _operations() -> dict[str, Found | Conditional]:
    weak, strong = (_cloud("energy_wh").loc[security, "DC1"] for security in (80, 128))
    encrypt_seconds = _cloud("duration_s").loc[128, "DC1"]["encrypt"]
    table15 = published("table15-per-operation")
    summary = table15.set_index(table15["scheme"] + " " + table15["operation"])["energy_wh"]
    exponential = "exponential-elgamal"
    return {
        "decryption-dominates": list(strong.index[strong.idxmax(axis=1) != "keygen"]),
        "decryption-over-keygen": (weak["decrypt"] / weak["keygen"])[exponential],
        "decryption-over-encryption": (strong["decrypt"] / strong["encrypt"])[exponential],
        "asymmetry": orders((strong["decrypt"] / strong["encrypt"]).max()),
        "rsa-keygen-growth": (strong / weak).loc["rsa", "keygen"],
        "decryption-growth": (strong / weak).loc[exponential, "decrypt"],
        "cheapest-encryption": ranked(strong.loc[table15["scheme"].unique(), "encrypt"])[:2],
        "paillier-balance": strong.loc["paillier", ["encrypt", "decrypt"]].mean(),
        "costliest-operation": Conditional(
            ranked(summary)[-1:], ranked(summary.drop(_SEARCHING_DECRYPTIONS))[-1:]
        ),
        "rsa-encryption": encrypt_seconds["rsa"],
        "paillier-encryption": encrypt_seconds["paillier"],
        "paillier-over-rsa": encrypt_seconds["paillier"] / encrypt_seconds["rsa"],
    }


def carbon_claims() -> list[Claim]:
    """Power, sites and the emissions of each operation."""
    return read_claims(_HERE / "carbon.toml", _power() | _sites() | _operations())


def sensitivity_claims() -> list[Claim]:
    """Section 5.6."""

    def total_mg(watts: float, pue: float, scope3_ratio: float, grid_g_per_kwh: float) -> float:
        return short_formula_mg(TABLE21_SECONDS, watts, cm.Site(grid_g_per_kwh, pue), scope3_ratio)

    base = {"watts": 34.7, "pue": 1.2, "scope3_ratio": SCOPE3_RATIO, "grid_g_per_kwh": 475}
    swings = cm.swings(total_mg, base, SECTION_5_6_LEVELS)
    factor = swings["at_highest"] / swings["at_lowest"]
    names = {"watts": "power", "grid_g_per_kwh": "grid intensity"}
    ours: dict[str, Found] = {
        "table-21": agreeing_cells(21),
        "power-factor": total_mg(**base | {"watts": 150}) / total_mg(**base),
        "grid-factor": factor["grid_g_per_kwh"],
        "scope3-increase": 100 * (factor["scope3_ratio"] - 1),
        "dominant-inputs": ranked(factor.rename(names))[-2:],
    }
    return read_claims(_HERE / "sensitivity.toml", ours)
