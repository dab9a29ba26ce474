"""The what-if panel: a workload and a site in, the advisor's ranking out."""

from collections.abc import Mapping
from dataclasses import fields
from functools import partial
from typing import Any

import pandas as pd

import carbon_model as cm
from phe_carbon.advisor.ranking import NOT_TIMED, Advisor
from phe_carbon.advisor.workload import COUNTS, NEEDS, Workload
from phe_carbon.results.intervals import TOO_CLOSE
from phe_carbon.views import advice
from phe_carbon.views.controls import (
    PlaceControl,
    count_slider,
    main_sliders,
    menu,
    slider,
    tick_box,
)
from phe_carbon.views.live.ranking import ranking_in_browser
from phe_carbon.views.panel import Answer, Panel, State
from phe_carbon.views.parameters import MODEL_LABELS
from phe_carbon.views.theme import display_name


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
    controls = {
        "place": PlaceControl(cm.all_places(), place, advice.SITE),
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
        "verified": tick_box("Senders prove that their values are in range", job.verified),
        "trustees": slider("trustees", "Trustees", job.trustees, 0, 15, 1),
    }

    def follow(before: State, after: State) -> State:
        """Another model brings its own power, unless you have set one."""
        if after["model"] != before["model"] and before["watts"] == model_watts[before["model"]]:
            return after | {"watts": model_watts[after["model"]]}
        return after

    return Panel(
        "The safe choices for this job (modelled)",
        controls,
        partial(_answer, advisor),
        follow,
        notebook="10-what-if",
        in_browser=partial(ranking_in_browser, advisor, job, controls),
    )


def _answer(advisor: Advisor, **state: Any) -> Answer:
    scenario = advice.scenario_of(advisor.cpu, state["model"], state)
    job = Workload(**{field.name: state[field.name] for field in fields(Workload)})
    ranking = advisor.advise(job, scenario, state["security"])
    safe, objections = ranking[ranking["objection"] == ""], ranking["objection"]
    untimed = objections.index[objections.str.startswith(NOT_TIMED)]

    facts = advice.Facts(_listed(untimed), job.transfers, job.stored_days, job.senders)
    findings: dict[str, Any] = {"best": "unknown" if len(untimed) else "none"}
    if len(safe):
        best, others = safe.iloc[0], safe.iloc[1:]
        findings = {"best": best.name, **best[["grams", "low_g", "high_g"]]}
        facts = facts._replace(
            **best[["grams", "low_g", "high_g"]],
            best=display_name(best.name),
            contracts_g=advice.contracts_g(scenario, best["cpu_seconds"]),
            model=scenario.description,
            runner_up=_listed(others.index[:1]),
            decided_by=best["decided_by"],
            too_close=_listed(others.index[others["verdict"] == TOO_CLOSE]),
            caveat=next(filter(None, safe["caveat"]), ""),
        )
    if len(untimed):
        findings["not_timed"] = ", ".join(untimed)

    table = safe.assign(megabytes=safe["bytes"] / 1e6).reindex(ranking.index)
    table = table.assign(objection=objections)[objections.apply(advice.is_worth_a_row, job=job)]
    table = table.reset_index()[list(advice.HEADINGS)].rename(columns=advice.HEADINGS)
    return Answer(
        advice.headline(facts),
        table,
        safe["grams"],
        advice.AXIS,
        safe["low_g"],
        safe["high_g"],
        findings | {"model_used": scenario.model},
        advice.unused_by(scenario.model),
        advice.remarks(facts),
    )


def _listed(schemes: pd.Index) -> str:
    return "; ".join(map(display_name, schemes))
