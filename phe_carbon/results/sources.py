"""Where timings come from: the papers' tables, the committed runs, and which machine."""

from functools import cache

import pandas as pd

from phe_carbon.paths import DATA
from phe_carbon.results.columns import MACHINE
from phe_carbon.results.machine import describe_machine
from phe_carbon.results.reading import read_results

_SPELLINGS = {"cores": "{:.0f} cores", "memory_gb": "{:.0f} GB"}


def published(name: str) -> pd.DataFrame:
    """A table of data/published. Only an empty cell is missing: one algorithm is called NULL."""
    return pd.read_csv(DATA / "published" / f"{name}.csv", keep_default_na=False, na_values=[""])


@cache
def _committed(study: str) -> pd.DataFrame:
    return read_results(DATA / "runs" / f"{study}.csv")


def committed_run(study: str) -> pd.DataFrame:
    return _committed(study).copy()


def _facts(rows: pd.DataFrame) -> pd.DataFrame:
    """The columns of `MACHINE` as text. A fact that a file leaves out is empty."""
    spelt = {
        name: rows[name].map(_SPELLINGS.get(name, "{}").format, na_action="ignore")
        for name in MACHINE
    }
    return pd.DataFrame(spelt).astype(object).fillna("")


def machines(rows: pd.DataFrame) -> list[str]:
    """A description of each machine that has a time among `rows`, even a stopped one."""
    timed = rows.loc[rows["status"].isin(["ok", "timeout"]), list(MACHINE)].drop_duplicates()
    described = _facts(timed).replace({"environment": {"local": ""}})  # that label says nothing
    return [", ".join(filter(None, facts)) for facts in described.itertuples(index=False)]


def this_machine(environment: str | None = None) -> str:
    return machines(pd.DataFrame([describe_machine(environment) | {"status": "ok"}]))[0]


def one_machine(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows`, unless they were timed on several machines, whether in one study or in several."""
    if len(machines(rows)) > 1:
        found = "; ".join(
            f"{study} on {' and on '.join(f'({name})' for name in machines(own))}"
            for study, own in rows.groupby("study")
            if machines(own)
        )
        raise ValueError(
            f"these results mix the environments or machines that they were timed on: {found}. "
            "Pass the files of one machine, or compare machines in the radar notebook"
        )
    return rows


def with_distinct_environments(rows: pd.DataFrame) -> pd.DataFrame:
    """Several machines may all be called "local". Each then also gets what sets it apart."""
    facts = _facts(rows)
    label = facts["environment"]
    for name in facts.columns.drop("environment"):
        differs = facts.groupby("environment")[name].transform("nunique") > 1
        label = label.mask(differs & (facts[name] != ""), label + ", " + facts[name])
    return rows.assign(environment=label.astype(str))
