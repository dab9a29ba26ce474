"""Starts `phe`'s vector engine as a new process would, and sees what makes `phe` start it."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from phe.math import lanes
from phe.math.groups import Group, Residues
from phe.math.many import Kind

_START = (
    "import os, time, phe.math.groups, phe.math.lanes; print(time.process_time(), flush=True); "
    "phe.math.lanes.engine(phe.math.groups.Residues(7)); os._exit(0)"
)


def has_engine() -> bool:
    """Starts it here, and so compiles its kernel if that was never done."""
    return bool(lanes.engine(Residues(7)).path)


def start_elsewhere() -> float:
    """Starts it in a new interpreter. Returns the CPU seconds which that took to import `phe`."""
    return float(subprocess.run([sys.executable, "-c", _START], capture_output=True).stdout)


@contextmanager
def _replaced(**names: Any) -> Iterator[None]:
    before = {name: getattr(lanes, name) for name in names}
    vars(lanes).update(names)
    try:
        yield
    finally:
        vars(lanes).update(before)


class Processes:
    """Lets one process stand for many, each of which must earn the engine and pay for its start."""

    def __init__(self) -> None:
        self.import_seconds = 0.0  # of the interpreters that paid, which is no part of a job
        self._engine = lanes._engine

    def _start(self, asked: str) -> Kind:
        self.import_seconds += start_elsewhere()
        return self._engine(asked)

    def new(self) -> Any:
        return _replaced(_forgone_seconds=0.0, _engine=cache(self._start))


def with_counted_seconds(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the seconds that `phe` would count towards starting the engine for it."""
    counted, choose = [], lanes.choose

    def counting(group: Group, count: int, products_each: float, held: bool = False) -> Kind:
        if products_each >= lanes.FEWEST_PRODUCTS:
            counted.append(count * products_each * group.product_seconds)
        return choose(group, count, products_each, held)

    with _replaced(choose=counting):
        return work(), sum(counted)
