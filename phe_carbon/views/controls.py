"""A panel's controls. Each shows a value and reports what the user asks for, and keeps no state."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets

from carbon_model import Place, Site
from phe_carbon.views.parameters import power_label, read_parameter, watts_of

OWN_FIGURES = "Your own figures"
_STYLE = {"description_width": "130px"}
_WIDTH = {"width": "500px", "max_width": "98%"}
_ROUND_WATTS = (1, 2, 5, 10, 20, 75, 100, 200, 300, 500, 1000)


class Control:
    """A menu or a tick box. `Panel` sets `on_request`, and then `show`s the value that holds."""

    def __init__(self, label: str, value: Any, widget: Any) -> None:
        self.label, self.widget, self._shown = label, widget, value
        self.on_request: Callable[[Any], None] = self.show
        self._drawing = False
        self.show(value)
        for part in self.inputs():
            part.observe(self._changed, "value")

    @property
    def value(self) -> Any:
        """Setting it is the same as entering it."""
        return self._shown

    @value.setter
    def value(self, entered: Any) -> None:
        self.on_request(entered)

    def inputs(self) -> Sequence[Any]:
        return [self.widget]

    def read(self, entered: Any) -> Any:
        """The value that was meant, or a ValueError."""
        return entered

    def options(self) -> dict[str, Any]:
        """The values that can be chosen without typing, by their text."""
        return dict(getattr(self.widget, "options", {"no": False, "yes": True}))

    def value_in(self, state: Mapping[str, Any], name: str) -> Any:
        """What it should show in a panel's `state`, where its name is `name`."""
        return state[name]

    def text(self) -> str:
        return str(getattr(self.widget, "label", "yes" if self._shown else "no"))

    def show(self, value: Any) -> None:
        self._shown, self._drawing = value, True
        try:
            self._draw()
        finally:
            self._drawing = False

    def _draw(self) -> None:
        self.widget.value = self._shown

    def _changed(self, change: Any) -> None:
        if not self._drawing:
            self.on_request(change["new"])


class NumberControl(Control):
    """A slider beside a box that takes any number. The handle rests on the nearest of `stops`.

    The slider's own read-out is off: it reads 1,200 as 1, and keeps text that it did not take.
    """

    def __init__(
        self,
        label: str,
        value: float,
        stops: Sequence[float],
        read: Callable[[Any], Any],
        spell: Callable[[float], str] = "{:,.15g}".format,
        step: float | None = None,  # if the stops are evenly spaced
        named: Mapping[str, float] = {},  # the numbers that may be typed by name
    ) -> None:
        self.stops, self.named, self._read, self._spell = stops, named, read, spell
        self._start = value
        look = {
            "description": label,
            "readout": False,
            "style": _STYLE,
            "layout": {"width": "310px", "min_width": "210px"},
        }
        if step:
            self.slider = ipywidgets.FloatSlider(min=stops[0], max=stops[-1], step=step, **look)
        else:
            self.slider = ipywidgets.SelectionSlider(options=[(spell(s), s) for s in stops], **look)
        self.box = ipywidgets.Text(
            placeholder=label,
            continuous_update=False,
            layout={"width": "186px", "min_width": "70px"},
        )
        super().__init__(label, value, ipywidgets.HBox([self.slider, self.box], layout=_WIDTH))

    def inputs(self) -> Sequence[Any]:
        return [self.slider, self.box]

    def read(self, entered: Any) -> Any:
        value = self._read(entered)
        if value is None:
            raise ValueError("give a number")
        return value

    def options(self) -> dict[str, Any]:
        found = {}
        for stop in sorted({*self.stops, self._start}):
            with suppress(ValueError):  # the parameter may not reach as far as the slider
                found[self._spell(stop)] = self.read(stop)
        return found

    def text(self) -> str:
        return self._spell(self._shown)

    def _draw(self) -> None:
        self.slider.value = self._nearest_stop(self._shown)
        self.box.value = self.text()

    def _changed(self, change: Any) -> None:
        if change["owner"] is self.box:
            super()._changed(change)
        # The browser may send the handle's own place back, rounded its way. That is no move.
        elif (stop := self._nearest_stop(change["new"])) != self._nearest_stop(self._shown):
            super()._changed({"new": stop})

    def _nearest_stop(self, value: float) -> float:
        return min(self.stops, key=lambda stop: abs(stop - value))


class PlaceControl(Control):
    """A place sets some of the site's `figures`, and is shown only while they hold."""

    def __init__(self, places: Iterable[Place], start: Place | None, figures: Sequence[str]):
        self._figures = figures
        # The paper's sites, then the clouds' regions and the states as listed, then the countries.
        listed = sorted(
            places, key=lambda p: (p.kind != "hypothetical", p.label * (p.kind == "country"))
        )
        options = {OWN_FIGURES: OWN_FIGURES} | {p.label: p for p in [*listed, start] if p}
        super().__init__("Place", start or OWN_FIGURES, _dropdown("Place", options))

    def figures(self, place: Place | str) -> dict[str, float]:
        if isinstance(place, str):
            return {}
        return {name: getattr(place.site, name) for name in self._figures}

    def value_in(self, state: Mapping[str, Any], name: str) -> Any:
        return state[name] if self.figures(state[name]).items() <= state.items() else OWN_FIGURES


def grid_note(place: Place) -> str:
    year = place.year or "year not stated"
    return f"Grid figure: {place.name}; {place.source}, {place.basis}, {year}."


def slider(
    parameter: str, label: str, value: float, low: float, high: float, step: float
) -> Control:
    """Typed text is read as the notebook's `parameter` is, so it may lie past the slider's ends."""
    stops = [round(low + at * step, 10) for at in range(round((high - low) / step) + 1)]
    return NumberControl(label, value, stops, partial(read_parameter, parameter), step=step)


def count_slider(
    parameter: str, label: str, value: float, highest_power: int = 9, *, zero: bool = True
) -> Control:
    stops = [0] * zero + [
        digit * 10**power for power in range(highest_power + 1) for digit in (1, 2, 5)
    ]
    return NumberControl(label, value, stops, partial(read_parameter, parameter))


def _dropdown(label: str, options: Mapping[str, Any]) -> Any:
    return ipywidgets.Dropdown(
        options=list(options.items()), description=label, style=_STYLE, layout=_WIDTH
    )


def menu(label: str, options: Mapping[str, Any], value: Any) -> Control:
    if value not in options.values():
        raise ValueError(f"{label} must be one of {'; '.join(options)}, not {value}")
    return Control(label, value, _dropdown(label, options))


def tick_box(label: str, value: bool) -> Control:
    return Control(
        label, value, ipywidgets.Checkbox(description=label, style=_STYLE, layout=_WIDTH)
    )


def main_sliders(site: Site, watts: float, scopes: Mapping[str, float]) -> dict[str, Control]:
    """PUE, grid intensity and power, as every notebook has them."""
    return {
        "pue": slider("pue", "PUE", site.pue, 1, 2.5, 0.01),
        "grid_g_per_kwh": slider(
            "grid_g_per_kwh", "Grid, g CO₂e/kWh", site.grid_g_per_kwh, 0, 1500, 1
        ),
        "watts": NumberControl(
            "Power scope",
            watts,
            sorted({*scopes.values(), *_ROUND_WATTS}),
            lambda text: watts_of(text, scopes),
            lambda value: power_label(value, scopes),
            named=scopes,
        ),
    }
