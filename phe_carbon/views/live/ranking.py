"""The what-if panel for a browser: jobs that the advisor has priced, and the model as JavaScript.

The advisor's seconds and bytes branch at every step, so they travel as a table. All that turns
them into grams and words is printed from Python's own functions. ranking.js only sorts and counts.
"""

import base64
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

import carbon_model as cm
from phe_carbon.advisor.cost import Cost
from phe_carbon.advisor.ranking import NOT_TIMED, Advisor, Option, Priced, choices, seed_of
from phe_carbon.advisor.sizes import Bytes
from phe_carbon.advisor.timings import Steps, Timing
from phe_carbon.advisor.workload import Workload
from phe_carbon.views import advice
from phe_carbon.views.controls import Control
from phe_carbon.views.live.embedding import bar, nested
from phe_carbon.views.live.jobs import job_controls, workload
from phe_carbon.views.live.symbols import Code, as_javascript, literal
from phe_carbon.views.panel import BrowserModel
from phe_carbon.views.parameters import SCENARIO_NUMBERS

_NOTE = (
    "This page holds the jobs and sizes in its menus, worked out in advance. "
    "For any other job, use the what-if notebook or the command phe-carbon estimate."
)
_DATA = tuple(vars(cm.Data()))
_NUMBERS = ("cpu_seconds", "std_seconds", "utilization", "megabytes", *_DATA)
_ANY_QUANTILE = cm.Uniform(0, 1)


def ranking_in_browser(
    advisor: Advisor, own: Workload, controls: Mapping[str, Control]
) -> BrowserModel:
    """`controls` are the notebook's. Those of its job give way to a menu of jobs."""
    of_job, texts = job_controls(own), dict[str, int]()
    of_site = {name: each for name, each in controls.items() if name not in vars(own)}
    drawn: set[str] = set()

    def row(option: Option) -> list[Any]:
        """Texts recur, so a row has their numbers. Only a safe choice is priced."""
        priced = None if option.objection else option.priced
        words = option.scheme, option.objection, priced.timed.caveat if priced else ""
        drawn.update([priced.choice] if priced else [])
        return [texts.setdefault(text, len(texts)) for text in words] + _numbers(priced)

    def case(security: int, **of_workload: Any) -> list[list[Any]]:
        job = workload(**of_workload)
        options = advisor.options(job, security)
        return [row(each) for each in options if advice.is_worth_a_row(each.objection, job)]

    data = {
        "options": nested(of_job | {"security": controls["security"]}, case),
        "workloads": nested(of_job, lambda **chosen: list(asdict(workload(**chosen)).values())),
        "fields": list(vars(own)),
        "numbers": _NUMBERS,
        "texts": list(texts),
        "schemes": {name: bar(name) | {"scores": _scores(name)} for name in sorted(drawn)},
        "names": {name: bar(name)["label"] for name in choices()},
        "models": [_model(advisor.cpu, model) for model in controls["model"].options().values()],
        "notTimed": NOT_TIMED,
        "headings": advice.HEADINGS,
        "axis": advice.AXIS,
        "headline": _wording(advice.headline),
        "remarks": list(map(_wording, advice.REMARKS)),
    }
    return BrowserModel(of_job | of_site, f"rankingModel({literal(data)})", _NOTE)


def _numbers(priced: Priced | None) -> list[float]:
    if not priced:
        return []
    cost, size = priced.cost, priced.size
    exact = cost.seconds, cost.std_seconds, cost.utilization, size.total / 1e6
    return [float(f"{each:.7g}") for each in (*exact, *vars(size.data).values())]


def _packed(draws: np.ndarray) -> str:
    return base64.b64encode(draws.astype("<f4").tobytes()).decode()


def _scores(choice: str) -> str:
    """The draws behind this choice's time in `Priced.gram_draws`."""
    return _packed(cm.monte_carlo(lambda q: ndtri(q), {"q": _ANY_QUANTILE}, seed=seed_of(choice)))


def _wording(say: Callable[[advice.Facts], Any]) -> Code:
    return as_javascript(lambda **facts: say(advice.Facts(**facts)), advice.Facts._fields)


def _model(cpu: str, model: str) -> dict[str, Any]:
    default = cm.Scenario(cm.WORLD_AVERAGE, model, cpu=cpu)
    doubted, given = list(default.ranges()), (*SCENARIO_NUMBERS, *_NUMBERS)
    drawn = ["score", *(f"q_{name}" for name in doubted)]
    quantiles = cm.monte_carlo(lambda **q: list(q.values()), dict.fromkeys(doubted, _ANY_QUANTILE))
    return {
        "watts": default.power_w,
        "unused": advice.unused_by(model),
        "price": as_javascript(partial(_price, cpu, model), given),
        "draw": as_javascript(partial(_draw, cpu, model), [*drawn, *given], in_order=True),
        "quantiles": list(map(_packed, quantiles)),
        "given": given,
    }


def _data(given: Mapping[str, Any]) -> cm.Data:
    return cm.Data(*(given[name] for name in _DATA))


def _price(cpu: str, model: str, **given: Any) -> dict[str, Any]:
    scenario = advice.scenario_of(cpu, model, given)
    cost = Cost(given["cpu_seconds"], given["std_seconds"], given["utilization"], {})
    priced = Priced("", cost, Bytes(0, 0, _data(given)), Steps(Timing(0, 0, 0), {}))
    return {
        "grams": priced.grams(scenario),
        "energy_wh": priced.energy_wh(scenario),
        "causes": priced.causes_g(scenario),
        "contracts_g": advice.contracts_g(scenario, cost.seconds),
        "model": scenario.description,
    }


def _draw(cpu: str, model: str, **given: Any) -> Any:
    scenario = advice.scenario_of(cpu, model, given)
    seconds = cm.Spread(given["cpu_seconds"], given["std_seconds"]).at_scores(given["score"])
    varied = {name: each.ppf(given[f"q_{name}"]) for name, each in scenario.ranges().items()}
    return scenario.grams(seconds, given["utilization"], data=_data(given), **varied)
