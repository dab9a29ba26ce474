"""`--power-log`, which `bench` and `calibrate` share: it joins a log, and measures nothing."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from phe_carbon.cli.meter_options import refuse_options

if TYPE_CHECKING:
    import re

    import pandas as pd

_READING = (
    "timezone",
    "time_column",
    "package_column",
    "system_column",
    "gpu_column",
    "unit",
    "day_first",
    "decimal",
)


def add_log_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "power logs", "Add the watts that another program logged to a run that has finished."
    )
    group.add_argument(
        "--power-log",
        type=Path,
        metavar="FILE",
        help="the log to match, by time, to the rows in --out; nothing is measured again",
    )
    group.add_argument(
        "--timezone", help="the zone of the log's times, such as Europe/Berlin or +01:00"
    )
    group.add_argument(
        "--clock-offset",
        type=float,
        metavar="SECONDS",
        help="how far the logger's clock ran ahead of the benchmark's",
    )
    group.add_argument("--time-column", metavar="NAME", help="the log's column of times")
    group.add_argument(
        "--package-column", metavar="NAME", help="the log's column of the processor's power"
    )
    group.add_argument(
        "--system-column", metavar="NAME", help="the log's column of the whole machine's power"
    )
    group.add_argument("--gpu-column", metavar="NAME", help="the log's column of GPU power")
    group.add_argument(
        "--unit", help="the unit of those columns, such as W or Wh, if the log does not state it"
    )
    group.add_argument(
        "--day-first",
        action=BooleanOptionalAction,
        help="whether 01/02/2027 in the log is the first of February",
    )
    group.add_argument("--decimal", choices=(".", ","), help="the log's decimal mark")


def check_log_options(options: Namespace) -> None:
    if options.power_log is None:
        refuse_options(options, (*_READING, "clock_offset"), "needs --power-log FILE")
    else:
        live = ("tc66", "collector", "spark")
        refuse_options(options, live, "cannot go with --power-log, which measures nothing")


def _read_log(options: Namespace) -> pd.DataFrame:
    import re

    from phe_carbon.meters.power_log import read_power_log

    try:
        return read_power_log(options.power_log, **{n: getattr(options, n) for n in _READING})
    except ValueError as error:
        # The reader advises Python's keywords, which are options here.
        keyword = rf"\b({'|'.join(_READING)})=(True|False|(?=\S*[\w'\"]))?"
        raise ValueError(re.sub(keyword, _as_option, str(error))) from None


def _as_option(keyword: re.Match[str]) -> str:
    name, value = keyword[1].replace("_", "-"), keyword[2]
    return f"--{'no-' * (value == 'False')}{name}{' ' * (value == '')}"


def _measured_as_given(rows: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    """The options that measured a run choose its rows, so the same command can join its log."""
    window, metered = rows["window_seconds"], ~rows["meters"].isin(["", "none"])
    tests: dict[str, Callable[..., pd.Series]] = {
        "environment": lambda label: rows["environment"] == label.strip(),
        "order": rows["order"].eq,
        "repetitions": rows["repetition"].le,
        "window": lambda s: window.isna() | _close(window, s) | (metered & (window > s)),
        # A case may multiply these two limits, so they can only be checked.
        "budget": lambda s: rows["status"].notna() & _close(rows["budget_seconds"], s).any(),
        "timeout": lambda s: rows["status"].notna() & _close(rows["timeout_seconds"], s).any(),
    }
    chosen = rows["status"] == "ok"
    if not chosen.any():
        raise ValueError(f"{options.out} has no timed rows of these cases to join a log to")
    for name, test in tests.items():
        if (value := getattr(options, name, None)) is not None:
            chosen &= test(value)
            if not chosen.any():
                raise ValueError(
                    f"none of these rows of {options.out} was measured with --{name} {value}; "
                    "leave that option out to join the log"
                )
    return rows[chosen]


def _close(recorded: pd.Series, given: float) -> pd.Series:
    return (recorded / given - 1).abs() < 1e-5  # the file keeps six digits


def join_log(
    options: Namespace,
    select: Callable[[pd.DataFrame], pd.DataFrame],
    describe: Callable[[pd.DataFrame], str],
) -> None:
    """Prints what `describe` makes of the selected rows, joined. If it fails, nothing is saved."""
    from phe_carbon.meters.join import add_log
    from phe_carbon.results.logged_power import (
        logged_power_path,
        read_logged_power,
        with_logged_power,
        write_logged_power,
    )
    from phe_carbon.results.reading import read_results
    from phe_carbon.results.writing import locked

    options.out.stat()  # a mistyped name should leave no lock behind
    log = _read_log(options)
    with locked(options.out):
        rows = _measured_as_given(select(read_results(options.out, joined=False)), options)
        logged = add_log(read_logged_power(options.out), rows, log, options.clock_offset or 0)
        description = describe(with_logged_power(rows, logged))
        write_logged_power(logged, options.out)
    print(description)
    print(
        f"\n{options.out} is unchanged. The log's watts are in "
        f"{logged_power_path(options.out).name} beside it; keep the two together."
    )
