"""The meter options that `bench` and `calibrate` share."""

from argparse import Namespace
from contextlib import ExitStack, closing

import pandas as pd

from phe_carbon.bench.metering import Meter
from phe_carbon.bench.results import read_all_rows, write_results
from phe_carbon.meters import detect_meters
from phe_carbon.meters.join import join_power_log
from phe_carbon.meters.power_log import read_power_log
from phe_carbon.meters.signals import CollectorSignals, parse_address
from phe_carbon.meters.tc66 import Tc66


def open_meters(options: Namespace, stack: ExitStack, collector: str | None = None) -> list[Meter]:
    meters: list[Meter] = []
    # The slow starters come first, so that they do not stretch the others' windows.
    if collector:
        meters.append(CollectorSignals(parse_address(collector)))
    if options.tc66:
        meters.append(Tc66(options.tc66))
    return [
        stack.enter_context(closing(meter)) for meter in meters + detect_meters(quiet=bool(meters))
    ]


def join_log_in_place(options: Namespace) -> pd.DataFrame:
    names = ("timezone", "package_column", "system_column", "day_first", "decimal")
    log = read_power_log(options.power_log, **{name: getattr(options, name) for name in names})
    rows = join_power_log(
        read_all_rows(options.out), log, clock_offset_seconds=options.clock_offset
    )
    write_results(rows, options.out)
    return rows
