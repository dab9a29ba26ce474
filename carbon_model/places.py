"""Countries, states, cloud regions and the paper's sites, each with its source, year and basis."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from carbon_model.intensity import typed_intensity
from carbon_model.paper import DATA_CENTRES, Site
from carbon_model.reference import near_misses, reference_table, simplified

CLOUDS = ("aws", "azure", "gcp")

# What a figure counts.
BASES = {
    "life-cycle (generation)": "power stations, their fuel supply and their making; no imports",
    "life-cycle (consumption)": "power stations, their fuel supply and their making; with imports",
    "operational": "power stations' own emissions, as Google reports them",
    "operational (generation)": "power stations' own emissions; no imports",
    "operational (consumption)": "power stations' own emissions, for each kWh consumed",
    "operational (CO₂ only)": "power stations' own CO₂, without other gases; with imports",
    "hypothetical": "the paper's examples, which are not real sites",
    "not stated": "whatever your own figure counts",
}

_SUGGESTIONS = 5


@dataclass(frozen=True)
class Place:
    """A country, a state, a cloud region or one of the paper's sites, with its figures' source."""

    code: str
    name: str
    kind: str  # country, state, gcp, aws, azure, hypothetical or intensity
    site: Site
    basis: str  # figures of different bases cannot be ranked together
    source: str
    year: int | None = None

    @property
    def label(self) -> str:
        """Its name as pages show it."""
        return f"{self.code} ({self.name})" if self.kind in (*CLOUDS, "state") else self.name


def _site(g_per_kwh: float, kind: str) -> Site:
    operator = kind if kind in CLOUDS else "industry"
    return Site(g_per_kwh, float(reference_table("pue")[operator]["pue"]))


def _place(row: dict[str, str], kind: str, name: str) -> Place:
    site = _site(float(row["grid_g_per_kwh"] or 0), kind)
    year = int(row["year"]) if row["year"] else None
    return Place(row["name"], name, kind, site, row["basis"], row["source"], year)


def _names_in(row: dict[str, str]) -> list[str]:
    return [row["location"], *filter(None, row["other_names"].split("|"))]


def _places_and_other_names() -> Iterator[tuple[Place, list[str]]]:
    for name, site in DATA_CENTRES.items():
        source = "the main paper's Table 5"
        yield Place(name, name, "hypothetical", site, "hypothetical", source, 2026), []
    for code, row in reference_table("regions").items():
        cloud, region = code.split(":")
        yield _place(row, cloud, row["location"]), [region]
    countries: dict[str, Place] = {}
    for row in reference_table("countries").values():
        country = _place(row, "country", row["location"])
        countries |= dict.fromkeys(_names_in(row), country)
        yield country, _names_in(row)
    for code, row in reference_table("states").items():
        prefix = code.partition("-")[0]
        country, state = countries[prefix], row["location"]
        # A country keeps its name: Georgia is not the American state.
        names = [name for name in _names_in(row) if name not in countries]
        names += [f"{state}, {where}" for where in (prefix, country.code, country.name)]
        yield _place(row, "state", state), names


@cache
def _by_name() -> dict[str, Place]:
    return {
        name.lower(): place
        for place, others in _places_and_other_names()
        for name in (place.code, place.label, *others)
    }


@cache
def _by_spelling() -> dict[str, dict[str, Place]]:
    """Without punctuation, GCP's us-east1 and AWS's us-east-1 are one spelling of two places."""
    found: dict[str, dict[str, Place]] = defaultdict(dict)
    for name, place in _by_name().items():
        found[simplified(name)][place.code] = place
    return dict(found)


def _has_figure(place: Place) -> bool:
    """No real grid emits nothing over a year, so a listed 0 is a blank."""
    return place.site.grid_g_per_kwh > 0


def all_places() -> list[Place]:
    """Every place that has a figure for its grid."""
    return list({place.code: place for place in _by_name().values() if _has_figure(place)}.values())


def find_place(name: str | float) -> Place:
    """'France', 'FR', 'Texas', 'US-TX', 'gcp:europe-west9', 'eu-north-1', 'DC4', or any `label`.

    A number, or text such as '250 g/kWh', is a grid of that intensity with the industry's PUE.
    """
    if (g_per_kwh := typed_intensity(name)) is not None:
        text, site = f"{g_per_kwh:.10g} g/kWh", _site(g_per_kwh, "intensity")
        return Place(text, text, "intensity", site, "not stated", "your own figure")
    name = str(name).strip()[:100]
    place = _by_name().get(name.lower()) or _loosely_spelt(name)
    if not _has_figure(place):
        raise ValueError(
            f"there is no figure for {place.name}: its grid is missing data in the sources. "
            "Choose another place, such as World, or give an intensity, such as '250 g/kWh'"
        )
    return place


def places_matching(text: str) -> list[Place]:
    """The places with `text` in their label or as their kind, and the one that it names."""
    wanted = simplified(text)
    places = [p for p in all_places() if wanted in simplified(p.label) or wanted == p.kind]
    try:
        named = find_place(text)
    except ValueError:
        if places:
            return places
        raise
    return places if named in places else [named, *places]


def _loosely_spelt(name: str) -> Place:
    places = list(_by_spelling().get(simplified(name), {}).values())
    if not places:
        raise ValueError(f"unknown place {name!r}; {_advice(name)}")
    if len(places) > 1:
        raise ValueError(f"{name!r} could be {' or '.join(place.label for place in places)}")
    return places[0]


def _advice(unknown: str) -> str:
    spellings = _by_spelling()
    # A state's letters alone are not a name, since many are some country's too.
    states = [place for place in all_places() if place.kind == "state"]
    near = [state for state in states if state.code.endswith(f"-{unknown.upper()}")] or [
        place
        for spelling in near_misses(simplified(unknown), spellings)
        for place in spellings[spelling].values()
    ]
    if labels := list(dict.fromkeys(place.label for place in near)):
        return f"did you mean {' or '.join(labels[:_SUGGESTIONS])}?"
    return (
        "give a country, a state such as US-TX, a cloud region such as gcp:europe-west9, "
        "or an intensity such as '250 g/kWh'"
    )
