"""One timed call. Workers import this, so it needs only the standard library of Python 3.10."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple


class Trial(NamedTuple):
    """What a set-up returns: the operation, and a check of its result."""

    run: Callable[[], Any]
    check: Callable[[Any], Any]
    repeatable: bool = True  # False where a second call would be cheaper, as with a cold cache
    facts: Callable[[Any], dict[str, Any]] | None = None  # `bits`, `bytes` and other metrics
    server_pids: tuple[int, ...] = ()  # their CPU time counts too


class UnavailableError(Exception):
    """A set-up lacks a program or a capability."""


def cpu_seconds(server_pids: tuple[int, ...] = ()) -> float:
    """This process with its threads, its finished children, and the servers."""
    seconds = time.process_time()
    if sys.platform != "win32":
        import resource

        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds += children.ru_utime + children.ru_stime
    for pid in server_pids:
        if sys.platform == "linux":
            # The process's own CPU clock (clock_getcpuclockid); /proc counts only 10 ms ticks.
            seconds += time.clock_gettime(~pid << 3 | 2)
        else:
            import psutil

            seconds += sum(psutil.Process(pid).cpu_times()[:2])
    return seconds


def time_trial(trial: Trial, loops: int) -> tuple[Any, dict[str, float]]:
    """The last result, and the times for one call."""
    run, result = trial.run, None
    cpu_seconds()  # its imports are not the operation's
    started_at, cpu_start, start = time.time(), cpu_seconds(trial.server_pids), time.perf_counter()
    for _ in repeat(None, loops):
        result = run()
    wall, cpu = time.perf_counter() - start, cpu_seconds(trial.server_pids) - cpu_start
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
