"""Record a TC66C USB power meter while another machine runs a benchmark."""

from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path
from threading import Event


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tc66",
        required=True,
        metavar="PORT",
        help="the meter's serial port, such as /dev/ttyACM0 or COM5",
    )
    parser.add_argument(
        "--listen",
        default="127.0.0.1",
        metavar="ADDRESS[:PORT]",
        help="where to listen for the other machine's start and stop messages "
        "(default: 127.0.0.1, which only this machine can reach)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="the folder for each run's log, and a summary",
    )


def run(options: Namespace) -> int:
    from phe_carbon.meters.collector import Collector
    from phe_carbon.meters.signals import parse_address
    from phe_carbon.meters.tc66 import Tc66

    with closing(Tc66(options.tc66)) as meter:
        watts = meter.read()
        collector = Collector(meter.reading, options.out, parse_address(options.listen))
        host, port = collector.socket.getsockname()
        print(
            f"The meter reads {watts:.3f} W. Listening on {host}:{port}; Ctrl-C stops.", flush=True
        )
        with suppress(KeyboardInterrupt):
            collector.serve(Event())
    return 0
