"""Writes docs/api.md from the public names' signatures and docstrings."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import carbon_model
import phe
import phe_carbon

PACKAGES = (phe, carbon_model, phe_carbon)
PAGE = Path(__file__).parents[1] / "docs/api.md"
_INTRODUCTION = """# API reference

Every public name, with its docstring. `make docs` writes this page, so edit the docstrings."""


def _definition(item: Any) -> Any:
    """From the source, which reads the same under every version of Python and pandas."""
    return ast.parse(textwrap.dedent(inspect.getsource(item))).body[0]


def _signature(function: Any) -> str:
    node = _definition(function)
    node.args.args = [each for each in node.args.args if each.arg not in ("self", "cls")]
    return f"{node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}"


def _members(kind: type) -> Iterator[str]:
    for name in sorted(dir(kind)):
        member = inspect.getattr_static(kind, name)
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if inspect.isfunction(function) and function.__doc__ and name[0] != "_":
            heading = name if isinstance(member, property) else _signature(function)
            yield f"- `{heading}`: {' '.join(function.__doc__.split())}"


def _entry(name: str, item: Any) -> Iterator[str]:
    yield f"### `{name}`"
    if inspect.isfunction(item):
        yield f"`{_signature(item)}`"
    yield ast.get_docstring(_definition(item)) or ""
    if inspect.isclass(item):
        lines = inspect.getsource(item).splitlines()
        nodes = [node for node in _definition(item).body if isinstance(node, ast.AnnAssign)]
        if fields := [lines[node.lineno - 1].strip() for node in nodes]:
            yield "\n".join(["```python", *fields, "```"])
        yield "\n".join(_members(item))


def reference() -> str:
    parts = [_INTRODUCTION]
    for package in PACKAGES:
        items = {name: getattr(package, name) for name in sorted(package.__all__, key=str.lower)}
        parts += [f"## `{package.__name__}`", (package.__doc__ or "").splitlines()[0]]
        if constants := [f"`{name}`" for name, item in items.items() if not callable(item)]:
            parts.append(f"Constants: {', '.join(constants)}.")
        for name, item in items.items():
            parts += _entry(f"{package.__name__}.{name}", item) if callable(item) else ()
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
