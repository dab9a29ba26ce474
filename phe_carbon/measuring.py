"""Measures a study or a list of cases into a results file."""

import dataclasses
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any

import pandas as pd
from tqdm import tqdm

from carbon_model.reading.tables import FilePath
from phe_carbon.bench.cases import PROFILES, Case
from phe_carbon.bench.cluster import cluster_rows
from phe_carbon.bench.machine import describe_machine
from phe_carbon.bench.metering import Meter
from phe_carbon.bench.results import ResultsFile
from phe_carbon.bench.resume import finished_steps, matching_rows
from phe_carbon.bench.runner import Runner, schedule
from phe_carbon.meters import detect_meters
from phe_carbon.studies import study_cases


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

    `plan_changes` are `repetitions`, `budget_seconds`, `timeout_seconds`, `window_seconds` and
    `order`. `meters` defaults to those that this machine has. `spark` is a SparkSession.
    """
    if profile not in PROFILES:
        raise ValueError(f"profile must be one of {', '.join(PROFILES)}")
    changes = {name: value for name, value in plan_changes.items() if value is not None}
    plan = dataclasses.replace(PROFILES[profile], **changes)
    cases = study_cases(cases, profile) if isinstance(cases, str) else cases
    machine = describe_machine((environment or "").strip() or ("Spark" if spark else None))
    same_run = {"environment": machine["environment"], "order": plan.order}
    if not spark:
        same_run["cpu"] = machine["cpu"]

    file = ResultsFile(out)
    earlier = matching_rows(file.read(), cases, **same_run)
    steps = schedule(cases, plan, finished_steps(earlier, cases, plan))
    with ExitStack() as stack:
        if spark:
            rows = cluster_rows(spark, cases, plan, steps, machine["environment"])
        else:
            if meters is None:
                meters = [stack.enter_context(closing(meter)) for meter in detect_meters()]
            rows = Runner(cases, plan, meters).rows(steps)
        stack.callback(rows.close)  # type: ignore[attr-defined]
        # Passing disable=False would overrule TQDM_DISABLE.
        hidden = {} if progress and steps else {"disable": True}
        bar = stack.enter_context(tqdm(total=len(steps), unit="rep", **hidden))
        for row in rows:
            if row:
                file.append(machine | row)
                bar.set_description("{implementation} {scheme} {operation}".format(**row), False)
            bar.update()
    return matching_rows(file.read(), cases, **same_run).drop(columns="position")
