"""The CPU time of other processes. Workers import this, so it keeps to Python 3.8."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

if sys.platform != "win32":
    import resource

_PROC_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")
_ATTEMPTS = 5
_last_and_lost = (0.0, 0.0)


def other_processes_seconds(server_pids: tuple[int, ...] = ()) -> float:
    """Every descendant, alive or ended, and the servers. Each process counts once."""
    global _last_and_lost
    if os.name == "nt":
        return _job_clock()()  # a set-up's servers are in the job too
    seconds, family = _family_seconds()
    # An orphan takes its time out of the family, and a clock must not run backwards.
    last, lost = _last_and_lost
    lost += max(0, last - seconds)
    _last_and_lost = seconds, lost
    return seconds + lost + sum(_own_seconds(pid) for pid in server_pids if pid not in family)


def _family_seconds() -> tuple[float, list[int]]:
    # A process that is reaped meanwhile moves to its parent's count. Reading the parents first
    # makes that an error, where it would otherwise count twice or not at all.
    for _ in range(_ATTEMPTS):
        family = _descendants()
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds, complete = usage.ru_utime + usage.ru_stime, True
        for pid in family:
            try:
                seconds += _reaped_seconds(pid) + _own_seconds(pid)
            except OSError:
                complete = False
        if complete:
            break
    return seconds, family


def _descendants() -> list[int]:
    """Parents come before their children."""
    if hasattr(os, "waitid"):
        try:
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # reaps nothing
        except ChildProcessError:
            return []
    if not _PROC_LISTS_CHILDREN:
        return _search_all_processes()
    family = [os.getpid()]
    for pid in family:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(OSError):
                    family += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
    return family[1:]


def _search_all_processes() -> list[int]:
    try:
        import psutil
    except ImportError:  # a library's own environment, whose workloads leave no process running
        return []
    return [child.pid for child in psutil.Process().children(recursive=True)]


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _reaped_seconds(pid: int) -> float:
    """Of its ended children, such as a fork server's workers. Only Linux tells, in 10 ms ticks."""
    if sys.platform != "linux":
        return 0.0
    fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def _own_seconds(pid: int) -> float:
    if sys.platform == "linux":
        # The process's own CPU clock (clock_getcpuclockid), which is finer than /proc.
        return time.clock_gettime(~pid << 3 | 2)
    import psutil

    try:
        return sum(psutil.Process(pid).cpu_times()[:2])
    except psutil.Error as error:
        raise ProcessLookupError(pid) from error


@lru_cache
def _job_clock() -> Callable[[], float]:
    """Windows forgets an ended child's time, unless it ran in a job that this process joined."""
    import ctypes

    kernel = ctypes.WinDLL("kernel32")  # type: ignore[attr-defined]
    kernel.CreateJobObjectW.restype = ctypes.c_void_p
    job, this_process = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(-1)
    kernel.AssignProcessToJobObject(job, this_process)

    def beyond_own_seconds() -> float:
        # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION starts with user and kernel time, in 100 ns.
        account = (ctypes.c_int64 * 6)()
        kernel.QueryInformationJobObject(job, 1, account, ctypes.sizeof(account), None)
        return (account[0] + account[1]) / 1e7 - time.process_time()

    start = beyond_own_seconds()
    return lambda: max(0.0, beyond_own_seconds() - start)
