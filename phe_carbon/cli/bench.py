"""Measure a study into a results file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import phe
from phe_carbon.bench.cases import PROFILES, Case
from phe_carbon.cli.log_options import add_log_options, check_log_options, join_log
from phe_carbon.cli.meter_options import add_meter_options, open_meters, refuse_options, seconds
from phe_carbon.studies.catalogue import STUDIES, study_cases

if TYPE_CHECKING:
    import pandas as pd


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--study", help=f"{', '.join(STUDIES)}, or your own .py file; phe by default"
    )
    parser.add_argument("--profile", choices=PROFILES, help="quick by default")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv", help="an interrupted run resumes"
    )
    parser.add_argument(
        "--input",
        type=Path,
        help="a batch file (post-quantum), a site (tls) or a mail folder (searchable)",
    )
    for name in ("scheme", "implementation", "operation", "security"):
        parser.add_argument(f"--{name}", nargs="+", action="extend", help="only these")
    parser.add_argument("--repetitions", type=int, help="of each case, in place of the profile's")
    parser.add_argument(
        "--budget", type=seconds, metavar="SECONDS", help="a case starts no repetition after this"
    )
    parser.add_argument(
        "--timeout", type=seconds, metavar="SECONDS", help="one repetition is stopped after this"
    )
    parser.add_argument(
        "--window", type=seconds, metavar="SECONDS", help="loop fast operations for this long"
    )
    parser.add_argument(
        "--processes", type=int, help="share a case's repetitions among this many fresh workers"
    )
    parser.add_argument(
        "--order",
        choices=("sequential", "shuffled"),
        help="shuffled lets the cases take turns, which evens out a machine's changes of speed",
    )
    parser.add_argument("--environment", metavar="LABEL", help="name this machine in the rows")
    parser.add_argument("--spark", metavar="MASTER", help="run on this Spark cluster's executors")
    parser.add_argument("--collector", metavar="HOST[:PORT]", help="signal a collector over UDP")
    add_meter_options(parser)
    add_log_options(parser)


def _selected(cases: list[Any], options: Namespace, where: str) -> list[Any]:
    """Of cases, or of rows."""
    from carbon_model.reference import look_up

    for name in ("scheme", "implementation", "operation", "security"):
        known = {str(getattr(case, name)): getattr(case, name) for case in cases}
        wanted = set()
        for spelling in getattr(options, name) or ():
            with suppress(phe.Error):
                spelling = (
                    phe.scheme_name(spelling)
                    if name == "scheme" and spelling not in known
                    else spelling
                )
            wanted.add(look_up(f"{name} in {where}:", spelling, known))
        cases = [case for case in cases if not wanted or getattr(case, name) in wanted]
    return cases


def _cases(options: Namespace) -> list[Case]:
    cases = study_cases(options.study or "phe", options.profile or "quick", options.input)
    return _selected(cases, options, "this study and profile")


def _rows_to_join(rows: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    from phe_carbon.bench.resume import matching_rows

    if options.study or options.profile or options.input:
        return matching_rows(rows, _cases(options))
    chosen = _selected(list(rows.itertuples()), options, str(options.out))
    return rows.loc[[row.Index for row in chosen]]


def _energy_sources(rows: pd.DataFrame) -> str:
    counts = rows["energy_source"].value_counts()
    lines = [f"{count} rows have {source} energy" for source, count in counts.items()]
    watts = rows[["package_w", "system_w", "gpu_w"]].dropna(axis=1, how="all")
    lines += [f"{name} is {w.min():.4g} to {w.max():.4g} W" for name, w in watts.items()]
    return "\n".join(lines)


def report(rows: pd.DataFrame, options: Namespace) -> int:
    """Says what did not finish. Only a failure is an error: the rest is a result."""
    from phe_carbon.bench.runner import BUDGET_USED

    timed, stopped = rows[rows["status"] == "ok"], rows[rows["status"] != "ok"]
    for (status, implementation, detail), group in stopped.groupby(
        ["status", "implementation", "detail"]
    ):
        if status == "timeout" and options.command == "bench":
            detail += f"; raise --{'budget' if detail == BUDGET_USED else 'timeout'} to go on"
        names = list((group["scheme"] + " " + group["operation"]).unique())
        examples = ", ".join(names[:3]) + ", …" * (len(names) > 3)
        print(f"{status}: {len(group)} of {implementation}'s cases ({detail}): {examples}")
    for detail, group in timed[timed["detail"] != ""].groupby("detail"):
        print(f"In {len(group)} repetitions, {detail}")
    print(
        f"{len(timed)} timed repetitions of these cases are in {options.out}; "
        f"see them with: phe-carbon show {options.out}"
    )
    return int((rows["status"] == "failed").any())


def run(options: Namespace) -> int:
    from phe_carbon.studies.measuring import benchmark

    check_log_options(options)
    if options.power_log:
        join_log(options, lambda rows: _rows_to_join(rows, options), _energy_sources)
        return 0
    if options.spark:
        reason = "would meter this machine, while --spark runs the cases on others"
        refuse_options(options, ("tc66", "collector"), reason)
    cases = _cases(options)
    with ExitStack() as stack:
        spark = None
        if options.spark:
            from phe_carbon.spark import start_spark

            spark = stack.enter_context(start_spark(options.spark))
        rows = benchmark(
            cases,
            options.out,
            profile=options.profile or "quick",
            environment=options.environment,
            meters=[] if spark else open_meters(options, stack, options.collector),
            spark=spark,
            repetitions=options.repetitions,
            budget_seconds=options.budget,
            timeout_seconds=options.timeout,
            window_seconds=options.window,
            order=options.order,
            processes=options.processes,
        )
    return report(rows, options)
