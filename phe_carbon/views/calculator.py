"""The calculator on the report's front page: the what-if panel with its four plainest controls."""

from dataclasses import replace
from functools import cache, partial

import carbon_model as cm
from phe_carbon.advisor.ranking import committed_advisor
from phe_carbon.views.controls import menu
from phe_carbon.views.keeping import Recipe
from phe_carbon.views.live.embedding import live_html
from phe_carbon.views.live.jobs import JOBS
from phe_carbon.views.live.ranking import ranking_in_browser
from phe_carbon.views.what_if import what_if_panel

_SHOWN = ("job", "size", "deployment", "place")


@cache
def calculator_html() -> str:
    """It starts at a vote of 100,000 people on the world's average grid, and uses SCI."""
    advisor, place = committed_advisor(), cm.find_place("World")
    vote = replace(JOBS["A yes-or-no vote"](100_000), transfers=1, stored_days=365)
    scenario = cm.Scenario(place.site, cpu=advisor.cpu)
    panel = what_if_panel(advisor, vote, place, scenario, 128, {})
    # With one option each, far fewer cases are priced.
    only = {
        name: menu(control.label, {control.text(): control.value}, control.value)
        for name, control in panel.controls.items()
        if name in ("model", "security")
    }
    panel.in_browser = partial(ranking_in_browser, advisor, vote, {**panel.controls, **only})
    recipe = Recipe(panel.notebook, {"place": place.code}, advisor.source)
    return live_html(panel, recipe, name="calculator", only=_SHOWN)
