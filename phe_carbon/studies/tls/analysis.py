"""What HTTPS costs over HTTP."""

import pandas as pd

from phe_carbon.results.comparisons import geometric_mean
from phe_carbon.studies.common.analysis import mean_cpu_seconds, over_twin


def https_over_http(rows: pd.DataFrame) -> pd.DataFrame:
    """For each way of connecting and each site, with a column for each key exchange."""
    means = mean_cpu_seconds(rows, "tls").sort_values(["operation", "number"])
    ratios = {
        scheme: over_twin(means, scheme, "http", ["operation", "variant"])
        for scheme in sorted(set(means["scheme"]) - {"http"})
    }
    return pd.DataFrame(ratios)


def site_ratios(rows: pd.DataFrame, operation: str) -> pd.Series:
    """HTTPS with X25519 over HTTP, for each site."""
    means = mean_cpu_seconds(rows, "tls", operation=operation)
    return over_twin(means, "https-x25519", "http", "variant")


def tls_overhead(rows: pd.DataFrame, operation: str) -> float:
    """The geometric mean of `site_ratios`."""
    return geometric_mean(site_ratios(rows, operation))
