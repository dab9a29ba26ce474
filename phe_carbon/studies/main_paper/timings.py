"""Published and measured timings in one shape."""

import pandas as pd

from phe_carbon.results.sources import one_machine, published
from phe_carbon.results.statistics import summarize
from phe_carbon.studies.main_paper.cases import OUR_OPERATIONS

PUBLISHED, THEIRS, OURS = "published", "LightPHE (measured)", "phe-carbon (measured)"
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


def published_series() -> pd.DataFrame:
    """Tables 10-13, in the shape of `three_series`."""
    paper = published("table10-13-timings").rename(columns={"key_bits": "bits"})
    return paper.assign(series=PUBLISHED, n=5)


def three_series(rows: pd.DataFrame) -> pd.DataFrame:
    """Tables 10-13 beside the measured rows. A timeout has `at_least` in place of `seconds`."""
    measured = summarize(one_machine(rows[rows["variant"] == ""]), by=["implementation", *_KEY])
    measured = measured.assign(
        series=measured["implementation"].map({"lightphe": THEIRS, "phe-carbon": OURS}),
        seconds=measured["mean"],
    )
    both = pd.concat([published_series(), measured.dropna(subset="series")], ignore_index=True)
    return both[["series", *_KEY, "bits", "seconds", "at_least", "n"]]


def by_scheme(series: pd.DataFrame, name: str, value: str = "seconds") -> pd.DataFrame:
    """One of `three_series` at 128 bits: a row for each scheme, a column for each operation."""
    own = series[(series["series"] == name) & (series["security"] == 128)]
    table = own.groupby(["scheme", "operation"])[value].mean().unstack()
    return table.reindex(columns=OUR_OPERATIONS)


def lightphe_at_least(series: pd.DataFrame) -> pd.DataFrame:
    """LightPHE's seconds `by_scheme`. A stopped operation counts as its timeout."""
    return by_scheme(series.assign(seconds=series["seconds"].fillna(series["at_least"])), THEIRS)
