"""A report's manifest: what each page was made from, so that one command makes it again.

A report is passed on, so the manifest has the names and digests of the user's files, but neither
their folders nor their content.
"""

import glob
import hashlib
import json
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from carbon_model.reading.files import open_text
from phe_carbon.cli.batch.planning import Run, plan_runs
from phe_carbon.paths import NOTEBOOKS
from phe_carbon.views.parameters import READERS

MANIFEST = "manifest.json"
_FORMAT = "phe-carbon manifest 1"
_MAX_BYTES = 1 << 24
_OUTPUT_FOLDERS = ("runs_dir", "export_dir")  # a rerun has its own


def recipe(run: Run) -> dict[str, Any]:
    """What the manifest keeps of a run."""
    path = run.notebook.path
    return {
        "notebook": path.stem if path.parent == NOTEBOOKS else _fingerprint(path),
        "parameters": {
            name: _without_folders(value) if _may_name_files(name) else value
            for name, value in run.parameters.items()
            if name not in _OUTPUT_FOLDERS
        },
        "software": _software(),
    }


def manifest_text(pages: Iterable[dict[str, Any]]) -> str:
    """`pages` are recipes, with whatever else describes each."""
    command = f"phe-carbon run --manifest {MANIFEST} --out again"
    return json.dumps({"format": _FORMAT, "rerun": command, "pages": list(pages)}, indent=1)


def read_manifest(path: Path) -> list[Run]:
    """Its runs. Each notes the software that has changed since."""
    folders, runs = (path.parent, Path()), {}
    with open_text(path, _MAX_BYTES) as file:
        text = file.read()
    try:
        saved = json.loads(text)
        pages = [
            (page["notebook"], dict(page["parameters"]), dict(page["software"]))
            for page in {_FORMAT: saved["pages"]}[saved["format"]]
        ]
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError(
            f"{path} is not a manifest that this release reads; give the {MANIFEST} in a "
            "report's folder, or upgrade phe-carbon"
        ) from None
    for notebook, parameters, software in pages:
        given = [(name, _found(value, folders)) for name, value in parameters.items()]
        (run,) = plan_runs([str(_found(notebook, folders))], [given])
        changed = [
            f"{name} {then} is now {_software().get(name, 'missing')}"
            for name, then in software.items()
            if _software().get(name) != then
        ]
        run.notes.extend([f"Since the manifest, {', '.join(changed)}."] * bool(changed))
        runs[run.notebook.path, run.name(with_profile=True)] = run
    if not runs:
        raise ValueError(f"{path} lists no pages; run the notebooks by name instead")
    return list(runs.values())


@cache
def _software() -> dict[str, str]:
    """Python, the kit, and those of its dependencies and extras that are installed."""
    versions = {"Python": platform.python_version()}
    for requirement in ["phe-carbon", *(metadata.requires("phe-carbon") or ())]:
        name = re.split(r"[^\w.-]", requirement)[0]
        with suppress(metadata.PackageNotFoundError):
            if not re.search(r"extra == .(dev|test)\b", requirement):  # no page depends on those
                versions[name] = metadata.version(name)
    return versions


def _may_name_files(parameter: str) -> bool:
    known = parameter in ("results", "calibration") or parameter.endswith("_file")
    return known or parameter not in READERS


def _without_folders(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_folders, value))
    with suppress(OSError):  # a long text is no file name
        if isinstance(value, str) and Path(value).is_file():
            return _fingerprint(Path(value))
    if isinstance(value, str) and Path(value).is_absolute():
        return Path(value).name
    return value


def _fingerprint(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return {"file": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def _found(value: Any, folders: Iterable[Path]) -> Any:
    """Undoes `_without_folders`."""
    if isinstance(value, list):
        return [_found(each, folders) for each in value]
    if not isinstance(value, dict):
        return value
    name = Path(str(value.get("file"))).name
    named = (path for each in folders for path in each.rglob(glob.escape(name)) if path.is_file())
    if same := next((path for path in named if _fingerprint(path) == value), None):
        return str(same)
    raise ValueError(
        f"the manifest needs the file {name}, unchanged since the report was made, but neither its "
        "folder nor the current one holds it; copy the file into one of them"
    )
