"""Software Carbon Intensity (ISO/IEC 21031): SCI = E x I + M."""

from dataclasses import dataclass

from carbon_model.checks import Quantity, positive, within

SECONDS_PER_YEAR = 365 * 24 * 3600
LIFETIME_YEARS = 4


@dataclass(frozen=True)
class Sci:
    """A job's energy and emissions by the Software Carbon Intensity standard."""

    energy_kwh: Quantity  # the accelerator's too
    operational_g: Quantity  # location-based Scope 2, without the accelerator
    accelerator_g: Quantity  # likewise, for an accelerator that sits idle
    embodied_g: Quantity
    market_based_g: Quantity  # Scope 2 after renewable contracts; not in the total
    model: str = "sci"

    @property
    def location_based_g(self) -> Quantity:
        """The electricity's emissions at the grid's intensity, whatever the contracts say."""
        return self.operational_g + self.accelerator_g

    @property
    def total_g(self) -> Quantity:
        """The electricity's emissions and the job's share of making the hardware."""
        return self.location_based_g + self.embodied_g


def sci(
    kwh: Quantity,
    grid_g_per_kwh: Quantity,
    embodied_kg: Quantity = 0,
    seconds: Quantity = 0,
    share: Quantity = 1,
    lifetime_years: Quantity = LIFETIME_YEARS,
    *,
    accelerator_kwh: Quantity = 0,
    renewable_share: Quantity = 0,
) -> Sci:
    """`kwh` includes PUE. `share` of a host that embodies `embodied_kg` is held for `seconds`."""
    kwh, accelerator_kwh = within("kwh", kwh), within("accelerator_kwh", accelerator_kwh)
    grid = within("grid_g_per_kwh", grid_g_per_kwh)
    lifetime_seconds = positive("lifetime_years", lifetime_years) * SECONDS_PER_YEAR
    held = within("seconds", seconds) / lifetime_seconds * within("share", share, 0, 1)
    uncontracted = 1 - within("renewable_share", renewable_share, 0, 1)
    return Sci(
        energy_kwh=kwh + accelerator_kwh,
        operational_g=kwh * grid,
        accelerator_g=accelerator_kwh * grid,
        embodied_g=1000 * within("embodied_kg", embodied_kg) * held,
        market_based_g=(kwh + accelerator_kwh) * grid * uncontracted,
    )
