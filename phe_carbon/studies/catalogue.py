"""Finds the studies: each folder here that has a cases.py."""

import inspect
import runpy
from importlib import import_module
from pathlib import Path

from phe_carbon.bench.cases import Case

_NAMES = {"main_paper": "phe"}
STUDIES = {
    _NAMES.get(folder, folder.replace("_", "-")): f"{__package__}.{folder}.cases"
    for folder in sorted(path.parent.name for path in Path(__file__).parent.glob("*/cases.py"))
}


def study_cases(study: str, profile: str = "quick", source: Path | None = None) -> list[Case]:
    """`study` is a name, or your own Python file with a function `cases`.

    That function may take `full`, true for the full profile, and `source`, the user's own input.
    """
    if study.endswith(".py"):
        definitions = runpy.run_path(study)
    elif study in STUDIES:
        definitions = vars(import_module(STUDIES[study]))
    else:
        raise ValueError(
            f"unknown study {study!r}; choose from {', '.join(STUDIES)}, or a .py file"
        )
    if "cases" not in definitions:
        raise ValueError(f"{study} must define a function cases()")
    taken = inspect.signature(definitions["cases"]).parameters
    if source and "source" not in taken:
        raise ValueError(f"the study {study} takes no input; leave --input out")
    offered = {"full": profile == "full", "source": source and source.resolve(strict=True)}
    return list(definitions["cases"](**{name: offered[name] for name in taken if name in offered}))
