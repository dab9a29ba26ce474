"""The advisor's ranking in words and columns. The browser runs these same functions."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import carbon_model as cm
from carbon_model.paper import SCOPE3_RATIO
from phe_carbon.advisor.ranking import ONLY_BATCHED
from phe_carbon.advisor.workload import Workload
from phe_carbon.views.tables import number

SITE = ("grid_g_per_kwh", "pue", "renewable_share")
AXIS = "g CO₂e, with 95% interval"
HEADINGS = {
    "scheme": "Scheme",
    "grams": "g CO₂e",
    "low_g": "95% from",
    "high_g": "95% to",
    "chance_cheapest": "Chance of being cheapest",
    "cpu_seconds": "CPU time (s)",
    "megabytes": "Size (MB)",
    "energy_wh": "Energy (Wh)",
    "decided_by": "Decided by",
    "objection": "Ruled out",
}


class Facts(NamedTuple):
    """Schemes are named as pages show them. Empty text means that there is none."""

    untimed: str
    transfers: float
    stored_days: float
    senders: float
    best: str = ""
    grams: float = 0
    low_g: float = 0
    high_g: float = 0
    contracts_g: str = ""  # market-based Scope 2, where the total leaves it out
    model: str = ""  # the scenario's description
    runner_up: str = ""
    decided_by: str = ""
    too_close: str = ""  # the others that could be first
    caveat: str = ""


def scenario_of(cpu: str, model: str, state: Mapping[str, Any]) -> cm.Scenario:
    # SCI prices the hardware directly, so it has no Scope 3 ratio.
    ratio = SCOPE3_RATIO if model == "sci" else state["scope3_ratio"]
    scenario = cm.Scenario(cm.Site(*(state[name] for name in SITE)), model, None, ratio, cpu=cpu)
    watts = state["watts"]
    return scenario if watts == scenario.power_w else replace(scenario, watts=watts)


def unused_by(model: str) -> tuple[str, ...]:
    return ("scope3_ratio",) * (model == "sci")


def contracts_g(scenario: cm.Scenario, seconds: float) -> str:
    result = scenario.evaluate(seconds)
    if isinstance(result, cm.Sci) and scenario.site.renewable_share:
        return number(result.market_based_g)
    return ""


def is_worth_a_row(objection: str, job: Workload) -> bool:
    """A scheme for another kind of job is beside the point."""
    if objection.startswith(ONLY_BATCHED):
        return job.batched or job.approximate
    return not objection.startswith("cannot do")


def headline(facts: Facts) -> str:
    if not facts.best and facts.untimed:
        return "No answer: the schemes that might do this job lack timings. The table says which."
    if not facts.best:
        return "No scheme can do this job safely."
    grams, low, high = map(number, (facts.grams, facts.low_g, facts.high_g))
    among = " of those timed" if facts.untimed else ""
    tie = f", though too close to call against {facts.too_close}" if facts.too_close else ""
    return (
        f"{facts.best} is the cheapest safe choice{among}{tie}: "
        f"{grams} g CO₂e (95%: {low} to {high}), modelled by {facts.model}."
    )


# Each gives a sentence or nothing. They are apart so that the browser need not be told of every
# combination of them.
REMARKS: tuple[Callable[[Facts], Any], ...] = (
    lambda f: f.runner_up and f"Second is {f.runner_up}, and the gap is mostly {f.decided_by}.",
    lambda f: f.untimed and f"Not timed, and perhaps cheaper: {f.untimed}.",
    lambda f: (
        f.contracts_g
        and "Renewable contracts are not in SCI's total; with them, the processor's market-based "
        f"Scope 2 is {f.contracts_g} g."
    ),
    lambda f: not (f.transfers or f.stored_days) and "Nothing is sent or stored.",
    lambda f: f.senders and "Starting Python for each sender is not counted.",
    lambda f: f.caveat,
)


def remarks(facts: Facts) -> str:
    return " ".join(filter(None, (remark(facts) for remark in REMARKS))) if facts.best else ""
