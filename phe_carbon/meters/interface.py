"""The one interface that every source of joules offers, and what its readings add to a row."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from carbon_model.paper import POWER_SCOPES_W

Watts = dict[str, float]  # by column: package_w, system_w, dram_w, gpu_w


class Meter(ABC):
    source: str
    shortest_window_seconds: float  # it cannot resolve less
    gives_joules = True  # False if it measures something other than the processor's work

    @abstractmethod
    def start(self, label: dict[str, Any], loops: int) -> None: ...

    @abstractmethod
    def stop(self) -> Watts:
        """Mean power since `start`. A quantity that could not be resolved is left out."""

    def close(self) -> None:  # noqa: B027
        pass


def metering_columns(meters: Sequence[Meter], window_seconds: float) -> dict[str, Any]:
    """What every row records of its method. The window grows until all meters can resolve it."""
    return {
        "meters": " ".join(sorted(meter.source for meter in meters)) or "none",
        "window_seconds": max([window_seconds, *(2 * m.shortest_window_seconds for m in meters)]),
    }


def modelled_energy(cpu_seconds: float, coarse_clock: bool = False) -> dict[str, Any]:
    return {
        "joules": cpu_seconds * POWER_SCOPES_W["cpu-package"],
        "energy_source": "modelled: coarse clock" if coarse_clock else "modelled",
    }


def measured_energy(source: str, watts: Watts, seconds: float) -> dict[str, Any]:
    """Joules for one operation: the package's if it was measured, else the whole system's."""
    for scope in ("package", "system"):
        if power := watts.get(f"{scope}_w"):
            return {**watts, "joules": power * seconds, "energy_source": f"{source}-{scope}"}
    return {**watts, "joules": None, "energy_source": f"{source}: below resolution"}
