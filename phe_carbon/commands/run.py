import json
import sys
from argparse import Namespace

from phe_carbon.batch.planning import find_notebooks, plan_runs, read_grid_file
from phe_carbon.batch.running import gather, prepare_folder, run_notebook
from phe_carbon.notebook.loading import measure_for_notebook

# Measuring a companion's study needs its own libraries and minutes, so it waits to be asked for.
_MAIN_STUDIES = ("phe", "variability")


def run(options: Namespace) -> int:
    given = dict(options.parameter)
    sets = [one | given for one in read_grid_file(options.grid)] if options.grid else [given]
    runs = plan_runs(find_notebooks(options.notebooks), sets)
    prepare_folder(options.out)
    failures = 0
    try:
        for number, planned in enumerate(runs, start=1):
            notebook, parameters = planned.notebook, planned.parameters
            print(
                f"[{number}/{len(runs)}] {notebook.stem}",
                *(f"{k}={v}" for k, v in parameters.items()),
                flush=True,
            )
            study = json.loads(notebook.read_bytes())["metadata"].get("phe_carbon", {}).get("study")
            defaults = {"profile": options.profile} if options.profile else {}
            if options.profile and study and (options.notebooks or study in _MAIN_STUDIES):
                defaults["measure"] = True
            if (defaults | parameters).get("measure") and study and not parameters.get("results"):
                # Here the progress bar is visible. The notebook then finds the rows finished.
                profile = (defaults | parameters).get("profile", "quick")
                measure_for_notebook(study, profile, options.out / "runs")
            try:
                run_notebook(planned, defaults, options.out)
            except ValueError as error:
                failures += 1
                print(f"phe-carbon: {error}", file=sys.stderr)
    finally:
        gather(options.out)
    print(
        f"The report is {options.out / 'index.html'}"
        + f"; {failures} of {len(runs)} runs failed" * bool(failures)
    )
    return int(bool(failures))
