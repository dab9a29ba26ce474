"""The one interface that every source of joules offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from phe_carbon.results.energy import Watts


class Meter(ABC):
    """A source of measured power. Pass one as `benchmark(..., meters=[meter])`."""

    source: str
    shortest_window_seconds: float  # it cannot resolve less
    gives_joules = True  # False if it measures something other than the processor's work

    @abstractmethod
    def start(self, label: dict[str, Any], loops: int) -> None:
        """A timed window of `loops` operations of the case `label` begins."""

    @abstractmethod
    def stop(self) -> Watts:
        """Mean power since `start`. A quantity that could not be resolved is left out."""

    def close(self) -> None:  # noqa: B027
        """Let go of the device."""


def metering_columns(meters: Sequence[Meter], window_seconds: float) -> dict[str, Any]:
    """What every row records of its method. The window grows until all meters can resolve it."""
    return {
        "meters": " ".join(sorted(meter.source for meter in meters)) or "none",
        "window_seconds": max([window_seconds, *(2 * m.shortest_window_seconds for m in meters)]),
    }
