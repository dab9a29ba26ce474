"""What the encrypted store costs over the plaintext one."""

import pandas as pd

from phe_carbon.results.comparisons import geometric_mean
from phe_carbon.studies.common.analysis import mean_cpu_seconds, over_twin


def store_ratios(rows: pd.DataFrame, operation: str) -> pd.Series:
    """By the number of documents."""
    means = mean_cpu_seconds(rows, "searchable", operation=operation)
    return over_twin(means, "encrypted", "plaintext", "number").sort_index()


def store_overhead(rows: pd.DataFrame, operation: str) -> float:
    return geometric_mean(store_ratios(rows, operation))
