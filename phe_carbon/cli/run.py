import sys
from argparse import Namespace

from phe_carbon.cli.batch.folder import ReportFolder
from phe_carbon.cli.batch.grid_file import read_grid_file
from phe_carbon.cli.batch.planning import plan_runs
from phe_carbon.cli.batch.running import run_notebook


def run(options: Namespace) -> int:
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
