"""Lets bills that overlap share a meter, which can hold only one window at a time."""

import logging
import time
from collections import Counter
from functools import cache
from threading import RLock
from typing import Any

from phe_carbon.errors import UnavailableError
from phe_carbon.meters.interface import Meter
from phe_carbon.meters.rapl import Rapl
from phe_carbon.results.energy import Watts

_lock = RLock()
_readers: dict[int, list["Reading"]] = {}  # by the meter's id
_window_starts: dict[int, float] = {}


@cache
def own_meters() -> tuple[Meter, ...]:
    """The one source of joules that needs no setting up, if this machine has it."""
    try:
        return (Rapl(),)
    except UnavailableError:
        return ()


class Reading:
    """One bill's mean watts, added up from every window that passed while it was open."""

    def __init__(self, meter: Meter, label: dict[str, Any]) -> None:
        self.meter, self._label = meter, label
        self._joules: Counter[str] = Counter()
        self._seconds = 0.0
        self.failed = False

    def start(self) -> None:
        with _lock:
            self._switch_to([*_readers.get(id(self.meter), ()), self])

    def stop(self) -> Watts:
        """Empty if the meter failed, or cannot resolve so short a time."""
        with _lock:
            if not self.failed:
                self._switch_to([each for each in _readers[id(self.meter)] if each is not self])
        if self.failed or self._seconds < self.meter.shortest_window_seconds:
            return {}
        return {column: joules / self._seconds for column, joules in self._joules.items()}

    def _switch_to(self, readers: list["Reading"]) -> None:
        key = id(self.meter)
        earlier = _readers.pop(key, [])
        try:
            if earlier:
                seconds = time.perf_counter() - _window_starts.pop(key)
                joules = {column: watts * seconds for column, watts in self.meter.stop().items()}
                for each in earlier:
                    each._joules.update(joules)
                    each._seconds += seconds
            if readers:
                self.meter.start(self._label, 1)
                _readers[key], _window_starts[key] = readers, time.perf_counter()
        except Exception as error:  # an unplugged meter must not stop the user's job
            logging.getLogger("phe_carbon").warning(
                "The %s meter failed, so the open bills do without it: %s", self.meter.source, error
            )
            for each in (*earlier, *readers):
                each.failed = True
