"""The `phe-carbon` command's arguments. Each command imports its own work, so start-up is quick."""

import argparse
import logging
import math
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from phe_carbon.bench.cases import PROFILES
from phe_carbon.bench.environments import ENVIRONMENTS
from phe_carbon.studies.catalogue import STUDIES


def _seconds(text: str) -> float:
    try:
        if 0 < (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a finite number of seconds above 0")


def _add_meters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("meters (RAPL and NVIDIA GPUs are found without help)")
    group.add_argument("--tc66", metavar="PORT", help="read a TC66C on this serial port")
    group = parser.add_argument_group("power logs")
    group.add_argument(
        "--power-log", type=Path, metavar="FILE", help="measure nothing; join this log to --out"
    )
    group.add_argument("--timezone", help="the log's, such as Europe/Berlin or +01:00")
    group.add_argument(
        "--clock-offset",
        type=float,
        metavar="SECONDS",
        help="how far the logger's clock ran ahead",
    )
    group.add_argument("--time-column", metavar="NAME", help="the log's column of times")
    group.add_argument(
        "--package-column", metavar="NAME", help="the log's column of CPU package power"
    )
    group.add_argument("--system-column", metavar="NAME", help="the log's column of system power")
    group.add_argument("--gpu-column", metavar="NAME", help="the log's column of GPU power")
    group.add_argument("--unit", help="of the log's power, such as W, where it does not say")
    group.add_argument(
        "--day-first", action=argparse.BooleanOptionalAction, help="for dates such as 01/02/2027"
    )
    group.add_argument("--decimal", choices=(".", ","), help="the log's decimal mark")


def _add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks", nargs="*", metavar="NOTEBOOK", help="names or paths; all by default"
    )
    parser.add_argument(
        "-p", "--parameter", nargs=2, action="append", default=[], metavar=("NAME", "VALUE")
    )
    parser.add_argument(
        "--grid", type=Path, metavar="FILE.yaml", help="run once for each set of parameters"
    )
    parser.add_argument(
        "--profile",
        choices=PROFILES,
        help="measure this machine, instead of using the committed runs",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def _add_bench(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument("--repetitions", type=int)
    parser.add_argument(
        "--budget", type=_seconds, metavar="SECONDS", help="a case starts no repetition after this"
    )
    parser.add_argument(
        "--timeout", type=_seconds, metavar="SECONDS", help="one repetition is stopped after this"
    )
    parser.add_argument(
        "--window", type=_seconds, metavar="SECONDS", help="loop fast operations for this long"
    )
    parser.add_argument("--order", choices=("sequential", "shuffled"))
    parser.add_argument("--environment", metavar="LABEL", help="name this machine in the rows")
    parser.add_argument("--spark", metavar="MASTER", help="run on this Spark cluster's executors")
    parser.add_argument("--collector", metavar="HOST[:PORT]", help="signal a collector over UDP")
    _add_meters(parser)


def _add_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.csv")
    parser.add_argument(
        "--against",
        metavar="IMPLEMENTATION",
        help="give the others' CPU time as a multiple of this one's",
    )
    parser.add_argument("--format", choices=("table", "csv", "latex"), default="table")
    parser.add_argument(
        "--figure", type=Path, metavar="FILE", help="also draw them: .html, .png, .svg or .pdf"
    )


def _add_estimate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheme", default="paillier")
    parser.add_argument("--security", type=int, default=128)
    parser.add_argument(
        "--place",
        default="World",
        help="a country, a cloud region such as gcp:europe-west9, or DC1 to DC10",
    )
    parser.add_argument("--keys", type=float, default=1)
    for name in ("encryptions", "operations", "decryptions"):
        parser.add_argument(f"--{name}", type=float, default=0)
    parser.add_argument(
        "--value-bits", type=int, default=18, help="of one value, in its smallest unit"
    )
    parser.add_argument(
        "--batched", action="store_true", help="one party encrypts the values together"
    )
    parser.add_argument("--approximate", action="store_true", help="allow CKKS")
    parser.add_argument("--model", choices=("sci", "paper"), help="sci for real places by default")
    parser.add_argument("--watts", type=float, help="replace the model's power")
    parser.add_argument("--pue", type=float)
    parser.add_argument("--renewable-share", type=float, help="covered by contracts, from 0 to 1")
    parser.add_argument("--microarchitecture", default="Ice Lake")
    parser.add_argument("--accelerator", help="an idle T4, L4 or A100")
    parser.add_argument(
        "--results",
        nargs="+",
        action="extend",
        type=Path,
        metavar="FILE.csv",
        help="your own timings",
    )
    parser.add_argument("--json", action="store_true")


def _add_calibrate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("calibration.csv"), metavar="FILE.csv")
    parser.add_argument(
        "--implementation", choices=("phe-carbon", "lightphe"), help="the first by default"
    )
    parser.add_argument("--repetitions", type=int, help="30 by default")
    parser.add_argument(
        "--logging",
        action="store_true",
        help="a logger such as HWiNFO is running; join its log afterwards",
    )
    parser.add_argument(
        "--window", type=_seconds, metavar="SECONDS", help="1 by default, and 5 with --logging"
    )
    _add_meters(parser)


def _add_collect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tc66", required=True, metavar="PORT", help="such as /dev/ttyACM0 or COM5"
    )
    parser.add_argument(
        "--listen", default="127.0.0.1", metavar="ADDRESS[:PORT]", help="loopback by default"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


def _add_lab(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("phe-carbon-notebooks"), metavar="DIR"
    )
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")


def _add_env(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(ENVIRONMENTS)}; none lists them"
    )


def _add_places(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", default="", help="part of a name, such as gcp or europe")


_COMMANDS: dict[str, tuple[Any, str]] = {
    "run": (_add_run, "run notebooks and write DIR/index.html"),
    "bench": (_add_bench, "measure a study into a results file"),
    "show": (_add_show, "summarise results files as a table or a figure"),
    "estimate": (_add_estimate, "the energy and carbon of a workload at a place"),
    "places": (_add_places, "list countries and cloud regions with their sources"),
    "calibrate": (_add_calibrate, "measure this machine's power"),
    "collect": (_add_collect, "log a TC66C for a device under test"),
    "lab": (_add_lab, "copy the notebooks out and open JupyterLab"),
    "env": (_add_env, "create the separate environments that some studies need"),
}


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "phe-carbon",
        description="What computing on encrypted data costs in time, energy and carbon.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (add_arguments, summary) in _COMMANDS.items():
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    options = parser.parse_args(arguments)
    for name, value in vars(options).items():
        # An unset shell variable would otherwise pass for an option that was left out.
        if isinstance(value, str) and not value.strip() and name != "text":
            parser.error(f"--{name.replace('_', '-')} is empty")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("phe_carbon").setLevel(logging.INFO)
    # As an interrupt, so that workers and servers are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return import_module(f"phe_carbon.cli.{options.command}").run(options)
    except BrokenPipeError:
        return 1
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        print(f"phe-carbon: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(
            "\nphe-carbon: interrupted. Finished results are saved, and the same command resumes.",
            file=sys.stderr,
        )
        return 130
