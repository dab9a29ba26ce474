"""Measure this machine on a standard set, into a file that you can contribute."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="the current folder by default"
    )


def run(options: Namespace) -> int:
    from phe_carbon.results.contributed import file_name
    from phe_carbon.results.machine import describe_machine
    from phe_carbon.results.sources import machines
    from phe_carbon.studies.measuring import benchmark
    from phe_carbon.studies.survey import objections, survey_cases

    if options.out.suffix.lower() == ".csv":
        raise ValueError("--out is a folder here, since the file is named for your processor")
    path = options.out / file_name(describe_machine())
    print("This takes a few minutes. Leave the machine idle, and on mains power.", flush=True)
    # A meter would lengthen every case, and only times are compared.
    rows = benchmark(survey_cases(), path, meters=[])
    for row in rows[rows["status"] == "unavailable"].drop_duplicates("detail").itertuples():
        print(f"Left out, and optional: {row.implementation} ({row.detail})")
    if found := objections(path):
        print(f"{path} is not fit to contribute:", *found, sep="\n- ")
        return 1
    print(
        f"{path} passed its checks.\n"
        "Besides the timings, it holds when they were taken, the versions of the software, and "
        f"this: {machines(rows)[0]}. It has no user name, host name or path.\n"
        f"To use it, give it to `phe-carbon estimate --results`.\n"
        "To contribute it under the MIT licence, copy it with this name into data/runs of the "
        "kit's repository, and open a pull request. It then appears in the radar notebook and in "
        "`phe-carbon estimate --machine`."
    )
    return 0
