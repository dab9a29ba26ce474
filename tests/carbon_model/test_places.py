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
