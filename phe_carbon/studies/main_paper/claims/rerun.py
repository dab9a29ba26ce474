"""The main paper's claims that only a rerun can test, against rows of the `phe` study."""

import math
from pathlib import Path

import pandas as pd

import phe
from phe_carbon.studies.common.claims import Claim, Found, rank_agreement, read_claims
from phe_carbon.studies.main_paper.cases import OPERATIONS
from phe_carbon.studies.main_paper.growth import growth_exponents
from phe_carbon.studies.main_paper.key_reuse import curve_percent_of_rsa, lightphe_slowdown
from phe_carbon.studies.main_paper.timings import (
    OURS,
    PUBLISHED,
    THEIRS,
    by_scheme,
    lightphe_at_least,
    three_series,
)

_RESIZED = ["elgamal", "exponential-elgamal", "okamoto-uchiyama", "ec-elgamal"]


def _regenerates(scheme: str) -> bool:
    key = phe.generate_key(scheme, security=112)
    first = key.encrypt(7)
    second = first.rerandomize()
    return key.decrypt(second) == 7 and second.value != first.value


def rerun_claims(rows: pd.DataFrame) -> list[Claim]:
    series = three_series(rows)
    paper, theirs = by_scheme(series, PUBLISHED)[list(OPERATIONS)], lightphe_at_least(series)
    bits = by_scheme(series, THEIRS, "bits")["keygen"]
    exponent = growth_exponents(series).reindex(columns=[THEIRS, OURS])
    found: dict[str, Found] = {
        "curve-percent-elsewhere": curve_percent_of_rsa(series, 1).get(OURS, math.nan),
        "ranking-is-stable": rank_agreement(paper, theirs),
        "upper-bound": lightphe_slowdown(series, 1).min(),
        "rsa-encryption-exponent": exponent.loc[("rsa", "encrypt"), OURS],
        "curve-exponent": exponent.loc[("ec-elgamal", "encrypt"), THEIRS],
        "key-sizes": bits.drop(_RESIZED, errors="ignore").median(),
        "elgamal-key-size": bits.get("elgamal", math.nan),
        "okamoto-uchiyama-key-size": bits.get("okamoto-uchiyama", math.nan),
        "regeneration": sum(map(_regenerates, ("elgamal", "ec-elgamal", "goldwasser-micali"))),
    }
    return read_claims(Path(__file__).with_suffix(".toml"), found)
