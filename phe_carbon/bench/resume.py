"""Which repetitions a results file already holds."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from phe_carbon.bench.cases import Case, Plan
from phe_carbon.bench.runner import BUDGET_USED, Step
from phe_carbon.results.columns import LABELS


def matching_rows(rows: pd.DataFrame, cases: Sequence[Case], **columns: Any) -> pd.DataFrame:
    """The rows of these cases whose other `columns` agree, each with its case's `position`."""
    positions = {
        tuple(" ".join(str(value).splitlines()).strip() for value in case.label.values()): at
        for at, case in enumerate(cases)
    }
    if len(positions) < len(cases):
        raise ValueError("two cases have the same label; tell them apart with variant=")
    for name, value in columns.items():
        rows = rows[rows[name] == value]
    labels = rows[list(LABELS)].astype(str).itertuples(index=False, name=None)
    found = rows.assign(position=[positions.get(label, -1) for label in labels])
    return found[found["position"] >= 0]


def finished_steps(rows: pd.DataFrame, cases: Sequence[Case], plan: Plan, kit: str) -> set[Step]:
    """Failures are tried again. A timeout stands, unless the limit that it hit has been raised
    or another release of the kit met it.
    """
    done = set()
    for row in rows.itertuples():
        if row.status == "ok":
            done.add((row.position, row.repetition))
        elif row.status == "timeout" and row.kit == kit:
            case = cases[row.position]
            old, new = row.budget_seconds, plan.budget_seconds * case.budget_factor
            if row.detail != BUDGET_USED:
                old, new = row.timeout_seconds, plan.timeout_seconds * case.patience
            if new <= old * 1.00001:
                done |= {(row.position, r) for r in range(row.repetition, plan.repetitions + 1)}
    return done
