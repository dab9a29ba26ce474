"""Times and counts `phe`'s calls, in one running account from which every open bill reads."""

import os
from threading import RLock
from time import thread_time
from typing import Any, NamedTuple

from phe import observing
from phe.observing import Kind, Use
from phe_carbon.bench.trial import cpu_seconds

REPORTS_VARIABLE = "PHE_CARBON_REPORTS"  # where the processes of a command leave their lines

Totals = dict[Kind, tuple[Any, ...]]  # calls, values, CPU seconds and bytes


class Line(NamedTuple):
    """All calls of one kind."""

    scheme: str
    security: int
    operation: str
    value_bits: int
    packed: bool
    calls: int
    values: int
    cpu_seconds: float
    bytes: int


class Ledger:
    """`phe`'s observer. A call costs the same however many bills are open."""

    def __init__(self) -> None:
        self._totals: Totals = {}
        self._readers = 0
        self.renew_lock()

    def renew_lock(self) -> None:
        self._lock = RLock()

    def begin(self, pooled: bool) -> Any:
        return (
            (self._unclaimed_seconds(),)
            if pooled
            else thread_time() + observing.thread.delegated_seconds
        )

    def end(self, begun: Any, use: Use) -> None:
        if type(begun) is float:
            seconds = thread_time() + observing.thread.delegated_seconds - begun
        else:
            seconds = max(0.0, self._unclaimed_seconds() - begun[0])
        self.add(use[0], 1, use[1], seconds, use[2])

    def _unclaimed_seconds(self) -> float:
        """A pool's clock: all threads and children, less what other calls have been billed."""
        with self._lock:
            return cpu_seconds() - sum(totals[2] for totals in self._totals.values())

    def add(self, kind: Kind, calls: int, values: int, seconds: float, size_bytes: int) -> None:
        with self._lock:
            old = self._totals.get(kind, (0, 0, 0.0, 0))
            self._totals[kind] = (
                old[0] + calls,
                old[1] + values,
                old[2] + seconds,
                old[3] + size_bytes,
            )

    def open(self) -> Totals:
        """Starts to listen, and gives the mark that `close` takes."""
        with self._lock:
            if not self._readers:
                self._previous, observing.observer = observing.observer, self
            self._readers += 1
            return dict(self._totals)

    def close(self, mark: Totals) -> list[Line]:
        """What was done since the mark."""
        with self._lock:
            totals = dict(self._totals)
            self._readers -= 1
            if not self._readers:
                observing.observer = self._previous
                self._totals.clear()
        return [
            Line(*kind, *(new - old for new, old in zip(now, before, strict=True)))
            for kind, now in totals.items()
            if now != (before := mark.get(kind, (0, 0, 0, 0)))
        ]


LEDGER = Ledger()
if hasattr(os, "register_at_fork"):  # the thread that held the lock is not in the child
    os.register_at_fork(after_in_child=LEDGER.renew_lock)
