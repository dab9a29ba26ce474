"""Controls, a headline, a table and a bar chart, all drawn from one state."""

import asyncio
import html
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import ipywidgets
import pandas as pd
import plotly.graph_objects as go
import plotly.io

import carbon_model as cm
from phe_carbon.results.machine import in_colab
from phe_carbon.views.charts import bar_chart, bar_height, bar_trace
from phe_carbon.views.controls import Control, PlaceControl, grid_note, main_sliders
from phe_carbon.views.executed import PLOTLY_MIME
from phe_carbon.views.tables import to_html, typeset

State = dict[str, Any]
ANY_NOTEBOOK = "NOTEBOOK.ipynb"  # in the command of a panel that does not name its own
_PAUSE_SECONDS = 0.2


class Answer(NamedTuple):
    headline: str
    table: pd.DataFrame
    bars: pd.Series
    axis: str
    low: pd.Series | None = None
    high: pd.Series | None = None
    findings: Mapping[str, Any] = {}  # for the batch summary
    unused: tuple[str, ...] = ()  # controls that have no effect in this state
    remarks: str = ""  # under the headline


class BrowserModel(NamedTuple):
    """What stands in for a panel's controls and `compute` on a page without Python."""

    controls: Mapping[str, Control]
    model: str  # JavaScript
    note: str = ""


def figure_bundle(figure: go.Figure) -> dict[str, Any]:
    config = {"showSendToCloud": False, "displaylogo": False}  # no button that uploads the data
    return {PLOTLY_MIME: json.loads(plotly.io.to_json(figure)) | {"config": config}}


class Panel:
    """`compute` takes the state by name, without `place`, which only sets other controls.

    `follow(before, after)` gives the next state, where one control moves others. `in_browser` is
    for a `compute` that cannot be printed as JavaScript.
    """

    def __init__(
        self,
        title: str,
        controls: Mapping[str, Control],
        compute: Callable[..., Answer],
        follow: Callable[[State, State], State] = dict.__or__,
        *,
        notebook: str = ANY_NOTEBOOK,
        in_browser: Callable[[], BrowserModel] | None = None,
    ) -> None:
        self.title, self.notebook, self.in_browser = title, notebook, in_browser
        self.controls, self.compute, self._follow = controls, compute, follow
        self.start = self.state = {name: control.value for name, control in controls.items()}
        self.answer = answer = self._answer(self.state)
        self.on_pause: Callable[[], None] = lambda: None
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
        headline = html.escape(typeset(self.answer.headline))
        remarks = html.escape(f"{typeset(self.answer.remarks)} {self._grid_note()}".strip())
        return (
            f'<p class="phe-headline" style="line-height:1.5"><b>{headline}</b></p>'
            f'<p style="line-height:1.5">{remarks}</p>{to_html(self.answer.table)}'
        )

    def settings(self) -> str:
        """What the controls show, in words."""
        used = (c for name, c in self.controls.items() if name not in self.answer.unused)
        return "; ".join(f"{control.label}: {control.text()}" for control in used)

    def chart_bundle(self) -> dict[str, Any]:
        answer, blank = self.answer, self._blank_chart
        bars = blank["data"][0] | bar_trace(answer.bars, answer.low, answer.high)
        layout = blank["layout"] | {"height": bar_height(answer.bars)}
        return {PLOTLY_MIME: blank | {"data": [bars], "layout": layout}}

    def _grid_note(self) -> str:
        place = self.state.get("place")
        holds = isinstance(place, cm.Place) and (
            place.site.grid_g_per_kwh == self.state["grid_g_per_kwh"]
        )
        return grid_note(self.state["place"]) if holds else ""

    def _answer(self, state: State) -> Answer:
        return self.compute(**{name: value for name, value in state.items() if name != "place"})

    def _request(self, name: str, entered: Any) -> None:
        control = self.controls[name]
        try:
            state = self.state | {name: control.read(entered)}
            if isinstance(control, PlaceControl):
                state |= control.figures(state[name])
            state = self._follow(self.state, state)
            self.state, self.answer = state, self._answer(state)
            self.refusal.value = ""
        except ValueError as error:
            self._refuse(f"{control.label} stays at {control.text()}: {error}.")
        self._draw()
        self._wait_for_pause()

    def _refuse(self, message: str) -> None:
        self.refusal.value = (
            f'<p class="phe-refusal" role="alert" style="color:#b00020">{html.escape(message)}</p>'
        )

    def _draw(self) -> None:
        for name, control in self.controls.items():
            control.show(control.value_in(self.state, name))
            for part in control.inputs():
                part.disabled = name in self.answer.unused
        self.text.value = self.html()

    def _wait_for_pause(self) -> None:
        """A browser draws a chart far slower than a slider moves, and files need not keep up."""
        self._latest_request = request = object()

        def finish_if_latest() -> None:
            if self._latest_request is not request:
                return
            self._draw_chart()
            try:
                self.on_pause()
            except (ValueError, OSError) as error:  # a timer's errors would reach nobody
                self._refuse(f"The exports are out of date: {error}.")

        try:
            asyncio.get_running_loop().call_later(_PAUSE_SECONDS, finish_if_latest)
        except RuntimeError:  # outside a kernel
            finish_if_latest()

    def _draw_chart(self) -> None:
        if self.chart is not None:
            self.chart.layout.min_height = f"{bar_height(self.answer.bars)}px"
            drawn = [self.chart_bundle()] if len(self.answer.bars) else []
            self.chart.outputs = tuple(
                {"output_type": "display_data", "data": data, "metadata": {}} for data in drawn
            )


def scenario_panel(
    title: str,
    start: cm.Scenario,
    scopes: Mapping[str, float],
    compute: Callable[..., Answer],
    controls: Mapping[str, Control],
    notebook: str = ANY_NOTEBOOK,
) -> Panel:
    """A place and the three main sliders around `compute`, which takes their scenario."""

    def moved(pue: float, grid_g_per_kwh: float, watts: float, **others: Any) -> Answer:
        site = start.site.replacing(pue=pue, grid_g_per_kwh=grid_g_per_kwh)
        # Until the power is moved, the scenario's description keeps its source.
        given = start.watts if watts == start.power_w else watts
        return compute(replace(start, site=site, watts=given), **others)

    # No control here has a site's renewable contracts, so a site with them would be misstated.
    places = [place for place in cm.all_places() if not place.site.renewable_share]
    place = PlaceControl(places, None, ("grid_g_per_kwh", "pue"))
    main = main_sliders(start.site, start.power_w, scopes)
    return Panel(title, {"place": place, **main, **controls}, moved, notebook=notebook)
