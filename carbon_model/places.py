"""Countries, cloud regions and the paper's data centres, each with its source and basis."""

import json
from dataclasses import dataclass
from functools import cache
from importlib import metadata

from carbon_model.intensity import typed_intensity
from carbon_model.paper import DATA_CENTRES, Site
from carbon_model.reference import look_up, reference_table, simplified

_NOT_IN_ISO = {"WOR": "World", "EEE": "European Economic Area", "XKX": "Kosovo"}
_NICKNAMES = {"UK": "GBR", "Great Britain": "GBR", "Russia": "RUS", "Turkey": "TUR", "UAE": "ARE"}


@dataclass(frozen=True)
class Place:
    """A country, a cloud region or one of the paper's sites, with the source of its figures."""

    code: str
    name: str
    kind: str  # country, gcp, aws, azure, hypothetical or intensity
    site: Site
    basis: str  # figures of different bases cannot be ranked together
    source: str
    year: int | None = None

    @property
    def label(self) -> str:
        """Its name as pages show it."""
        return f"{self.code} ({self.name})" if self.kind in ("gcp", "aws", "azure") else self.name


def _pue(operator: str) -> float:
    return float(reference_table("pue")[operator]["pue"])


@cache
def _countries() -> dict[str, Place]:
    """Read from the package's file: importing ecologits would instrument other libraries."""
    import pycountry

    package = metadata.distribution("ecologits")
    mixes = json.loads(package.locate_file("ecologits/data/electricity_mixes.json").read_text())
    found: dict[str, Place] = {}
    for mix in mixes["electricity_mixes"]:
        code, country = mix["name"], pycountry.countries.get(alpha_3=mix["name"])
        names = [getattr(country, field, None) for field in ("common_name", "name", "alpha_2")]
        name = names[0] or names[1] or _NOT_IN_ISO.get(code, code)
        site = Site(round(1000 * mix["gwp"], 2), _pue("industry"))
        place = Place(
            code, name, "country", site, "life-cycle (inferred)", f"EcoLogits {package.version}"
        )
        found |= dict.fromkeys(filter(None, (name, code, *names)), place)
    return found | {nickname: found[code] for nickname, code in _NICKNAMES.items() if code in found}


@cache
def _regions() -> dict[str, Place]:
    found = {}
    for code, row in reference_table("regions").items():
        provider, region = code.split(":")
        site = Site(float(row["grid_g_per_kwh"]), _pue(provider))
        place = Place(
            code, row["location"], provider, site, row["basis"], row["source"], int(row["year"])
        )
        found[code] = place
        found[region] = place
    return found


@cache
def _by_name() -> dict[str, Place]:
    paper = {
        name: Place(
            name, name, "hypothetical", site, "hypothetical", "the main paper's Table 5", 2026
        )
        for name, site in DATA_CENTRES.items()
    }
    labels = {place.label: place for place in _regions().values()}
    return paper | _regions() | labels | _countries()


def _has_figure(place: Place) -> bool:
    """Every source of electricity emits over its life cycle, so a country's 0 is a blank."""
    return place.site.grid_g_per_kwh > 0


def all_places() -> list[Place]:
    """Every place that has a figure for its grid."""
    return list({place.code: place for place in _by_name().values() if _has_figure(place)}.values())


def find_place(name: str | float) -> Place:
    """'France', 'FR', 'gcp:europe-west9', 'eu-north-1', 'DC4', or any place's `label`.

    A number, or text such as '250 g/kWh', is a grid of that intensity with the industry's PUE.
    """
    if (g_per_kwh := typed_intensity(name)) is not None:
        text, site = f"{g_per_kwh:.10g} g/kWh", Site(g_per_kwh, _pue("industry"))
        return Place(text, text, "intensity", site, "not stated", "your own figure")
    name = str(name)
    place = look_up("place", name, _by_name())
    # GCP's us-east1 and AWS's us-east-1 differ by a dash alone, so a bare region must be exact.
    regions = _regions()
    twins = {
        region.code for code, region in regions.items() if simplified(code) == simplified(name)
    }
    if len(twins) > 1 and name not in regions:
        raise ValueError(f"{name!r} could be {' or '.join(sorted(twins))}")
    if not _has_figure(place):
        raise ValueError(
            f"{place.source} has no grid figure for {place.name}: its 0 g/kWh is missing data. "
            "Choose another place, such as World, or give a grid intensity of your own"
        )
    return place
