"""The draw of NVIDIA GPUs, which sit idle during these benchmarks."""

import shutil

from phe_carbon.errors import UnavailableError
from phe_carbon.meters.polling import PollingMeter, Sample, time_average
from phe_carbon.results.energy import Watts


def has_gpu() -> bool:
    return bool(shutil.which("nvidia-smi"))


class Nvml(PollingMeter):
    source = "nvml"
    gives_joules = False  # the idle draw is a line of its own
    shortest_window_seconds = 0.0  # the driver averages, and an idle draw is steady
    period_seconds = 0.5

    def __init__(self) -> None:
        try:
            import pynvml
        except ImportError:
            raise UnavailableError(
                "reading a GPU needs a library; run: pip install nvidia-ml-py"
            ) from None
        self._nvml = pynvml
        try:
            pynvml.nvmlInit()
            self._gpus = list(
                map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
            )
            self.read()
        except pynvml.NVMLError as error:
            raise UnavailableError(f"NVIDIA's driver gives no power reading: {error}") from None

    def read(self) -> float:
        return sum(map(self._nvml.nvmlDeviceGetPowerUsage, self._gpus)) / 1000

    def mean_watts(self, samples: list[Sample]) -> Watts:
        return {"gpu_w": time_average(samples)} if self._gpus else {}

    def close(self) -> None:
        self._nvml.nvmlShutdown()
