"""Prints a Python function as JavaScript, by calling it with symbols that note what is done."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from carbon_model.checks import Symbolic
from phe_carbon.views.tables import number

MAX_DECISIONS = 200
_OPEN, _CLOSE = "\ue000", "\ue001"  # private characters, around a symbol's name in text
_IN_TEXT = re.compile(f"{_OPEN}(\\w+){_CLOSE}")
_FORMATS = re.compile(r"|,?(\.\d+[fg%]|g)")  # those that format.js knows


class Code(NamedTuple):
    """JavaScript that `literal` passes on as it is."""

    text: str


class _Undecided(BaseException):
    """An `if` on a symbol. It is no `Exception`, so that no `except` on the way swallows it."""


class _Program:
    """The steps taken so far, each written once, and the way through the `if`s being tried."""

    def __init__(self) -> None:
        self.steps: dict[str, str] = {}
        self.decided: dict[str, bool] = {}

    def step(self, expression: str) -> "Symbol":
        return Symbol(self, self.steps.setdefault(expression, f"_{len(self.steps)}"))


def _operator(template: str) -> Any:
    def apply(self: "Symbol", other: Any) -> Any:
        if not isinstance(other, Symbol | Real):
            return NotImplemented  # a column applies it to each of its cells
        if isinstance(other, float) and math.isnan(other) and template[3] in "+-*/":
            return other  # a gap in a table stays a gap
        return self.program.step(template.format(self.name, literal(other)))

    return apply


def _function(name: str) -> Any:
    return lambda self: self.program.step(f"{name}({self.name})")


class Symbol(Symbolic):
    """A number, or a piece of text, that only the browser will know."""

    def __init__(self, program: _Program, name: str) -> None:
        self.program, self.name = program, name

    __add__, __radd__ = _operator("{0}+{1}"), _operator("{1}+{0}")
    __sub__, __rsub__ = _operator("{0}- {1}"), _operator("{1}-{0}")
    __mul__, __rmul__ = _operator("{0}*{1}"), _operator("{1}*{0}")
    __truediv__, __rtruediv__ = _operator("{0}/{1}"), _operator("{1}/{0}")
    __pow__ = _operator("{0}**{1}")
    __lt__, __le__ = _operator("{0}<{1}"), _operator("{0}<={1}")
    __gt__, __ge__ = _operator("{0}>{1}"), _operator("{0}>={1}")
    __neg__, __abs__ = _function("-"), _function("Math.abs")
    # numpy's functions call these.
    exp, log1p, sqrt = _function("Math.exp"), _function("Math.log1p"), _function("Math.sqrt")

    def __eq__(self, other: Any) -> Any:
        return other is self or _operator("{0}==={1}")(self, other)

    def __bool__(self) -> bool:
        if self.name not in self.program.decided:
            raise _Undecided(self.name)
        return self.program.decided[self.name]

    def __format__(self, spec: str) -> str:
        if not _FORMATS.fullmatch(spec):
            raise TypeError(f"the browser does not know the number format {spec!r}")
        text = self.program.step(f'format({self.name},"{spec}")') if spec else self
        return _OPEN + text.name + _CLOSE

    def __str__(self) -> str:
        return format(self)


@number.register
def _number(value: Symbol, digits: int = 3) -> str:  # type: ignore[misc]
    return str(value.program.step(f"number({value.name},{digits})"))


def literal(value: Any) -> str:
    """JSON that may hold symbols and `Code`, and that cannot end a <script>."""
    match value:
        case Symbol():
            return value.name
        case Code():
            return value.text
        case str():
            parts = _IN_TEXT.split(value)
            parts[::2] = (json.dumps(text).replace("<", r"\u003c") for text in parts[::2])
            return "+".join(parts)
        case Mapping():
            return "{" + ",".join(f"{literal(k)}:{literal(v)}" for k, v in value.items()) + "}"
        case list() | tuple():
            return f"[{','.join(map(literal, value))}]"
    return json.dumps(value.item() if isinstance(value, np.generic) else value)


def as_javascript(
    function: Callable[..., Any], names: Iterable[str], *, in_order: bool = False
) -> Code:
    """A function of one object, whose `names` are the arguments of `function`.

    With `in_order` it takes them as an array, which is quicker for thousands of calls.

    `function` runs once for each way through its `if`s. The browser then does the same operations
    in the same order, and throws `function`'s ValueErrors. What a symbol cannot do is a TypeError.
    """
    program, decisions = _Program(), iter(range(MAX_DECISIONS))
    symbols = {
        name: program.step(f"given[{at}]" if in_order else f"given.{name}")
        for at, name in enumerate(names)
    }

    def outcome(decided: dict[str, bool]) -> str:
        program.decided = decided
        try:
            return literal(function(**symbols))
        except ValueError as error:
            return f"refuse({literal(str(error))})"
        except _Undecided as undecided:
            condition = undecided.args[0]
        if next(decisions, None) is None:
            raise TypeError("it compares too many numbers that depend on the sliders")
        yes, no = (outcome(decided | {condition: taken}) for taken in (True, False))
        return yes if yes == no else f"{condition}?{yes}:{no}"

    result = outcome({})
    steps = "".join(f"const {name}={expression};" for expression, name in program.steps.items())
    return Code(f"given=>{{{steps}return {result}}}")
