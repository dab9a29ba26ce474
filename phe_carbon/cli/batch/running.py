"""Runs notebooks through papermill."""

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

import papermill
from nbclient.exceptions import DeadKernelError

from phe_carbon.cli.batch.folder import ReportFolder
from phe_carbon.cli.batch.grid_file import Parameters
from phe_carbon.cli.batch.planning import Run
from phe_carbon.notebook.loading import measure_for_notebook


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
        except DeadKernelError:
            raise ValueError(
                f"{notebook.name} lost its kernel, perhaps for lack of memory"
            ) from None
    for name in ("widgets", "papermill"):
        executed.metadata.pop(name, None)
    return executed


def run_notebook(run: Run, report: ReportFolder) -> str:
    """Adds the run to the report, whether it succeeds or fails. Gives the error, if any."""
    notebook, chosen = run.notebook, run.parameters
    with report.draft_exports() as exports:
        folders = {"runs_dir": str(report.path / "runs"), "export_dir": str(exports)}
        parameters = {n: v for n, v in folders.items() if n in notebook.accepted} | chosen
        try:
            if chosen.get("measure") and (notebook.many_machines or not chosen.get("results")):
                # Here the progress bar is visible. The notebook then finds the rows finished.
                for study in notebook.studies:
                    profile = chosen.get("profile", "quick")
                    measure_for_notebook(study, profile, Path(parameters["runs_dir"]))
            executed = execute(notebook.path, parameters)
        except ValueError as error:
            report.add_failure(run, str(error))
            return str(error)
        report.add(run, executed, exports)
    return ""
