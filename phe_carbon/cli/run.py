"""Run notebooks and write DIR/index.html."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from phe_carbon.bench.cases import PROFILES


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="names or paths; all by default"
    )
    parser.add_argument(
        "-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE")
    )
    parser.add_argument(
        "--grid", type=Path, metavar="FILE.yaml", help="run once for each set of parameters"
    )
    parser.add_argument(
        "--profile",
        choices=PROFILES,
        help="measure this machine, instead of using the committed runs",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def run(options: Namespace) -> int:
    from phe_carbon.cli.batch.folder import ReportFolder
    from phe_carbon.cli.batch.grid_file import read_grid_file
    from phe_carbon.cli.batch.planning import plan_runs
    from phe_carbon.cli.batch.running import run_notebook

    given = [*options.parameter, *([("profile", options.profile)] if options.profile else [])]
    grid = read_grid_file(options.grid) if options.grid else [{}]
    runs = plan_runs(options.notebooks, ([*one.items(), *given] for one in grid))
    report, failures = ReportFolder(options.out), 0
    try:
        for number, planned in enumerate(runs, start=1):
            settings = (f"{name}={value}" for name, value in planned.parameters.items())
            heading = " ".join([f"[{number}/{len(runs)}]", planned.notebook.path.stem, *settings])
            print(heading, *planned.notes, sep="\n  ", flush=True)
            if error := run_notebook(planned, report):
                failures += 1
                print(f"phe-carbon: {error}", file=sys.stderr)
    finally:
        report.gather()
    print(
        f"The report is {options.out / 'index.html'}"
        + f"; {failures} of {len(runs)} runs failed" * bool(failures)
    )
    return int(bool(failures))
