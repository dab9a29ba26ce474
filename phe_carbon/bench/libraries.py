"""Which installed libraries a user's own case uses. Workers import this, as they do `trial`."""

from __future__ import annotations

import dis
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

# Every row has the versions of these already.
_RECORDED = {"phe", "phe_carbon", "carbon_model"}


def libraries_used(*roots: Any) -> list[str]:
    """The distributions that these objects are from, or that the user's code in them names.

    What else happens to be imported is left out, so the answer is the same in every session.
    """
    found: set[str] = set()
    seen, left = {}, list(roots)
    while left:
        if id(thing := left.pop()) in seen:
            continue
        seen[id(thing)] = thing
        package = _home(thing).partition(".")[0]
        if isinstance(thing, partial):
            left += [thing.func, *thing.args, *thing.keywords.values()]
        elif package not in _RECORDED and package not in sys.stdlib_module_names:
            found.update(names := _installed_as(package))
            left += () if names else _parts(thing)
    return sorted(found)


def with_versions(names: Iterable[str], programs: dict[str, str] | None = None) -> str:
    """As the `libraries` column has them."""
    versions = {**{name: metadata.version(name) for name in names}, **(programs or {})}
    return "; ".join(f"{name} {version}" for name, version in versions.items())


@lru_cache
def _distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


@lru_cache(maxsize=None)
def _installed_as(package: str) -> list[str]:
    """The user's own `tests` or `utils` may share its name with an installed package's."""
    names = _distributions().get(package, [])
    spec = find_spec(package) if names else None
    file = Path((spec and spec.origin) or "")
    return [n for n in names if file.is_relative_to(str(metadata.distribution(n).locate_file("")))]


def _home(thing: Any) -> str:
    if inspect.ismodule(thing):
        return thing.__name__
    owner = getattr(thing, "__self__", None) if inspect.isbuiltin(thing) else None
    return _home(owner) if owner is not None else str(getattr(thing, "__module__", "builtins"))


def _parts(thing: Any) -> Iterator[Any]:
    """What an object of the user's own refers to."""
    if isinstance(thing, FunctionType):
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # not assigned yet
                yield cell.cell_contents
        yield from _named_in(thing.__code__, thing.__globals__)
    elif inspect.isclass(thing):
        yield from (*thing.__bases__, *vars(thing).values())
    elif inspect.ismodule(thing):
        yield from vars(thing).values()
    else:
        yield getattr(thing, "__func__", type(thing))


def _named_in(code: CodeType, names: dict[str, Any]) -> Iterator[Any]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _named_in(step.argval, names)
        elif step.opname == "LOAD_GLOBAL":
            yield names.get(step.argval)
        elif step.opname == "IMPORT_NAME":  # it may not have run yet, so its name stands in
            yield type(sys)(step.argval)
