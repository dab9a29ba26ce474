"""What one scheme's job emits at one place, and which safe choices would emit less."""

import dataclasses
from typing import Any

import pandas as pd

import carbon_model as cm
import phe
from phe_carbon.analysis.advisor import CHOICES, Advisor, committed_advisor, gram_draws
from phe_carbon.analysis.sources import committed_run
from phe_carbon.analysis.workload import Workload

_CLEANER_PLACES = 3


def estimate(
    scheme: str,
    job: Workload,
    place: str,
    *,
    security: int = 128,
    model: str | None = None,
    pue: float | None = None,
    renewable_share: float | None = None,
    results: pd.DataFrame | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Plain data, ready for JSON. `settings` go to `carbon_model.Scenario`."""
    scheme = scheme.lower() if scheme.lower() in CHOICES else phe.scheme_name(scheme)
    if scheme in phe.SCHEMES:
        job = dataclasses.replace(job, need=phe.SCHEMES[scheme].operation.name.lower())
    else:
        job = dataclasses.replace(job, need="addition", batched=True)
    found = cm.find_place(place)
    site = found.site.replacing(pue=pue, renewable_share=renewable_share)
    scenario = cm.Scenario(site, model or cm.Scenario.default_model(found), **settings)
    advisor = committed_advisor() if results is None else Advisor(results)
    options = {option.scheme: option for option in advisor.options(job, security)}
    chosen = options[scheme]
    if chosen.cost is None:
        raise ValueError(f"{scheme} cannot be estimated for this job: {chosen.objection}")

    seconds, _, utilization = chosen.cost
    draws, grams = gram_draws(chosen, scenario), scenario.grams(seconds, utilization)
    safe = {
        name: scenario.grams(cost.seconds, cost.utilization)
        for name, cost, objection in options.values()
        if cost and not objection
    }
    ranked = sorted(safe, key=safe.__getitem__)
    cheaper = [
        {
            "scheme": name,
            "grams": safe[name],
            "probability_cheaper": cm.probability_lower(gram_draws(options[name], scenario), draws),
        }
        for name in ranked
        if safe[name] < grams
    ]
    timed = (committed_run("phe") if results is None else results).query("status == 'ok'")
    return {
        "scheme": scheme,
        "security": security,
        "workload": dataclasses.asdict(job),
        "kind": "modelled from measured timings",
        "model": scenario.model,
        "timings_measured_on": sorted(set(timed["cpu"])),
        "place": _describe(found, site),
        "watts": scenario.power_w,
        "cpu_seconds": seconds,
        "energy_wh": scenario.energy_wh(seconds, utilization),
        "grams": grams,
        "interval_95_g": list(cm.interval(draws)),
        "lines_g": _lines(scenario.evaluate(seconds, utilization)),
        "warning": chosen.objection,
        "cheaper_safe_choices": cheaper,
        "safe_choices": ranked,
        "cleaner_places": _cleaner_places(found, scenario, seconds, utilization),
    }


def _describe(place: cm.Place, site: cm.Site) -> dict[str, Any]:
    facts = {name: getattr(place, name) for name in ("code", "name", "basis", "source", "year")}
    return facts | dataclasses.asdict(site)


def _lines(result: cm.Footprint | cm.Sci) -> dict[str, float]:
    if isinstance(result, cm.Sci):
        return {
            "scope2_location_based": result.operational_g,
            "idle_accelerator": result.accelerator_g,
            "embodied": result.embodied_g,
            "scope2_market_based_not_in_total": result.market_based_g,
        }
    return {
        "scope1": result.scope1_mg / 1000,
        "scope2_market_based": result.scope2_mg / 1000,
        "scope3": result.scope3_mg / 1000,
        "scope2_location_based_not_in_total": result.scope2_location_mg / 1000,
    }


def _cleaner_places(
    here: cm.Place, scenario: cm.Scenario, seconds: float, utilization: float
) -> list[dict[str, Any]]:
    """Among the same provider's regions, whose figures share a basis."""

    def grams(place: cm.Place) -> float:
        return dataclasses.replace(scenario, site=place.site).grams(seconds, utilization)

    own = grams(here)
    peers = [
        (grams(each), each.label) for each in cm.all_places() if each.kind == here.kind != "country"
    ]
    cleaner = sorted(pair for pair in peers if pair[0] < own)[:_CLEANER_PLACES]
    return [{"place": label, "grams": value} for value, label in cleaner]
