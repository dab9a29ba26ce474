"""Times this machine's steps, runs the drawn jobs, and says how close the estimates came."""

from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from phe_carbon.advisor.ranking import PACKED_SUFFIX
from phe_carbon.studies.costs.cases import cases_at
from phe_carbon.studies.estimates.cases import JOBS, SEED, drawn_cases
from phe_carbon.studies.estimates.checking import accuracy_in_markdown, predicted_and_measured
from phe_carbon.studies.estimates.program import PACE_KEY
from phe_carbon.studies.measuring import benchmark

parser = ArgumentParser("python -m phe_carbon.studies.estimates", description=__doc__)
parser.add_argument(
    "folder",
    type=Path,
    nargs="?",
    help="for costs.csv and estimates.csv; a run resumes. Without it, the committed runs are shown",
)
parser.add_argument("--seed", type=int, default=SEED)
parser.add_argument("--jobs", type=int, choices=range(1, 1001), default=JOBS, metavar="N")
options = parser.parse_args()

rows = None
if options.folder:
    jobs = list(islice(drawn_cases(options.seed), options.jobs))
    needed = {(job.scheme.removesuffix(PACKED_SUFFIX), job.security) for job in jobs} | {PACE_KEY}
    steps = cases_at((128, 112, 80), full=True, protocols=[])
    plan: dict[str, Any] = {"profile": "full", "processes": 1, "order": "shuffled"}
    rows = pd.concat(
        benchmark(cases, options.folder / f"{cases[0].study}.csv", meters=[], **plan)
        for cases in ([case for case in steps if (case.scheme, case.security) in needed], jobs)
    )
    for row in rows[(rows["operation"] == "job") & (rows["status"] != "ok")].itertuples():
        print(f"{row.variant} did not run: {row.detail}")
compared = predicted_and_measured(rows)
print(compared.drop(columns="machine").round(2).to_string(index=False), end="\n\n")
print(accuracy_in_markdown(compared))
