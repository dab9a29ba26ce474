"""Arithmetic on seconds and watts: the paper's model, the SCI standard, places and grids."""

from importlib import import_module
from typing import Any

from carbon_model.cloud import cloud_footprint, pue_at
from carbon_model.paper import (
    DATA_CENTRES,
    POWER_SCOPES_W,
    UTILIZATION,
    WORLD_AVERAGE,
    Footprint,
    Site,
    footprint,
)
from carbon_model.places import Place, all_places, find_place
from carbon_model.scenario import Scenario
from carbon_model.standard import Sci, sci
from carbon_model.uncertainty import (
    Spread,
    Uniform,
    interval,
    monte_carlo,
    probability_lower,
    sobol_indices,
)

# These need pandas, so they are imported on first use.
_HOMES = {
    "best_start": "scheduling",
    "factorial": "sweeps",
    "job_emissions": "scheduling",
    "read_grid": "grid",
    "swings": "sweeps",
}
__all__ = [
    "DATA_CENTRES",
    "POWER_SCOPES_W",
    "UTILIZATION",
    "WORLD_AVERAGE",
    "Footprint",
    "Place",
    "Scenario",
    "Sci",
    "Site",
    "Spread",
    "Uniform",
    "all_places",
    "cloud_footprint",
    "find_place",
    "footprint",
    "interval",
    "monte_carlo",
    "probability_lower",
    "pue_at",
    "sci",
    "sobol_indices",
]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'carbon_model' has no attribute {name!r}")
    return getattr(import_module(f"carbon_model.{_HOMES[name]}"), name)
