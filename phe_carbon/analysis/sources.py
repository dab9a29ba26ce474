"""The papers' tables and the kit's own committed runs."""

from functools import cache

import pandas as pd

from phe_carbon.bench.results import read_results
from phe_carbon.paths import DATA


def published(name: str) -> pd.DataFrame:
    """A table of data/published. Only an empty cell is missing: one algorithm is called NULL."""
    return pd.read_csv(DATA / "published" / f"{name}.csv", keep_default_na=False, na_values=[""])


@cache
def _committed(study: str) -> pd.DataFrame:
    return read_results(DATA / "runs" / f"{study}.csv")


def committed_run(study: str) -> pd.DataFrame:
    return _committed(study).copy()


def provenance(rows: pd.DataFrame) -> list[str]:
    """Where, when and with what the rows were measured: one line for each machine."""
    lines = []
    for (environment, cpu), timed in rows[rows["status"] == "ok"].groupby(
        ["environment", "cpu"], sort=False
    ):
        libraries = dict.fromkeys(filter(None, "; ".join(timed["libraries"].unique()).split("; ")))
        facts = (
            f"{environment}, {cpu}, {timed['started_at'].max()[:10]}, {len(timed):,} repetitions"
        )
        lines.append("; ".join([facts, *libraries]))
    return lines


def with_distinct_environments(rows: pd.DataFrame) -> pd.DataFrame:
    """Several machines may all be called "local"; those get their processor's name too."""
    label = rows["environment"]
    shared = rows.groupby("environment")["cpu"].transform("nunique") > 1
    return rows.assign(environment=label.mask(shared, label + ", " + rows["cpu"]))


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
