"""The processor's own energy counters, through pyRAPL."""

import logging
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

from phe_carbon.bench.metering import Watts
from phe_carbon.bench.trial import UnavailableError
from phe_carbon.meters.polling import PollingMeter, Sample

POWERCAP = "/sys/class/powercap/intel-rapl"
# `core` and `uncore` lie inside a package, so they are never added to it.
_COLUMNS = {"package": "package_w", "psys": "system_w", "dram": "dram_w"}


def _zones() -> list[tuple[str, Path]]:
    root = Path(POWERCAP)
    folders = sorted([*root.glob("intel-rapl:*"), *root.glob("intel-rapl:*/intel-rapl:*")])
    # By name and parent, since some firmware lists the platform zone twice.
    named = {((folder / "name").read_text().strip(), folder.parent): folder for folder in folders}
    kinds = ((name.partition("-")[0], folder) for (name, _), folder in named.items())
    return [(_COLUMNS[kind], folder) for kind, folder in kinds if kind in _COLUMNS]


def _open_counters(folders: list[Path]) -> Any:
    """pyRAPL's reader over our list of zones: its own search skips psys and fails on multi-die."""
    # With no handler at all, pyRAPL's import would configure the root logger and warn on it.
    logging.root.addHandler(quiet := logging.NullHandler())
    try:
        from pyRAPL import DeviceAPI
    finally:
        logging.root.removeHandler(quiet)

    class Counters(DeviceAPI):
        def __init__(self) -> None:
            self._socket_ids = list(range(len(folders)))
            self._sys_files = [(folder / "energy_uj").open() for folder in folders]

        def close(self) -> None:
            for file in self._sys_files:
                file.close()

    return Counters()


class Rapl(PollingMeter):
    source = "rapl"
    shortest_window_seconds = 0.05  # the counters step about once a millisecond
    period_seconds = 5.0  # no counter wraps twice in this time

    def __init__(self) -> None:
        zones = _zones() if sys.platform == "linux" else []
        if not zones:
            raise UnavailableError(
                "this machine shows no RAPL counters (Colab, virtual machines, macOS and Windows "
                "do not). Use Linux on bare metal, a TC66C or a power log; see docs/meters.md"
            )
        self._columns = [column for column, _ in zones]
        self._ranges_uj = [int((folder / "max_energy_range_uj").read_text()) for _, folder in zones]
        try:
            self._counters = _open_counters([folder for _, folder in zones])
        except PermissionError:
            raise UnavailableError(
                "only root may read the RAPL counters. To allow it until the next boot, run: "
                f"sudo find {POWERCAP}/ -name energy_uj -exec chmod a+r {{}} +"
            ) from None

    def read(self) -> tuple[float, ...]:
        return self._counters.energy()

    def mean_watts(self, samples: list[Sample]) -> Watts:
        seconds = samples[-1][0] - samples[0][0]
        watts: Watts = {}
        for zone, (column, range_uj) in enumerate(zip(self._columns, self._ranges_uj, strict=True)):
            steps = pairwise(reading[zone] for _, reading in samples)
            if used_uj := sum((after - before) % range_uj for before, after in steps):
                watts[column] = watts.get(column, 0) + used_uj / 1e6 / seconds
        return watts

    def close(self) -> None:
        self._counters.close()
