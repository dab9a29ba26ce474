"""Turns cases into rows."""

import json
import math
import platform
import random
import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from typing import Any

from phe_carbon.bench.cases import Case, Fixture, Plan
from phe_carbon.bench.comparable import refuse_changes
from phe_carbon.bench.cpu_tick import TICKS_IN_A_WINDOW, coarse_estimate
from phe_carbon.bench.hosts import LocalHost, ProcessHost
from phe_carbon.bench.libraries import libraries_used, with_versions
from phe_carbon.bench.worker import Message
from phe_carbon.meters.interface import Meter, metering_columns
from phe_carbon.results.energy import measured_energy, modelled_energy
from phe_carbon.results.machine import cpu_name, without_paths

Row = dict[str, Any]
Step = tuple[int, int]  # a case's position, and a repetition

BUDGET_USED = "the case's time budget is used"
_LEAST_SET_UP_SECONDS = 120
_REHEARSAL_SECONDS = 0.5


class _StoppedError(Exception):
    """Carries a worker's reply that has a status."""


def schedule(cases: Sequence[Case], plan: Plan, done: Collection[Step] = ()) -> list[Step]:
    return [
        (at, repetition)
        for at, case in enumerate(cases)
        for repetition in range(1, min(plan.repetitions, case.repetitions or plan.repetitions) + 1)
        if (at, repetition) not in done
    ]


def _loops_to_fill(window_seconds: float, row: Row) -> int:
    return math.ceil(1.2 * window_seconds / max(row["seconds"], 1e-8))


def _fill(window_seconds: float, run: Callable[[int], Row], loops: int = 1) -> Row:
    """The first run that has enough loops to last that long."""
    while (row := run(loops))["seconds"] * loops < window_seconds:
        loops = _loops_to_fill(window_seconds, row)
    return row


class Runner:
    def __init__(
        self,
        cases: Sequence[Case],
        plan: Plan,
        meters: Sequence[Meter] = (),
        recorded_versions: dict[int, Message] | None = None,
    ) -> None:
        """`recorded_versions` are those of a case's earlier rows, by its position."""
        self._recorded_versions = recorded_versions or {}
        self._cases, self._plan, self._meters = cases, plan, meters
        self._metering = metering_columns(meters, plan.window_seconds)
        self._window_seconds: float = self._metering["window_seconds"]
        self._hosts: dict[Fixture | None, tuple[LocalHost | ProcessHost, Message]] = {}
        self._broken: dict[Fixture | None, Message] = {}
        self._loops: dict[int, int] = {}
        self._spent_seconds: dict[int, float] = {}

    def rows(self, steps: Sequence[Step]) -> Iterator[Row | None]:
        """One item for each step: its row, or None if its case has already ended."""
        left = {at: deque(r for _, r in own) for at, own in groupby(steps, lambda step: step[0])}
        chance, passes = random.Random(0), self._plan.processes
        try:
            for done in range(passes):
                turns = [
                    at for at in left for _ in range(math.ceil(len(left[at]) / (passes - done)))
                ]
                if self._plan.order == "shuffled":
                    chance.shuffle(turns)
                yield from self._pass(turns, left, budget_share=(done + 1) / passes)
        finally:
            for fixture in list(self._hosts):
                self._close(fixture)

    def _pass(
        self, turns: list[int], left: dict[int, deque[int]], budget_share: float
    ) -> Iterator[Row | None]:
        """At each turn a case takes its next repetition from `left`. Every worker ends here."""
        pending = Counter(self._cases[at].fixture for at in turns)
        self._loops.clear()  # finding them again also warms a fresh worker up
        for at in turns:
            case = self._cases[at]
            items: list[Row | None] = []
            # A slow case keeps some of its budget for the later passes.
            waits = budget_share < 1 and self._spent_share(at) >= budget_share
            if left[at] and not waits:
                items = [row := self._row(at) | case.label | {"repetition": left[at].popleft()}]
                if row["status"] != "ok":
                    items += [None] * len(left[at])
                    left[at].clear()
            pending[case.fixture] -= 1
            if not pending[case.fixture]:
                self._close(case.fixture)
            yield from items

    def _spent_share(self, at: int) -> float:
        budget_seconds = self._plan.budget_seconds * self._cases[at].budget_factor
        return self._spent_seconds.get(at, 0) / budget_seconds

    def _close(self, fixture: Fixture | None) -> None:
        if fixture in self._hosts:
            self._hosts.pop(fixture)[0].close()

    def _row(self, at: int) -> Row:
        case, plan = self._cases[at], self._plan
        method = self._metering | {
            "order": plan.order,
            "budget_seconds": plan.budget_seconds * case.budget_factor,
            "timeout_seconds": plan.timeout_seconds * case.patience,
        }
        if self._spent_share(at) >= 1:
            return method | {"status": "timeout", "detail": BUDGET_USED}
        versions: Message = {}
        try:
            versions = self._open(case)
            refuse_changes(case, self._recorded_versions.get(at, {}), versions)
            start = time.perf_counter()
            ready = self._ask(case, "set_up", method=case.set_up, options=case.options)
            if at not in self._loops:  # a worker's first set-up makes the key that all will share
                start = time.perf_counter()
            row = self._measure(at, **ready)
        except _StoppedError as stopped:
            self._close(case.fixture)
            reply = stopped.args[0]
            remedy = (
                case.fixture.remedy if case.fixture and reply["status"] == "unavailable" else ""
            )
            detail = "; ".join(filter(None, (without_paths(reply["detail"]), remedy)))
            return method | versions | reply | {"detail": detail}
        spent_seconds = time.perf_counter() - start
        if row["loops"] > 1 and not case.loops:
            # The loops that only a coarse clock needs would leave no budget for the repetitions.
            spent_seconds *= self._window_seconds / self._window_for(ready["tick_seconds"])
        self._spent_seconds[at] = self._spent_seconds.get(at, 0) + spent_seconds
        process = self._hosts[case.fixture][0].name
        return method | versions | row | {"status": "ok", "process": process}

    def _open(self, case: Case) -> Message:
        """The fixture's library versions, once its worker is up."""
        fixture = case.fixture
        if fixture in self._broken:
            raise _StoppedError(self._broken[fixture])
        if fixture is None:
            libraries = with_versions(libraries_used(case.set_up, *case.options.values()))
            if fixture not in self._hosts:
                self._hosts[fixture] = LocalHost(), {}
            return {"python": platform.python_version(), "libraries": libraries}
        if fixture not in self._hosts:
            self._hosts[fixture] = ProcessHost(fixture), {}
            try:
                built = self._ask(case, "build", target=fixture.target, arguments=fixture.arguments)
            except _StoppedError as stopped:
                self._broken[fixture] = stopped.args[0]
                raise
            self._hosts[fixture][1].update(built)
        return self._hosts[fixture][1]

    def _ask(self, case: Case, step: str, **request: Any) -> Message:
        limit = self._plan.timeout_seconds * case.patience
        if step == "run":
            limit = max(limit, 10 * self._window_seconds) * (case.loops or 1)
        else:
            limit = max(2 * limit, _LEAST_SET_UP_SECONDS)
        reply = self._hosts[case.fixture][0].ask(step, min(limit, 1e6), **request)
        if "status" in reply:
            raise _StoppedError(reply)
        return reply

    def _window_for(self, tick_seconds: float) -> float:
        return max(self._window_seconds, TICKS_IN_A_WINDOW * tick_seconds)

    def _measure(self, at: int, repeatable: bool, tick_seconds: float) -> Row:
        case, window_seconds = self._cases[at], self._window_for(tick_seconds)
        metered = partial(self._run, case, tick_seconds, self._meters)
        # Once calibrated, every repetition is kept: redoing the short ones would trim them.
        if loops := case.loops or self._loops.get(at) or int(not repeatable):
            row = metered(loops)
        elif any(meter.shortest_window_seconds > _REHEARSAL_SECONDS for meter in self._meters):
            # A slow meter sees no attempt that is too short: a collector would file it as a run.
            rehearsal = _fill(_REHEARSAL_SECONDS, partial(self._run, case, tick_seconds, ()))
            row = _fill(window_seconds, metered, _loops_to_fill(window_seconds, rehearsal))
        else:
            row = _fill(window_seconds, metered)
        self._loops[at] = row["loops"]
        facts = self._ask(case, "check")["facts"]
        columns = {name: facts.pop(name, None) for name in ("bits", "bytes")}
        started_at = datetime.fromtimestamp(row["started_at"], UTC).isoformat(
            timespec="microseconds"
        )
        metrics = json.dumps(facts) if facts else ""
        return row | columns | {"started_at": started_at, "metrics": metrics}

    def _run(self, case: Case, tick_seconds: float, meters: Sequence[Meter], loops: int) -> Row:
        readings: list[tuple[Meter, dict[str, float]]] = []
        with ExitStack() as running:
            for meter in meters:
                meter.start(case.label, loops)
                running.callback(lambda m: readings.append((m, m.stop())), meter)
            row = self._ask(case, "run", loops=loops) | {"loops": loops}
        estimate = coarse_estimate(row["seconds"], row["cpu_seconds"], loops, tick_seconds)
        row |= estimate
        energy = modelled_energy(row["cpu_seconds"], cpu_name(), coarse_clock=bool(estimate))
        watts: dict[str, float] = {}
        for meter, reading in readings:
            if row["seconds"] * loops < meter.shortest_window_seconds:
                reading = {}
            watts |= reading
            if meter.gives_joules and (
                energy["energy_source"].startswith("modelled") or not energy["joules"]
            ):
                energy = measured_energy(meter.source, reading, row["seconds"])
        return row | watts | energy
