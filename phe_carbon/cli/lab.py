"""Copy the notebooks out and open JupyterLab."""

import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from phe_carbon.paths import NOTEBOOKS


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("phe-carbon-notebooks"), metavar="DIR"
    )
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")


def run(options: Namespace) -> int:
    options.folder.mkdir(parents=True, exist_ok=True)
    # A notebook that is already there may hold the user's work.
    missing = [
        path for path in NOTEBOOKS.glob("*.ipynb") if not (options.folder / path.name).exists()
    ]
    for path in missing:
        shutil.copyfile(path, options.folder / path.name)
    print(f"Copied {len(missing)} notebooks to {options.folder}", flush=True)
    kept = [
        path.name
        for path in sorted(NOTEBOOKS.glob("*.ipynb"))
        if (options.folder / path.name).read_bytes() != path.read_bytes()
    ]
    if kept:
        print(
            f"Kept your {', '.join(kept)}. Move a copy away to get the kit's current one.",
            flush=True,
        )
    if options.copy_only:
        return 0
    if not find_spec("jupyterlab"):
        raise ValueError("JupyterLab is not installed; run: pip install jupyterlab")
    return subprocess.call(
        [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", "00-start.ipynb"], cwd=options.folder
    )
