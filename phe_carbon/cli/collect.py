"""Log a TC66C for a device under test."""

from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from pathlib import Path
from threading import Event


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tc66", required=True, metavar="PORT", help="such as /dev/ttyACM0 or COM5"
    )
    parser.add_argument(
        "--listen", default="127.0.0.1", metavar="ADDRESS[:PORT]", help="loopback by default"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")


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
