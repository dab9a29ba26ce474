"""Runs a job, and sets its measured CPU time beside the predicted one."""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from phe_carbon.advisor.cost import WORST_ERROR_PERCENT
from phe_carbon.advisor.lattice import LATTICES
from phe_carbon.advisor.layout import Layout
from phe_carbon.advisor.ranking import PACKED_SUFFIX, Advisor, Priced, advisor_for
from phe_carbon.advisor.timings import STUDY as COSTS
from phe_carbon.advisor.timings import timings_of
from phe_carbon.advisor.workload import Workload
from phe_carbon.bench.cases import Case
from phe_carbon.results.reading import metric
from phe_carbon.results.sources import committed_run, one_machine, this_machine
from phe_carbon.studies.common.building import OURS, fixture
from phe_carbon.studies.costs.cases import cases_at
from phe_carbon.studies.estimates.program import PACE_KEY
from phe_carbon.studies.measuring import benchmark

STUDY = "estimates"
CHECK_SECONDS = 5
_STEADY = 0.2  # how far the machine's speed around a job may be from that of its timings
_MAX_VALUES = 5_000_000  # or drawing and checking them would take far longer than the job


def _priced(advisor: Advisor, choice: str, job: Workload, security: int) -> Priced:
    _, priced, objection = advisor.option(choice, job, security)
    if priced is None:
        raise ValueError(f"{choice} cannot be checked on this machine: {objection}")
    return priced


def shortened(
    advisor: Advisor, choice: str, job: Workload, security: int, seconds: float
) -> Workload:
    """The job in whole numbers, halved until it needs so many seconds beyond its first key."""
    layout = Layout.of(job)
    while True:
        job = layout.whole()
        _, priced, _ = advisor.option(choice, job, security)
        work = priced and priced.cost.seconds - min(1, job.keys) * priced.timed.keygen.mean
        short = work is not None and work <= seconds and job.encryptions <= _MAX_VALUES
        if short or layout.halved() == layout:
            return job
        layout = layout.halved()


def job_case(choice: str, job: Workload, security: int, **changes: Any) -> Case:
    lattice = choice in LATTICES
    return Case(
        choice,
        "job",
        "job",
        fixture("estimates.program:Jobs", extra="lattice" if lattice else None),
        {"choice": choice, "security": security, "workload": dataclasses.asdict(job)},
        STUDY,
        "seal" if lattice else OURS,
        security=security,
        size=max(1, int(job.encryptions)),
        patience=60,
        **changes,
    )


def _job_seconds(rows: pd.DataFrame) -> pd.Series:
    """Without the imports of the interpreters in which a job's processes started the engine."""
    return rows["cpu_seconds"] - metric(rows, "import_seconds").astype(float).fillna(0).to_numpy()


def _beside(priced: Priced, measured_seconds: float) -> dict[str, Any]:
    low, high = priced.cost.interval_95
    return {
        "engine": priced.engine,
        "predicted_seconds": priced.cost.seconds,
        "low_seconds": low,
        "high_seconds": high,
        "measured_seconds": measured_seconds,
        "error_percent": 100 * (priced.cost.seconds / measured_seconds - 1),
        "within_interval": bool(low <= measured_seconds <= high),
    }


def check(
    choice: str, job: Workload, security: int, results: pd.DataFrame | None = None
) -> dict[str, Any]:
    """Unless `results` were timed on this machine, the scheme's steps are timed here first."""
    whole, advisor = Layout.of(job).whole(), advisor_for(results)
    # The committed run is never this machine's, even if the two are described alike.
    on_the_spot = results is None or this_machine(advisor.environment) != advisor.machine
    with tempfile.TemporaryDirectory() as folder:

        def measure(cases: list[Case], **plan: Any) -> pd.DataFrame:
            rows = benchmark(cases, Path(folder, "check.csv"), meters=[], **plan)
            if not (rows["status"] == "ok").any():
                raise ValueError(f"{choice} could not be run here: {rows['detail'].iloc[0]}")
            return rows[rows["status"] == "ok"]

        if on_the_spot:
            scheme = choice.removesuffix(PACKED_SUFFIX)
            cases = cases_at([security], protocols=[scheme] * bool(job.verified or job.trustees))
            advisor = Advisor(measure([case for case in cases if case.scheme == scheme]))
        run = shortened(advisor, choice, job, security, CHECK_SECONDS)
        priced = _priced(advisor, choice, run, security)
        # A short job is repeated, since the search for primes is a matter of luck.
        rows = measure([job_case(choice, run, security)], budget_seconds=CHECK_SECONDS / 2)
    return {
        "workload": dataclasses.asdict(run),
        "scaled_down": run != whole,
        "machine": advisor.machine,
        "timed_on_the_spot": on_the_spot,
        "runs": len(rows),
        **_beside(priced, float(_job_seconds(rows).mean())),
    }


def predicted_and_measured(rows: pd.DataFrame | None = None) -> pd.DataFrame:
    """One row for each job that was run, from one machine's `costs` and `estimates` rows.

    By default they are the committed ones. A job is `steady` if the machine ran as fast before
    and after it as when the steps were timed.
    """
    rows = pd.concat(map(committed_run, (COSTS, STUDY))) if rows is None else rows
    advisor = Advisor(one_machine(rows))
    jobs = rows[(rows["study"] == STUDY) & (rows["status"] == "ok")]
    jobs = jobs.assign(cpu_seconds=_job_seconds(jobs).to_numpy())
    usual_pace = timings_of(rows[rows["study"] == COSTS])[PACE_KEY].at("decrypt")
    workloads, paces = metric(jobs, "workload"), metric(jobs, "pace_seconds")
    return pd.DataFrame(
        {"job": row.variant, "scheme": row.scheme, "security": row.security}
        | _beside(_priced(advisor, row.scheme, Workload(**job), row.security), row.cpu_seconds)
        | {"steady": all(abs(pace / usual_pace - 1) <= _STEADY for pace in around)}
        | {"machine": advisor.machine}
        for row, job, around in zip(jobs.itertuples(), workloads, paces, strict=True)
    )


def accuracy(compared: pd.DataFrame) -> dict[str, float]:
    errors = compared["error_percent"].abs()
    return {
        "jobs": len(compared),
        "median_error_percent": float(errors.median()),
        "worst_error_percent": float(errors.max()),
        "covered_percent": float(100 * compared["within_interval"].mean()),
    }


def accuracy_in_markdown(compared: pd.DataFrame) -> str:
    """As docs/estimating.md has it."""
    lines = [
        "| Measured | Jobs | Median error | Worst error | Inside the 95% interval |",
        "|---|---|---|---|---|",
        f"| The target | | 10% | {WORST_ERROR_PERCENT}% | 85% |",
    ]
    parts = {
        "All jobs": compared,
        "Jobs at a steady speed": compared[compared["steady"]],
        "Jobs on the vector engine": compared[compared["engine"] != ""],
    }
    row = "| {} | {} | {:.1f}% | {:.0f}% | {:.0f}% |"
    lines += [row.format(n, *accuracy(part).values()) for n, part in parts.items() if len(part)]
    missed = compared[compared["error_percent"].abs() > WORST_ERROR_PERCENT]
    named = (
        f"{job.job.rsplit(' ', 1)[0]} on `{job.scheme}` ({job.error_percent:+.0f}%)"
        for job in missed.itertuples()
    )
    summary = f"**The target of {WORST_ERROR_PERCENT}% is missed by {len(missed)} of these jobs**"
    return "\n".join([*lines, "", summary + ": " * bool(len(missed)) + ", ".join(named) + "."])
