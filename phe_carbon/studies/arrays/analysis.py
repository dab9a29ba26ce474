"""What vector instructions gain, and what a second core gains."""

import pandas as pd

from phe_carbon.results.statistics import summarize

GMPY2, VECTORS = "gmpy2", "vectors"
ONE_CORE, TWO_CORES = "one core", "two cores"


def variant_gains(rows: pd.DataFrame, before: str, after: str, clock: str) -> pd.DataFrame:
    """For each scheme, operation and size: both variants' mean seconds, and the `gain`."""
    means = summarize(rows[rows["variant"].isin([before, after])], clock)
    seconds = means.pivot_table("mean", ["scheme", "operation", "size"], "variant")
    return seconds.assign(gain=seconds[before] / seconds[after])
