"""Sources of joules. Each live one is an `interface.Meter`."""

import logging
from functools import cache

from phe_carbon.errors import UnavailableError
from phe_carbon.meters.interface import Meter


@cache
def _say_once(message: str) -> None:
    logging.getLogger("phe_carbon").warning(message)


def detect_meters(quiet: bool = False) -> list[Meter]:
    """The meters that need no setting up: RAPL, and NVML where there is an NVIDIA GPU."""
    from phe_carbon.meters.nvml import Nvml, has_gpu
    from phe_carbon.meters.rapl import Rapl

    meters: list[Meter] = []
    try:
        meters.append(Rapl())
    except UnavailableError as error:
        if not quiet:  # another meter is in use
            _say_once(f"Energy is modelled, not measured: {error}")
    if has_gpu():
        try:
            meters.append(Nvml())
        except UnavailableError as error:
            _say_once(f"GPU power is not measured: {error}")
    return meters
