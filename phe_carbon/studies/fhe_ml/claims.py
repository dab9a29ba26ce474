"""Damie, Pop and Posthuma's figures for encrypted inference, against a rerun."""

import math

import pandas as pd

from phe_carbon.studies.common.analysis import companion_figures
from phe_carbon.studies.common.claims import Claim, order_of_magnitude
from phe_carbon.studies.fhe_ml.analysis import inference_overhead


def fhe_ml_claims(rows: pd.DataFrame) -> list[Claim]:
    figure, overhead = companion_figures(), inference_overhead(rows)
    return [
        order_of_magnitude(
            "FHE costs about 100 times for a linear model",
            figure["fhe_linear"],
            overhead.get("logistic-regression", math.nan),
        ),
        order_of_magnitude(
            "FHE costs about 100,000 times for a forest",
            figure["fhe_trees_networks_training"],
            overhead.get("random-forest", math.nan),
        ),
    ]
