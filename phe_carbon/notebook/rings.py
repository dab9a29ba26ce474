"""Timings of several machines, side by side. A ring is one library in one environment."""

import pandas as pd

from phe_carbon.results.comparisons import geometric_mean
from phe_carbon.results.provenance import whose
from phe_carbon.results.sources import committed_run, published
from phe_carbon.results.statistics import summarize
from phe_carbon.studies.main_paper.timings import published_timings

_LIBRARIES = {"lightphe": "LightPHE"}


def _as_rings(timings: pd.DataFrame, kind: str) -> pd.DataFrame:
    schemes = published("table10-13-timings")["scheme"]
    timed = timings[timings["scheme"].isin(schemes) & (timings["seconds"] > 0)]
    library = timed["implementation"].replace(_LIBRARIES)
    machine = timed["environment"] + f" ({kind})"
    rings = timed.assign(library=library, machine=machine, ring=library + " on " + machine)
    return rings[["ring", "library", "machine", "security", "scheme", "operation", "seconds"]]


def published_rings() -> pd.DataFrame:
    return _as_rings(published_timings().assign(implementation="lightphe"), "published")


def measured_rings(rows: pd.DataFrame, kind: str = "measured") -> pd.DataFrame:
    """The mean times of the paper's eight schemes in `rows`."""
    owners = {
        name: name.replace("local", whose(own), 1)
        for name, own in rows.groupby("environment")
        if name.partition(",")[0] == "local"
    }
    rows = rows.assign(environment=rows["environment"].replace(owners))
    by = ["environment", "implementation", "security", "scheme", "operation"]
    means = summarize(rows[rows["variant"] == ""], by=by)
    return _as_rings(means.assign(seconds=means["mean"]), kind)


def committed_rings() -> pd.DataFrame:
    return measured_rings(committed_run("phe"))


def ring_seconds(rings: pd.DataFrame, security: int, operation: str) -> pd.DataFrame:
    """A row for each of the paper's schemes, in its order, and a column for each ring."""
    chosen = rings[(rings["security"] == security) & (rings["operation"] == operation)]
    table = chosen.pivot_table(index="scheme", columns="ring", values="seconds", sort=False)
    return table.reindex(published("table10-13-timings")["scheme"].unique())


def spread(rings: pd.DataFrame, factor: str) -> float:
    """Slowest over fastest when only `factor` changes: the machine, the library or the scheme.

    It is the geometric mean over every such comparison, or NaN if there is none.
    """
    fixed = ["machine", "library", "scheme", "security", "operation"]
    fixed.remove(factor)
    groups = rings.groupby(fixed)["seconds"].agg(["min", "max", "count"])
    compared = groups[groups["count"] > 1]
    return geometric_mean(compared["max"] / compared["min"])
