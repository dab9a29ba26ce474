"""Places, their names and their figures."""

import pytest

import carbon_model as cm


def test_places():
    assert sum(place.kind == "country" for place in cm.all_places()) > 200
    assert all(place.source and place.basis for place in cm.all_places())
    assert cm.find_place("fr") == cm.find_place("FRANCE") == cm.find_place("FRA")
    assert 10 < cm.find_place("France").site.grid_g_per_kwh < 100
    assert (cm.find_place("NO").name, cm.find_place("uk").code) == ("Norway", "GBR")
    assert (cm.find_place("us-east1").kind, cm.find_place("us-east-1").kind) == ("gcp", "aws")
    assert cm.find_place("AWS us-east-1") == cm.find_place("aws:us-east-1")
    for name, hint in (
        ("Germny", "did you mean Germany"),
        ("US East 1", "could be"),
        ("", "unknown"),
    ):
        with pytest.raises(ValueError, match=hint):
            cm.find_place(name)


def test_a_country_at_zero_is_missing_data():
    assert min(place.site.grid_g_per_kwh for place in cm.all_places()) > 0
    for name in ("Central African Republic", "CAF", "cf"):
        with pytest.raises(ValueError, match="missing data"):
            cm.find_place(name)


def test_every_place_is_found_by_its_label():
    assert all(cm.find_place(place.label) == place for place in cm.all_places())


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
