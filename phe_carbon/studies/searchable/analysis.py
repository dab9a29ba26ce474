"""What the encrypted store costs over the plaintext one."""

import pandas as pd

from phe_carbon.results.comparisons import geometric_mean
from phe_carbon.studies.common.analysis import companion_figures, mean_cpu_seconds, over_twin


def store_ratios(rows: pd.DataFrame, operation: str) -> pd.Series:
    """By the number of documents."""
    means = mean_cpu_seconds(rows, "searchable", operation=operation)
    return over_twin(means, "encrypted", "plaintext", "number").sort_index()


def store_overhead(rows: pd.DataFrame, operation: str) -> float:
    return geometric_mean(store_ratios(rows, operation))


def published_store_ratios() -> pd.Series:
    """SWiSSSE over Redis in the authors' analysis notebook, by the number of documents."""
    ratios = companion_figures().filter(regex=r"^searchable_\d+_documents$")
    return ratios.rename(lambda name: float(name.split("_")[1]))
