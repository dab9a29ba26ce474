"""Which notebooks to run, and with which sets of parameters."""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import papermill

from carbon_model.reference import look_up
from phe_carbon.cli.batch.grid_file import Parameters
from phe_carbon.notebook.loading import STAND_INS
from phe_carbon.paths import NOTEBOOKS
from phe_carbon.results.reading import read_results
from phe_carbon.views.parameters import READERS, read_parameter

# Measuring a companion's study needs its own libraries and minutes, so it waits to be asked for.
_MAIN_STUDIES = ("phe", "variability", "costs")
_TAKES_TIMES = re.compile(r"\btrack\b|%%carbon|%time|import time|from time(it)? import|benchmark\(")


class Notebook(NamedTuple):
    path: Path
    accepted: set[str]  # its parameters
    studies: list[str]  # those that it measures, its own first
    many_machines: bool
    only_reads: bool  # it times nothing itself, so it may run beside another
    batch_defaults: Parameters  # in place of its own, where those would make a report wait


class Run(NamedTuple):
    notebook: Notebook
    parameters: Parameters  # those that the user chose, and that this notebook will use
    notes: list[str]  # on what it will not use

    def name(self, *, with_profile: bool = False) -> str:
        """Of its page. The report adds a number where another result has that name."""
        left_out = () if with_profile else ("measure", "profile")
        chosen = {name: value for name, value in self.parameters.items() if name not in left_out}
        digest = hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).hexdigest()
        stem = "index-page" if self.notebook.path.stem == "index" else self.notebook.path.stem
        return f"{stem}--{digest[:8]}" if chosen else stem


def find_notebooks(names: list[str]) -> list[Path]:
    """By path, or by a shipped notebook's name with or without its number. No names means all."""
    shipped = sorted(NOTEBOOKS.glob("*.ipynb"))
    known = {name: path for path in shipped for name in (path.stem[3:], path.stem)}
    return [
        Path(name)
        if Path(name).is_file()
        else look_up("notebook", name.removesuffix(".ipynb"), known)
        for name in names
    ] or shipped


def plan_runs(names: list[str], sets: Iterable[Iterable[tuple[str, Any]]]) -> list[Run]:
    """Each notebook with the parameters that it takes. A name that none takes is an error."""
    notebooks = [_inspect(path) for path in find_notebooks(names)]
    known = {name: name for notebook in notebooks for name in sorted(notebook.accepted)}
    studies_in = cache(lambda *files: set(read_results(*files)["study"]))
    runs: dict[tuple[Path, str], Run] = {}
    for given in sets:
        values = _read_set(given, known | {"profile": "profile"})
        held = studies_in(*values["results"]) if values.get("results") and not names else None
        planned = [_plan(notebook, values, held, named=bool(names)) for notebook in notebooks]
        if held and not any("results" in run.parameters for run in planned):
            raise ValueError(f"no notebook is about the studies in results: {', '.join(held)}")
        runs |= {(run.notebook.path, run.name(with_profile=True)): run for run in planned}
    return list(runs.values())


def _inspect(path: Path) -> Notebook:
    accepted = set(papermill.inspect_notebook(str(path)))
    notebook = json.loads(path.read_bytes())
    facts = notebook["metadata"].get("phe_carbon", {})
    code = ("".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code")
    # Nothing is assumed of a user's own notebook.
    only_reads = path.parent == NOTEBOOKS and not any(map(_TAKES_TIMES.search, code))
    studies, many_machines = facts.get("studies", []), facts.get("many_machines", False)
    return Notebook(path, accepted, studies, many_machines, only_reads, facts.get("batch", {}))


def _read_set(given: Iterable[tuple[str, Any]], known: dict[str, str]) -> Parameters:
    values: Parameters = {}
    for spelt, text in given:
        name = look_up("parameter", spelt, known)
        value = read_parameter(name, text) if name in READERS else text
        if values.setdefault(name, value) != value:
            raise ValueError(
                f"the parameter {name} is given twice, as {values[name]} and {value}; "
                "give it once, or list its values in a --grid file"
            )
    return values


def _plan(notebook: Notebook, values: Parameters, held: set[str] | None, *, named: bool) -> Run:
    """A parameter that the notebook could not use is dropped, and a note says why.

    `held` are the studies in `results`, if those go only to the notebooks about them.
    """
    chosen = {name: value for name, value in values.items() if name in notebook.accepted}
    notes = []
    if held and "results" in chosen and not _can_use(notebook.studies[0], held):
        del chosen["results"]
        notes.append(f"results is not used: it has no rows of the {notebook.studies[0]} study.")
    if "profile" in values and not chosen.get("measure"):
        if "measure" not in notebook.accepted:
            notes += ["The profile is not used: this notebook reads no benchmark."] * named
        elif reason := _reason_not_to_measure(notebook, chosen, named=named):
            chosen.pop("profile", None)
            notes.append(f"The profile is not used: {reason}.")
        else:
            chosen["measure"] = True
    if "runs_dir" in chosen and "measure" in notebook.accepted and not chosen.get("measure"):
        del chosen["runs_dir"]
        notes.append("runs_dir is not used: nothing is measured.")
    return Run(notebook, chosen, notes)


def _can_use(study: str, held: set[str]) -> bool:
    return not held.isdisjoint([study, *STAND_INS.get(study, ())])


def _reason_not_to_measure(notebook: Notebook, chosen: Parameters, *, named: bool) -> str:
    if "measure" in chosen:
        return "measure is false"
    if chosen.get("timings") == "published":
        return "the timings are the published ones"
    if chosen.get("results") and not notebook.many_machines:
        return "the timings come from results"
    if not named and notebook.studies[0] not in _MAIN_STUDIES:
        return "a companion's study is measured only when its notebook is named"
    return ""
