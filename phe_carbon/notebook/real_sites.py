"""Real places and hourly grids, in the shapes that their charts take."""

import calendar

import pandas as pd

import carbon_model as cm
from carbon_model.reference import FOLDER


def places_table(scenario: cm.Scenario, seconds: float) -> pd.DataFrame:
    """Every place by its code, with the `grams` that a job would emit there."""
    places = pd.DataFrame(
        vars(place) | vars(place.site) | {"label": place.label} for place in cm.all_places()
    ).set_index("code")
    grams = scenario.grams(seconds, grid_g_per_kwh=places["grid_g_per_kwh"], pue=places["pue"])
    return places.assign(grams=grams)


def two_models(seconds: float, site: cm.Site, sci_w: float, paper_w: float) -> pd.DataFrame:
    """One job's grams, line by line, by SCI and by the paper's model."""
    sci = cm.cloud_footprint(seconds, site, watts_per_vcpu=sci_w)
    paper = cm.footprint(seconds, paper_w, site=site)
    lines = {
        "Scope 1": (None, paper.scope1_mg / 1000),
        "Scope 2, location-based": (sci.location_based_g, paper.scope2_location_mg / 1000),
        "Scope 2, market-based": (sci.market_based_g, paper.scope2_mg / 1000),
        "Scope 3, or embodied": (sci.embodied_g, paper.scope3_mg / 1000),
        "Total, with the model's own Scope 2": (sci.total_g, paper.total_mg / 1000),
    }
    columns = [f"SCI at {sci_w:g} W (g)", f"The paper at {paper_w:g} W (g)"]
    return pd.DataFrame.from_dict(lines, orient="index", columns=columns).rename_axis("Line")


def typical_week() -> pd.Series:
    """Germany's mean g/kWh for each hour of the week in 2024, as `read_grid` would give it."""
    week = pd.read_csv(FOLDER / "germany-typical-week.csv")["direct_g_per_kwh"]
    monday = "2024-01-01"
    grid = week.set_axis(pd.date_range(monday, periods=len(week), freq="h", tz="UTC"))
    grid.attrs = {"basis": "direct", "signal": "average"}
    return grid


def by_hour_and_day(grid: pd.Series) -> pd.DataFrame:
    """A grid's mean, with a row for each day of the week and a column for each hour."""
    means = grid.groupby([grid.index.day_of_week, grid.index.hour]).mean().unstack()
    return means.rename(index=dict(enumerate(calendar.day_name)))
