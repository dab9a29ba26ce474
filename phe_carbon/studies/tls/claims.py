"""Damie, Pop and Posthuma's figure for TLS, against a rerun."""

import pandas as pd

from phe_carbon.studies.common.analysis import companion_figures
from phe_carbon.studies.common.claims import Claim
from phe_carbon.studies.tls.analysis import tls_overhead


def tls_claims(rows: pd.DataFrame) -> list[Claim]:
    return [
        Claim(text, companion_figures()["tls"], tls_overhead(rows, operation), 0.3)
        for operation, text in (
            ("new_connection", "HTTPS costs twice HTTP: a new connection each time"),
            ("keep_alive", "… with keep-alive"),
        )
    ]
