"""A row's joules, with the label that says where they come from."""

from typing import Any

from carbon_model.cloud import vcpu_watts
from carbon_model.processors import microarchitecture_of

Watts = dict[str, float]  # by column: package_w, system_w, dram_w, gpu_w


def modelled_energy(cpu_seconds: float, cpu: str, coarse_clock: bool = False) -> dict[str, Any]:
    return {
        "joules": cpu_seconds * vcpu_watts(microarchitecture_of(cpu)[0]),
        "energy_source": "modelled: coarse clock" if coarse_clock else "modelled",
    }


def measured_energy(source: str, watts: Watts, seconds: float) -> dict[str, Any]:
    """Joules for one operation: the package's if it was measured, else the whole system's."""
    for scope in ("package", "system"):
        if power := watts.get(f"{scope}_w"):
            return {**watts, "joules": power * seconds, "energy_source": f"{source}-{scope}"}
    return {**watts, "joules": None, "energy_source": f"{source}: below resolution"}
