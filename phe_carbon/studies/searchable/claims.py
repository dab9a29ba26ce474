"""Damie, Pop and Posthuma's figures for searchable encryption, against theirs and a rerun."""

import math
from pathlib import Path

import pandas as pd

from phe_carbon.studies.common.claims import Claim, read_claims
from phe_carbon.studies.searchable.analysis import (
    published_store_ratios,
    store_overhead,
    store_ratios,
)


def searchable_claims(rows: pd.DataFrame) -> list[Claim]:
    ratios = store_ratios(rows, "query")
    ours = {
        "searchable-own": published_store_ratios().mean(),
        "searchable-growth": ratios.iloc[-1] / ratios.iloc[0] if len(ratios) > 1 else math.nan,
        "searchable": store_overhead(rows, "query"),
    }
    return read_claims(Path(__file__).with_suffix(".toml"), ours)
