"""Measures a study or a list of cases into a results file."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from carbon_model.reading.files import FilePath
from phe_carbon.bench.cases import PROFILES, Case, Plan
from phe_carbon.bench.cluster import cluster_rows
from phe_carbon.bench.comparable import (
    recorded_versions,
    refuse_other_methods,
    refuse_other_versions,
)
from phe_carbon.bench.resume import finished_steps, matching_rows
from phe_carbon.bench.runner import Row, Runner, schedule
from phe_carbon.meters import detect_meters
from phe_carbon.meters.interface import Meter, metering_columns
from phe_carbon.results.columns import MACHINE
from phe_carbon.results.machine import describe_machine
from phe_carbon.results.reading import read_results
from phe_carbon.results.writing import ResultsFile, locked
from phe_carbon.studies.catalogue import study_cases

_log = logging.getLogger("phe_carbon")


def benchmark(
    cases: str | Sequence[Case],
    out: FilePath,
    *,
    profile: str = "quick",
    environment: str | None = None,
    meters: Sequence[Meter] | None = None,
    spark: Any = None,
    progress: bool = True,
    **plan_changes: Any,
) -> pd.DataFrame:
    """Measure what `out` still lacks of a study (by name) or of your own cases; return their rows.

    `plan_changes` are `repetitions`, `budget_seconds`, `timeout_seconds`, `window_seconds`,
    `order` and `processes`. `meters` defaults to those that this machine has. `spark` is a
    SparkSession.

    Another machine's rows in `out` are left apart. A case that `out` holds with other versions,
    meters or window is refused. While another run is writing `out`, this one waits.
    """
    if profile not in PROFILES:
        raise ValueError(f"profile must be one of {', '.join(PROFILES)}")
    changes = {name: value for name, value in plan_changes.items() if value is not None}
    plan = dataclasses.replace(PROFILES[profile], **changes)
    cases = study_cases(cases, profile) if isinstance(cases, str) else cases
    if spark and meters:
        raise ValueError("meters read this machine, not a cluster's executors; leave one out")
    machine = describe_machine((environment or "").strip() or ("Spark" if spark else None))
    # A cluster's rows name their executors, which differ from this machine and from each other.
    here = {name: machine[name] for name in (["environment"] if spark else MACHINE)}

    Path(out).parent.mkdir(parents=True, exist_ok=True)
    with _brief_interrupt(out), locked(out), ExitStack() as stack:
        if meters is None:
            found = [] if spark else detect_meters()
            meters = [stack.enter_context(closing(meter)) for meter in found]
        method = metering_columns(meters, plan.window_seconds) | {"kit": machine["kit"]}
        _say_what_cannot_apply(changes, cases, plan, method["window_seconds"])
        file = ResultsFile(out)
        earlier = matching_rows(file.read(), cases, **here)
        timed = earlier[earlier["status"] == "ok"]  # of both orders, which a summary pools
        refuse_other_methods(timed, cases, method, meters)
        done = finished_steps(earlier[earlier["order"] == plan.order], cases, plan, machine["kit"])
        steps, versions = schedule(cases, plan, done), recorded_versions(timed)
        if spark:
            rows = cluster_rows(spark, cases, plan, steps, machine["environment"], versions)
        else:
            refuse_other_versions(timed, cases)
            rows = Runner(cases, plan, meters, versions).rows(steps)
        stack.callback(rows.close)  # type: ignore[attr-defined]
        _save(rows, len(steps), file, machine, progress)
        return matching_rows(file.read(), cases, **here, order=plan.order).drop(columns="position")


def recorded(cases: Sequence[Case], out: FilePath) -> pd.DataFrame:
    """This machine's rows of these cases in `out`, with nothing measured or tried again."""
    machine = describe_machine()
    here = {name: machine[name] for name in MACHINE}
    return matching_rows(read_results(out), cases, **here).drop(columns="position")


def _say_what_cannot_apply(
    changes: dict[str, Any], cases: Sequence[Case], plan: Plan, window_seconds: float
) -> None:
    if "window_seconds" in changes and window_seconds > plan.window_seconds:
        _log.warning("The meters need a window of %g s, so that is used.", window_seconds)
    if changes.get("processes", 1) > 1 and not all(case.fixture for case in cases):
        _log.warning("A case without a Fixture runs in this process, and gets no fresh ones.")
    if "timeout_seconds" in changes:
        if not all(case.fixture for case in cases):
            _log.warning("A case without a Fixture runs in this process, where no timeout applies.")
        elif window_seconds > plan.timeout_seconds:
            _log.warning("The window is longer than the timeout, which is raised to ten windows.")


def _save(
    rows: Iterator[Row | None], count: int, file: ResultsFile, machine: Row, progress: bool
) -> None:
    # Passing disable=False would overrule TQDM_DISABLE.
    hidden = {} if progress and count else {"disable": True}
    with tqdm(total=count, unit="rep", **hidden) as bar:
        for row in rows:
            if row:
                file.append(machine | row)
                bar.set_description("{implementation} {scheme} {operation}".format(**row), False)
            bar.update()


@contextmanager
def _brief_interrupt(out: FilePath) -> Iterator[None]:
    """Still an interrupt, so that a notebook stops. IPython shows it without the traceback."""
    try:
        yield
    except KeyboardInterrupt:
        message = f"Interrupted. The finished rows are kept in {out}; run this again to resume."
        interrupt = KeyboardInterrupt(message)
        interrupt._render_traceback_ = lambda: [message]  # type: ignore[attr-defined]
        raise interrupt from None
