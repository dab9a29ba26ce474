"""Mean, median, standard deviation, 95% interval and CV. Nothing is trimmed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from carbon_model.checks import Quantity
from phe_carbon.results.columns import LABELS, MACHINE, VERSIONS
from phe_carbon.results.intervals import estimates


def half_width(std: Quantity, count: Quantity) -> Quantity:
    """Half of the textbook 95% t-interval of a mean, as the main paper computes it."""
    return stdtrit(count - 1.0, 0.975) * std / np.sqrt(count)


def _differing(rows: pd.DataFrame, by: Sequence[str], names: Sequence[str]) -> list[str]:
    """Those columns in which the timed rows of some group differ."""
    names = [name for name in names if name in rows and name not in by]
    counts = rows[rows["status"] == "ok"].groupby(list(by), dropna=False)[names].nunique()
    return [name for name in names if (counts[name] > 1).any()]


def _kept_apart(
    rows: pd.DataFrame, value: str, by: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The rows and their groups, so that no mean is of two machines or two kinds of joule."""
    machines = _differing(rows, by, MACHINE)
    if machines and "environment" not in by:
        raise ValueError(
            f"these rows come from several machines (their {', '.join(machines)} differ); "
            "pass one machine's rows, or add 'environment' to by="
        )
    # Only within one case do other versions or windows mean another run.
    names = [*VERSIONS, "window_seconds"] if set(LABELS) <= set(by) else []
    by = [*by, *machines]
    methods = _differing(rows, by, [*names, *["energy_source"] * (value == "joules")])
    if methods:  # a row without a time may not have them, and goes with its case's previous row
        known = rows.assign(**{name: rows[name].mask(rows[name] == "") for name in methods})
        filled = known.groupby(by, dropna=False)[methods].ffill()
        rows = rows.assign(
            **{name: rows[name].where(rows["status"] == "ok", filled[name]) for name in methods}
        )
    return rows, [*by, *methods]


def summarize(
    rows: pd.DataFrame, value: str = "seconds", by: Sequence[str] = ("environment", *LABELS)
) -> pd.DataFrame:
    """One row for each group, from its `ok` repetitions.

    `ci_low` to `ci_high` is a 95% interval for the mean of many runs on that machine: it covers
    the spread of repetitions, of fresh `processes`, and the machine's drift between runs.

    A group with none keeps its row. Where its operation was stopped, `at_least` is the timeout.
    Where a group's rows differ in machine, versions or window, those columns divide it.
    """
    return with_estimates(rows, value, by).drop(columns="estimate")


def with_estimates(rows: pd.DataFrame, value: str, by: Sequence[str]) -> pd.DataFrame:
    """`summarize`, with each group's `Estimate` in the column `estimate`."""
    rows, by = _kept_apart(rows.reset_index(drop=True), value, [by] if isinstance(by, str) else by)
    stopped = rows["detail"] == "stopped during run"
    prepared = rows.assign(
        sample=rows[value].where(rows["status"] == "ok").astype(float),
        at_least=rows["timeout_seconds"].where(stopped).astype(float),
    )
    shuffled = rows["order"].eq("shuffled").any()  # then the file's order means nothing
    groups = prepared.groupby(list(by), sort=bool(shuffled), dropna=False)
    table = groups.agg(
        bits=("bits", "median"),
        bytes=("bytes", "median"),
        peak_memory_mb=("peak_memory_mb", "max"),
        n=("sample", "count"),
        **{name: ("sample", name) for name in ("mean", "median", "std", "min", "max")},
        at_least=("at_least", "max"),
    )
    found = list(estimates(rows, value, groups.ngroup()))
    return table.assign(
        ci_low=[each.low for each in found],
        ci_high=[each.high for each in found],
        cv_percent=100 * table["std"] / table["mean"],
        processes=[each.processes for each in found],
        estimate=pd.Series(found, table.index, object),
    ).reset_index()
