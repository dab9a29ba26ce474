"""Which notebooks to run, and with which sets of parameters."""

import hashlib
import json
import math
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import papermill
import yaml

from carbon_model.reading.tables import open_text
from carbon_model.reference import look_up
from phe_carbon.parameters import READERS, read_parameter
from phe_carbon.paths import NOTEBOOKS

Parameters = dict[str, Any]
MAX_SETS, MAX_GRID_BYTES = 1000, 1 << 20


class Run(NamedTuple):
    notebook: Path
    parameters: Parameters  # those that the user chose
    accepted: set[str]

    @property
    def page_name(self) -> str:
        """Other parameters give another page, so a rerun never replaces a different result."""
        digest = hashlib.sha256(json.dumps(self.parameters, sort_keys=True).encode()).hexdigest()
        stem = "index-page" if self.notebook.stem == "index" else self.notebook.stem
        return f"{stem}--{digest[:8]}" if self.parameters else stem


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


def read_grid_file(path: Path) -> list[Parameters]:
    """A mapping of lists gives every combination. A list of mappings gives each as it stands."""
    with open_text(path, MAX_GRID_BYTES) as file:
        try:
            # All as text: YAML's own types would turn Norway's NO into false.
            grid = yaml.load(file, yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            raise ValueError(f"{path} is not valid YAML: {error}") from None
    if isinstance(grid, dict):
        levels = [values if isinstance(values, list) else [values] for values in grid.values()]
        if math.prod(map(len, levels)) <= MAX_SETS:
            grid = [dict(zip(grid, values, strict=True)) for values in product(*levels)]
    if not (
        isinstance(grid, list)
        and 0 < len(grid) <= MAX_SETS
        and all(isinstance(one, dict) for one in grid)
    ):
        raise ValueError(
            f"{path} must give 1 to {MAX_SETS:,} sets: "
            "names with lists of values, or a list of sets"
        )
    for value in (value for one in grid for value in one.values()):
        if not all(
            isinstance(part, str) for part in (value if isinstance(value, list) else [value])
        ):
            raise ValueError(
                f"{path} nests too deeply: a value is a number, a text or a list of files"
            )
    return grid


def plan_runs(notebooks: list[Path], sets: list[Parameters]) -> list[Run]:
    """Each notebook with the parameters that it takes. A name that none takes is an error."""
    accepted = {path: set(papermill.inspect_notebook(str(path))) for path in notebooks}
    known = {name: name for names in accepted.values() for name in sorted(names)}
    runs: list[Run] = []
    for given in sets:
        named = {look_up("parameter", name, known): value for name, value in given.items()}
        values = {n: read_parameter(n, v) if n in READERS else v for n, v in named.items()}
        for path, names in accepted.items():
            runs.append(Run(path, {n: v for n, v in values.items() if n in names}, names))
    return list({run.page_name: run for run in runs}.values())
