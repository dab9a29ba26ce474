"""A panel as one piece of HTML, with its controls, its model and its chart inside."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from carbon_model import Place
from phe_carbon.views.controls import Control, NumberControl, PlaceControl, grid_note
from phe_carbon.views.keeping import KEPT_HEADINGS, Recipe
from phe_carbon.views.live.symbols import Code, Symbol, as_javascript, literal
from phe_carbon.views.panel import Answer, BrowserModel, Panel
from phe_carbon.views.parameters import GROUPED_NUMBER, SCENARIO_NUMBERS, power_label
from phe_carbon.views.tables import flattened
from phe_carbon.views.theme import PALETTE, display_name, scheme_colour

MAX_CASES = 1000


def live_html(
    panel: Panel,
    recipe: Recipe,
    *,
    name: str = "sliders",
    address: bool = True,
    only: Collection[str] = (),
) -> str:
    """With `address`, the page's address keeps the scenario. `only` names the controls in sight.

    It is a TypeError if the panel's model cannot be printed as JavaScript.
    """
    controls, model, note = panel.in_browser() if panel.in_browser else _printed(panel)
    described = {
        "title": panel.title,
        "controls": [_control(*each, panel, recipe) for each in controls.items()],
        "start": {each: _start(each, control, panel) for each, control in controls.items()},
        "fixed": recipe.fixed(panel.controls),
        "command": recipe.command,
        "credit": recipe.credit,
        "address": address,
        "shown": list(only or controls),
    }
    folder = jinja2.FileSystemLoader(Path(__file__).parent)
    return (
        jinja2.Environment(loader=folder, autoescape=True)
        .get_template("panel.html")
        .render(
            id=name,
            title=panel.title,
            static=panel.html(),
            panel=literal(described),
            model=model,
            note=f"{note} {recipe.source}".strip(),
            kept_headings=KEPT_HEADINGS,
            table_open=not only,
        )
    )


def nested(controls: Mapping[str, Control], case: Callable[..., Any]) -> dict[str, Any]:
    """`case` for every combination of the controls' options, as panel.js looks it up."""

    def cases(names: list[str], compute: Callable[..., Any]) -> Any:
        if not names:
            return compute()
        values = controls[names[0]].options().values()
        return [cases(names[1:], partial(compute, **{names[0]: value})) for value in values]

    return {"by": list(controls), "cases": cases(list(controls), case)}


def bar(label: Any) -> dict[str, str]:
    return {"label": display_name(label), "colour": scheme_colour(label) or PALETTE[0]}


def _printed(panel: Panel) -> BrowserModel:
    """The scenario's numbers are symbols, and the job's controls are tried at each stop."""
    free = [name for name in panel.controls if name in SCENARIO_NUMBERS]
    stepped = {n: each for n, each in panel.controls.items() if n not in (*free, "place")}
    if (count := math.prod(len(each.options()) for each in stepped.values())) > MAX_CASES:
        raise TypeError(f"its controls have {count:,} combinations, and {MAX_CASES:,} is the limit")

    def case(**chosen: Any) -> Code:
        return as_javascript(lambda **symbols: _plain(panel.compute(**symbols, **chosen)), free)

    return BrowserModel(panel.controls, f"printedModel({literal(nested(stepped, case))})")


def _plain(answer: Answer) -> dict[str, Any]:
    table = flattened(answer.table)
    columns = {"value": answer.bars, "low": answer.low, "high": answer.high}
    bars = pd.DataFrame({name: each for name, each in columns.items() if each is not None})
    return {
        "headline": answer.headline,
        "remarks": answer.remarks,
        "unused": answer.unused,
        "axis": answer.axis,
        "bars": [bar(label) | row.to_dict() for label, row in bars.dropna().iterrows()],
        "headings": list(map(display_name, table.columns)),
        "rows": [list(map(_cell, row)) for row in table.itertuples(index=False)],
    }


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return None
    keeps = isinstance(value, Symbol | Real) or pd.api.types.is_bool(value)
    return value if keeps else display_name(value)


def _start(name: str, control: Control, panel: Panel) -> Any:
    value = panel.start.get(name, control.value)  # a place may be hidden by figures of your own
    return value if name in SCENARIO_NUMBERS else list(control.options().values()).index(value)


def _control(name: str, control: Control, panel: Panel, recipe: Recipe) -> dict[str, Any]:
    described: dict[str, Any] = {"name": name, "label": control.label}
    if isinstance(control, NumberControl) and (rule := SCENARIO_NUMBERS.get(name)):
        scopes = control.named
        return described | {
            "stops": list(control.stops),
            "named": [(value, power_label(value, scopes), each) for each, value in scopes.items()],
            "suffix": " W" * bool(scopes),
            "grouped": GROUPED_NUMBER.pattern,
            **{part: getattr(rule, part) for part in ("low", "high", "unit", "wanted")},
        }
    # Where the notebook has no such control, the model says which parameters it stands for.
    described["options"] = [
        {"text": text, **(_option(name, control, value, recipe) if name in panel.controls else {})}
        for text, value in control.options().items()
    ]
    if isinstance(control, NumberControl):
        described["stops"] = list(range(len(described["options"])))
    return described


def _option(name: str, control: Control, value: Any, recipe: Recipe) -> dict[str, Any]:
    option = {"parameters": recipe.parameters_of(name, control, value)}
    if isinstance(control, PlaceControl) and isinstance(value, Place):
        return option | {"figures": control.figures(value), "note": grid_note(value)}
    return option
