"""Places, their names and their figures."""

import subprocess
import sys

import pytest

import carbon_model as cm
from carbon_model.places import BASES, _places_and_other_names, places_matching
from carbon_model.reference import reference_table


@pytest.mark.parametrize(
    ("name", "g_per_kwh", "pue", "year", "basis"),
    [
        ("France", 44.18, 1.56, 2024, "life-cycle (generation)"),
        ("World", 472.94, 1.56, 2024, "life-cycle (generation)"),
        ("Ukraine", 250.47, 1.56, 2022, "life-cycle (generation)"),
        ("California", 179.06, 1.56, 2023, "operational (generation)"),  # 394.769 lb/MWh
        ("Québec", 2.6, 1.56, 2024, "operational (consumption)"),
        ("Beijing", 555.4, 1.56, 2023, "operational (CO₂ only)"),
        ("gcp:europe-west9", 16.3, 1.1, 2024, "operational"),
        ("gcp:me-central1", 370, 1.1, 2025, "operational"),
        ("aws:eu-west-3", 33, 1.135, 2024, "life-cycle (consumption)"),
        ("azure:japaneast", 539, 1.185, 2024, "life-cycle (consumption)"),
    ],
)
def test_figures_are_their_sources(name, g_per_kwh, pue, year, basis):
    place = cm.find_place(name)
    assert (place.site, place.year, place.basis) == (cm.Site(g_per_kwh, pue), year, basis)


def test_every_figure_is_dated_and_credited():
    assert all(place.year and place.source and place.basis in BASES for place in cm.all_places())
    for table in ("countries", "states", "regions"):
        assert all(row["licence"] for row in reference_table(table).values() if row["source"])


def test_a_region_says_when_its_figure_is_a_wider_areas():
    assert cm.find_place("eu-central-1").source.endswith("for all of Germany")
    assert cm.find_place("canadacentral").source.endswith("for all of Ontario")


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("FRA", ["fr", "FRANCE", " FRA "]),
        ("GBR", ["uk", "GB", "Great Britain"]),
        ("NAM", ["NA"]),
        ("TUR", ["Turkey", "Türkiye", "turkiye"]),
        ("KOR", ["South Korea", "Korea, Republic of"]),
        ("CAN", ["CA"]),
        ("GEO", ["Georgia", "georgia"]),
        ("US-GA", ["us-ga", "Georgia, US", "Georgia (USA)", "Georgia, United States"]),
        ("gcp:us-east1", ["us-east1", "US-EAST1", "GCP us-east-1"]),
        ("aws:us-east-1", ["us-east-1", "AWS us-east-1"]),
        ("azure:eastus2", ["East US 2"]),
    ],
)
def test_usual_names(code, names):
    assert {cm.find_place(name).code for name in names} == {code}


def test_no_place_takes_anothers_name():
    for place, others in _places_and_other_names():
        if place.site.grid_g_per_kwh:
            assert {cm.find_place(name) for name in (place.code, place.label, *others)} == {place}


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Germny", r"did you mean Germany\?"),
        ("US East 1", "could be aws:us-east-1 .* or gcp:us-east1"),
        ("WA", "did you mean US-WA .* or AU-WA"),
        ("Frankfurt", "did you mean .*gcp:europe-west3"),
        ("", "give a country"),
        ("x\ny" * 10_000, "give a country"),
    ],
    ids=lambda text: text[:12],
)
def test_an_unknown_or_ambiguous_name_gets_one_line(name, hint):
    with pytest.raises(ValueError, match=hint) as refusal:
        cm.find_place(name)
    assert "\n" not in str(refusal.value)


def test_a_country_without_a_figure_is_missing_data():
    assert min(place.site.grid_g_per_kwh for place in cm.all_places()) > 0
    for name in ("Central African Republic", "CAF", "cf", "EEE"):
        with pytest.raises(ValueError, match=r"no figure .* missing data"):
            cm.find_place(name)


def test_matching_by_part_of_a_name_a_kind_or_a_nickname():
    def codes(text):
        return {place.code for place in places_matching(text)}

    assert codes("georgia") == {"GEO", "US-GA", "gcp:us-east2"}
    assert codes("zurich") == {"gcp:europe-west6", "aws:eu-central-2", "azure:switzerlandnorth"}
    assert {"US-TX", "CA-ON"} < codes("state")
    assert codes("Turkey") == {"TUR"}


def test_finding_a_place_needs_no_pandas():
    script = "import sys, carbon_model as cm; cm.find_place('FR'); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("given", "g_per_kwh"),
    [
        (250, 250),
        (250.5, 250.5),
        ("250", 250),
        (" 250 g/kWh ", 250),
        ("250gCO₂e/kWh", 250),
        ("250 grams per kWh", 250),
        ("1,200", 1200),
        ("1 200 g/kWh", 1200),
        ("1,200.5", 1200.5),
        ("44,18", 44.18),
        ("2.5e2", 250),
        ("0.25 g/kWh", 0.25),
        ("0", 0),
    ],
)
def test_a_plain_intensity_is_a_place(given, g_per_kwh):
    place = cm.find_place(given)
    assert place.site == cm.Site(g_per_kwh, 1.56)
    assert (place.kind, place.basis, place.year) == ("intensity", "not stated", None)
    assert cm.find_place(place.label) == place


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (-5, "between 0 and 2,000"),
        ("−5 g/kWh", "between 0 and 2,000"),
        ("250,000", "between 0 and 2,000"),
        ("1e999", "between 0 and 2,000"),
        (float("nan"), "finite"),
        ("0.25 kg/kWh", "not in g/kWh"),
        ("870 lb/MWh", "not in g/kWh"),
        ("250 g/MWh", "not in g/kWh"),
        ("250 µg/kWh", "not in g/kWh"),
        ("250%", "not in g/kWh"),
        ("200-300", "not in g/kWh"),
        (0.25, "write '250 g/kWh' if it is"),
        ("1.2.3", "not a number"),
        (True, "unknown place"),
    ],
)
def test_a_wrong_intensity_gets_one_line(given, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        cm.find_place(given)
    assert "\n" not in str(refusal.value)
