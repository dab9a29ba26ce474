"""Damie, Pop and Posthuma's figures for encrypted machine learning, against a rerun."""

from pathlib import Path
from typing import Any

import pandas as pd

from phe_carbon.studies.common.analysis import mean_cpu_seconds
from phe_carbon.studies.common.claims import Claim, Conditional, Found, ranked, read_claims
from phe_carbon.studies.fhe_ml.analysis import inference_overhead, training_overhead
from phe_carbon.studies.fhe_ml.cases import MODELS
from phe_carbon.studies.searchable.analysis import store_overhead
from phe_carbon.studies.tls.analysis import tls_overhead

_LOGISTIC = "logistic-regression"


def _growth(rows: pd.DataFrame) -> dict[str, Found]:
    def growth(column: str, low: int, high: int, **labels: Any) -> float:
        """A case's seconds at `high` features or samples, over those at `low`."""
        labels = {
            "implementation": "concrete",
            "scheme": _LOGISTIC,
            "operation": "predict",
        } | labels
        cases = mean_cpu_seconds(rows, "fhe-ml", **labels)
        seconds = cases.groupby(column)["seconds"].mean().reindex([low, high])
        return seconds[high] / seconds[low]

    def over_plaintext(column: str, low: int, high: int, **labels: Any) -> float:
        plaintext = growth(column, low, high, **labels, implementation="scikit-learn")
        return growth(column, low, high, **labels) / plaintext

    return {
        "logistic-growth": over_plaintext("number", 10, 100, size=1),
        "network-growth": growth("number", 10, 100, size=1, scheme="neural-network")
        / growth("number", 10, 100, size=1),
        "forest-growth": growth("number", 10, 100, size=1, scheme="random-forest"),
        "batches": over_plaintext("size", 1, 100, variant="30 features"),
        "training-growth": over_plaintext("number", 4, 10, operation="train", size=300),
        "training-samples": growth("size", 100, 300, operation="train", variant="4 features"),
    }


def fhe_ml_claims(rows: pd.DataFrame) -> list[Claim]:
    """One of them ranks all three technologies, and needs the other two studies' rows too."""
    overhead = inference_overhead(rows).reindex(MODELS)
    technologies = {
        "TLS": tls_overhead(rows, "new_connection"),
        "searchable encryption": store_overhead(rows, "query"),
        "FHE": overhead[_LOGISTIC],
    }
    linear = overhead[["linear-regression", _LOGISTIC, "linear-svc"]]
    ours: dict[str, Found | Conditional] = {
        "fhe": overhead.max(skipna=False),
        "maturity": ranked(pd.Series(technologies))[:1],
        "logistic-regression": overhead[_LOGISTIC],
        "linear-models": Conditional(linear.median(skipna=False), overhead[_LOGISTIC]),
        "trees": overhead[["decision-tree", "random-forest", "xgboost"]].median(skipna=False),
        "neural-network": overhead["neural-network"],
        "training": training_overhead(rows),
    }
    return read_claims(Path(__file__).with_suffix(".toml"), ours | _growth(rows))
