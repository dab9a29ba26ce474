"""Runs notebooks through papermill. Whatever takes a time runs alone; the rest run side by side."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from phe_carbon.cli.batch.folder import ReportFolder
from phe_carbon.cli.batch.grid_file import Parameters
from phe_carbon.cli.batch.planning import Run
from phe_carbon.notebook.loading import MEASURED_VARIABLE, measure_for_notebook
from phe_carbon.results.machine import BATCH_VARIABLE

_MOST_KERNELS = 4  # each holds some 300 MB
_KERNEL = ("-Xfrozen_modules=off", "-m", "ipykernel_launcher", "--log-level=CRITICAL")


def execute(notebook: Path, parameters: Parameters, measured: Sequence[str] = ()) -> Any:
    """The executed notebook, without its widgets' state. It only reads the `measured` studies."""

    class OwnKernel(AsyncKernelManager):
        """On this very Python, whatever else the user has registered."""

        kernel_spec = KernelSpec(
            argv=[sys.executable, *_KERNEL, "-f", "{connection_file}"],
            # Nobody watches a progress bar here, and it would stay in the report.
            env={BATCH_VARIABLE: "1", MEASURED_VARIABLE: " ".join(measured), "TQDM_DISABLE": "1"},
        )

    logging.getLogger("papermill").setLevel(logging.ERROR)
    kernel = {"kernel_name": "python3", "kernel_manager_class": OwnKernel}
    try:
        executed = papermill.execute_notebook(
            str(notebook), None, parameters, progress_bar=False, **kernel
        )
    except papermill.PapermillExecutionError as error:
        raise ValueError(
            f"{notebook.name} stopped at cell {error.exec_count}: {error.ename}: {error.evalue}"
        ) from None
    except DeadKernelError:
        raise ValueError(f"{notebook.name} lost its kernel, perhaps for lack of memory") from None
    for name in ("widgets", "papermill"):
        executed.metadata.pop(name, None)
    return executed


def run_all(
    runs: list[Run], report: ReportFolder, announce: Callable[[Run], None]
) -> Iterator[str]:
    """Adds each run to the report, whether it succeeds or fails. Yields the errors."""
    ready, measured = [], set[tuple[Any, ...]]()
    for run in runs:
        try:
            _measure(run, report, measured)
            ready.append(run)
        except ValueError as error:
            report.add_failure(run, str(error))
            yield str(error)

    one = partial(_run_notebook, report=report, announce=announce)
    readers = [run for run in ready if run.notebook.only_reads and len(ready) > 1]
    yield from filter(None, (one(run) for run in ready if run not in readers))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_KERNELS))
    try:
        yield from filter(None, pool.map(one, readers))
    finally:
        pool.shutdown(cancel_futures=True)


def _studies_to_measure(run: Run) -> list[str]:
    notebook, chosen = run.notebook, run.parameters
    measures = chosen.get("measure") and (notebook.many_machines or not chosen.get("results"))
    return notebook.studies if measures else []


def _runs_dir(run: Run, report: ReportFolder) -> Path:
    return Path(run.parameters.get("runs_dir", report.path / "runs"))


def _measure(run: Run, report: ReportFolder, measured: set[tuple[Any, ...]]) -> None:
    """Here the progress bar is visible, and no notebook is running."""
    profile, security = run.parameters.get("profile", "quick"), run.parameters.get("security")
    for study in _studies_to_measure(run):
        if (request := (study, profile, _runs_dir(run, report), security)) not in measured:
            print(f"Measuring the {study} study on this machine", flush=True)
            measure_for_notebook(*request)
            measured.add(request)


def _run_notebook(run: Run, report: ReportFolder, announce: Callable[[Run], None]) -> str:
    """The error, if any."""
    announce(run)
    with report.draft_exports() as exports:
        folders = {"runs_dir": str(_runs_dir(run, report)), "export_dir": str(exports)}
        parameters = {n: v for n, v in folders.items() if n in run.notebook.accepted}
        parameters |= run.notebook.batch_defaults
        try:
            executed = execute(
                run.notebook.path, parameters | run.parameters, _studies_to_measure(run)
            )
        except ValueError as error:
            report.add_failure(run, str(error))
            return str(error)
        report.add(run, executed, exports)
    return ""
