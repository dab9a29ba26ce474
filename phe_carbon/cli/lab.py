"""Copy the notebooks out and open JupyterLab, or serve them as live pages."""

import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from phe_carbon.paths import NOTEBOOKS


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path("phe-carbon-notebooks"),
        metavar="DIR",
        help="where the copies go (default: phe-carbon-notebooks)",
    )
    then = parser.add_mutually_exclusive_group()
    then.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    then.add_argument(
        "--voila", action="store_true", help="serve the pages with their sliders and without code"
    )
    parser.add_argument("--host", help="the address to listen on; 127.0.0.1 by default")
    parser.add_argument("--port", type=int, help="by default the first free one from 8866 or 8888")


def run(options: Namespace) -> int:
    if options.copy_only and (options.host or options.port is not None):
        raise ValueError("--copy-only starts no server, so leave out --host and --port")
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
    module, application = ("voila", "Voila") if options.voila else ("jupyterlab", "ServerApp")
    if not find_spec(module):
        raise ValueError(f"{module} is not installed; run: pip install {module}")
    command = [sys.executable, "-m", module, f"--{application}.ip={options.host or '127.0.0.1'}"]
    command += [] if options.port is None else [f"--port={options.port}"]
    # Either asks visitors for the token in the address that it prints. Containers run as root.
    command += ["--Voila.auto_token=True"] if options.voila else ["--allow-root", "00-start.ipynb"]
    with subprocess.Popen(command, cwd=options.folder) as server:
        try:
            return server.wait()
        except KeyboardInterrupt:
            server.terminate()  # so that it stops its kernels
            return 0
