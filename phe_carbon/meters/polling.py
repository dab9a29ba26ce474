"""A meter that is read at both ends of a window, and in between on a timer."""

import time
from abc import abstractmethod
from threading import Event, Thread
from typing import Any

import numpy as np

from phe_carbon.meters.interface import Meter
from phe_carbon.results.energy import Watts

Sample = tuple[float, Any]  # seconds on the monotonic clock, and what `read` gave


class PollingMeter(Meter):
    """A meter that is read at both ends of a window, and every `period_seconds` in between."""

    period_seconds: float

    @abstractmethod
    def read(self) -> Any:
        """One reading, in whatever form `mean_watts` takes."""

    @abstractmethod
    def mean_watts(self, samples: list[Sample]) -> Watts:
        """Mean power by column, from pairs of a time in seconds and a reading."""

    def start(self, label: dict[str, Any], loops: int) -> None:
        self._samples: list[Sample] = []
        self._error: Exception | None = None
        self._stopping = Event()
        self._thread = Thread(target=self._poll, daemon=True)
        self._sample()
        self._thread.start()

    def _sample(self) -> None:
        reading = self.read()
        self._samples.append((time.perf_counter(), reading))

    def _poll(self) -> None:
        try:
            while not self._stopping.wait(self.period_seconds):
                self._sample()
        except Exception as error:
            self._error = error

    def stop(self) -> Watts:
        self._stopping.set()
        self._thread.join()
        if self._error:  # a window with a hole has no mean
            raise self._error
        self._sample()
        return self.mean_watts(self._samples)


def time_average(samples: list[Sample]) -> float:
    seconds, watts = np.array(samples, dtype=float).T
    return float(np.trapezoid(watts, seconds) / (seconds[-1] - seconds[0]))
