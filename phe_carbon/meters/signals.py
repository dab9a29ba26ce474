"""The device under test's side of the post-quantum paper's two-machine framework."""

import json
import socket
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from phe_carbon.meters.interface import Meter
from phe_carbon.results.energy import Watts

DEFAULT_PORT = 65432


def parse_address(text: str) -> tuple[str, int]:
    host, _, port = text.partition(":")
    if port and not (port.isdecimal() and int(port) <= 65535):
        raise ValueError(f"{text!r} is not HOST or HOST:PORT")
    return host or "127.0.0.1", int(port or DEFAULT_PORT)


def _temperature_c() -> float | None:
    with suppress(OSError, ValueError):
        return int(Path("/sys/class/thermal/thermal_zone0/temp").read_text()) / 1000
    return None


class CollectorSignals(Meter):
    """Tells a collector when each window starts and stops. The joules stay in its files."""

    source = "collector"
    gives_joules = False
    # Windows are twice this. In 30 s a board of 2.4 W moves the counter by 20 steps of 3.6 J.
    shortest_window_seconds = 15.0

    def __init__(self, address: tuple[str, int], settle_seconds: float = 2.0) -> None:
        self._address, self._settle_seconds = address, settle_seconds
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)

    def _send(self, word: str, **details: Any) -> None:
        text = f"{word} {json.dumps(details)}" if details else word
        self._socket.sendto(text.encode(), self._address)

    def start(self, label: dict[str, Any], loops: int) -> None:
        name = " ".join(filter(None, (label["scheme"], label["variant"], label["operation"])))
        identifier = f"{time.strftime('%Y%m%d%H%M%S')}-{uuid.uuid4().hex[:8]}"
        self._send(
            "GETREADY",
            iterations=loops,
            algorithm=name,
            experiment_id=identifier,
            sample_period=1.0,
        )
        time.sleep(self._settle_seconds)  # the collector opens its file and its meter
        self._started, self._start_temperature = time.perf_counter(), _temperature_c()
        self._send("START")

    def stop(self) -> Watts:
        self._send(
            "STOP",
            time_to_run=time.perf_counter() - self._started,
            start_temperature=self._start_temperature,
            stop_temperature=_temperature_c(),
        )
        return {}

    def close(self) -> None:
        self._socket.close()
