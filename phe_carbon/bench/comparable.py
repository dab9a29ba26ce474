"""Refuses to add repetitions to a case that was measured in another way."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import pandas as pd

from phe_carbon.bench.cases import Case, Fixture
from phe_carbon.bench.hosts import LocalHost, ProcessHost
from phe_carbon.meters.interface import Meter
from phe_carbon.results.columns import LABELS

_WORDS = {
    "kit": "phe-carbon {}",
    "python": "Python {}",
    "libraries": "{}",
    "window_seconds": "a window of {:g} s",
    "meters": "meters: {}",
}
_START_SECONDS = 120


class MixedRunsError(ValueError):
    def __init__(self, case: Case, then: str, now: str) -> None:
        super().__init__(case, then, now)

    def __str__(self) -> str:
        case, then, now = self.args
        return (
            f"the results file holds {case.implementation} {case.scheme} {case.operation} "
            f"measured with {then}, but this run has {now}. Their rows would be averaged "
            "together, so name a new file or move this one away"
        )


def refuse_changes(case: Case, then: dict[str, Any], now: dict[str, Any]) -> None:
    """Compares whatever both have recorded."""
    for name, words in _WORDS.items():
        old, new = then.get(name), now.get(name)
        if old and new and pd.notna(old) and words.format(old) != words.format(new):
            raise MixedRunsError(case, words.format(old), words.format(new))


def refuse_other_methods(
    timed: pd.DataFrame, cases: Sequence[Case], method: dict[str, Any], meters: Sequence[Meter]
) -> None:
    """`timed` are these cases' `ok` rows. `method` has the kit, the window and the meters."""
    sources = [meter.source for meter in meters if meter.gives_joules]
    for then in timed.drop_duplicates(["position", "energy_source", *_WORDS]).to_dict("records"):
        case, source = cases[then["position"]], then["energy_source"]
        refuse_changes(case, then, method)
        # Not every file records its meters, but the energy's source shows them. A log is not one.
        expected = [*(sources or ["modelled", "log"]), *["log"] * bool(then["meters"])]
        if not source.startswith(tuple(expected)):
            raise MixedRunsError(case, f"{source} energy", f"meters: {method['meters']}")
    _refuse_other_spans(timed[timed["window_seconds"].isna()], cases, method["window_seconds"])


def _refuse_other_spans(timed: pd.DataFrame, cases: Sequence[Case], window_seconds: float) -> None:
    """Where no window is recorded, a looped case's first repetition shows it: it just fills it."""
    calibrated = timed["position"].map(lambda at: not cases[at].loops).astype(bool)
    first = timed[calibrated & (timed["repetition"] == 1) & (timed["loops"] > 1)]
    if len(first):
        spans = first["seconds"] * first["loops"]
        if not 0.999 * window_seconds <= spans.min() <= 5 * window_seconds:
            case = cases[first["position"][spans.idxmin()]]
            words = _WORDS["window_seconds"].format(window_seconds)
            raise MixedRunsError(case, f"windows of about {spans.min():.2g} s", words)


def recorded_versions(timed: pd.DataFrame) -> dict[int, dict[str, str]]:
    """By the case's position."""
    last = timed.drop_duplicates(list(LABELS), keep="last")
    return last.set_index("position")[["python", "libraries"]].to_dict("index")


def refuse_other_versions(timed: pd.DataFrame, cases: Sequence[Case]) -> None:
    """Asks each environment once. Only a fixture knows its programs: the runner checks those."""
    recorded = timed.drop_duplicates(["position", "python", "libraries"]).to_dict("records")
    names = sorted({name for then in recorded for name in _parse(then["libraries"])})
    answers: dict[str | None, dict[str, Any]] = {}
    for then in recorded:
        case = cases[then["position"]]
        environment = case.fixture.environment if case.fixture else None
        if environment not in answers:
            host = ProcessHost(Fixture("", environment=environment)) if environment else LocalHost()
            with closing(host):
                answers[environment] = host.ask("installed", _START_SECONDS, names=names)
        installed = answers[environment].get("versions", {})
        libraries = "; ".join(
            f"{name} {installed.get(name, version)}".strip()
            for name, version in _parse(then["libraries"]).items()
        )
        refuse_changes(case, then, answers[environment] | {"libraries": libraries})


def _parse(libraries: str) -> dict[str, str]:
    return dict(entry.partition(" ")[::2] for entry in libraries.split("; ") if entry)
