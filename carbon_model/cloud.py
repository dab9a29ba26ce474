"""The SCI of reserved vCPUs, from Cloud Carbon Footprint's coefficients."""

from carbon_model.checks import Quantity, within
from carbon_model.paper import Site
from carbon_model.processors import DEFAULT_MICROARCHITECTURE
from carbon_model.reference import look_up, reference_table
from carbon_model.standard import LIFETIME_YEARS, Sci, sci

DEFAULT_HOST = "GCP n2"
JOULES_PER_KWH = 3.6e6

# An assumption: no citable coefficients exist for PUE under part load.
FIXED_OVERHEAD_SHARE = 0.5


def vcpu_watts(microarchitecture: str, utilization: Quantity = 1.0) -> Quantity:
    row = look_up("microarchitecture", microarchitecture, reference_table("microarchitectures"))
    idle, full = float(row["idle_w_per_vcpu"]), float(row["full_w_per_vcpu"])
    return idle + (full - idle) * within("utilization", utilization, 0, 1)


def cloud_footprint(
    seconds: Quantity,
    site: Site,
    *,
    vcpus: Quantity = 1,
    utilization: Quantity = 1.0,
    microarchitecture: str = DEFAULT_MICROARCHITECTURE,
    host: str = DEFAULT_HOST,
    accelerator: str | None = None,
    lifetime_years: Quantity = LIFETIME_YEARS,
    watts_per_vcpu: Quantity | None = None,
) -> Sci:
    """`vcpus` of one host, reserved for `seconds`. `watts_per_vcpu` replaces the coefficient."""
    machine = look_up("host", host, reference_table("hosts"))
    vcpus = within("vcpus", vcpus, 0, float(machine["vcpus"]))
    if watts_per_vcpu is None:
        watts_per_vcpu = vcpu_watts(microarchitecture, utilization)
    idle_w = 0.0
    if accelerator:
        idle_w = float(
            look_up("accelerator", accelerator, reference_table("accelerators"))["idle_w"]
        )
    kwh_per_watt = within("seconds", seconds) * site.pue / JOULES_PER_KWH
    return sci(
        kwh_per_watt * vcpus * within("watts_per_vcpu", watts_per_vcpu),
        site.grid_g_per_kwh,
        float(machine["embodied_kg"]),
        seconds,
        vcpus / float(machine["vcpus"]),
        lifetime_years,
        accelerator_kwh=kwh_per_watt * idle_w,
        renewable_share=site.renewable_share,
    )


def pue_at(temperature_c: Quantity, load: Quantity = 1.0) -> Quantity:
    """PUE by outside temperature (Xu, Feng and Li 2013) and by the share of design load in use."""
    celsius = within("temperature_c", temperature_c, -25, 50)
    overhead = 7.1705e-5 * celsius**2 + 0.0041 * celsius + 0.0743
    load = within("load", load, 0.01, 1)
    return 1 + overhead * (FIXED_OVERHEAD_SHARE / load + 1 - FIXED_OVERHEAD_SHARE)
