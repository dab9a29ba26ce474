"""What to measure, and how patiently."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from phe_carbon.bench.trial import Trial
from phe_carbon.results.columns import LABELS


@dataclass(frozen=True, eq=False)
class Fixture:
    """An object that a worker process builds once for all the cases that share it."""

    target: str  # "package.module:Class" or "file.py:Class"
    arguments: dict[str, Any] = field(default_factory=dict)
    environment: str | None = None  # a name in `environments.ENVIRONMENTS`
    extra: str | None = None  # the kit's extra that supplies its library

    @property
    def remedy(self) -> str:
        if self.environment:
            return f"run: phe-carbon env {self.environment}"
        install = f"in the kit's folder, run: pip install '.[{self.extra}]'" if self.extra else ""
        if self.extra in ("lattice", "ml") and sys.version_info >= (3, 15):
            return f"use Python 3.14, since TenSEAL has no build for 3.15, and {install}"
        return install


@dataclass(frozen=True)
class Case:
    """A label and a set-up. The set-up returns the operation and its check, as a `Trial`.

    `set_up` names a method of `fixture`. Without a fixture it is a function, which runs in this
    process and so cannot be stopped by a timeout.
    """

    scheme: str
    operation: str
    set_up: str | Callable[..., Trial]
    fixture: Fixture | None = None
    options: dict[str, Any] = field(default_factory=dict)
    study: str = "custom"
    implementation: str = "custom"
    variant: str = ""
    security: int = 0  # the level asked for; 0 for plaintext or insecure parameters
    size: int = 1  # how many values, requests or samples one operation covers
    repetitions: int | None = None  # a cap, for very slow cases
    loops: int | None = None  # fixed, instead of calibrated
    patience: float = 1  # multiplies the timeout
    budget_factor: float = 1  # multiplies the budget

    @property
    def label(self) -> dict[str, Any]:
        """The columns that name this case in a results file."""
        return {name: getattr(self, name) for name in LABELS}


@dataclass(frozen=True)
class Plan:
    repetitions: int
    budget_seconds: float  # a case starts no new repetition after this
    timeout_seconds: float  # one repetition is stopped after this
    window_seconds: float  # fast operations are looped to fill this
    order: str = "sequential"
    processes: int = 1  # passes over the cases, each with fresh workers and a share of the work

    def __post_init__(self) -> None:
        if not 1 <= self.repetitions <= 10_000:
            raise ValueError("repetitions must be between 1 and 10,000")
        if not 1 <= self.processes <= 10_000:
            raise ValueError("processes must be between 1 and 10,000")
        if not all(0 < limit <= 1e6 for limit in (self.budget_seconds, self.timeout_seconds)):
            raise ValueError("budget and timeout must be above 0 and at most 1,000,000 seconds")
        if not 0 < self.window_seconds <= 86_400:
            raise ValueError("the window must be above 0 and at most 86,400 seconds")
        if self.order not in ("sequential", "shuffled"):
            raise ValueError("order must be sequential or shuffled")


PROFILES = {
    "quick": Plan(repetitions=5, budget_seconds=1.5, timeout_seconds=10, window_seconds=0.02),
    "full": Plan(
        repetitions=30,
        budget_seconds=14_400,
        timeout_seconds=1800,
        window_seconds=0.02,
        processes=3,
    ),
}
