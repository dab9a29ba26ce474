"""The standard set that every contributed machine runs, and what makes its file fit to share."""

import re
from pathlib import Path

from phe_carbon.advisor.timings import STUDY as COSTS
from phe_carbon.bench.cases import Case
from phe_carbon.bench.resume import matching_rows
from phe_carbon.bench.runner import BUDGET_USED
from phe_carbon.results.reading import read_results
from phe_carbon.results.sources import machines
from phe_carbon.studies.catalogue import study_cases
from phe_carbon.studies.common.building import OURS, PAPER_SCHEMES
from phe_carbon.studies.main_paper.cases import OPERATIONS

# The ring's cases use one thread and never wait, so on an idle machine the two clocks agree.
_BUSY_WALL_OVER_CPU = 1.2


def ring_cases() -> list[Case]:
    """One ring of the radar: the paper's schemes and operations, in `phe` at 128 bits."""
    return [
        case
        for case in study_cases("phe")
        if (case.implementation, case.security, case.variant) == (OURS, 128, "")
        and case.scheme in PAPER_SCHEMES
        and case.operation in OPERATIONS
    ]


def survey_cases() -> list[Case]:
    """The ring comes last, so a file that has all of it was not cut short."""
    return study_cases(COSTS) + ring_cases()


def objections(path: Path) -> list[str]:
    """Why this file should not be contributed, each with its remedy. It is empty for a good one."""
    rows, cases, found = read_results(path), ring_cases(), []
    if len(machines(rows)) > 1:
        found.append("It holds several machines. Delete it, and measure again.")
    labels = rows["environment"].unique()
    if own := [label for label in labels if not re.fullmatch(r"local|Colab-[A-Z\d]+", label)]:
        found.append(f"Its label {own[0]!r} may be personal. Measure with `phe-carbon survey`.")

    ended = rows[rows["status"].isin(["failed", "timeout"]) & (rows["detail"] != BUDGET_USED)]
    for row in ended.drop_duplicates("detail").itertuples():
        remedy = "Run the command again" if row.status == "failed" else "Delete it, and try again"
        found.append(f"{row.scheme} {row.operation} did not finish ({row.detail}). {remedy}.")

    timed = rows[rows["status"] == "ok"]
    ring = matching_rows(timed, cases)
    if ring["position"].nunique() < len(cases) or not (timed["study"] == COSTS).any():
        found.append("Some of the standard cases have no time. The same command measures the rest.")
    if (ratio := (ring["seconds"] / ring["cpu_seconds"]).median()) > _BUSY_WALL_OVER_CPU:
        found.append(
            f"The machine was busy: wall time was {ratio:.1f} times the CPU time. "
            "Close other programs, delete the file, and measure again."
        )
    return found
