import pytest

import carbon_model as cm
from phe_carbon.notebook.real_sites import by_hour_and_day, places_table, two_models, typical_week

HOUR_EMBODIED_G = 1_888_460 / 35_040 / 128


def test_each_place_is_priced_at_its_own_grid_and_pue():
    places = places_table(cm.Scenario(cm.WORLD_AVERAGE, watts=1000), seconds=3600)
    assert places.loc["FRA", "grams"] == pytest.approx(1.56 * 44.18 + HOUR_EMBODIED_G)


def test_both_models_line_by_line():
    table = two_models(3600, cm.Site(100, pue=2, renewable_share=0.5), sci_w=10, paper_w=1000)
    assert table.iloc[1:, 0].tolist() == pytest.approx([2, 1, HOUR_EMBODIED_G, 2 + HOUR_EMBODIED_G])
    assert table.iloc[:, 1].tolist() == pytest.approx([5, 200, 100, 70, 175])


def test_the_typical_week_starts_on_a_monday():
    grid = typical_week()
    week = by_hour_and_day(grid)
    assert week.shape == (7, 24)
    assert (week.loc["Monday", 0], week.loc["Tuesday", 3]) == (grid.iloc[0], grid.iloc[27])
