"""The processor's own energy counters, through pyRAPL."""

import logging
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from phe_carbon.errors import UnavailableError
from phe_carbon.meters.polling import PollingMeter, Sample
from phe_carbon.results.energy import Watts

POWERCAP = "/sys/class/powercap/intel-rapl"
# `core` and `uncore` lie inside a package, so they are never added to it.
_COLUMNS = {"package": "package_w", "psys": "system_w", "dram": "dram_w"}
_SNAPSHOT_ATTEMPTS = 10


class _Zone(NamedTuple):
    column: str
    folder: Path
    range_uj: int
    socket: str | None  # only for a die's zone, which may mirror another of the same socket


def _name(folder: Path) -> str:
    return (folder / "name").read_text().strip()


def _zones() -> list[_Zone]:
    root = Path(POWERCAP)
    folders = sorted([*root.glob("intel-rapl:*"), *root.glob("intel-rapl:*/intel-rapl:*")])
    # By name and parent, since some firmware lists the platform zone twice.
    named = {(_name(folder), folder.parent): folder for folder in folders}
    zones = []
    for (name, parent), folder in named.items():
        if column := _COLUMNS.get(name.partition("-")[0]):
            socket, is_die, _ = (name if parent == root else _name(parent)).partition("-die-")
            range_uj = int((folder / "max_energy_range_uj").read_text())
            zones.append(_Zone(column, folder, range_uj, socket if is_die else None))
    return zones


def _same_counter(first: list[float], second: list[float], range_uj: int, used_uj: float) -> bool:
    """Whether two zones agreed at every reading, give or take a step between the two reads.

    AMD's dies all show their socket's counter, while each of Intel's has its own.
    """
    gaps = ((a - b) % range_uj for a, b in zip(first, second, strict=True))
    return all(min(gap, range_uj - gap) <= min(1e6, 0.05 * used_uj) for gap in gaps)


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
        self._zones = zones = _zones() if sys.platform == "linux" else []
        if not zones:
            raise UnavailableError(
                "this machine shows no RAPL counters (Colab, virtual machines, macOS and Windows "
                "do not). Use Linux on bare metal, a TC66C or a power log; see docs/meters.md"
            )
        self._psys_is_partial = False
        try:
            self._counters = _open_counters([zone.folder for zone in zones])
        except PermissionError:
            raise UnavailableError(
                "only root may read the RAPL counters. To allow it until the next boot, run: "
                f"sudo find {POWERCAP}/ -name energy_uj -exec chmod a+r {{}} +"
            ) from None

    def read(self) -> tuple[float, ...]:
        reading = self._counters.energy()
        if any(zone.socket for zone in self._zones):
            # Mirrors are equal only in a reading during which no counter stepped.
            for _ in range(_SNAPSHOT_ATTEMPTS):
                before, reading = reading, self._counters.energy()
                if reading == before:
                    break
        return reading

    def mean_watts(self, samples: list[Sample]) -> Watts:
        seconds = samples[-1][0] - samples[0][0]
        watts: Watts = {}
        counted: dict[tuple[str, str | None], list[list[float]]] = {}
        for at, zone in enumerate(self._zones):
            counter = [reading[at] for _, reading in samples]
            used_uj = sum((after - before) % zone.range_uj for before, after in pairwise(counter))
            siblings = counted.setdefault((zone.column, zone.socket), []) if zone.socket else []
            if used_uj and not any(
                _same_counter(counter, other, zone.range_uj, used_uj) for other in siblings
            ):
                siblings.append(counter)
                watts[zone.column] = watts.get(zone.column, 0) + used_uj / 1e6 / seconds
        # No system draws less than its processor, so such a psys measures something else.
        if 0 < watts.get("system_w", 0) < watts.get("package_w", 0) and not self._psys_is_partial:
            self._psys_is_partial = True
            logging.getLogger("phe_carbon").warning(
                "RAPL's counter for the whole machine (psys) reads below the processor's alone, "
                "so it is not recorded as system power"
            )
        if self._psys_is_partial:
            watts.pop("system_w", None)
        return watts

    def close(self) -> None:
        self._counters.close()
