"""Sliders around a table and a bar chart."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import ipywidgets
import pandas as pd
import plotly.graph_objects as go

from carbon_model import Site
from phe_carbon.bench.machine import in_colab
from phe_carbon.views.charts import bar_chart, bar_trace
from phe_carbon.views.tables import to_html

LAYOUT = {"style": {"description_width": "130px"}, "layout": {"width": "500px"}}


class Answer(NamedTuple):
    headline: str
    table: pd.DataFrame
    bars: pd.Series
    axis: str
    low: pd.Series | None = None
    high: pd.Series | None = None


class Panel:
    """`compute` takes each control's value by name."""

    def __init__(
        self, title: str, controls: Mapping[str, Any], compute: Callable[..., Answer]
    ) -> None:
        self.title, self.controls, self._compute = title, controls, compute
        self._paused = False
        self._values = {name: control.value for name, control in controls.items()}
        self.answer = self._compute(**self._values)
        self.text = ipywidgets.HTML(self.html())
        # Colab leaves plotly blank inside widgets, so there the table stands alone.
        self.chart = None if in_colab() else go.FigureWidget(self.figure())
        for name, control in controls.items():
            control.observe(partial(self._moved, name), "value")
        row = ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = ipywidgets.VBox(
            [row, self.text, *([] if self.chart is None else [self.chart])]
        )

    def _moved(self, name: str, change: Any) -> None:
        # The browser snaps a preset such as 5.48 to the slider's step. That is no move.
        step = getattr(change["owner"], "step", None)
        if not self._paused and step and abs(change["new"] - self._values[name]) <= 0.5001 * step:
            return
        self._values[name] = change["new"]
        self._refresh()

    def html(self) -> str:
        headline = html.escape(self.answer.headline)
        return (
            f'<p class="phe-headline" style="line-height:1.5"><b>{headline}</b></p>'
            f"{to_html(self.answer.table)}"
        )

    def figure(self) -> go.Figure:
        answer = self.answer
        return bar_chart(answer.bars, answer.axis, self.title, answer.low, answer.high)

    def set(self, **values: Any) -> None:
        """Move several controls, and answer once."""
        self._paused = True
        try:
            for name, value in values.items():
                self.controls[name].value = self._values[name] = value
        finally:
            self._paused = False
        self._refresh()

    def _refresh(self) -> None:
        if self._paused:
            return
        self.answer = answer = self._compute(**self._values)
        self.text.value = self.html()
        if self.chart is not None:
            with self.chart.batch_update():
                self.chart.data[0].update(
                    bar_trace(answer.bars, answer.low, answer.high), overwrite=True
                )


def slider(label: str, value: float, low: float, high: float, step: float) -> Any:
    """Its range widens to take in `value`, which would otherwise be clipped without a word."""
    digits = ",.0f" if step >= 1 else ".2f"
    return ipywidgets.FloatSlider(
        value,
        min=min(low, value),
        max=max(high, value),
        step=step,
        description=label,
        readout_format=digits,
        **LAYOUT,
    )


def count_slider(label: str, value: float, highest_power: int = 9) -> Any:
    steps = {0, value} | {
        digit * 10**power for power in range(highest_power + 1) for digit in (1, 2, 5)
    }
    return choice_slider(label, {f"{step:,.0f}": step for step in sorted(steps)}, value)


def choice_slider(label: str, options: Mapping[str, Any], value: Any) -> Any:
    return ipywidgets.SelectionSlider(
        options=list(options.items()), value=value, description=label, **LAYOUT
    )


def menu(label: str, options: Mapping[str, Any], value: Any) -> Any:
    return ipywidgets.Dropdown(
        options=list(options.items()), value=value, description=label, **LAYOUT
    )


def tick_box(label: str, value: bool) -> Any:
    return ipywidgets.Checkbox(value, description=label, **LAYOUT)


def main_sliders(site: Site, watts: float, power_scopes: Mapping[str, float]) -> dict[str, Any]:
    """PUE, grid intensity and power scope, as every notebook has them."""
    scopes = dict(power_scopes) | ({} if watts in power_scopes.values() else {"own": watts})
    ordered = sorted(scopes.items(), key=lambda pair: pair[1])
    power = choice_slider(
        "Power scope", {f"{value:.3g} W {name}": value for name, value in ordered}, watts
    )
    return {
        "pue": slider("PUE", site.pue, 1, 2.5, 0.01),
        "grid_g_per_kwh": slider("Grid, g CO₂e/kWh", site.grid_g_per_kwh, 0, 1500, 1),
        "watts": power,
    }
