"""Charts of places."""

import pandas as pd
import pytest

from phe_carbon.views.world_map import place_ranking, world_map

PLACES = pd.DataFrame(
    {
        "name": ["Poland", "France", "Chad"],
        "label": ["Poland", "France", "Chad"],
        "grid_g_per_kwh": [600, 40, 500],
        "year": [2024, 2024, 2022],
        "basis": "life-cycle",
        "source": "Ember",
    },
    ["POL", "FRA", "TCD"],
)


def test_a_ranking_runs_down_two_panels_and_marks_an_unusual_year():
    figure = place_ranking(PLACES, "grid_g_per_kwh", "g/kWh", "Title")
    assert [bars.y for bars in figure.data] == [("France", "Chad"), ("Poland",)]
    assert figure.data[0].text == ("40", "500 (2022)")
    assert figure.layout.xaxis.range == figure.layout.xaxis2.range


def test_the_map_states_its_basis_and_years():
    figure = world_map(PLACES, "Title")
    assert "Grid figures: Ember. Places by year: 2024 (2), 2022 (1)" in figure.layout.title.text
    assert "Chad: 500 g/kWh in 2022" in figure.data[-1].text


def test_different_bases_are_never_ranked_together():
    mixed = PLACES.assign(basis=["life-cycle", "operational", "operational"])
    with pytest.raises(ValueError, match="cannot be ranked together"):
        place_ranking(mixed, "grid_g_per_kwh", "g/kWh", "Title")
