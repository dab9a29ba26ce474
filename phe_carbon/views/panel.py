"""Controls, a headline, a table and a bar chart, all drawn from one state."""

import asyncio
import html
import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import ipywidgets
import pandas as pd
import plotly.graph_objects as go
import plotly.io

from phe_carbon.results.machine import in_colab
from phe_carbon.views.charts import bar_chart, bar_height, bar_trace
from phe_carbon.views.controls import Control
from phe_carbon.views.executed import PLOTLY_MIME
from phe_carbon.views.tables import to_html

State = dict[str, Any]
_CHART_DELAY_SECONDS = 0.2


class Answer(NamedTuple):
    headline: str
    table: pd.DataFrame
    bars: pd.Series
    axis: str
    low: pd.Series | None = None
    high: pd.Series | None = None
    findings: Mapping[str, Any] = {}  # for the batch summary
    unused: tuple[str, ...] = ()  # controls that have no effect in this state


def figure_bundle(figure: go.Figure) -> dict[str, Any]:
    return {PLOTLY_MIME: json.loads(plotly.io.to_json(figure))}


class Panel:
    """`compute` takes the state by name.

    `follow(state, changes)` gives the next state, where one control moves others.
    """

    def __init__(
        self,
        title: str,
        controls: Mapping[str, Control],
        compute: Callable[..., Answer],
        follow: Callable[[State, State], State] = dict.__or__,
    ) -> None:
        self.controls, self._compute, self._follow = controls, compute, follow
        self.state = {name: control.value for name, control in controls.items()}
        self.answer = answer = compute(**self.state)
        self._blank_chart = figure_bundle(bar_chart(answer.bars, answer.axis, title))[PLOTLY_MIME]
        self.text, self.refusal = ipywidgets.HTML(), ipywidgets.HTML()
        # Colab leaves plotly blank inside widgets, so there the table stands alone. Elsewhere the
        # whole figure is sent each time: a FigureWidget's edits are lost when the page reloads.
        self.chart = None if in_colab() else ipywidgets.Output()
        for name, control in controls.items():
            control.on_request = partial(self._request, name)
        row = ipywidgets.Box(
            [c.widget for c in controls.values()], layout={"flex_flow": "row wrap"}
        )
        self.widget = ipywidgets.VBox(
            [row, self.refusal, self.text, *([] if self.chart is None else [self.chart])]
        )
        self._latest_request: object = None
        self._draw()
        self._draw_chart()

    def html(self) -> str:
        headline = html.escape(self.answer.headline)
        return (
            f'<p class="phe-headline" style="line-height:1.5"><b>{headline}</b></p>'
            f"{to_html(self.answer.table)}"
        )

    def settings(self) -> str:
        """What the controls show, for a page that cannot draw them."""
        used = (c for name, c in self.controls.items() if name not in self.answer.unused)
        return "; ".join(f"{control.label}: {control.text()}" for control in used)

    def chart_bundle(self) -> dict[str, Any]:
        answer, blank = self.answer, self._blank_chart
        bars = blank["data"][0] | bar_trace(answer.bars, answer.low, answer.high)
        layout = blank["layout"] | {"height": bar_height(answer.bars)}
        return {PLOTLY_MIME: {"data": [bars], "layout": layout}}

    def _request(self, name: str, entered: Any) -> None:
        control = self.controls[name]
        try:
            state = self._follow(self.state, {name: control.read(entered)})
            self.state, self.answer = state, self._compute(**state)
            self.refusal.value = ""
        except ValueError as error:
            message = html.escape(f"{control.label} stays at {control.text()}: {error}.")
            self.refusal.value = (
                f'<p class="phe-refusal" role="alert" style="color:#b00020">{message}</p>'
            )
        self._draw()
        self._draw_chart_soon()

    def _draw(self) -> None:
        for name, control in self.controls.items():
            control.show(self.state[name])
            for part in control.inputs():
                part.disabled = name in self.answer.unused
        self.text.value = self.html()

    def _draw_chart_soon(self) -> None:
        """A browser draws a chart far slower than a slider moves, so it waits for a pause."""
        self._latest_request = request = object()

        def draw_if_latest() -> None:
            if self._latest_request is request:
                self._draw_chart()

        try:
            asyncio.get_running_loop().call_later(_CHART_DELAY_SECONDS, draw_if_latest)
        except RuntimeError:  # outside a kernel
            self._draw_chart()

    def _draw_chart(self) -> None:
        if self.chart is not None:
            self.chart.layout.min_height = f"{bar_height(self.answer.bars)}px"
            drawn = [self.chart_bundle()] if len(self.answer.bars) else []
            self.chart.outputs = tuple(
                {"output_type": "display_data", "data": data, "metadata": {}} for data in drawn
            )
