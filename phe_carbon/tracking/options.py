"""The options that `phe-carbon track` and `%%carbon` share. It imports little, for `--help`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_PASSED_ON = ("place", "grid", "start", "out", "watts", "calibration", "pue", "model")


def add_tracking_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--place",
        default="World",
        help="where the job runs: a country, a state, a cloud region, or its grid's g/kWh "
        "(default: World)",
    )
    parser.add_argument(
        "--grid",
        type=Path,
        metavar="FILE",
        help="a file of the grid's g/kWh by the hour, to use in place of the yearly mean",
    )
    parser.add_argument(
        "--start", metavar="TIME", help="with --grid, price the job as if it began at this time"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE.csv", help="also add the bill to this results file"
    )
    parser.add_argument(
        "--watts", type=float, help="the power of one busy thread, in place of the model's figure"
    )
    parser.add_argument(
        "--calibration",
        type=Path,
        metavar="FILE.csv",
        help="take that power from a file that `phe-carbon calibrate` wrote",
    )
    parser.add_argument(
        "--pue",
        type=float,
        help="the site's whole energy over its computers' energy; 1 for a machine outside a "
        "data centre (default: the place's)",
    )
    parser.add_argument(
        "--model",
        choices=("sci", "paper"),
        help="sci bills the job's share of a server, and paper a whole one (default: sci)",
    )


def tracker_for(name: str, options: Namespace) -> Any:
    from phe_carbon.tracking.tracker import track

    return track(name, **{each: getattr(options, each) for each in _PASSED_ON})
