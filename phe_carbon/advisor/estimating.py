"""What one scheme's job emits at one place, and which safe choices would emit less."""

import dataclasses
from typing import Any

import pandas as pd

import carbon_model as cm
import phe
from phe_carbon.advisor.ranking import (
    CHOICES,
    NOT_TIMED,
    PACKED,
    Advisor,
    Option,
    committed_advisor,
    gram_draws,
)
from phe_carbon.advisor.workload import Workload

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
    """The time, energy and carbon of a job under one scheme, and what would be cheaper.

    The answer is plain data, ready for JSON. `settings` go to `carbon_model.Scenario`.
    """
    scheme = scheme.lower() if scheme.lower() in CHOICES else phe.scheme_name(scheme)
    job = _as_done_by(scheme, job)
    found = cm.find_place(place)
    own_figures = {"pue": pue, "renewable_share": renewable_share}
    site = found.site.replacing(**own_figures)
    scenario = cm.Scenario(site, model or "sci", **settings)
    advisor = committed_advisor() if results is None else Advisor(results)
    options = {option.scheme: option for option in advisor.options(job, security)}
    chosen = _as_run(scheme, job, options)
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
    return {
        "scheme": scheme,
        "packed": chosen.scheme not in phe.SCHEMES,
        "security": security,
        "workload": dataclasses.asdict(job),
        "kind": "modelled from measured timings",
        "model": scenario.model,
        "timings_measured_on": [advisor.cpu],
        "machine": advisor.machine,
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
        "not_compared": {
            name: objection
            for name, _, objection in options.values()
            if objection.startswith(NOT_TIMED)
        },
        "cleaner_places": _cleaner_places(found, own_figures, scenario, seconds, utilization),
    }


def _as_done_by(scheme: str, job: Workload) -> Workload:
    """The job with what its scheme implies. A setting that could change nothing is refused."""
    if scheme not in phe.SCHEMES:
        job = dataclasses.replace(job, batched=True)
    elif job.need == "addition":  # the default, which the command cannot change
        job = dataclasses.replace(job, need=phe.SCHEMES[scheme].operation.name.lower())
    if job.batched and job.need != "addition":
        raise ValueError(f"batched applies to sums, and this job is one of {job.need}")
    if job.approximate and not job.batched:
        raise ValueError("approximate allows CKKS, which is timed for batched sums; add batched")
    return job


def _as_run(scheme: str, job: Workload, options: dict[str, Option]) -> Option:
    """Whoever holds a batch packs it, if the scheme can."""
    unpacked = options[scheme]
    if not job.batched or scheme not in phe.SCHEMES or phe.SCHEMES[scheme].searches:
        return unpacked
    packed = options[PACKED]
    if scheme == "paillier" and packed.cost:
        return unpacked if unpacked.cost and unpacked.cost < packed.cost else packed
    reason = packed.objection if scheme == "paillier" else "only Paillier, BFV and CKKS are timed"
    raise ValueError(
        f"a batch would be packed, but packed {scheme} cannot be estimated for this job: {reason}. "
        "Without batched, it is priced at one ciphertext for each value, and BFV and CKKS are "
        "left out"
    )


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
    here: cm.Place,
    own_figures: dict[str, float | None],
    scenario: cm.Scenario,
    seconds: float,
    utilization: float,
) -> list[dict[str, Any]]:
    """Among the same provider's regions on the same basis, with the user's figures at each."""

    def grams(place: cm.Place) -> float:
        site = place.site.replacing(**own_figures)
        return dataclasses.replace(scenario, site=site).grams(seconds, utilization)

    own = grams(here)
    peers = [
        (grams(each), each.label)
        for each in cm.all_places()
        if each.kind == here.kind != "country" and each.basis == here.basis
    ]
    cleaner = sorted(pair for pair in peers if pair[0] < own)[:_CLEANER_PLACES]
    return [{"place": label, "grams": value} for value, label in cleaner]
