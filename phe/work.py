"""Runs long array work in chunks: with a progress bar, and on threads or a given executor."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import repeat
from time import thread_time
from typing import TYPE_CHECKING, Any, NamedTuple

from phe import observing
from phe.errors import require
from phe.math import lanes
from phe.math.columns import Columns, gathered
from phe.math.groups import Group
from phe.math.many import Kind, Many

if TYPE_CHECKING:
    from concurrent.futures import Executor

THREADS_VARIABLE = "PHE_THREADS"
_BAR_DELAY_SECONDS = 2
# As gmpy2 would take them. A chunk should repay handing it over, yet not keep Ctrl-C waiting.
_CHUNK_SECONDS, _FEWEST_SECONDS = 0.5, 0.01
_MOST_CHUNK_ITEMS, _MOST_CHUNK_BYTES = 1 << 15, 6 << 20
_hidden = ContextVar("progress hidden", default=False)


class Share(NamedTuple):
    """What a task is told beside its chunk."""

    in_lanes: bool
    upcoming: int  # how many items its process can still expect, and so how much to precompute

    def kind(self, group: Group) -> Kind:
        return lanes.engine(group) if self.in_lanes else Many


@contextmanager
def progress_hidden(hidden: bool) -> Iterator[None]:
    token = _hidden.set(hidden)
    try:
        yield
    finally:
        _hidden.reset(token)


class _Shipment:
    """Hands a key to a worker. A thread shares it; a process loads it once and keeps its powers."""

    def __init__(self, key: Any) -> None:
        self.key = key

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, self.key._recipe()


@lru_cache(maxsize=2)
def _receive(build: Callable[..., Any], arguments: tuple[Any, ...]) -> _Shipment:
    return _Shipment(build(*arguments))


def _run(task: Callable[..., Any], shipment: _Shipment, arguments: tuple[Any, ...]) -> Any:
    return task(shipment.key, *arguments)


def in_chunks(
    label: str,
    task: Callable[..., Sequence[Any]],
    key: Any,
    inputs: Sequence[Any],
    group: Group,
    products_each: float,
    executor: "Executor | None" = None,
) -> Any:
    """Join `task(key, share, *chunks)` over equal slices of all `inputs`.

    An item costs gmpy2 about `products_each` products in the `group`.
    """
    count = len(inputs[0])
    if count <= 1:
        return task(key, Share(False, count), *[items[:] for items in inputs])
    held = any(isinstance(getattr(items, "source", items), Columns) for items in inputs)
    in_lanes = lanes.choose(group, count, products_each, held) is not Many
    seconds_each = max(1.0, products_each) * group.product_seconds
    if count * seconds_each < _FEWEST_SECONDS and not executor:
        return task(key, Share(in_lanes, count), *[items[:] for items in inputs])

    workers = (os.cpu_count() or 1) if executor else _threads() if in_lanes else 1
    most = min(
        _MOST_CHUNK_ITEMS, _MOST_CHUNK_BYTES / group.element_bytes, _CHUNK_SECONDS / seconds_each
    )
    size = math.ceil(count / workers / math.ceil(count / workers / max(1, most)))
    size += -size % (2 * lanes.FEWEST_ELEMENTS) if in_lanes else 0
    starts = range(0, count, size)

    def arguments(start: int) -> tuple[Any, ...]:
        share = Share(in_lanes, (count - start) // (workers if executor else 1))
        return share, *[items[start : start + size] for items in inputs]

    outputs: Any
    if executor:
        outputs = executor.map(_run, repeat(task), repeat(_Shipment(key)), map(arguments, starts))
    else:
        outputs = _on_threads(lambda start: task(key, *arguments(start)), starts, workers)
    with closing(_with_progress(label, outputs, starts)) as chunks:
        return gathered(chunks, count)


def _threads() -> int:
    if asked := os.environ.get(THREADS_VARIABLE, "").strip():
        require(asked.isdecimal() and int(asked), f"{THREADS_VARIABLE} must be 1, 2, 3, ...")
        return int(asked)
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def _on_threads(work: Callable[[int], Any], starts: range, threads: int) -> Iterator[Any]:
    """The threads end with the job, so none is lost to a later fork."""
    if min(threads, len(starts)) == 1:
        yield from map(work, starts)
        return
    from concurrent.futures import ThreadPoolExecutor

    def timed(start: int) -> tuple[Any, float]:
        begun = thread_time()
        return work(start), thread_time() - begun

    with ThreadPoolExecutor(threads) as pool:
        for output, seconds in pool.map(timed, starts):
            observing.thread.delegated_seconds += seconds
            yield output


def _with_progress(label: str, outputs: Any, starts: range) -> Any:
    from tqdm import tqdm

    delay_seconds = math.inf if _hidden.get() else _BAR_DELAY_SECONDS
    with tqdm(desc=label, total=starts.stop, delay=delay_seconds, leave=False) as bar:
        for start, output in zip(starts, outputs, strict=True):
            yield output
            bar.update(min(starts.step, starts.stop - start))
