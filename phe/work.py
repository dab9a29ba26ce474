"""Runs long array work in chunks, with a progress bar and, if given one, on an executor."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from concurrent.futures import Executor

_CHUNK_ITEMS = 256
_BAR_DELAY_SECONDS = 2
_hidden = ContextVar("progress hidden", default=False)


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


def _run(task: Callable[..., list[Any]], shipment: _Shipment, *arguments: Any) -> list[Any]:
    return task(shipment.key, *arguments)


def in_chunks(
    label: str,
    task: Callable[[Any, Sequence[Any], int], list[Any]],
    key: Any,
    items: Sequence[Any],
    executor: "Executor | None" = None,
    chunk_items: int = _CHUNK_ITEMS,
) -> list[Any]:
    """Join `task(key, chunk, upcoming)` over all chunks.

    `upcoming` is how many items that worker can still expect, which says how much to precompute.
    """
    count = len(items)
    if count <= 1:
        return task(key, items, count)
    from tqdm import tqdm

    workers = (os.cpu_count() or 1) if executor else 1
    # Long work takes larger chunks, to spend less on handing them over.
    chunk_items *= min(8, 1 + count // (64 * workers * chunk_items))
    chunk_items = min(chunk_items, -(-count // workers))
    starts = range(0, count, chunk_items)
    outputs = (executor.map if executor else map)(
        _run,
        repeat(task, len(starts)),
        repeat(_Shipment(key)),
        (items[start : start + chunk_items] for start in starts),
        ((count - start) // workers for start in starts),
    )
    results: list[Any] = []
    delay_seconds = math.inf if _hidden.get() else _BAR_DELAY_SECONDS
    with tqdm(desc=label, total=count, delay=delay_seconds, leave=False) as bar:
        for start, output in zip(starts, outputs, strict=True):
            results += output
            bar.update(min(chunk_items, count - start))
    return results
