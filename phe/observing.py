"""The one hook by which a profiler learns what `phe` is asked to do. It is shown no secret."""

import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any, Protocol

OBSERVER_VARIABLE = "PHE_OBSERVER"

# What a call did: the kind of work, how many values it covered, and the bytes made or read.
# The kind is (scheme, security, operation, bits that a value may have, whether it is packed).
Kind = tuple[str, int, str, int, bool]
Use = tuple[Kind, int, int]
Describe = Callable[[Any, tuple[Any, ...], dict[str, Any]], Use]


class Observer(Protocol):
    """Hears of each outermost call, on the thread that makes it."""

    def begin(self, pooled: bool) -> Any:
        """A call starts, `pooled` if it was given an executor. What this returns goes to `end`."""

    def end(self, begun: Any, use: Use) -> None:
        """The call has returned. One that raises has no end."""


class _Thread(threading.local):
    inside = False
    delegated_seconds = 0.0  # the CPU time of the threads that `phe` has started for this one


observer: Observer | None = None
thread = _Thread()
if hasattr(os, "register_at_fork"):  # a pool forks its workers inside a call that they never leave
    os.register_at_fork(after_in_child=lambda: setattr(thread, "inside", False))


def observed[Function: Callable[..., Any]](describe: Describe) -> Callable[[Function], Function]:
    """Reports a function's calls. `describe` takes its result, arguments and options."""

    def decorate(function: Any) -> Any:
        @wraps(function)
        def call(*arguments: Any, **options: Any) -> Any:
            listener = observer
            if listener is None or thread.inside:
                return function(*arguments, **options)
            try:
                thread.inside = True
                begun = listener.begin(options.get("executor") is not None)
                result = function(*arguments, **options)
                listener.end(begun, describe(result, arguments, options))
                return result
            finally:
                thread.inside = False

        return call

    return decorate


def import_observer_from_environment() -> None:
    """Lets a profiler watch a program that it starts, much as PYTHONBREAKPOINT lets a debugger."""
    if (module := os.environ.get(OBSERVER_VARIABLE)) and not sys.flags.ignore_environment:
        try:
            import_module(module)
        except ImportError as error:
            warnings.warn(f"{OBSERVER_VARIABLE} is ignored: {error}", RuntimeWarning, stacklevel=2)
