"""The options that `phe-carbon track` and `%%carbon` share. It imports little, for `--help`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

_PASSED_ON = ("place", "grid", "start", "out", "watts", "calibration", "pue", "model")


def add_tracking_options(parser: ArgumentParser) -> None:
    parser.add_argument("--place", default="World", help="a country, a cloud region, or g/kWh")
    parser.add_argument("--grid", type=Path, metavar="FILE", help="hourly intensities to use")
    parser.add_argument("--start", metavar="TIME", help="as if it began then, on that grid")
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="append to a results file")
    parser.add_argument("--watts", type=float, help="of one busy thread, in place of the model's")
    parser.add_argument("--calibration", type=Path, metavar="FILE.csv", help="gives those watts")
    parser.add_argument("--pue", type=float, help="the site's overhead; 1 for none")
    parser.add_argument("--model", choices=("sci", "paper"), help="sci by default")


def tracker_for(name: str, options: Namespace) -> Any:
    from phe_carbon.tracking.tracker import track

    return track(name, **{each: getattr(options, each) for each in _PASSED_ON})
