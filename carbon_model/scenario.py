"""A site, a model and its settings: all that turns seconds into grams."""

from dataclasses import dataclass

from carbon_model.checks import Quantity
from carbon_model.cloud import DEFAULT_MICROARCHITECTURE, cloud_footprint, vcpu_watts
from carbon_model.paper import POWER_SCOPES_W, SCOPE3_RATIO, Footprint, Site, footprint
from carbon_model.places import Place
from carbon_model.standard import Sci
from carbon_model.uncertainty import Uniform

MODELS = ("sci", "paper")


@dataclass(frozen=True)
class Scenario:
    """A site, a model (`sci` or `paper`) and a power: all that turns CPU seconds into grams."""

    site: Site
    model: str = "sci"
    watts: float | None = None  # by default 150 for the paper, and one busy vCPU for SCI
    scope3_ratio: float = SCOPE3_RATIO  # the paper's model only
    microarchitecture: str = DEFAULT_MICROARCHITECTURE  # SCI only, as is the accelerator
    accelerator: str | None = None

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"model must be one of {', '.join(MODELS)}")
        if self.accelerator and self.model == "paper":
            raise ValueError("the paper's model has no line for an accelerator; use the sci model")
        if self.scope3_ratio != SCOPE3_RATIO and self.model == "sci":
            raise ValueError(
                "scope3_ratio belongs to the paper's model, and SCI prices the hardware itself; "
                "leave it out, or use the paper model"
            )
        if self.microarchitecture != DEFAULT_MICROARCHITECTURE and (
            self.model == "paper" or self.watts is not None
        ):
            raise ValueError(
                "a microarchitecture only sets the sci model's watts; "
                "leave it out, or use that model without watts of your own"
            )

    @staticmethod
    def default_model(place: Place) -> str:
        """SCI for a real site, since the paper's model bills a whole server to one thread."""
        return "paper" if place.kind == "hypothetical" else "sci"

    @property
    def power_w(self) -> float:
        """The watts in use: `watts` if given, and otherwise the model's own."""
        if self.watts is not None:
            return self.watts
        return (
            POWER_SCOPES_W["server"]
            if self.model == "paper"
            else vcpu_watts(self.microarchitecture)
        )

    def evaluate(
        self, seconds: Quantity, utilization: Quantity = 1.0, **varied: Quantity
    ) -> Footprint | Sci:
        """`varied` replaces any input named in `ranges`. Only the paper uses `utilization`."""
        watts = varied.pop("watts", self.power_w)
        site = self.site.replacing(**{n: varied.pop(n, None) for n in ("grid_g_per_kwh", "pue")})
        if self.model == "paper":
            return footprint(
                seconds, watts, utilization, site, **{"scope3_ratio": self.scope3_ratio} | varied
            )
        return cloud_footprint(
            seconds, site, accelerator=self.accelerator, watts_per_vcpu=watts, **varied
        )

    def grams(self, seconds: Quantity, utilization: Quantity = 1.0, **varied: Quantity) -> Quantity:
        """The total of `evaluate`, in grams of CO₂e."""
        result = self.evaluate(seconds, utilization, **varied)
        return result.total_g if isinstance(result, Sci) else result.total_mg / 1000

    def energy_wh(self, seconds: Quantity, utilization: Quantity = 1.0) -> Quantity:
        """The energy of `evaluate` in watt-hours, with the site's overhead."""
        result = self.evaluate(seconds, utilization)
        return 1000 * result.energy_kwh if isinstance(result, Sci) else result.energy_wh

    def ranges(self) -> dict[str, Uniform]:
        """How far each input may be off. These are assumptions, not measurements."""
        grid, overhead, watts = self.site.grid_g_per_kwh, self.site.pue - 1, self.power_w
        shared = {
            "watts": Uniform(0.75 * watts, 1.25 * watts),
            "grid_g_per_kwh": Uniform(0.8 * grid, 1.2 * grid),
            "pue": Uniform(1 + 0.5 * overhead, 1 + 1.5 * overhead),
        }
        if self.model == "paper":  # its 0.2 to 0.5 around 0.35
            return shared | {
                "scope3_ratio": Uniform(self.scope3_ratio * 4 / 7, self.scope3_ratio * 10 / 7)
            }
        return shared | {"lifetime_years": Uniform(3, 6)}
