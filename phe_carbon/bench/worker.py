"""The measured side of the harness: sets up, times and checks, one request at a time."""

from __future__ import annotations

import json
import os
import platform
import runpy
import sys
from contextlib import suppress
from importlib import import_module, metadata
from typing import Any, Dict

from phe_carbon.bench.cpu_tick import cpu_tick_seconds
from phe_carbon.bench.libraries import libraries_used, with_versions
from phe_carbon.bench.trial import Trial, peak_memory_mb, reset_peak_memory, time_trial
from phe_carbon.errors import UnavailableError

Message = Dict[str, Any]


def _resolve(target: str) -> Any:
    """`package.module:Name` or `file.py:Name`."""
    home, name = target.rsplit(":", 1)
    return (
        runpy.run_path(home)[name] if home.endswith(".py") else getattr(import_module(home), name)
    )


class Worker:
    """Holds one fixture: an object, built once, whose methods set trials up."""

    def __init__(self) -> None:
        self._fixture: Any = None
        self._trial: Trial
        self._result: Any = None
        self._tick_seconds = cpu_tick_seconds()

    def handle(self, step: str, **request: Any) -> Message:
        try:
            return getattr(self, step)(**request)
        except (ImportError, UnavailableError) as error:
            return {"status": "unavailable", "detail": str(error)}
        except Exception as error:
            return {"status": "failed", "detail": f"{type(error).__name__}: {error}"}

    def build(self, target: str, arguments: Message) -> Message:
        self._fixture = _resolve(target)(**arguments)
        names = getattr(self._fixture, "libraries", None) or libraries_used(self._fixture)
        libraries = with_versions(names, getattr(self._fixture, "programs", {}))
        return {"python": platform.python_version(), "libraries": libraries}

    def installed(self, names: list[str]) -> Message:
        """The versions of those that are Python packages, without the cost of a fixture."""
        versions = {}
        for name in names:
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
        return {"python": platform.python_version(), "versions": versions}

    def set_up(self, method: Any, options: Message) -> Message:
        self._result = None
        self._trial = (method if callable(method) else getattr(self._fixture, method))(**options)
        reset_peak_memory()
        return {"repeatable": self._trial.repeatable, "tick_seconds": self._tick_seconds}

    def run(self, loops: int) -> Message:
        self._result, times = time_trial(self._trial, loops)
        return {**times, "peak_memory_mb": peak_memory_mb()}

    def check(self) -> Message:
        if not self._trial.check(self._result):
            return {"status": "failed", "detail": "the result is wrong"}
        return {"facts": self._trial.facts(self._result) if self._trial.facts else {}}


def serve() -> None:
    """JSON lines in and out. Whatever a library prints goes to the error stream instead."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    worker = Worker()
    try:
        for line in sys.stdin:
            reply = worker.handle(**json.loads(line))
            print(json.dumps(reply, default=lambda number: number.item()), file=replies, flush=True)
    finally:
        # The runner is gone, perhaps killed: take any servers along.
        if sys.platform != "win32":
            os.killpg(os.getpid(), 9)
