"""Finds a notebook's rows: in the user's files, by measuring now, or in the committed runs.

One request is answered from one of the three, so that a gap is never filled from another machine.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from phe_carbon.advisor import coarse
from phe_carbon.advisor.timings import STUDY as COSTS
from phe_carbon.results.contributed import contributed_files, contributed_run
from phe_carbon.results.sources import committed_run, one_machine, with_distinct_environments
from phe_carbon.studies.catalogue import study_cases
from phe_carbon.studies.costs.cases import cases_at
from phe_carbon.studies.measuring import benchmark, recorded

# A batch lists here what it has just measured, so that its notebooks only read the rows.
MEASURED_VARIABLE = "PHE_CARBON_MEASURED"
# The variability study is about its 30 repetitions, in both orders. The quick profile's budget
# cuts only the slowest cycles short.
_PASSES: dict[tuple[str, str], list[dict[str, Any]]] = {
    ("variability", profile): [
        {"order": order, "repetitions": 30, "budget_seconds": budget, "timeout_seconds": 60}
        for order in ("sequential", "shuffled")
    ]
    for profile, budget in (("quick", 1.5), ("full", 120))
}
# Parts of a study that a notebook may ask for, to save the minutes that the rest would take.
_PARTS = {"lattice:dots": ("dot_job",)}
# Studies that a user's files may hold in place of another, for a coarser answer.
STAND_INS = {COSTS: coarse.STUDIES}


def _study_of(part: str) -> str:
    return part.partition(":")[0]


def _committed(part: str) -> pd.DataFrame:
    rows = committed_run(_study_of(part))
    return rows[rows["operation"].isin(_PARTS[part])] if part in _PARTS else rows


def _named(studies: Sequence[str]) -> str:
    return f"the {', '.join(studies)} {'studies' if studies[1:] else 'study'}"


def measure_for_notebook(
    part: str, profile: str, runs_dir: Path, security: int | None = None
) -> pd.DataFrame:
    study = _study_of(part)
    cases = study_cases(study, profile)
    if study == COSTS and security and all(case.security != security for case in cases):
        cases += cases_at([security])  # the quick profile has one level only
    if part in _PARTS:
        cases = [case for case in cases if case.operation in _PARTS[part]]
    out, passes = runs_dir / f"{study}.csv", _PASSES.get((study, profile), [{}])
    if part in os.environ.get(MEASURED_VARIABLE, "").split():
        return recorded(cases, out)
    measured = [benchmark(cases, out, profile=profile, **plan) for plan in passes]
    return pd.concat(measured, ignore_index=True)


def load_rows(
    parts: Sequence[str],
    settings: dict[str, Any],
    given: pd.DataFrame | None,
    *,
    many_machines: bool = False,
    background: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of these studies, and warnings.

    `given` are the rows of the user's files. `background` studies are never compared with the
    notebook's own: they are not measured, and are the committed ones unless the files have any.
    `many_machines` adds the contributed machines, unless files are given.
    """
    studies = list(map(_study_of, parts))
    measuring = settings.get("measure") and not background
    if measuring and given is not None and not many_machines:
        raise ValueError("measure and results both choose this page's timings; give one of them")

    sources = []
    usable = [name for study in studies for name in (study, *STAND_INS.get(study, ()))]
    if given is not None and given["study"].isin(usable).any():
        sources.append(given[given["study"].isin(usable)])
    elif given is not None and not background:
        found = ", ".join(given["study"].unique())
        raise ValueError(
            f"this page needs rows of {_named(studies)}, and your results hold only: {found}"
        )
    if measuring:
        profile, folder = settings["profile"], Path(settings["runs_dir"])
        level = settings.get("security")
        sources += [measure_for_notebook(part, profile, folder, level) for part in parts]

    rows = pd.concat(sources or map(_committed, parts)).drop_duplicates().reset_index(drop=True)
    problems = rows[rows["status"].isin(["unavailable", "failed"])].drop_duplicates(
        ["implementation", "detail"]
    )
    notes = [f"{row.implementation}: {row.status} ({row.detail})" for row in problems.itertuples()]
    if not many_machines:
        return one_machine(rows), notes
    others = map(contributed_run, contributed_files() if given is None else ())
    rows = pd.concat([rows, *(own[own["study"].isin(studies)] for own in others)])
    return with_distinct_environments(rows.reset_index(drop=True)), notes
