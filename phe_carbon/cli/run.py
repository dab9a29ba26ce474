"""Run notebooks and write DIR/index.html."""

from __future__ import annotations

import sys
import time
from argparse import ArgumentParser, Namespace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from phe_carbon.bench.cases import PROFILES

if TYPE_CHECKING:
    from phe_carbon.cli.batch.planning import Run


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="names or paths; all by default"
    )
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set one of the notebooks' parameters, as in -p place France",
    )
    parser.add_argument(
        "--grid", type=Path, metavar="FILE.yaml", help="run once for each set of parameters"
    )
    parser.add_argument(
        "--profile",
        choices=PROFILES,
        help="measure this machine, instead of using the committed runs",
    )
    parser.add_argument(
        "--manifest", type=Path, metavar="FILE.json", help="make an earlier report's pages again"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the report's folder"
    )


def _planned(options: Namespace) -> list[Run]:
    from phe_carbon.cli.batch.grid_file import read_grid_file
    from phe_carbon.cli.batch.manifest import read_manifest
    from phe_carbon.cli.batch.planning import plan_runs

    given = [*options.parameter, *([("profile", options.profile)] if options.profile else [])]
    if options.manifest and (options.notebooks or options.grid or given):
        raise ValueError("a manifest has its own notebooks and parameters; give only --out with it")
    if options.manifest:
        return read_manifest(options.manifest)
    grid = read_grid_file(options.grid) if options.grid else [{}]
    return plan_runs(options.notebooks, ([*one.items(), *given] for one in grid))


def run(options: Namespace) -> int:
    from phe_carbon.cli.batch.folder import ReportFolder
    from phe_carbon.cli.batch.running import run_all

    start, numbers, failures = time.monotonic(), count(1), 0
    runs, report = _planned(options), ReportFolder(options.out)

    def announce(planned: Run) -> None:
        settings = (f"{name}={value}" for name, value in planned.parameters.items())
        heading = " ".join(
            [f"[{next(numbers)}/{len(runs)}]", planned.notebook.path.stem, *settings]
        )
        # In one piece, since two notebooks may start at once.
        print("\n  ".join([heading, *planned.notes]) + "\n", end="", flush=True)

    try:
        for error in run_all(runs, report, announce):
            failures += 1
            print(f"phe-carbon: {error}", file=sys.stderr)
    finally:
        report.gather()
    outcome = f"{failures} of {len(runs)} runs failed" if failures else "Finished"
    front_page = options.out / "index.html"
    print(f"{outcome} after {time.monotonic() - start:,.0f} s. The front page is {front_page}")
    print(f"Open it in a browser: {front_page.resolve().as_uri()}")
    return int(bool(failures))
