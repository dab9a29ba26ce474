"""Damie, Pop and Posthuma's figure for searchable encryption, against a rerun."""

import pandas as pd

from phe_carbon.studies.common.analysis import companion_figures
from phe_carbon.studies.common.claims import Claim, order_of_magnitude
from phe_carbon.studies.searchable.analysis import store_overhead


def searchable_claims(rows: pd.DataFrame) -> list[Claim]:
    text = "Searchable encryption costs about 10 times"
    return [
        order_of_magnitude(text, companion_figures()["searchable"], store_overhead(rows, "query"))
    ]
