"""Runs notebooks through papermill, once for each set of parameters, and writes the report."""

import hashlib
import json
import logging
import math
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
import pandas as pd
import papermill
import yaml

from carbon_model.reading.tables import open_text
from carbon_model.reference import look_up
from phe_carbon.parameters import READERS, read_parameter
from phe_carbon.paths import NOTEBOOKS
from phe_carbon.views.report import MARKER, read_executed, write_report
from phe_carbon.views.tables import to_csv, to_html

Parameters = dict[str, Any]
MAX_SETS, MAX_GRID_BYTES = 1000, 1 << 20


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
            f"{path} must give 1 to {MAX_SETS:,} sets: names with lists of values, or a list of "
            "sets"
        )
    for value in (value for one in grid for value in one.values()):
        if not all(
            isinstance(part, str) for part in (value if isinstance(value, list) else [value])
        ):
            raise ValueError(
                f"{path} nests too deeply: a value is a number, a text or a list of files"
            )
    return grid


def plan_runs(notebooks: list[Path], sets: list[Parameters]) -> list[tuple[Path, Parameters]]:
    """Each notebook with the parameters that it takes. A name that none takes is an error."""
    accepted = {path: set(papermill.inspect_notebook(str(path))) for path in notebooks}
    known = {name: name for names in accepted.values() for name in sorted(names)}
    runs: dict[str, tuple[Path, Parameters]] = {}
    for given in sets:
        named = {look_up("parameter", name, known): value for name, value in given.items()}
        values = {n: read_parameter(n, v) if n in READERS else v for n, v in named.items()}
        for path, names in accepted.items():
            own = {name: value for name, value in values.items() if name in names}
            runs[_page_name(path, own)] = path, own
    return list(runs.values())


def _page_name(notebook: Path, parameters: Parameters) -> str:
    """Other parameters give another page, so a rerun never replaces a different result."""
    digest = hashlib.sha256(json.dumps(parameters, sort_keys=True).encode()).hexdigest()[:8]
    stem = "index-page" if notebook.stem == "index" else notebook.stem
    return f"{stem}--{digest}" if parameters else stem


@contextmanager
def _own_kernel() -> Iterator[str]:
    """A kernel on this very Python, whatever else the user has registered."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, JUPYTER_PATH=folder):
        spec = Path(folder, "kernels", "python3", "kernel.json")
        spec.parent.mkdir(parents=True)
        command = [
            sys.executable,
            "-Xfrozen_modules=off",
            "-m",
            "ipykernel_launcher",
            "-f",
            "{connection_file}",
            "--log-level=CRITICAL",
        ]
        spec.write_text(
            json.dumps({"argv": command, "display_name": "Python 3", "language": "python"})
        )
        yield "python3"


def execute(notebook: Path, parameters: Parameters) -> Any:
    """The executed notebook, without its widgets' state."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    with _own_kernel() as kernel:
        try:
            executed = papermill.execute_notebook(
                str(notebook), None, parameters, kernel_name=kernel, progress_bar=False
            )
        except papermill.PapermillExecutionError as error:
            raise ValueError(
                f"{notebook.name} stopped at cell {error.exec_count}: {error.ename}: {error.evalue}"
            ) from None
    for name in ("widgets", "papermill"):
        executed.metadata.pop(name, None)
    return executed


def prepare_folder(out: Path) -> None:
    index = out / "index.html"
    if index.exists() and MARKER.encode() not in index.read_bytes()[:1000]:
        raise ValueError(f"{index} is not a phe-carbon report; choose another folder")
    (out / "executed").mkdir(parents=True, exist_ok=True)
    (out / "plotly.min.js").touch()


def run_notebook(notebook: Path, chosen: Parameters, defaults: Parameters, out: Path) -> None:
    name, accepted = _page_name(notebook, chosen), papermill.inspect_notebook(str(notebook))
    defaults = defaults | {"runs_dir": str(out / "runs"), "export_dir": str(out / "exports" / name)}
    executed = execute(
        notebook, {key: value for key, value in defaults.items() if key in accepted} | chosen
    )
    executed.metadata["phe_carbon_run"] = {"notebook": notebook.stem, "parameters": chosen}
    draft = out / "executed" / f"{name}.tmp"
    nbformat.write(executed, draft)
    draft.replace(draft.with_suffix(".ipynb"))


def gather(out: Path) -> None:
    """The report and summary.csv, over everything that has been run into `out`."""
    pages = [read_executed(path) for path in (out / "executed").glob("*.ipynb")]
    pages.sort(key=lambda page: (page.notebook, json.dumps(page.parameters, sort_keys=True)))
    summary = pd.DataFrame(
        [{"notebook": page.notebook} | page.parameters | page.findings() for page in pages]
    )
    summary = summary.map(
        lambda value: ", ".join(map(str, value)) if isinstance(value, list) else value
    )
    (out / "summary.csv").write_text(to_csv(summary), encoding="utf-8")
    varied = summary[[bool(page.parameters) for page in pages]].dropna(axis=1, how="all")
    write_report(pages, out, to_html(varied) if len(varied) else "")
