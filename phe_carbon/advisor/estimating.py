"""What one scheme's job emits at one place, and which safe choices would emit less."""

import dataclasses
from typing import Any

import pandas as pd

import carbon_model as cm
import phe
from phe.math.lanes import FEWEST_ELEMENTS
from phe.math.lanes.paths import IFMA, PORTABLE
from phe_carbon.advisor.engine import REPAYING_SECONDS, WITHOUT_ENGINE
from phe_carbon.advisor.lattice import LATTICES
from phe_carbon.advisor.layout import Layout
from phe_carbon.advisor.protocols import majority
from phe_carbon.advisor.ranking import (
    NOT_TIMED,
    PACKED_SUFFIX,
    Option,
    Priced,
    advisor_for,
    choices,
    is_clearly_cheaper,
)
from phe_carbon.advisor.timings import COLD_USES
from phe_carbon.advisor.workload import Workload
from phe_carbon.results.intervals import TOO_CLOSE

_CLEANER_PLACES = 3

_ELSEWHERE = {
    IFMA.name: "AVX-512 IFMA instructions. Without them it can take several times as long",
    PORTABLE.name: "AVX2 instructions. With AVX-512 IFMA it can be several times as quick, and on "
    "a Mac or ARM it lacks the vector engine",
}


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
    """The time, bytes, energy and carbon of a job under one scheme, and what would be cheaper.

    The answer is plain data, ready for JSON. `settings` go to `carbon_model.Scenario`.
    """
    scheme = scheme.lower() if scheme.lower() in choices() else phe.scheme_name(scheme)
    job = _as_done_by(scheme, job)
    found = cm.find_place(place)
    own_figures = {"pue": pue, "renewable_share": renewable_share}
    site = found.site.replacing(**own_figures)
    advisor = advisor_for(results)
    scenario = cm.Scenario(site, model or "sci", cpu=advisor.cpu, **settings)
    options = {option.scheme: option for option in advisor.options(job, security)}
    _, chosen, objection = _as_run(scheme, options, scenario)
    if chosen is None:
        raise ValueError(f"{scheme} cannot be estimated for this job: {objection}")

    draws, grams = chosen.gram_draws(scenario), chosen.grams(scenario)
    safe = [option.priced for option in options.values() if option.priced and not option.objection]
    safe.sort(key=lambda priced: priced.grams(scenario))
    cheaper = [
        {
            "scheme": other.choice,
            "grams": other.grams(scenario),
            "probability_cheaper": cm.probability_lower(other.gram_draws(scenario), draws),
            "verdict": "cheaper"
            if is_clearly_cheaper(other.gram_draws(scenario), draws)
            else TOO_CLOSE,
            "decided_by": other.saves_most_on(chosen, scenario),
        }
        for other in safe
        if other.grams(scenario) < grams
    ]
    causes = chosen.causes_g(scenario)
    return {
        "scheme": scheme,
        "priced_as": chosen.choice,
        "packed": chosen.choice not in phe.SCHEMES,
        "security": security,
        "workload": dataclasses.asdict(job),
        "kind": "modelled from measured timings",
        "model": scenario.model,
        "model_description": scenario.description,
        "timings_measured_on": [advisor.cpu],
        "machine": advisor.machine,
        "source": advisor.source,
        "engine": chosen.engine,
        "place": _describe(found, site),
        "watts": scenario.power_w,
        "cpu_seconds": chosen.cost.seconds,
        "interval_95_seconds": list(chosen.cost.interval_95),
        "steps_seconds": chosen.cost.steps,
        "bytes": chosen.size.total,
        "ciphertext_bytes": round(chosen.size.ciphertexts),
        "key_bytes": round(chosen.size.keys),
        **{name: round(amount) for name, amount in vars(chosen.size.data).items()},
        "energy_wh": chosen.energy_wh(scenario),
        "grams": grams,
        "interval_95_g": list(cm.interval(draws)),
        "lines_g": chosen.lines_g(scenario),
        "largest_line": max(causes, key=causes.__getitem__),
        "warning": objection,
        "notes": _notes(job, chosen, safe),
        "cheaper_safe_choices": cheaper,
        "safe_choices": [priced.choice for priced in safe],
        "not_compared": {
            option.scheme: option.objection
            for option in options.values()
            if option.objection.startswith(NOT_TIMED)
        },
        "cleaner_places": _cleaner_places(found, own_figures, scenario, chosen),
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


def _as_run(scheme: str, options: dict[str, Option], scenario: cm.Scenario) -> Option:
    """Whoever holds a batch packs it, if the scheme can and that is cheaper."""
    ways = (options.get(name) for name in (scheme, scheme + PACKED_SUFFIX))
    grams = {way.scheme: way.priced.grams(scenario) for way in ways if way and way.priced}
    return options[min(grams, key=grams.__getitem__, default=scheme)]


def _notes(job: Workload, chosen: Priced, safe: list[Priced]) -> list[str]:
    """What the figures leave out."""
    notes = []
    if not (job.transfers or job.stored_days):
        notes.append(
            "Nothing is sent or stored in this estimate, and those often emit more than the "
            "computing. Add --transfers and --stored-days, and --senders if others encrypt."
        )
    elif not job.transfers:
        notes.append("Nothing is sent in this estimate; --transfers adds the network.")
    elif not job.stored_days:
        notes.append("Nothing is stored in this estimate; --stored-days adds storage.")
    if job.verified and job.trustees:
        notes.append(
            f"The server and each of {majority(job.trustees)} trustees verify every ballot. "
            "Auditors who do so again are not counted."
        )
    if job.senders:
        timed, note = chosen.timed, "Each sender loads the key, but starting Python is not counted."
        if "start_sender" in timed.seconds:
            counted = timed.at("load_key") + timed.at("first_encrypt", COLD_USES)
            each = max(0, timed.at("start_sender") - counted)
            note += f" A new process for each would add about {each * job.senders:,.1f} s in all."
        notes.append(note)
    if chosen.engine:
        notes.append(
            f"This job uses the timed processor's {_ELSEWHERE[chosen.engine]}. The interval does "
            "not cover that. `phe-carbon survey` times your machine, for --results."
        )
    if _lacks_engine_timings(job, chosen):
        notes.append(
            "These results have no timings of the vector engine for this scheme and level, so this "
            "is the time on gmpy2 alone. Where the engine runs, long arrays take far less."
        )
    if chosen.timed.caveat:
        notes.append(chosen.timed.caveat)
    elif coarse := [priced for priced in safe if priced.timed.caveat]:
        notes.append(f"For {', '.join(p.choice for p in coarse)}: {coarse[0].timed.caveat}")
    return notes


def _lacks_engine_timings(job: Workload, chosen: Priced) -> bool:
    """For a job that might start it."""
    if chosen.timed.engine or chosen.choice in (*LATTICES, *WITHOUT_ENGINE):
        return False
    layout, working = Layout.of(job), chosen.cost.seconds - chosen.cost.steps["making keys"]
    return layout.rows * layout.columns >= FEWEST_ELEMENTS and working > REPAYING_SECONDS


def _describe(place: cm.Place, site: cm.Site) -> dict[str, Any]:
    facts = {
        name: getattr(place, name) for name in ("code", "name", "label", "basis", "source", "year")
    }
    return facts | dataclasses.asdict(site)


def _cleaner_places(
    here: cm.Place,
    own_figures: dict[str, float | None],
    scenario: cm.Scenario,
    chosen: Priced,
) -> list[dict[str, Any]]:
    """Among the same provider's regions on the same basis, with the user's figures at each."""

    def grams(place: cm.Place) -> float:
        site = place.site.replacing(**own_figures)
        return chosen.grams(dataclasses.replace(scenario, site=site))

    own = grams(here)
    peers = [
        (grams(each), each.label)
        for each in cm.all_places()
        if each.kind == here.kind != "country" and each.basis == here.basis
    ]
    cleaner = sorted(pair for pair in peers if pair[0] < own)[:_CLEANER_PLACES]
    return [{"place": label, "grams": value} for value, label in cleaner]
