"""What holding, keeping and moving bytes costs. docs/carbon.md has the coefficients' sources."""

from dataclasses import dataclass

from carbon_model.checks import Quantity, within
from carbon_model.paper import WORLD_AVERAGE, Site

_MEMORY_WH_PER_GB_HOUR = 0.392
_SSD_WH_PER_TB_HOUR, _SSD_EMBODIED_G_PER_TB_YEAR = 1.2, 11_000
_NETWORK_WH_PER_GB, _NETWORK_EMBODIED_WH_PER_GB = 59, 13


@dataclass(frozen=True)
class Data:
    """A job's bytes: sent over the internet, kept on disk, and held in memory while it runs."""

    network_bytes: Quantity = 0  # a byte that makes two trips counts twice
    stored_byte_days: Quantity = 0  # likewise for each copy
    memory_bytes: Quantity = 0

    def __post_init__(self) -> None:
        for name, amount in vars(self).items():
            object.__setattr__(self, name, within(name, amount))


def data_energy_wh(data: Data, seconds: Quantity, site: Site) -> dict[str, Quantity]:
    """The network lies outside the data centre, so it has no PUE."""
    return {
        "memory": data.memory_bytes / 1e9 * seconds / 3600 * _MEMORY_WH_PER_GB_HOUR * site.pue,
        "network": data.network_bytes / 1e9 * _NETWORK_WH_PER_GB,
        "storage": data.stored_byte_days / 1e12 * 24 * _SSD_WH_PER_TB_HOUR * site.pue,
    }


def data_lines_g(data: Data, seconds: Quantity, site: Site) -> dict[str, Quantity]:
    """Electricity at the site's grid, and making the hardware. Memory's is in the host's own."""
    network_making_wh = data.network_bytes / 1e9 * _NETWORK_EMBODIED_WH_PER_GB
    embodied_g = {
        "memory": 0,
        "network": network_making_wh / 1000 * WORLD_AVERAGE.grid_g_per_kwh,
        "storage": data.stored_byte_days / 1e12 / 365 * _SSD_EMBODIED_G_PER_TB_YEAR,
    }
    return {
        name: wh / 1000 * site.grid_g_per_kwh + embodied_g[name]
        for name, wh in data_energy_wh(data, seconds, site).items()
    }
