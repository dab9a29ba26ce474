"""Adds up the CPU time of a notebook's own steps."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from phe_carbon.bench.trial import cpu_seconds


class Bill:
    def __init__(self) -> None:
        self._seconds: dict[tuple[str, str], float] = {}

    @contextmanager
    def step(self, job: str, name: str) -> Iterator[None]:
        """Child processes that end inside the block count too, except on Windows."""
        start = cpu_seconds()
        yield
        self._seconds[job, name] = cpu_seconds() - start

    def seconds(self, job: str) -> pd.Series:
        steps = {name: seconds for (each, name), seconds in self._seconds.items() if each == job}
        return pd.Series(steps | {"total": sum(steps.values())}).rename_axis("step")
