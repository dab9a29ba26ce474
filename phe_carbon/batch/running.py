"""Runs notebooks through papermill, and gathers them into the report."""

import json
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
import pandas as pd
import papermill

from phe_carbon.batch.planning import Parameters, Run
from phe_carbon.views.report import MARKER, read_executed, write_report
from phe_carbon.views.tables import to_csv, to_html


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


def run_notebook(run: Run, defaults: Parameters, out: Path) -> None:
    notebook, chosen, name = run.notebook, run.parameters, run.page_name
    defaults = defaults | {"runs_dir": str(out / "runs"), "export_dir": str(out / "exports" / name)}
    accepted = {key: value for key, value in defaults.items() if key in run.accepted}
    executed = execute(notebook, accepted | chosen)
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
