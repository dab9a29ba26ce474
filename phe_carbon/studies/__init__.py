"""One module for each study. Its `cases(full, source)` yields the same kind of case."""

import runpy
from importlib import import_module
from pathlib import Path

from phe_carbon.bench.cases import Case

STUDIES = {
    "phe": "main_paper",
    "variability": "variability",
    "peers": "peers",
    "arrays": "arrays",
    "kit": "kit",
    "post-quantum": "post_quantum",
    "lattice": "lattice",
    "tls": "tls",
    "searchable": "searchable",
    "fhe-ml": "fhe_ml",
}
_TAKE_A_SOURCE = ("post-quantum", "tls", "searchable")


def study_cases(study: str, profile: str = "quick", source: Path | None = None) -> list[Case]:
    """`study` is a name, or your own Python file with a function `cases()`.

    `source` is a batch file (post-quantum), a site's folder (tls) or a mail folder (searchable).
    """
    if source and study not in _TAKE_A_SOURCE:
        raise ValueError(f"only these studies take an input: {', '.join(_TAKE_A_SOURCE)}")
    if study.endswith(".py"):
        definitions = runpy.run_path(study)
        if "cases" not in definitions:
            raise ValueError(f"{study} must define a function cases()")
        return list(definitions["cases"]())
    if study not in STUDIES:
        raise ValueError(
            f"unknown study {study!r}; choose from {', '.join(STUDIES)}, or a .py file"
        )
    module = import_module(f"phe_carbon.studies.{STUDIES[study]}")
    return list(module.cases(profile == "full", *([source.resolve(strict=True)] if source else [])))
