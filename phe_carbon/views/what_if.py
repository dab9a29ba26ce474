"""The what-if panel: a workload and a site in, the advisor's ranking out."""

from collections.abc import Mapping
from typing import Any

import carbon_model as cm
from carbon_model.scenario import MODELS
from phe_carbon.analysis.advisor import Advisor
from phe_carbon.analysis.workload import NEEDS, Workload
from phe_carbon.views.panel import (
    Answer,
    Panel,
    choice_slider,
    count_slider,
    main_sliders,
    menu,
    slider,
    tick_box,
)
from phe_carbon.views.tables import number
from phe_carbon.views.theme import display_name

_COUNTS = ("keys", "encryptions", "operations", "decryptions")
_HEADINGS = {
    "cpu_seconds": "CPU time (s)",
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
    model_watts = {model: cm.Scenario(scenario.site, model).power_w for model in MODELS}
    places = sorted(
        cm.all_places(),
        key=lambda p: (
            p.kind != "hypothetical",
            p.kind == "country",
            p.label * (p.kind == "country"),
        ),
    )
    controls = {
        "place": menu("Preset", {each.label: each for each in places}, place),
        "model": menu(
            "Model", {"SCI (ISO/IEC 21031)": "sci", "the paper's": "paper"}, scenario.model
        ),
        **main_sliders(
            scenario.site, scenario.power_w, {"one vCPU": model_watts["sci"], **power_scopes}
        ),
        "renewable_share": slider("Renewable share", scenario.site.renewable_share, 0, 1, 0.05),
        "scope3_ratio": slider("Scope 3 ratio", scenario.scope3_ratio, 0, 1, 0.05),
        "security": choice_slider(
            "Security, bits",
            {str(bits): bits for bits in sorted({80, 112, 128, 192, security})},
            security,
        ),
        **{name: count_slider(name.capitalize(), getattr(job, name)) for name in _COUNTS},
        "value_bits": slider("Bits in a value", job.value_bits, 1, 128, 1),
        "need": menu("The job needs", {need: need for need in NEEDS}, job.need),
        "batched": tick_box("One party encrypts the values together", job.batched),
        "approximate": tick_box("An approximate sum will do", job.approximate),
    }

    def compute(
        place: cm.Place,
        model: str,
        pue: float,
        grid_g_per_kwh: float,
        watts: float,
        renewable_share: float,
        scope3_ratio: float,
        security: int,
        **workload: Any,
    ) -> Answer:
        now = cm.Scenario(cm.Site(grid_g_per_kwh, pue, renewable_share), model, watts, scope3_ratio)
        advice = advisor.advise(Workload(**workload), now, security)
        safe, objections = advice[advice["objection"] == ""], advice["objection"]
        table = advice[list(_HEADINGS)].where(objections == "", axis=0).rename(columns=_HEADINGS)
        table["ruled out"] = objections
        relevant = ~objections.str.startswith(("cannot do", "measured only"))
        headline = "No scheme can do this job safely."
        if len(safe):
            best = safe.iloc[0]
            grams, low, high = map(number, best[["grams", "low_g", "high_g"]])
            headline = (
                f"{display_name(best.name)} is the cheapest safe choice: {grams} g CO₂e "
                f"(95%: {low} to {high}), modelled by the {model} model."
            )
        if now.site == place.site:
            headline += (
                f" Grid figure: {place.source}, {place.basis}, {place.year or 'year not stated'}."
            )
        return Answer(
            headline,
            table[relevant],
            safe["grams"],
            "g CO₂e, with 95% interval",
            safe["low_g"],
            safe["high_g"],
        )

    def follow_model(change: Any) -> None:
        # SCI is location-based and prices hardware directly, so these two do not apply to it.
        for name in ("renewable_share", "scope3_ratio"):
            controls[name].disabled = controls["model"].value == "sci"
        if change:
            controls["watts"].value = model_watts[change["new"]]

    panel = Panel("The safe choices for this job (modelled)", controls, compute)
    follow_model(None)
    controls["model"].observe(follow_model, "value")
    controls["place"].observe(
        lambda change: panel.set(
            **vars(change["new"].site), model=cm.Scenario.default_model(change["new"])
        ),
        "value",
    )
    return panel
