"""The collector's side of the two-machine framework: it logs a TC66C between START and STOP."""

import json
import logging
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import NamedTuple

from phe_carbon.meters.collector_files import RUN_HEADER, SUMMARY_HEADER, SUMMARY_NAME, append_row
from phe_carbon.meters.tc66 import COUNTER_STEP_JOULES, Reading

_log = logging.getLogger("phe_carbon")
_MAX_DATAGRAM_BYTES = 4096
_ENOUGH_STEPS = 20  # one more or less is then 5%


class _Experiment(NamedTuple):
    """Without a GETREADY, a run is kept under these defaults."""

    iterations: int = 0
    algorithm: str = "unknown"
    identifier: str = "unknown"
    sample_period: float = 1.0


def _experiment(payload: str) -> _Experiment:
    fields = json.loads(payload)
    iterations, period = int(fields["iterations"]), float(fields.get("sample_period", 1))
    if not (0 < iterations < 10**12 and 0 < period < 1e6):
        raise ValueError("out of range")
    algorithm, identifier = (
        "".join(filter(str.isprintable, str(fields[name])))[:200]
        for name in ("algorithm", "experiment_id")
    )
    return _Experiment(iterations, algorithm, identifier, min(60, max(0.1, period)))


@dataclass
class _Run:
    experiment: _Experiment
    path: Path
    started: float
    first: Reading
    next_sample: float


class Collector:
    def __init__(self, read: Callable[[], Reading], folder: Path, address: tuple[str, int]) -> None:
        self._read, self._folder = read, folder
        folder.mkdir(parents=True, exist_ok=True)
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.socket.bind(address)
        self._announced: _Experiment | None = None
        self._seen: set[_Experiment] = set()
        self._run: _Run | None = None

    def serve(self, stop: Event) -> None:
        with self.socket:
            while not stop.is_set():
                due = self._run.next_sample - time.monotonic() if self._run else 0.2
                try:
                    if self._run and due <= 0:
                        self._sample(self._run)
                        continue
                    self.socket.settimeout(min(due, 0.2))
                    self.handle(self.socket.recv(_MAX_DATAGRAM_BYTES))
                except TimeoutError:
                    pass
                except OSError as error:
                    _log.warning("The collector met an error, and goes on: %s", error)

    def handle(self, datagram: bytes) -> None:
        word, _, payload = datagram.decode(errors="replace").strip().partition(" ")
        if word == "GETREADY":
            self._get_ready(payload)
        elif word == "START" and not self._run:
            self._start()
        elif word == "STOP" and self._run:
            self._stop(self._run)
        else:
            _log.info("Ignored a repeated or malformed message")

    def _get_ready(self, payload: str) -> None:
        try:
            experiment = _experiment(payload)
        except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError):
            _log.warning("Ignored a malformed GETREADY")
            return
        if experiment in self._seen:
            return
        if self._run:
            _log.warning("No STOP came, so %s has samples but no summary row", self._run.path.name)
        self._seen.add(experiment)
        self._announced, self._run = experiment, None

    def _start(self) -> None:
        experiment, self._announced = self._announced or _Experiment(), None
        first, now = self._read(), time.monotonic()
        # Named by our own clock: no message chooses a path.
        path = self._folder / f"run-{datetime.now():%Y%m%d-%H%M%S-%f}.csv"
        self._run = _Run(experiment, path, now, first, now + experiment.sample_period)
        self._write_sample(self._run, first)

    def _sample(self, run: _Run) -> Reading:
        run.next_sample = time.monotonic() + run.experiment.sample_period
        reading = self._read()
        self._write_sample(run, reading)
        return reading

    @staticmethod
    def _write_sample(run: _Run, reading: Reading) -> None:
        joules = f"{reading.counter_joules - run.first.counter_joules:.2f}"
        ohms = f"{reading.volts / reading.amperes:.4f}" if reading.amperes else ""
        electrical = (reading.volts, reading.amperes, reading.watts, ohms)
        row = (datetime.now().isoformat(), *run.experiment, joules, *electrical)
        append_row(run.path, RUN_HEADER, (*row, "", "", reading.celsius, "", ""))  # no mAh or D±

    def _stop(self, run: _Run) -> None:
        seconds, self._run = time.monotonic() - run.started, None
        joules = self._sample(run).counter_joules - run.first.counter_joules
        iterations, algorithm, identifier, _ = run.experiment
        totals = [round(joules, 2) if joules > 0 else None, round(seconds, 3)]
        rates = [
            round(1000 * total / iterations, 3) if total and iterations else None
            for total in totals
        ]
        row = (datetime.now().isoformat(), iterations, algorithm, identifier, *totals, *rates)
        append_row(self._folder / SUMMARY_NAME, SUMMARY_HEADER, row)
        outcome = f"{algorithm}: {joules:.1f} ± {COUNTER_STEP_JOULES} J in {seconds:.1f} s"
        if joules < _ENOUGH_STEPS * COUNTER_STEP_JOULES:
            _log.warning("%s, too short for the counter's resolution; lengthen the run", outcome)
        else:
            _log.info(outcome)
