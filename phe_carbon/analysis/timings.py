"""Published and measured timings in one shape, and ratios between implementations."""

import numpy as np
import pandas as pd

from phe_carbon.results.sources import one_machine, published, with_distinct_environments
from phe_carbon.results.statistics import summarize

PUBLISHED = "published"
SERIES = {"lightphe": "LightPHE (measured)", "phe-carbon": "phe-carbon (measured)"}
_KEY = ["security", "scheme", "operation"]


def published_timings() -> pd.DataFrame:
    """The paper's two environments with numbers. Colab's are the mean of its three runs."""
    colab = published("table16-17-emissions").rename(columns={"duration_s": "seconds"})
    colab = colab.groupby([*_KEY, "key_bits"], as_index=False, sort=False)["seconds"].mean()
    laptop = published("table10-13-timings")
    return pd.concat(
        [laptop.assign(environment="laptop"), colab.assign(environment="Colab-L4")],
        ignore_index=True,
    )


def three_series(rows: pd.DataFrame) -> pd.DataFrame:
    """Tables 10-13 beside the measured rows. A timeout has `at_least` in place of `seconds`."""
    paper = published("table10-13-timings").rename(columns={"key_bits": "bits"})
    measured = summarize(one_machine(rows[rows["variant"] == ""]), by=["implementation", *_KEY])
    measured = measured.assign(
        series=measured["implementation"].map(SERIES), seconds=measured["mean"]
    )
    columns = ["series", *_KEY, "bits", "seconds", "at_least", "n"]
    both = pd.concat(
        [paper.assign(series=PUBLISHED, n=5), measured.dropna(subset="series")], ignore_index=True
    )
    return both[columns]


def speedups(
    rows: pd.DataFrame, reference: str = "phe-carbon", value: str = "cpu_seconds"
) -> pd.DataFrame:
    """How many times longer each other implementation took. A timeout gives a lower bound."""
    case = ["environment", "study", "scheme", "variant", "security", "operation", "size"]
    table = summarize(with_distinct_environments(rows), value, by=["implementation", *case])
    ours = table[table["implementation"] == reference]
    joined = table[table["implementation"] != reference].merge(
        ours[[*case, "mean"]].rename(columns={"mean": "reference_seconds"}), on=case
    )
    seconds = joined["mean"].fillna(joined["at_least"])
    return joined.assign(
        seconds=seconds,
        ratio=seconds / joined["reference_seconds"],
        lower_bound=joined["mean"].isna(),
    ).dropna(subset="ratio")[
        ["implementation", *case, "n", "seconds", "reference_seconds", "ratio", "lower_bound"]
    ]


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def scaling_exponent(bits: pd.Series, seconds: pd.Series) -> float:
    """The k in seconds ~ bits^k, by least squares on logarithms. NaN with under two sizes."""
    known = bits.notna() & (seconds > 0)
    if bits[known].nunique() < 2:
        return float("nan")
    return float(np.polyfit(np.log(bits[known]), np.log(seconds[known]), 1)[0])
