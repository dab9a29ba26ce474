"""How each operation's time grows with the key, to set beside Table 20."""

import pandas as pd

from phe_carbon.results.comparisons import scaling_exponent


def growth_exponents(series: pd.DataFrame) -> pd.DataFrame:
    """The k in seconds ~ bits^k, by scheme and operation, for each of `three_series`."""
    groups = series.groupby(["scheme", "operation", "series"])[["bits", "seconds"]]
    return groups.apply(lambda one: scaling_exponent(one["bits"], one["seconds"])).unstack()
