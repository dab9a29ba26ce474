"""The main paper's claims, against its own numbers and against a rerun."""

import math

import pandas as pd

import carbon_model as cm
import phe
from phe_carbon.results.sources import published
from phe_carbon.studies.common.claims import Claim
from phe_carbon.studies.main_paper.emissions import cells_within_rounding, short_formula_mg
from phe_carbon.studies.main_paper.key_reuse import curve_percent_of_rsa
from phe_carbon.studies.main_paper.timings import (
    PUBLISHED,
    THEIRS,
    both_libraries,
    by_scheme,
    published_series,
    three_series,
)
from phe_carbon.studies.variability.analysis import table18

_PACKAGE_W = cm.POWER_SCOPES_W["cpu-package"]
_TABLE21_SECONDS = 6.833


def main_paper_claims() -> list[Claim]:
    """Those that need no timing of ours. The figures written out here are the paper's."""
    cloud = published("table16-17-emissions").query("data_centre == 'DC1'")
    cloud_seconds = cloud.set_index(["security", "scheme", "operation"])["duration_s"]
    cloud_mg = cloud.query("security == 128").groupby("scheme")["total_mg"].sum()
    laptop = published_series()
    laptop_seconds = laptop.set_index(["security", "scheme", "operation"])["seconds"]
    t8, t18, t21 = published("table08-bridging"), table18(), published("table21-sensitivity")
    dc1, dc2, dc4 = (cm.footprint(1, site=cm.DATA_CENTRES[name]) for name in ("DC1", "DC2", "DC4"))
    return [
        Claim(
            "Tables 16 and 17 follow from the model (cells)",
            960,
            cells_within_rounding().sum().sum(),
            0,
        ),
        Claim(
            "Table 8 follows, without Scope 1 (sum, mg)",
            round(t8["total_mg"].sum(), 1),
            short_formula_mg(t8["seconds"], t8["watts"]).sum(),
            0.005,
        ),
        Claim(
            "Table 21 follows, without Scope 1 (sum, mg)",
            round(t21["total_mg"].sum(), 1),
            short_formula_mg(_TABLE21_SECONDS, t21["watts"]).sum(),
            0.005,
        ),
        Claim(
            "Table 21's first row is at 34.7 W",
            _PACKAGE_W,
            t21["energy_kwh"][0] * 3.6e6 / _TABLE21_SECONDS / cm.WORLD_AVERAGE.pue,
            0.002,
        ),
        Claim(
            "Table 18's intervals (sum of upper limits, s)",
            round(t18["ci_high_s"].sum(), 3),
            t18["recomputed high"].sum(),
            0.001,
        ),
        Claim("150 W is 4.3 times the package power", 4.3, 150 / _PACKAGE_W),
        Claim("Table 19: RSA-2048 costs 2.74 mg", 2.74, short_formula_mg(0.438, _PACKAGE_W)),
        Claim("EC ElGamal costs 1.6% of RSA: Table 19's inputs", 1.6, 100 * 0.024 / 1.49),
        Claim("… with Table 12's 18-bit messages", 1.6, curve_percent_of_rsa(laptop, 1)[PUBLISHED]),
        Claim("… with Table 17's", 1.6, 100 * cloud_mg["ec-elgamal"] / cloud_mg["rsa"]),
        Claim("DC4 emits 98% less than DC1: its two runs", 98, 100 * (1 - 0.15 / 9.83), 0.01),
        Claim("… for equal time", 98, 100 * (1 - dc4.total_mg / dc1.total_mg), 0.01),
        Claim(
            "… location-based",
            98,
            100 * (1 - dc4.scope2_location_mg / dc1.scope2_location_mg),
            0.01,
        ),
        Claim(
            "DC2 is more efficient than DC1 (energy ratio, equal time)",
            round(0.007571 / 0.0117, 2),
            dc2.energy_wh / dc1.energy_wh,
        ),
        Claim("RSA-3072 encrypts in 0.004 s", 0.004, cloud_seconds[128, "rsa", "encrypt"]),
        Claim("… which is RSA-1024's time", 0.004, cloud_seconds[80, "rsa", "encrypt"]),
        Claim(
            "RSA is the only multiplicative scheme (count in Table 3)",
            1,
            published("table03-capabilities")["multiplication"].sum(),
            0,
        ),
        Claim(
            "Scope 1 is 0.2 to 0.5% of the total (DC1)",
            (0.2, 0.5),
            100 * dc1.scope1_mg / dc1.total_mg,
        ),
        Claim(
            "Curve cost grows at least linearly (encryption, 384 over 160 bits)",
            (2.4, 2.4**3),
            laptop_seconds[192, "ec-elgamal", "encrypt"]
            / laptop_seconds[80, "ec-elgamal", "encrypt"],
        ),
    ]


def _regenerates(scheme: str) -> bool:
    key = phe.generate_key(scheme, security=112)
    first = key.encrypt(7)
    second = first.rerandomize()
    return key.decrypt(second) == 7 and second.value != first.value


def rerun_claims(rows: pd.DataFrame) -> list[Claim]:
    """Against rows of the `phe` study."""
    series = three_series(rows)
    theirs, ours = both_libraries(series)
    bits = by_scheme(series, THEIRS, "bits")["keygen"]
    large_keys = rows.query(
        "scheme in ['benaloh', 'naccache-stern'] and operation == 'keygen' and security >= 112 "
        "and status == 'ok'"
    )
    return [
        Claim(
            "ElGamal, EC ElGamal and Goldwasser–Micali cannot regenerate (how many can)",
            0,
            sum(map(_regenerates, ("elgamal", "ec-elgamal", "goldwasser-micali"))),
            0,
        ),
        Claim(
            "Benaloh and Naccache–Stern cannot make large keys (keys made)",
            0,
            len(large_keys) or math.nan,
            0,
        ),
        Claim("ElGamal's key has 3072 bits", 3072, bits.get("elgamal", math.nan)),
        Claim("Okamoto–Uchiyama's key has 3072 bits", 3072, bits.get("okamoto-uchiyama", math.nan)),
        Claim("Paillier's key has 3072 bits", 3072, bits.get("paillier", math.nan)),
        *(
            Claim(
                f"The ranking does not depend on the implementation: {operation}",
                (0.8, 1),
                theirs[operation].corr(ours[operation], method="spearman"),
                0,
            )
            for operation in ("keygen", "encrypt", "decrypt", "operation")
        ),
    ]
