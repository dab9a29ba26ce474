"""The papers' tables and the kit's own committed runs."""

from functools import cache

import pandas as pd

from phe_carbon.bench.results import read_results
from phe_carbon.paths import DATA


def published(name: str, *, as_printed: bool = False) -> pd.DataFrame:
    """A table of data/published. `as_printed` keeps its cells as text, with their digits."""
    return pd.read_csv(DATA / "published" / f"{name}.csv", dtype=str if as_printed else None)


@cache
def _committed(study: str) -> pd.DataFrame:
    return read_results(DATA / "runs" / f"{study}.csv")


def committed_run(study: str) -> pd.DataFrame:
    return _committed(study).copy()


def provenance(rows: pd.DataFrame) -> pd.DataFrame:
    """Where and when each implementation's rows were measured."""
    timed = rows[rows["status"] == "ok"].assign(date=lambda table: table["started_at"].str[:10])
    return (
        timed.groupby(["environment", "cpu", "implementation"], sort=False)
        .agg(
            date=("date", "max"), repetitions=("seconds", "size"), libraries=("libraries", "first")
        )
        .reset_index()
    )


def one_machine(rows: pd.DataFrame) -> pd.DataFrame:
    """Refuses rows whose times should not be averaged together."""
    timed = rows[rows["status"] == "ok"].reset_index()
    # A cluster's workers may differ, and still count as one environment.
    where = timed["environment"] + (" on " + timed["cpu"]).where(
        timed["environment"] != "Spark", ""
    )
    machines = where.groupby(timed["study"]).unique()
    for names in machines[machines.map(len) > 1]:
        raise ValueError(
            f"these results mix the environments {sorted(names)}; pass one of them, "
            "or compare them in the radar notebook"
        )
    return rows
