"""Finds a notebook's rows: in the user's files, by measuring now, or in the committed runs."""

from pathlib import Path
from typing import Any

import pandas as pd

from phe_carbon.analysis.sources import (
    committed_run,
    one_machine,
    provenance,
    with_distinct_environments,
)
from phe_carbon.measuring import benchmark

# The variability study is about its 30 repetitions, in both orders, whatever the profile.
_PASSES: dict[str, list[dict[str, Any]]] = {
    "variability": [
        {"order": order, "repetitions": 30, "budget_seconds": 120, "timeout_seconds": 60}
        for order in ("sequential", "shuffled")
    ]
}


def measure_for_notebook(study: str, profile: str, runs_dir: Path) -> pd.DataFrame:
    out, passes = runs_dir / f"{study}.csv", _PASSES.get(study, [{}])
    measured = [benchmark(study, out, profile=profile, **plan) for plan in passes]
    return pd.concat(measured, ignore_index=True)


def load_rows(
    study: str,
    settings: dict[str, Any],
    given: pd.DataFrame | None,
    *,
    many_machines: bool = False,
    fresh: bool = True,
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The rows, lines on their origin, and warnings.

    `given` are the rows of the user's files.
    With `fresh` false, the study is only background to this notebook, and is not measured.
    """
    parts, origins = [], []
    if given is not None and (given["study"] == study).any():
        parts.append(given[given["study"] == study])
        origins.append("read from your files")
    if settings.get("measure") and fresh and (many_machines or not parts):
        parts.append(measure_for_notebook(study, settings["profile"], Path(settings["runs_dir"])))
        origins.append(f"made on this machine ({settings['profile']} profile)")
    if not parts:
        parts, origins = [committed_run(study)], ["from the kit's committed run"]
    rows = pd.concat(parts, ignore_index=True).drop_duplicates()
    rows = with_distinct_environments(rows) if many_machines else one_machine(rows)
    problems = rows[rows["status"].isin(["unavailable", "failed"])].drop_duplicates(
        ["implementation", "detail"]
    )
    notes = [f"{row.implementation}: {row.status} ({row.detail})" for row in problems.itertuples()]

    # The main study's ratios must come from one machine. A companion's page would be empty instead.
    if study not in ("phe", "variability"):
        committed = committed_run(study)
        absent = committed[~_kinds(committed).isin(_kinds(rows[rows["status"] == "ok"]))]
        absent = absent[absent["status"] == "ok"]
        if len(absent):
            rows = pd.concat([rows[~_kinds(rows).isin(_kinds(absent))], absent], ignore_index=True)
            names = ", ".join(absent["implementation"].unique())
            notes.append(
                f"Gaps are filled from the committed run, whose machine may differ: {names}"
            )
    heading = f"Measured timings of the {study} study, {' and '.join(origins)}:"
    return rows, [heading, *provenance(rows)], notes


def _kinds(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[["implementation", "scheme", "operation"]])
