"""Which of a process's work runs on `phe`'s vector engine. It follows `phe.math.lanes.choose`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from phe.math.lanes import LOAD_SECONDS

WITHOUT_ENGINE = ("goldwasser-micali",)
STARTING = "starting the engine"
# `phe` starts it once it reckons that a process's array work would have taken gmpy2 this long.
REPAYING_SECONDS = LOAD_SECONDS


class Work(NamedTuple):
    """Equal calls that one process makes."""

    step: str
    seconds: float  # of all the calls
    wide: bool = False  # whether each has enough ciphertexts for the engine
    # 0 for work too light to choose the engine. It uses it if the work before it did.
    calls: float = 0


def in_one_process(
    plain: Sequence[Work], in_lanes: Sequence[Work], counted: Sequence[Work], start_seconds: float
) -> dict[str, float]:
    """Each step's seconds, from the same work on gmpy2, on the engine, and as `phe` reckons it."""
    steps = defaultdict[str, float](float)
    left_seconds, share = REPAYING_SECONDS, 0.0
    for slow, quick, reckoned in zip(plain, in_lanes, counted, strict=True):
        if slow.calls:
            share = 0
        if slow.calls and slow.wide and reckoned.seconds > 0:
            calls_before = max(0, left_seconds) // (reckoned.seconds / slow.calls)
            share = max(0, 1 - calls_before / slow.calls)
            left_seconds -= reckoned.seconds
        used = share * slow.wide
        steps[slow.step] += used * quick.seconds + (1 - used) * slow.seconds
    return dict(steps) | ({STARTING: start_seconds} if left_seconds < 0 else {})
