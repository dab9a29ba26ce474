"""The meter options that `bench` and `calibrate` share."""

from __future__ import annotations

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phe_carbon.meters.interface import Meter


def seconds(text: str) -> float:
    try:
        if 0 < (value := float(text)) < math.inf:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a finite number of seconds above 0")


def add_meter_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "meters", "The processor's own counters (RAPL) and NVIDIA GPUs are read if they are found."
    )
    group.add_argument(
        "--tc66", metavar="PORT", help="read a TC66C USB power meter on this serial port"
    )


def refuse_options(options: Namespace, names: Iterable[str], reason: str) -> None:
    """For options that would otherwise have no effect."""
    for name in names:
        if getattr(options, name, None) is not None:
            raise ValueError(f"--{name.replace('_', '-')} {reason}")


def open_meters(options: Namespace, stack: ExitStack, collector: str | None = None) -> list[Meter]:
    from phe_carbon.meters import detect_meters
    from phe_carbon.meters.signals import CollectorSignals, parse_address
    from phe_carbon.meters.tc66 import Tc66

    meters: list[Meter] = []
    # The slow starters come first, so that they do not stretch the others' windows.
    if collector:
        meters.append(CollectorSignals(parse_address(collector)))
    if options.tc66:
        meters.append(Tc66(options.tc66))
    return [
        stack.enter_context(closing(meter)) for meter in meters + detect_meters(quiet=bool(meters))
    ]
