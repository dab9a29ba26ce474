"""One timed call. Workers import this, so it needs only the standard library of Python 3.8."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from phe_carbon.bench.children import other_processes_seconds


class Trial(NamedTuple):
    """What a set-up returns: the operation, and a check of its result."""

    run: Callable[[], Any]
    check: Callable[[Any], Any]
    repeatable: bool = True  # False where a second call would be cheaper, as with a cold cache
    facts: Callable[[Any], dict[str, Any]] | None = None  # `bits`, `bytes` and other metrics
    server_pids: tuple[int, ...] = ()  # their CPU time counts too


def cpu_seconds(server_pids: tuple[int, ...] = ()) -> float:
    """This process with its threads, its descendants (alive or ended), and the servers."""
    return other_processes_seconds(server_pids) + time.process_time()


def time_trial(trial: Trial, loops: int) -> tuple[Any, dict[str, float]]:
    """The last result, and the times for one call."""
    run, result = trial.run, None
    # Reading the other processes takes time that is not the operation's, so it comes outermost.
    others_start = other_processes_seconds(trial.server_pids)
    started_at, own_start, start = time.time(), time.process_time(), time.perf_counter()
    for _ in repeat(None, loops):
        result = run()
    wall, own = time.perf_counter() - start, time.process_time() - own_start
    cpu = own + max(0, other_processes_seconds(trial.server_pids) - others_start)
    return result, {"seconds": wall / loops, "cpu_seconds": cpu / loops, "started_at": started_at}


def reset_peak_memory() -> None:
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")


def peak_memory_mb() -> float | None:
    """The most that the whole process has held since the reset. Only Linux tells."""
    with suppress(OSError, IndexError):
        kilobytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
        return round(int(kilobytes) * 1024 / 1e6, 1)
    return None
