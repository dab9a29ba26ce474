"""Turns CPU seconds or measured joules into grams, the same way for a bill and for a file."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

import carbon_model as cm
from phe_carbon.results.columns import LABELS, MACHINE

if TYPE_CHECKING:
    import pandas as pd

STUDY = "track"
DEFAULT_PLACE = "World"
_OWN_FIGURES = ("model", "watts", "pue")
_LEAST_SECONDS = 1e-9


@lru_cache(maxsize=64, typed=True)
def _place(name: str | float) -> cm.Place:
    return cm.find_place(name)


@dataclass(frozen=True, eq=False)
class Tariff:
    """All that prices a job: a place, and any figures that the user gives in place of its own."""

    place: str | float = DEFAULT_PLACE
    model: str | None = None
    watts: float | None = None
    pue: float | None = None
    grid: pd.Series | None = None
    start: Any = None  # on the grid; by default, when the job began

    @property
    def own_figures(self) -> dict[str, Any]:
        """What a row must remember, to be priced as its bill was."""
        return {n: getattr(self, n) for n in _OWN_FIGURES if getattr(self, n) is not None}

    def check(self, now: Any) -> None:
        """Raises now what pricing would raise after the job."""
        if self.place != DEFAULT_PLACE:
            _place(self.place)
        if self.own_figures:
            self.scenario("")
        if self.grid is not None:
            self._grid_mean(now, 0)
        elif self.start is not None:
            raise ValueError(
                "start says when the job begins on an hourly grid; give a grid, or leave start out"
            )

    def scenario(self, cpu: str) -> cm.Scenario:
        site = _place(self.place).site.replacing(pue=self.pue)
        return cm.Scenario(site, self.model or "sci", self.watts, cpu=cpu)

    def _grid_mean(self, started_at: Any, seconds: float) -> Any:
        start = started_at if self.start is None else self.start
        try:
            return cm.job_emissions(self.grid, start, max(seconds, 1) / 3600, watts=1)
        except ValueError as error:
            hint = "; to price the job as if it began at a time within it, give start"
            raise ValueError(f"{error}{hint * (self.start is None)}") from None

    def described(self) -> str:
        """The place's grid, with the source of its figure."""
        place = _place(self.place)
        if place.kind == "intensity":
            return f"{place.label} ({place.source})"
        source = "; ".join(map(str, filter(None, (place.basis, place.source, place.year))))
        return f"{place.label}, {place.site.grid_g_per_kwh:.4g} g/kWh ({source})"

    def during(self, cpu: str, started_at: Any, seconds: float) -> tuple[cm.Scenario, str]:
        """The scenario of a job at that time, and its site in words."""
        scenario, words = self.scenario(cpu), self.described()
        if self.grid is not None:
            job = self._grid_mean(started_at, seconds)
            site = scenario.site.replacing(grid_g_per_kwh=job.mean_g_per_kwh)
            scenario = replace(scenario, site=site)
            caveat = ", which can compare start times but is no footprint" * (
                job.signal == "marginal"
            )
            words = (
                f"your grid from {job.start:%Y-%m-%d %H:%M} UTC, {job.mean_g_per_kwh:.4g} g/kWh "
                f"(basis: {job.basis}; signal: {job.signal}{caveat})"
            )
        return scenario, f"{words}, PUE {scenario.site.pue:g}"


class Price:
    """A job's grams. A meter's joules, if there are any, replace the model's watts.

    The share of making the hardware follows the CPU time in either case.
    """

    def __init__(
        self, scenario: cm.Scenario, cpu_seconds: float, measured_joules: float | None
    ) -> None:
        self._measured = measured_joules is not None
        if measured_joules is not None:
            cpu_seconds = max(cpu_seconds, _LEAST_SECONDS)
            scenario = replace(scenario, watts=measured_joules / cpu_seconds)
        self._grams, self._scenario = partial(scenario.grams, cpu_seconds), scenario
        self.grams = float(self._grams())

    @property
    def model(self) -> str:
        note = ", which is the meter's joules for each CPU second"
        return self._scenario.description + note * self._measured

    @cached_property
    def interval_95_g(self) -> tuple[float, float]:
        ranges = self._scenario.ranges()
        if self._measured:
            del ranges["watts"]
        return cm.interval(cm.monte_carlo(self._grams, ranges))


def _own_figures(study: str, metrics: str) -> str:
    stated = json.loads(metrics or "{}") if study == STUDY else {}
    return json.dumps({name: stated[name] for name in _OWN_FIGURES if name in stated})


def price_rows(rows: pd.DataFrame, place: str | float) -> pd.DataFrame:
    """For each case, the mean of one repetition. A job that failed has emitted, and has its row.

    Modelled rows are priced from CPU seconds, since older files modelled joules at other watts.
    """
    import pandas as pd

    from phe_carbon.results.intervals import estimates

    rows = rows[rows["cpu_seconds"].notna()]
    if rows.empty:
        raise ValueError("these results hold no times to price")
    measured = rows["joules"].notna() & ~rows["energy_source"].str.match("(?i)modelled|$")
    rows = rows.assign(
        joules=rows["joules"].where(measured),
        priced_from=("measured joules: " + rows["energy_source"]).where(measured, "CPU seconds"),
        figures=list(map(_own_figures, rows["study"], rows["metrics"])),
    )
    by = [*MACHINE, *LABELS, "status", "priced_from", "figures"]
    groups = rows.groupby(by, sort=False, dropna=False)
    timings = estimates(rows, "cpu_seconds", groups.ngroup())
    means = groups.agg(
        n=("status", "size"), cpu_seconds=("cpu_seconds", "mean"), joules=("joules", "mean")
    )
    table = []
    for case, timing in zip(means.reset_index().to_dict("records"), timings, strict=True):
        scenario = Tariff(place, **json.loads(case["figures"])).scenario(case["cpu"])
        seconds, joules = case["cpu_seconds"], None if pd.isna(case["joules"]) else case["joules"]
        price = Price(scenario, seconds, joules)
        low_g, high_g = price.interval_95_g
        # A bill is for the job that ran. A benchmark stands for other runs, whose times differ.
        if case["study"] != STUDY and low_g > 0 and timing.margin > 0:
            below, above = (
                math.exp(math.hypot(math.log(end / price.grams), timing.margin))
                for end in (low_g, high_g)
            )
            low_g, high_g = price.grams / below, price.grams * above
        table.append(
            {name: case[name] for name in ("environment", *LABELS, "status", "n", "cpu_seconds")}
            | {"joules": seconds * scenario.power_w if joules is None else joules}
            | {"priced_from": case["priced_from"], "pue": scenario.site.pue}
            | {"grams": price.grams, "low_g": low_g, "high_g": high_g, "model": price.model}
        )
    return pd.DataFrame(table)
