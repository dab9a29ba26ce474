"""Times this machine's steps, runs the drawn jobs, and says how close the estimates came."""

from argparse import ArgumentParser
from itertools import islice
from pathlib import Path

import pandas as pd

from phe_carbon.advisor.ranking import PACKED_SUFFIX
from phe_carbon.studies.costs.cases import cases_at
from phe_carbon.studies.estimates.cases import JOBS, SEED, drawn_cases
from phe_carbon.studies.estimates.checking import accuracy, predicted_and_measured
from phe_carbon.studies.estimates.program import PACE_KEY
from phe_carbon.studies.measuring import benchmark

parser = ArgumentParser("python -m phe_carbon.studies.estimates", description=__doc__)
parser.add_argument("folder", type=Path, help="for costs.csv and estimates.csv; a run resumes")
parser.add_argument("--seed", type=int, default=SEED)
parser.add_argument("--jobs", type=int, choices=range(1, 1001), default=JOBS, metavar="N")
options = parser.parse_args()

jobs = list(islice(drawn_cases(options.seed), options.jobs))
needed = {(job.scheme.removesuffix(PACKED_SUFFIX), job.security) for job in jobs} | {PACE_KEY}
steps = [c for c in cases_at((128, 112, 80), full=True) if (c.scheme, c.security) in needed]
rows = pd.concat(
    benchmark(cases, options.folder / f"{cases[0].study}.csv", profile="full", meters=[])
    for cases in (steps, jobs)
)
compared = predicted_and_measured(rows)
print(compared.drop(columns="machine").round(2).to_string(index=False))
for row in rows[(rows["operation"] == "job") & (rows["status"] != "ok")].itertuples():
    print(f"{row.variant} did not run: {row.detail}")
parts = {"all jobs": compared, "at a steady speed": compared[compared["steady"]]}
print(pd.DataFrame({name: accuracy(part) for name, part in parts.items()}).round(1))
