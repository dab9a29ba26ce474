"""Records a formula, written with ordinary operators, as a program for the kernel."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from phe.math.lanes.paths import ADD, CHOOSE, LOAD, MULTIPLY, STORE, SUBTRACT, TEST


class Value:
    """A residue in each lane. It mixes with integers, and a 0 or a factor of 1 costs no step."""

    __slots__ = ("recorder",)

    def __init__(self, recorder: "Recorder") -> None:
        self.recorder = recorder

    def __mul__(self, other: Any) -> Any:
        if type(other) is not Value and other in (0, 1):
            return self if other else 0
        return self.recorder.step(MULTIPLY, self, other)

    def __add__(self, other: Any) -> Any:
        return self.recorder.step(ADD, self, other) if other else self

    def __sub__(self, other: Any) -> Any:
        return self.recorder.step(SUBTRACT, self, other) if other else self

    def __rsub__(self, other: Any) -> Any:
        return self.recorder.step(SUBTRACT, other, self)

    __rmul__, __radd__ = __mul__, __add__


class Program(NamedTuple):
    steps: Any  # rows of a code, the register written, and up to four operands
    constants: list[int]  # what the first registers hold
    registers: int
    results: int


class Recorder:
    def __init__(self, width: int) -> None:
        self.width = width  # limbs of a residue
        self._steps: list[tuple[int, Value, tuple[Any, ...]]] = []
        self._constants: dict[int, Value] = {}
        self._loop = 0, 0, 0  # its first step, the one after its last, and its turns

    def constant(self, number: Any) -> Value:
        return number if type(number) is Value else self._constants.setdefault(number, Value(self))

    def step(self, code: int, *operands: Any, settings: tuple[int, ...] = ()) -> Value:
        self._steps.append(
            (code, result := Value(self), (*map(self.constant, operands), *settings))
        )
        return result

    def load(self, source: int, column: int = 0, limbs: int | None = None) -> Value:
        """A residue from each row of an input, or fewer limbs with zeros above them."""
        return self.step(LOAD, settings=(source, column, limbs or self.width))

    def test(self, value: Any) -> Value:
        """A selector for `choose` that is 0 where the residue is."""
        return self.step(TEST, value)

    def choose(self, selector: Value, wanted: int, then: Any, otherwise: Any) -> Value:
        return self.step(CHOOSE, then, otherwise, selector, settings=(wanted,))

    def repeat(self, turns: int, state: Any, body: Callable[[Any], Any]) -> Any:
        """`state = body(state)` so many times, but recorded once. A program has one such loop.

        At each turn, the body's loads read one column further left.
        """
        kept = tuple([self.choose(value, 0, value, value) for value in state])
        start = len(self._steps)
        for register, value in zip(kept, map(self.constant, body(kept)), strict=True):
            self._steps.append((CHOOSE, register, (value, value, value, 0)))
        self._loop = start, len(self._steps), turns
        return kept

    def program(self, results: Sequence[Any]) -> Program:
        """A register is used again after its last reading, so that all stay in the cache."""
        for at, result in enumerate(results):
            self.step(STORE, result, settings=(at * self.width,))
        last_use = {value: at for at, step in enumerate(self._steps) for value in step[2]}
        start, end, turns = self._loop
        for _, earlier, _ in self._steps[:start]:  # the next turn may read it again
            if last_use.get(earlier, -1) >= start:
                last_use[earlier] = max(last_use[earlier], end)
        held = {value: register for register, value in enumerate(self._constants.values())}
        steps, count = [], len(held)
        free: list[int] = []
        for at, (code, result, operands) in enumerate(self._steps):
            if result not in held:
                if not free:
                    free, count = [count], count + 1
                held[result] = free.pop()
            steps.append([code, held[result], *[held.get(x, x) for x in operands], 0, 0, 0][:6])
            for value in {result, *operands}:
                if held.get(value, -1) >= len(self._constants) and last_use.get(value, at) == at:
                    free.append(held[value])
        table = np.array(steps, np.int64)
        loop = np.repeat(table[None, start:end], turns, axis=0)
        loop[:, table[start:end, 0] == LOAD, 3] -= np.arange(turns)[:, None]
        table = np.concatenate([table[:start], loop.reshape(-1, 6), table[end:]])
        return Program(table, list(self._constants), count, len(results))
