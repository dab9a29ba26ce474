"""Published and measured timings in one shape."""

import pandas as pd

from phe_carbon.results.sources import one_machine, published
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
