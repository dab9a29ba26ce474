"""The Ruideng TC66C USB power meter, over its serial port."""

import struct
from contextlib import suppress
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from phe_carbon.meters.polling import PollingMeter, Sample, time_average
from phe_carbon.results.energy import Watts

# Every TC66C uses this published key.
KEY = bytes.fromhex("5821fa5601b2f02687ff1204622a4fb086f40260816f9a0ba7f106619ab87288")
COUNTER_STEP_JOULES = 3.6  # 1 mWh
_REPLY_BYTES, _BLOCK_BYTES, _RETRIES = 192, 64, 2


class MeterError(OSError):
    pass


class Reading(NamedTuple):
    volts: float
    amperes: float
    watts: float
    counter_joules: float
    celsius: int


def crc16_modbus(data: bytes) -> int:
    crc = 0xFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 if crc & 1 else crc >> 1
    return crc


def decode(reply: bytes) -> Reading:
    if len(reply) != _REPLY_BYTES:
        raise MeterError(f"the TC66C sent {len(reply)} bytes instead of {_REPLY_BYTES}")
    plain = Cipher(algorithms.AES(KEY), modes.ECB()).decryptor().update(reply)
    words = []
    for number, start in enumerate(range(0, _REPLY_BYTES, _BLOCK_BYTES), start=1):
        block = plain[start : start + _BLOCK_BYTES]
        words.append(struct.unpack("<16I", block))
        if block[:4] != b"pac%d" % number or words[-1][15] != crc16_modbus(block[:60]):
            raise MeterError(f"the TC66C's block {number} has a bad checksum")
    first, second, _ = words
    joules = COUNTER_STEP_JOULES * (second[3] + second[5])
    return Reading(first[12] / 1e4, first[13] / 1e5, first[14] / 1e4, joules, second[7])


class Tc66(PollingMeter):
    source = "tc66"
    shortest_window_seconds = 1.0
    period_seconds = 0.25

    def __init__(self, port: str) -> None:
        try:
            import serial
        except ImportError:
            raise MeterError("the TC66C needs pyserial; run: pip install pyserial") from None
        self._line = serial.Serial(port, 115200, timeout=1, write_timeout=1)

    def _ask(self) -> Reading:
        self._line.read(self._line.in_waiting)  # the tail of a late reply
        self._line.write(b"getva")
        return decode(self._line.read(_REPLY_BYTES))

    def reading(self) -> Reading:
        for _ in range(_RETRIES):
            with suppress(MeterError):
                return self._ask()
        return self._ask()

    def read(self) -> float:
        return self.reading().watts

    def mean_watts(self, samples: list[Sample]) -> Watts:
        return {"system_w": time_average(samples)}

    def close(self) -> None:
        self._line.close()
