"""Arithmetic on many elements at once, on vector instructions, and the choice of when to use it.

Nothing else in this folder is imported until a job is long enough to repay numba's start.
"""

import os
import warnings
from functools import cache
from pathlib import Path

from phe.errors import require
from phe.math.groups import Group
from phe.math.lanes.paths import PATHS, serves
from phe.math.many import Kind, Many

BACKEND_VARIABLE = "PHE_BACKEND"
FEWEST_ELEMENTS = 16
FEWEST_PRODUCTS = 3  # for each element, to repay its conversion into limbs
# Roughly, on a processor where `Group.product_seconds` holds.
LOAD_SECONDS, _COMPILE_SECONDS = 0.5, 3.5

_forgone_seconds = 0.0


def choose(group: Group, count: int, products_each: float, held: bool = False) -> Kind:
    """How to hold `count` elements for some work. `held`: they are in lanes already.

    The engine starts once gmpy2 would have spent, on this job and earlier ones, what starting it
    takes. So no series of jobs takes much over twice its best time.
    """
    global _forgone_seconds
    if count < FEWEST_ELEMENTS or not (held or products_each >= FEWEST_PRODUCTS):
        return Many
    asked = _asked()
    if asked == "gmpy2" or not group.lane_form:
        return Many
    if not (asked or held or _engine.cache_info().currsize):
        _forgone_seconds += count * products_each * group.product_seconds
        if _forgone_seconds < LOAD_SECONDS or _forgone_seconds < _start_seconds():
            return Many
    return engine(group)


def engine(group: Group) -> Kind:
    """The kind that works in lanes, started now. It is `Many` if none serves the group here."""
    kind = _engine(asked) if (asked := _asked()) != "gmpy2" and group.lane_form else Many
    return kind if kind.path and serves(kind.path, *group.modulus_as_power) else Many


def _asked() -> str:
    asked = os.environ.get(BACKEND_VARIABLE, "").strip().lower()
    require(
        asked in ("", "gmpy2", *PATHS),
        f"{BACKEND_VARIABLE} must be gmpy2, {' or '.join(PATHS)}; unset it to let phe choose",
    )
    return asked


def _start_seconds() -> float:
    compiled = any(Path(__file__).parent.glob("__pycache__/kernel.*.nbc"))
    return LOAD_SECONDS if compiled else _COMPILE_SECONDS


@cache
def _engine(asked: str) -> Kind:
    try:
        from phe.math.lanes.elements import checked_kind
    except (ImportError, RuntimeError) as error:  # the second: numba has nowhere for its cache
        require(not asked, f"{BACKEND_VARIABLE}={asked} needs numba, which did not start: {error}")
        return Many
    try:
        return checked_kind(asked)
    except ArithmeticError as error:
        warnings.warn(f"{error}, so phe uses gmpy2", RuntimeWarning, stacklevel=2)
        return Many
