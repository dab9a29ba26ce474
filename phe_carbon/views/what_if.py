"""The what-if panel: a workload and a site in, the advisor's ranking out."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import pandas as pd

import carbon_model as cm
from carbon_model.paper import SCOPE3_RATIO
from phe_carbon.advisor.ranking import NOT_TIMED, ONLY_BATCHED, Advisor
from phe_carbon.advisor.workload import COUNTS, NEEDS, Workload
from phe_carbon.views.controls import count_slider, main_sliders, menu, slider, tick_box
from phe_carbon.views.panel import Answer, Panel, State
from phe_carbon.views.parameters import MODEL_LABELS
from phe_carbon.views.tables import number
from phe_carbon.views.theme import display_name

OWN_FIGURES = "Your own figures"
_SITE = ("grid_g_per_kwh", "pue", "renewable_share")
_HEADINGS = {
    "cpu_seconds": "CPU time (s)",
    "megabytes": "size (MB)",
    "energy_wh": "energy (Wh)",
    "grams": "g CO₂e",
    "low_g": "95% from",
    "high_g": "95% to",
    "chance_cheapest": "chance of being cheapest",
}


def what_if_panel(
    advisor: Advisor,
    job: Workload,
    place: cm.Place,
    scenario: cm.Scenario,
    security: int,
    power_scopes: Mapping[str, float],
) -> Panel:
    model_watts = {
        model: cm.Scenario(scenario.site, model, cpu=advisor.cpu).power_w for model in MODEL_LABELS
    }
    places = sorted(
        cm.all_places(),
        key=lambda p: (
            p.kind != "hypothetical",
            p.kind == "country",
            p.label * (p.kind == "country"),
        ),
    )
    presets = {OWN_FIGURES: OWN_FIGURES} | {each.label: each for each in [*places, place]}
    controls = {
        "place": menu("Preset", presets, place if place.site == scenario.site else OWN_FIGURES),
        "model": menu(
            "Model", {label: name for name, label in MODEL_LABELS.items()}, scenario.model
        ),
        **main_sliders(
            scenario.site, scenario.power_w, {"one vCPU": model_watts["sci"], **power_scopes}
        ),
        "renewable_share": slider(
            "renewable_share", "Renewable share", scenario.site.renewable_share, 0, 1, 0.05
        ),
        "scope3_ratio": slider("scope3_ratio", "Scope 3 ratio", scenario.scope3_ratio, 0, 1, 0.05),
        "security": menu(
            "Security, bits",
            {str(bits): bits for bits in sorted({80, 112, 128, 192, security})},
            security,
        ),
        **{name: count_slider(name, name.capitalize(), getattr(job, name)) for name in COUNTS},
        "senders": count_slider("senders", "Senders", job.senders),
        "transfers": slider("transfers", "Transfers", job.transfers, 0, 10, 1),
        "stored_days": count_slider("stored_days", "Stored days", job.stored_days, 3),
        "value_bits": slider("value_bits", "Bits in a value", job.value_bits, 1, 128, 1),
        "need": menu("The job needs", {need: need for need in NEEDS}, job.need),
        "batched": tick_box("Values may be packed together", job.batched),
        "approximate": tick_box("An approximate sum will do", job.approximate),
    }

    def follow(state: State, changes: State) -> State:
        """A preset is a site's three figures, and holds only while they do."""
        if isinstance(changes.get("place"), cm.Place):
            return state | changes | vars(changes["place"].site) | {"grid_from": changes["place"]}
        if "model" in changes and state["watts"] == model_watts[state["model"]]:
            changes = changes | {"watts": model_watts[changes["model"]]}
        if any(changes.get(name, state[name]) != state[name] for name in _SITE):
            changes = changes | {"place": OWN_FIGURES}
        return state | changes

    def compute(grid_from: cm.Place = place, **state: Any) -> Answer:
        return _answer(advisor, grid_from, state)

    return Panel("The safe choices for this job (modelled)", controls, compute, follow)


def _answer(advisor: Advisor, grid_from: cm.Place, state: State) -> Answer:
    site, model = cm.Site(**{name: state[name] for name in _SITE}), state["model"]
    # SCI prices the hardware directly, so it has no Scope 3 ratio.
    ratio = SCOPE3_RATIO if model == "sci" else state["scope3_ratio"]
    scenario = cm.Scenario(site, model, None, ratio, cpu=advisor.cpu)
    if state["watts"] != scenario.power_w:
        scenario = replace(scenario, watts=state["watts"])
    job = Workload(**{field.name: state[field.name] for field in fields(Workload)})
    advice = advisor.advise(job, scenario, state["security"])
    safe, objections = advice[advice["objection"] == ""], advice["objection"]
    untimed = objections.index[objections.str.startswith(NOT_TIMED)]

    table = advice.assign(megabytes=advice["bytes"] / 1e6)[list(_HEADINGS)]
    table = table.where(objections == "", axis=0).rename(columns=_HEADINGS)
    table["decided by"] = advice["decided_by"]
    table["ruled out"] = objections
    beside_the_point = (
        ("cannot do",) if job.batched or job.approximate else ("cannot do", ONLY_BATCHED)
    )
    findings: dict[str, Any] = {"best": "unknown" if len(untimed) else "none"}
    if len(safe):
        findings = {"best": safe.index[0], **safe.iloc[0][["grams", "low_g", "high_g"]]}
    if len(untimed):
        findings["not_timed"] = ", ".join(untimed)

    headline = _verdict(safe, untimed, scenario)
    if len(safe) and not (job.transfers or job.stored_days):
        headline += " Nothing is sent or stored: set Transfers and Stored days to add that."
    if len(safe) and job.senders:
        headline += " Starting Python for each sender is not counted."
    if caveat := next(filter(None, safe["caveat"]), ""):
        headline += f" {caveat}"
    if site.grid_g_per_kwh == grid_from.site.grid_g_per_kwh:
        year = grid_from.year or "year not stated"
        headline += (
            f" Grid figure: {grid_from.name}; {grid_from.source}, {grid_from.basis}, {year}."
        )
    return Answer(
        headline,
        table[~objections.str.startswith(beside_the_point)],
        safe["grams"],
        "g CO₂e, with 95% interval",
        safe["low_g"],
        safe["high_g"],
        findings | {"model_used": model},
        unused=("scope3_ratio",) * (model == "sci"),
    )


def _verdict(safe: pd.DataFrame, untimed: pd.Index, scenario: cm.Scenario) -> str:
    if safe.empty and len(untimed):
        return "No answer: the schemes that might do this job lack timings. The table says which."
    if safe.empty:
        return "No scheme can do this job safely."
    best = safe.iloc[0]
    grams, low, high = map(number, best[["grams", "low_g", "high_g"]])
    among = " of those timed" if len(untimed) else ""
    verdict = (
        f"{display_name(best.name)} is the cheapest safe choice{among}: "
        f"{grams} g CO₂e (95%: {low} to {high}), modelled by {scenario.description}."
    )
    if best["decided_by"]:
        verdict += f" It beats {display_name(safe.index[1])} mostly on {best['decided_by']}."
    if len(untimed):
        verdict += f" Not timed, and perhaps cheaper: {'; '.join(map(display_name, untimed))}."
    result = scenario.evaluate(best["cpu_seconds"])
    if isinstance(result, cm.Sci) and scenario.site.renewable_share:
        verdict += (
            " Renewable contracts are not in SCI's total; with them, market-based Scope 2 is "
            f"{number(result.market_based_g)} g."
        )
    return verdict
