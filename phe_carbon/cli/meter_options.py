"""The meter options that `bench` and `calibrate` share."""

from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack, closing

from phe_carbon.meters import detect_meters
from phe_carbon.meters.interface import Meter
from phe_carbon.meters.signals import CollectorSignals, parse_address
from phe_carbon.meters.tc66 import Tc66


def refuse_options(options: Namespace, names: Iterable[str], reason: str) -> None:
    """For options that would otherwise have no effect."""
    for name in names:
        if getattr(options, name, None) is not None:
            raise ValueError(f"--{name.replace('_', '-')} {reason}")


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
