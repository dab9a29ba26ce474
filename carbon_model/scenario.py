"""A site, a model and its settings: all that turns seconds into grams."""

from dataclasses import dataclass, replace

from carbon_model.checks import Quantity, within
from carbon_model.cloud import cloud_footprint, vcpu_watts
from carbon_model.data import Data, data_energy_wh, data_lines_g
from carbon_model.paper import POWER_SCOPES_W, SCOPE3_RATIO, Footprint, Site, footprint
from carbon_model.processors import microarchitecture_of
from carbon_model.standard import Sci
from carbon_model.uncertainty import Uniform

MODELS = ("sci", "paper")
NOT_IN_TOTAL = "_not_in_total"  # ends the name of a line that is shown for comparison
_NO_DATA = Data()
_PAPERS = "the paper's model"


@dataclass(frozen=True)
class Scenario:
    """A site, a model (`sci` or `paper`) and a power: all that turns CPU seconds into grams.

    SCI's watts are those of one busy vCPU of the processor `cpu`, named as in a results file.
    """

    site: Site
    model: str = "sci"
    watts: float | None = None  # your own, or a calibration's
    scope3_ratio: float = SCOPE3_RATIO  # the paper's model only
    microarchitecture: str | None = None  # SCI only; it overrules `cpu`
    accelerator: str | None = None  # SCI only
    cpu: str = ""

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
        if self.microarchitecture and (self.model == "paper" or self.watts is not None):
            raise ValueError(
                "a microarchitecture only sets the sci model's watts; "
                "leave it out, or use that model without watts of your own"
            )
        within("watts", self.power_w)

    def _power(self) -> tuple[float, str, float]:
        """The watts, their source in words, and the share by which they may be off."""
        if self.model == "paper" and self.watts in (None, POWER_SCOPES_W["server"]):
            return POWER_SCOPES_W["server"], "a whole server, as the paper assumes", 0.25
        if self.watts is not None:
            return self.watts, "as given", 0.25
        name, own = microarchitecture_of(self.cpu)
        if self.microarchitecture or own:
            name = self.microarchitecture or name
            return vcpu_watts(name), f"one busy {name} vCPU", 0.25
        unlisted = self.cpu or "an unnamed processor"
        return vcpu_watts(name), f"one busy {name} vCPU, standing in for {unlisted}", 0.5

    @property
    def power_w(self) -> float:
        """The watts in use: `watts` if given, and otherwise the model's own."""
        return self._power()[0]

    @property
    def description(self) -> str:
        """The model, its watts and where they come from, to stand beside an answer."""
        watts, source, _ = self._power()
        return f"{'SCI' if self.model == 'sci' else _PAPERS} at {watts:.3g} W ({source})"

    def evaluate(
        self, seconds: Quantity, utilization: Quantity = 1.0, **varied: Quantity
    ) -> Footprint | Sci:
        """The processor's share of a job. Only the paper's model uses `utilization`.

        `varied` replaces any of the processor's and the site's inputs that `ranges` names.
        """
        watts = varied.pop("watts", self.power_w)
        site = self.site.replacing(**{n: varied.pop(n, None) for n in ("grid_g_per_kwh", "pue")})
        if self.model == "paper":
            return footprint(
                seconds, watts, utilization, site, **{"scope3_ratio": self.scope3_ratio} | varied
            )
        return cloud_footprint(
            seconds, site, accelerator=self.accelerator, watts_per_vcpu=watts, **varied
        )

    def lines_g(
        self,
        seconds: Quantity,
        utilization: Quantity = 1.0,
        *,
        data: Data = _NO_DATA,
        **varied: Quantity,
    ) -> dict[str, Quantity]:
        """Grams of CO₂e by cause. `varied` replaces any input that `ranges` names."""
        factors = {name: varied.pop(f"{name}_factor", 1) for name in ("network", "storage")}
        site = self.site.replacing(**{name: varied.get(name) for name in ("grid_g_per_kwh", "pue")})
        result = self.evaluate(seconds, utilization, **varied)
        if isinstance(result, Sci):
            lines = {
                "scope2_location_based": result.operational_g,
                "idle_accelerator": result.accelerator_g,
                "embodied": result.embodied_g,
                f"scope2_market_based{NOT_IN_TOTAL}": result.market_based_g,
            }
        else:
            lines = {
                "scope1": result.scope1_mg / 1000,
                "scope2_market_based": result.scope2_mg / 1000,
                "scope3": result.scope3_mg / 1000,
                f"scope2_location_based{NOT_IN_TOTAL}": result.scope2_location_mg / 1000,
            }
        for_bytes = data_lines_g(self._beyond_power(data), within("seconds", seconds), site)
        return lines | {name: grams * factors.get(name, 1) for name, grams in for_bytes.items()}

    def grams(
        self,
        seconds: Quantity,
        utilization: Quantity = 1.0,
        *,
        data: Data = _NO_DATA,
        **varied: Quantity,
    ) -> Quantity:
        """The total of `lines_g`."""
        lines = self.lines_g(seconds, utilization, data=data, **varied)
        return sum(grams for name, grams in lines.items() if not name.endswith(NOT_IN_TOTAL))

    def energy_wh(
        self, seconds: Quantity, utilization: Quantity = 1.0, *, data: Data = _NO_DATA
    ) -> Quantity:
        """The electricity behind `grams`, with the site's overhead."""
        result = self.evaluate(seconds, utilization)
        processor_wh = 1000 * result.energy_kwh if isinstance(result, Sci) else result.energy_wh
        for_bytes = data_energy_wh(self._beyond_power(data), within("seconds", seconds), self.site)
        return processor_wh + sum(for_bytes.values())

    def _beyond_power(self, data: Data) -> Data:
        """The paper's watts are a whole machine's, so they hold its memory already."""
        return replace(data, memory_bytes=0) if self.model == "paper" else data

    def ranges(self) -> dict[str, Uniform]:
        """How far each input may be off. These are assumptions, not measurements."""
        grid, overhead = self.site.grid_g_per_kwh, self.site.pue - 1
        watts, _, doubt = self._power()
        ranges = {
            "watts": Uniform((1 - doubt) * watts, (1 + doubt) * watts),
            "grid_g_per_kwh": Uniform(0.8 * grid, 1.2 * grid),
            "pue": Uniform(1 + 0.5 * overhead, 1 + 1.5 * overhead),
        }
        if self.model == "paper":  # its 0.2 to 0.5 around 0.35
            ranges["scope3_ratio"] = Uniform(self.scope3_ratio * 4 / 7, self.scope3_ratio * 10 / 7)
        else:
            ranges["lifetime_years"] = Uniform(3, 6)
        # The lower end is what a link between data centres takes: 1 Wh for a GB, not 59.
        return ranges | {"network_factor": Uniform(0.02, 1.98), "storage_factor": Uniform(0.5, 1.5)}
