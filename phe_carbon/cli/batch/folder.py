"""A report's folder. A result is added once, and is never replaced by a different one."""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock
from plotly.offline import get_plotlyjs

from phe_carbon.cli.batch.manifest import MANIFEST, manifest_text, recipe
from phe_carbon.cli.batch.planning import Run
from phe_carbon.notebook.findings import findings
from phe_carbon.views.executed import Executed, as_executed, read_executed
from phe_carbon.views.file_names import file_name, without_folders
from phe_carbon.views.own_files import LEDGER, OwnFiles
from phe_carbon.views.report import write_report

_RECIPE = "phe_carbon_recipe"


class ReportFolder:
    def __init__(self, path: Path) -> None:
        """Refuses, before any work, a folder where the report would overwrite the user's files."""
        self.path = path
        pages = (f"{page.name}.html" for page in self._pages())
        OwnFiles(path).check("index.html", "summary.csv", MANIFEST, *pages)
        with self._files() as files:
            files.write("plotly.min.js", get_plotlyjs())

    @contextmanager
    def draft_exports(self) -> Iterator[Path]:
        """Where a run exports until its page has a name."""
        draft = self.path / "exports" / f".draft-{secrets.token_hex(4)}"
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def add(self, run: Run, executed: Any, exports: Path) -> None:
        executed.cells = [_without_run_details(cell) for cell in executed.cells]
        self._label(executed, run)
        executed.metadata[_RECIPE] = recipe(run)
        with self._files() as files:
            for name in (run.name() + f"-{n}" * (n > 1) for n in count(1)):
                record, own_exports = f"executed/{name}.ipynb", self.path / "exports" / name
                taken = (self.path / record, self.path / f"{name}.html", own_exports)
                if not any(path.exists() for path in taken):
                    files.write(record, nbformat.writes(executed))
                    break
                earlier = read_executed(self.path / record)
                if earlier and earlier.result() == as_executed(name, executed).result():
                    break
            if exports.exists() and not own_exports.exists():
                exports.rename(own_exports)
            files.remove(f"executed/{_failure_name(run)}.ipynb")
            files.remove(f"{_failure_name(run)}.html")

    def add_failure(self, run: Run, error: str) -> None:
        """It stays in the report until the same run succeeds."""
        text = nbformat.read(run.notebook.path, as_version=4).cells
        opening = [c for c in text if c.cell_type == "markdown" and c.source.startswith("# ")][:1]
        record = nbformat.v4.new_notebook(cells=opening)
        self._label(record, run, without_folders(error, [str(self.path), *run.parameters.values()]))
        with self._files() as files:
            files.write(f"executed/{_failure_name(run)}.ipynb", nbformat.writes(record))

    def gather(self) -> None:
        """The pages, the index, summary.csv and the manifest, of all that was run into here."""
        with self._files() as files:
            pages = self._pages()
            files.write(MANIFEST, manifest_text(self._recipes(pages)))
            write_report(pages, files, findings)

    def _recipes(self, pages: list[Executed]) -> Iterator[dict[str, Any]]:
        for page in sorted(pages, key=lambda page: page.name):
            record = json.loads((self.path / f"executed/{page.name}.ipynb").read_bytes())
            if made_from := record["metadata"].get(_RECIPE):  # a failed run has none
                yield {"page": page.name, **made_from, "methods": page.methods()}

    def _pages(self) -> list[Executed]:
        return list(filter(None, map(read_executed, (self.path / "executed").glob("*.ipynb"))))

    @contextmanager
    def _files(self) -> Iterator[OwnFiles]:
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / f"{LEDGER}.lock"):
            yield OwnFiles(self.path)

    @staticmethod
    def _label(notebook: Any, run: Run, error: str = "") -> None:
        notebook.metadata["phe_carbon_run"] = {
            "notebook": run.notebook.path.stem,
            "parameters": {name: file_name(value) for name, value in run.parameters.items()},
            "notes": run.notes,
            "error": error,
            "finished": time.time(),
        }


def _failure_name(run: Run) -> str:
    return f"{run.name(with_profile=True)}-failed"


def _without_run_details(cell: Any) -> Any:
    cell.metadata.pop("papermill", None)
    if "injected-parameters" in cell.metadata.get("tags", []):
        cell.source = re.sub(r'"([^"]*)"', lambda text: f'"{file_name(text[1])}"', cell.source)
    return cell
