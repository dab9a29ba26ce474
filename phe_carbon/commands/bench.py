from argparse import Namespace
from contextlib import ExitStack, suppress

import pandas as pd

import phe
from carbon_model.reference import look_up
from phe_carbon.bench.cases import Case
from phe_carbon.bench.runner import BUDGET_USED
from phe_carbon.commands.meter_options import join_log_in_place, open_meters
from phe_carbon.measuring import benchmark
from phe_carbon.studies import study_cases


def _selected(cases: list[Case], options: Namespace) -> list[Case]:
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
            wanted.add(look_up(f"{name} in this study and profile:", spelling, known))
        cases = [case for case in cases if not wanted or getattr(case, name) in wanted]
    return cases


def report(rows: pd.DataFrame, options: Namespace) -> int:
    """Says what did not finish. Only a failure is an error: the rest is a result."""
    stopped = rows[(rows["status"] != "ok") & (rows["detail"] != BUDGET_USED)]
    for (status, implementation, detail), group in stopped.groupby(
        ["status", "implementation", "detail"]
    ):
        print(f"{status}: {len(group)} of {implementation}'s cases ({detail})")
    print(
        f"{(rows['status'] == 'ok').sum()} timed repetitions of these cases are in {options.out}; "
        f"see them with: phe-carbon show {options.out}"
    )
    return int((rows["status"] == "failed").any())


def run(options: Namespace) -> int:
    if options.power_log:
        rows = join_log_in_place(options)
        print(
            rows.loc[rows["status"] == "ok", "energy_source"].value_counts().to_string(header=False)
        )
        return 0
    cases = _selected(study_cases(options.study, options.profile, options.input), options)
    with ExitStack() as stack:
        spark = None
        if options.spark:
            from phe_carbon.spark import start_spark

            spark = stack.enter_context(start_spark(options.spark))
        rows = benchmark(
            cases,
            options.out,
            profile=options.profile,
            environment=options.environment,
            meters=[] if spark else open_meters(options, stack, options.collector),
            spark=spark,
            repetitions=options.repetitions,
            budget_seconds=options.budget,
            timeout_seconds=options.timeout,
            window_seconds=options.window,
            order=options.order,
        )
    return report(rows, options)
