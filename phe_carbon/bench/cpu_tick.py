"""CPU clocks that advance in ticks, as Windows' does every 15.6 ms. Keeps to Python 3.8."""

from __future__ import annotations

import time
from typing import Any

_ENOUGH_TICKS = 20  # one more or less is then 5%
TICKS_IN_A_WINDOW = 25  # some to spare, since repetitions vary
_FINE_SECONDS = 1e-4
_PATIENCE_SECONDS = 0.5


def cpu_tick_seconds() -> float:
    """The step of this process's CPU clock, or 0 if it is too fine to matter.

    It has to be watched: Windows reports a resolution of 100 ns.
    """
    steps: list[float] = []
    last, deadline = time.process_time(), time.perf_counter() + _PATIENCE_SECONDS
    while len(steps) < 3 and time.perf_counter() < deadline:
        if (now := time.process_time()) > last:
            steps.append(now - last)
            last = now
    tick_seconds = min(steps, default=_PATIENCE_SECONDS)
    return tick_seconds if tick_seconds > _FINE_SECONDS else 0.0


def coarse_estimate(
    seconds: float, cpu_seconds: float, loops: int, tick_seconds: float
) -> dict[str, Any]:
    """For a window of too few ticks: its likeliest `cpu_seconds`, and a `detail` that says so."""
    wall, counted = seconds * loops, cpu_seconds * loops
    if counted >= _ENOUGH_TICKS * tick_seconds:
        return {}
    # One busy thread uses its wall time. Where the clock rules that out, the clock is all we have.
    likeliest = wall if abs(wall - counted) < tick_seconds else max(counted, tick_seconds / 2)
    return {
        "cpu_seconds": likeliest / loops,
        "detail": f"cpu_seconds is an estimate: the CPU clock has a resolution of "
        f"{1000 * tick_seconds:.3g} ms",
    }
