"""Measure the watts that this machine draws, idle and while it encrypts."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from phe_carbon.cli.bench import report
from phe_carbon.cli.log_options import add_log_options, check_log_options, join_log
from phe_carbon.cli.meter_options import add_meter_options, open_meters, seconds

if TYPE_CHECKING:
    import pandas as pd


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("calibration.csv"),
        metavar="FILE.csv",
        help="where the measurements are kept (default: calibration.csv)",
    )
    parser.add_argument(
        "--implementation",
        choices=("phe-carbon", "lightphe"),
        help="the library that keeps the processor busy (default: phe-carbon)",
    )
    parser.add_argument(
        "--repetitions", type=int, help="measurements of each scheme and key size (default: 30)"
    )
    parser.add_argument(
        "--logging",
        action="store_true",
        help="another program, such as HWiNFO, is logging the power; "
        "add its log afterwards with --power-log",
    )
    parser.add_argument(
        "--window",
        type=seconds,
        metavar="SECONDS",
        help="the length of one measurement (default: 1, or 5 with --logging)",
    )
    add_meter_options(parser)
    add_log_options(parser)


def _rows_to_join(rows: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    rows = rows[rows["study"] == "calibration"]
    if options.implementation:
        return rows[(rows["implementation"] == options.implementation) | (rows["scheme"] == "idle")]
    return rows


def _describe(rows: pd.DataFrame, options: Namespace) -> str:
    from phe_carbon.meters.calibration import calibration_table, measured_power_scopes
    from phe_carbon.views.tables import to_text

    scopes = ", ".join(measured_power_scopes(rows))
    return (
        "Measured power; each margin is half of a 95% interval.\n\n"
        f"{to_text(calibration_table(rows))}\n\n"
        f"To use these watts, give `phe-carbon run` the options -p calibration {options.out} "
        f"and -p power with one of: {scopes}"
    )


def run(options: Namespace) -> int:
    from phe_carbon.studies.measuring import benchmark
    from phe_carbon.studies.variability.cases import calibration_cases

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
            raise ValueError(
                "calibration needs a meter, and none was found. Run it on Linux with readable "
                "RAPL counters, plug in a USB meter and give --tc66 PORT, or start a power "
                "logger such as HWiNFO and give --logging"
            )
        rows = benchmark(
            list(calibration_cases(options.implementation or "phe-carbon", window)),
            options.out,
            profile="full",
            meters=meters,
            repetitions=options.repetitions,
            window_seconds=window,
            processes=1,  # so that the idle windows come before and after all the work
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
