"""Damie, Pop and Posthuma's figures for TLS, against a rerun."""

from pathlib import Path

import pandas as pd

from phe_carbon.studies.common.claims import Claim, read_claims
from phe_carbon.studies.tls.analysis import site_ratios, tls_overhead


def tls_claims(rows: pd.DataFrame) -> list[Claim]:
    ours = {
        "tls": tls_overhead(rows, "new_connection"),
        "tls-range": 100 * (site_ratios(rows, "new_connection").median() - 1),
    }
    return read_claims(Path(__file__).with_suffix(".toml"), ours)
