from argparse import Namespace
from contextlib import ExitStack

import pandas as pd

from phe_carbon.cli.bench import report
from phe_carbon.cli.log_options import check_log_options, join_log
from phe_carbon.cli.meter_options import open_meters
from phe_carbon.meters.calibration import calibration_table, measured_power_scopes
from phe_carbon.studies.measuring import benchmark
from phe_carbon.studies.variability.cases import calibration_cases
from phe_carbon.views.tables import to_text


def _rows_to_join(rows: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    rows = rows[rows["study"] == "calibration"]
    if options.implementation:
        return rows[(rows["implementation"] == options.implementation) | (rows["scheme"] == "idle")]
    return rows


def _describe(rows: pd.DataFrame, options: Namespace) -> str:
    scopes = ", ".join(measured_power_scopes(rows))
    return (
        "Measured power; each margin is half of a 95% interval.\n\n"
        f"{to_text(calibration_table(rows))}\n\n"
        f"In a notebook, pass -p calibration {options.out} and -p power with one of: {scopes}"
    )


def run(options: Namespace) -> int:
    check_log_options(options)
    if options.power_log:
        join_log(
            options,
            select=lambda rows: _rows_to_join(rows, options),
            describe=lambda rows: _describe(rows, options),
        )
        return 0
    window = options.window or (5 if options.logging else 1)
    with ExitStack() as stack:
        meters = open_meters(options, stack)
        if not (options.logging or any(meter.gives_joules for meter in meters)):
            raise ValueError("calibration needs RAPL, --tc66, or a logger and --logging")
        rows = benchmark(
            list(calibration_cases(options.implementation or "phe-carbon", window)),
            options.out,
            profile="full",
            meters=meters,
            repetitions=options.repetitions,
            window_seconds=window,
        )
    if not rows["status"].eq("ok").all():
        return report(rows, options) or 1
    if options.logging:
        print(
            "Stop the logger, then run: "
            f"phe-carbon calibrate --out {options.out} --power-log LOG.csv --timezone ZONE"
        )
    else:
        print(_describe(rows, options))
    return 0
