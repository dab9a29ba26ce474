"""`track`, as a context manager and as a decorator."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import carbon_model as cm
from phe_carbon.bench.trial import cpu_seconds
from phe_carbon.meters.interface import Meter
from phe_carbon.results.machine import cpu_name
from phe_carbon.results.writing import ResultsFile, locked
from phe_carbon.tracking.bill import Bill, Usage, label_of
from phe_carbon.tracking.ledger import LEDGER
from phe_carbon.tracking.odometer import Reading, own_meters
from phe_carbon.tracking.pricing import DEFAULT_PLACE, Tariff

if TYPE_CHECKING:
    import pandas as pd

# The tracked functions that this thread or task is inside.
_calls: ContextVar[tuple[tuple[Any, Bill], ...]] = ContextVar("open calls", default=())


def track(
    name: str | Callable[..., Any] | None = None,
    place: str | float = DEFAULT_PLACE,
    *,
    grid: pd.Series | str | PathLike[str] | None = None,
    start: Any = None,
    out: str | PathLike[str] | None = None,
    meters: Sequence[Meter] | None = None,
    watts: float | None = None,
    calibration: str | PathLike[str] | None = None,
    pue: float | None = None,
    model: str | None = None,
) -> Any:
    """Bill a block, as in `with track("payroll", place="France") as bill:`, or a function.

    A decorated function keeps the `Bill` of its last call as `function.bill`.

    `place` is a country, a state, a cloud region or a grid's g/kWh. It also sets the `pue`, the
    site's whole energy over its computers' energy, unless you give one.

    `grid` holds hourly intensities, as a file or a series from `carbon_model.read_grid`. The job
    is then priced at the hours when it ran, or as if it had begun at `start`.

    The energy is read from `meters`: by default the processor's own counters (RAPL), where it has
    them. Without a meter, it is modelled from the CPU time. To model it from your own figure, give
    the `watts` of one busy thread, or a `calibration` file.

    `model` is `sci`, which bills the job's share of a server, or `paper`, which bills all of it.
    Each bill is also appended to the results file `out`, if you name one.
    """
    if not (name is None or isinstance(name, str) or callable(name)):
        raise ValueError(f"a bill's name is text, not {name!r}; to give a place, write place=")
    if calibration is not None:
        if watts is not None:
            raise ValueError("watts and calibration both set the power; give one of the two")
        watts = _calibrated_watts(calibration)
    if meters is None:
        meters = own_meters() if watts is None else ()
    if isinstance(grid, str | PathLike):
        grid = cm.read_grid(grid)
    tariff = Tariff(place, model, watts, pue, grid, start)
    tariff.check(datetime.now(UTC))
    # Absolute, since the job may change its folder.
    path = None if out is None else Path(out).expanduser().absolute()
    if callable(name):
        return Tracker(None, tariff, meters, path)(name)
    return Tracker(name, tariff, meters, path)


def _calibrated_watts(path: str | PathLike[str]) -> float:
    from phe_carbon.meters.calibration import calibrated_watts
    from phe_carbon.results.reading import read_results

    rows = read_results(path)
    watts = calibrated_watts(rows)
    if others := set(rows.loc[rows["study"] == "calibration", "cpu"]) - {cpu_name(), ""}:
        raise ValueError(
            f"{path} calibrates {others.pop()}, and this job runs on {cpu_name()}; "
            "run `phe-carbon calibrate` here"
        )
    return watts


class Tracker:
    """Makes a new bill each time that it is entered, or that its function is called."""

    def __init__(
        self, name: str | None, tariff: Tariff, meters: Sequence[Meter], out: Path | None
    ) -> None:
        self._name, self._tariff, self._meters, self._out = name, tariff, meters, out
        self._block: AbstractContextManager[Bill] | None = None
        if out:  # a file that cannot take the bill is refused before the job
            out.parent.mkdir(parents=True, exist_ok=True)
            with locked(out):
                ResultsFile(out)

    @contextmanager
    def _billing(self, bill: Bill) -> Iterator[Bill]:
        readings = [Reading(meter, label_of(bill.name)) for meter in self._meters]
        for reading in readings:
            reading.start()
        started_at, start, cpu_start = datetime.now(UTC), time.perf_counter(), cpu_seconds()
        mark = LEDGER.open()
        try:
            yield bill
        except BaseException as error:
            if not (isinstance(error, SystemExit) and not error.code):
                bill.failure = type(error).__name__  # its message may hold the job's data
            raise
        finally:
            lines = LEDGER.close(mark)
            used_seconds, seconds = cpu_seconds() - cpu_start, time.perf_counter() - start
            watts = [(reading.meter, reading.stop()) for reading in readings]
            bill.close(Usage(started_at, seconds, max(0.0, used_seconds), lines, watts))
            if self._out:
                with locked(self._out):
                    file = ResultsFile(self._out)
                    file.append(bill.row() | {"repetition": 1 + file.count(label_of(bill.name))})

    def __enter__(self) -> Bill:
        if self._block:
            raise RuntimeError("this tracker is already open; call track() again for each block")
        self._block = self._billing(Bill(self._name or "job", self._tariff))
        return self._block.__enter__()

    def __exit__(self, *failure: Any) -> None:
        block, self._block = self._block, None
        assert block
        block.__exit__(*failure)

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        name = self._name or getattr(function, "__name__", "job")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(
                f"{name} is a generator, whose work is done after the call returns; "
                "put `with track(...)` around the loop that reads it"
            )

        @contextmanager
        def call() -> Iterator[None]:
            if any(caller is tracked and bill.is_open for caller, bill in _calls.get()):
                yield  # a recursive call is part of the outermost
                return
            bill = Bill(name, self._tariff)
            token = _calls.set((*_calls.get(), (tracked, bill)))
            try:
                with self._billing(bill):
                    yield
            finally:
                _calls.reset(token)
                tracked.bill = bill

        def plain(*arguments: Any, **options: Any) -> Any:
            with call():
                return function(*arguments, **options)

        async def awaited(*arguments: Any, **options: Any) -> Any:
            with call():
                return await function(*arguments, **options)

        tracked: Any = wraps(function)(awaited if inspect.iscoroutinefunction(function) else plain)
        tracked.bill = None
        return tracked
