"""What the main paper and its preprint say of the schemes' times, against their own tables."""

from pathlib import Path

import pandas as pd

from phe_carbon.results.sources import published
from phe_carbon.studies.common.claims import Claim, Conditional, Found, ranked, read_claims
from phe_carbon.studies.main_paper.cells import agreeing_cells
from phe_carbon.studies.main_paper.growth import growth_exponents
from phe_carbon.studies.main_paper.timings import PUBLISHED, published_series

_HERE = Path(__file__).parent
_CYCLE, _CURVE = ["keygen", "encrypt", "decrypt"], "ec-elgamal"


def _laptop() -> pd.DataFrame:
    """Tables 10-13: seconds by security and scheme, for each operation."""
    return published_series().pivot(
        index=["security", "scheme"], columns="operation", values="seconds"
    )


def _rankings() -> dict[str, Found | Conditional]:
    at_128, at_192 = (_laptop().loc[security] for security in (128, 192))
    order = {operation: ranked(at_192[operation]) for operation in at_192}
    cycle, can = at_128[_CYCLE].sum(axis=1), published("table03-capabilities").set_index("scheme")
    runs = published("table16-17-emissions").query("operation in @_CYCLE")
    repeats = runs.groupby(["operation", "security", "scheme"])["duration_s"]
    rivals = at_192.loc[["paillier", "damgard-jurik"], _CYCLE]
    regenerating = cycle[["damgard-jurik", "okamoto-uchiyama"]]
    return {
        "slowest-keygen": order["keygen"][-1:],
        "fastest-keygen": order["keygen"][:1],
        "next-keygen": order["keygen"][1:3],
        "slowest-encryption": order["encrypt"][-3:],
        "moderate-encryption": order["encrypt"][2:-3],
        "fastest-encryption": Conditional(
            order["encrypt"][:1], ranked(at_192["encrypt"].drop("goldwasser-micali"))[:1]
        ),
        "slowest-decryption": order["decrypt"][-1:],
        "fastest-decryption": order["decrypt"][:1],
        "slowest-operation": order["operation"][-3:],
        "moderate-operation": order["operation"][3:-3],
        "fastest-operation": order["operation"][:3],
        "unsteady-operation": ranked((repeats.std() / repeats.mean()).groupby(level=0).median())[
            -1:
        ],
        "searching-decryption": ranked(at_128["decrypt"])[-2:],
        "decryption-is-slower": Conditional(
            (at_128["decrypt"] / at_128["encrypt"]).min(),
            at_128["decrypt"].sum() / at_128["encrypt"].sum(),
        ),
        "curve-wins-at-192": (rivals > at_192.loc[_CURVE, _CYCLE]).sum().sum(),
        "cheapest-without-decryption": ranked(at_128["keygen"] + at_128["encrypt"])[:1],
        "above-paillier": list(regenerating.index[regenerating > cycle["paillier"]]),
        "only-multiplicative": list(can.index[can["multiplication"]]),
        "only-xor": list(can.index[can["xor"]]),
    }


def _growth() -> dict[str, Found]:
    seconds = _laptop()
    exponent = growth_exponents(published_series())[PUBLISHED].unstack()[_CYCLE]
    curve = seconds.xs(_CURVE, level="scheme")[["encrypt", "decrypt"]]
    keygen = seconds["keygen"].unstack()
    lead = keygen["rsa"] / keygen[_CURVE]
    return {
        "curve-is-flat": (curve.max() / curve.min()).max(),
        "curve-is-linear": exponent.loc[_CURVE].median(),
        "others-are-superlinear": exponent.drop(_CURVE).min(axis=None),
        "rsa-keygen-exponent": exponent.loc["rsa", "keygen"],
        "rsa-decryption-exponent": exponent.loc["rsa", "decrypt"],
        "rsa-keygen-step": keygen.loc[128, "rsa"] / keygen.loc[112, "rsa"],
        "curve-keygen-step": keygen.loc[128, _CURVE] / keygen.loc[112, _CURVE],
        "rsa-2048-keygen": keygen.loc[112, "rsa"],
        "curve-384-keygen": keygen.loc[192, _CURVE],
        "gap-widens": lead[192] / lead[128],
    }


def _curves_against_rsa() -> dict[str, Found | Conditional]:
    table19 = published("table19-security-normalized").set_index(["security", "scheme"])["seconds"]
    percent = 100 * table19[128, _CURVE] / table19[128, "rsa"]
    cycle = _laptop().loc[128, _CYCLE].sum(axis=1)
    return {
        "curve-percent": percent,
        "curve-percent-in-use": Conditional(100 * cycle[_CURVE] / cycle["rsa"], percent),
        "rsa-3072-estimate": table19[112, "rsa"] * (3072 / 2048) ** 3,
        "table-19": agreeing_cells(19),
    }


def _variability() -> dict[str, Found | Conditional]:
    cv = published("table18-variability").set_index(["scheme", "variant"])["cv_percent"]
    return {
        "table-18": agreeing_cells(18),
        "curves-are-steady": cv[_CURVE].max(),
        "primes-are-unsteady": Conditional(cv["rsa"].drop("512").max(), cv["rsa", "512"]),
        "least-unsteady": Conditional(cv.drop(_CURVE, level="scheme").min(), cv["rsa"].min()),
    }


def scheme_claims() -> list[Claim]:
    """Curves against RSA, rankings, growth with the key, and variability."""
    ours = _curves_against_rsa() | _rankings() | _growth() | _variability()
    return read_claims(_HERE / "schemes.toml", ours)


def preprint_claims() -> list[Claim]:
    """Its Tables 4-7 are the main paper's Tables 10-13."""
    return read_claims(_HERE / "preprint.toml", _rankings() | _growth())
