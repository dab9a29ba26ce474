"""The model of Ozpınar and Serengil (2026), section 5.2, with its sites and power scopes."""

from dataclasses import dataclass, replace

from carbon_model.checks import Quantity, within

SCOPE1_RATIO = 0.05  # backup generators, as a share of Scope 2
SCOPE3_RATIO = 0.35

POWER_SCOPES_W = {"cpu-package": 34.7, "local-system": 48.4, "server": 150.0}

# The paper names 95% and 85%. Its tables allow 66-77% for the homomorphic operation.
UTILIZATION = {"keygen": 0.95, "encrypt": 0.85, "decrypt": 0.85, "operation": 0.75}


@dataclass(frozen=True)
class Site:
    """A data centre: its grid's carbon intensity, its overhead, and its renewable contracts.

    `pue` (power usage effectiveness) is the site's whole energy over its computers' energy.
    """

    grid_g_per_kwh: Quantity
    pue: Quantity = 1.0
    renewable_share: Quantity = 0.0

    def __post_init__(self) -> None:
        for name, limits in (("grid_g_per_kwh", ()), ("pue", (1,)), ("renewable_share", (0, 1))):
            object.__setattr__(self, name, within(name, getattr(self, name), *limits))

    def replacing(self, **figures: Quantity | None) -> "Site":
        """This site with each figure that is not None."""
        return replace(self, **{name: new for name, new in figures.items() if new is not None})


DATA_CENTRES = {  # Table 5
    "DC1": Site(600, 1.3, 0.0),
    "DC2": Site(650, 1.4, 0.0),
    "DC3": Site(700, 1.5, 0.0),
    "DC4": Site(100, 1.1, 1.0),
    "DC5": Site(50, 1.05, 1.0),
    "DC6": Site(120, 1.2, 1.0),
    "DC7": Site(300, 1.3, 0.6),
    "DC8": Site(280, 1.2, 0.7),
    "DC9": Site(250, 1.2, 0.8),
    "DC10": Site(200, 1.1, 0.9),
}
WORLD_AVERAGE = Site(475, 1.2)  # Tables 8, 19 and 21


@dataclass(frozen=True)
class Footprint:
    """A job's energy and emissions by the paper's model.

    Scope 1 is the site's own fuel, Scope 2 its electricity, and Scope 3 its supply chain.
    """

    energy_wh: Quantity  # includes PUE
    scope1_mg: Quantity
    scope2_mg: Quantity  # market-style: renewable energy counts as zero
    scope3_mg: Quantity
    scope2_location_mg: Quantity  # all energy at the grid's intensity; not in the total
    model: str = "paper"

    @property
    def total_mg(self) -> Quantity:
        """The three scopes together, in milligrams of CO₂."""
        return self.scope1_mg + self.scope2_mg + self.scope3_mg


def footprint(
    seconds: Quantity,
    watts: Quantity = POWER_SCOPES_W["server"],
    utilization: Quantity = 1.0,
    site: Site = WORLD_AVERAGE,
    *,
    scope1_ratio: Quantity = SCOPE1_RATIO,
    scope3_ratio: Quantity = SCOPE3_RATIO,
    scope3_g_per_kwh: Quantity | None = None,
) -> Footprint:
    """Modelled energy and emissions. `scope3_g_per_kwh` makes Scope 3 independent of the grid."""
    joules = within("seconds", seconds) * within("watts", watts)
    energy_wh = joules * within("utilization", utilization, 0, 1) * site.pue / 3600
    location_mg = energy_wh * site.grid_g_per_kwh  # Wh x g/kWh = mg
    scope2_mg = location_mg * (1 - site.renewable_share)
    if scope3_g_per_kwh is None:
        scope3_mg = location_mg * within("scope3_ratio", scope3_ratio)
    else:
        scope3_mg = energy_wh * within("scope3_g_per_kwh", scope3_g_per_kwh)
    scope1_mg = scope2_mg * within("scope1_ratio", scope1_ratio)
    return Footprint(energy_wh, scope1_mg, scope2_mg, scope3_mg, location_mg)
