from argparse import Namespace
from contextlib import closing, suppress
from threading import Event

from phe_carbon.meters.collector import Collector
from phe_carbon.meters.signals import parse_address
from phe_carbon.meters.tc66 import Tc66


def run(options: Namespace) -> int:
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
