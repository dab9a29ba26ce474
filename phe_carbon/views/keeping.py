"""A scenario as its parameters, the command that reruns it, and a sentence to cite."""

import html
import json
import shlex
from collections.abc import Container, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

from carbon_model import Place
from phe_carbon.views.controls import Control, PlaceControl
from phe_carbon.views.file_names import file_name
from phe_carbon.views.panel import Panel
from phe_carbon.views.parameters import CHANGE_NO_NUMBER

KEPT_HEADINGS = (
    "The parameters, to paste at the end of the notebook's parameters cell:",
    "The command that gives the same numbers:",
    "A sentence to cite:",
)
_BOX_STYLE = "white-space:pre-wrap;overflow-wrap:anywhere;user-select:all;line-height:1.4"


class Kept(NamedTuple):
    parameters: str
    command: str
    sentence: str

    def text(self) -> str:
        return "\n".join(f"{h}\n\n{part}\n" for h, part in zip(KEPT_HEADINGS, self, strict=True))

    def html(self) -> str:
        return "".join(
            f'<p><b>{heading}</b></p><pre style="{_BOX_STYLE}">{html.escape(part)}</pre>'
            for heading, part in zip(KEPT_HEADINGS, self, strict=True)
        )


class Recipe(NamedTuple):
    """All that a rerun needs beside the controls. live/panel.js has a twin of `keep`."""

    notebook: str
    settings: Mapping[str, Any]  # the page's parameters
    source: str = ""  # of the timings

    @property
    def command(self) -> str:
        return f"phe-carbon run {shlex.quote(self.notebook)} --out report"

    @property
    def credit(self) -> str:
        kit = f"phe-carbon {version('phe-carbon')}, notebook {self.notebook}"
        return f"{kit}. {self.source}".rstrip(". ")

    def fixed(self, controlled: Container[str]) -> dict[str, Any]:
        """The page's parameters that have an effect and no control."""
        measuring = () if self.settings.get("measure") else ("measure", "profile")
        return {
            name: file_name(value)
            for name, value in self.settings.items()
            if name not in (*CHANGE_NO_NUMBER, *measuring)
            and name not in controlled
            and value not in (None, "", [])
        }

    def parameters_of(self, name: str, control: Control, value: Any) -> dict[str, Any]:
        if not isinstance(control, PlaceControl):
            return {name: value}
        # Its figures have controls of their own, so a place only names their source.
        return {name: value.code} if isinstance(value, Place) and name in self.settings else {}

    def keep(self, panel: Panel) -> Kept:
        state, chosen = panel.state, self.fixed(panel.controls)
        # Unmoved watts keep their source, which a bare number would lose.
        power_moved = any(state.get(name) != panel.start.get(name) for name in ("watts", "model"))
        for name, control in panel.controls.items():
            if name == "watts":
                chosen |= {"power": state[name]} if power_moved else {}
            elif name not in panel.answer.unused:
                chosen |= self.parameters_of(name, control, state[name])
        options = (f"-p {name} {shlex.quote(_typed(value))}" for name, value in chosen.items())
        return Kept(
            "\n".join(f"{name} = {_python(value)}" for name, value in chosen.items()),
            " ".join([self.command, *options]),
            f"{panel.answer.headline.removesuffix('.')} ({panel.settings()}; {self.credit}).",
        )


def _python(value: Any) -> str:
    if isinstance(value, bool):
        return str(value)
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return value if isinstance(value, str) else _python(value).lower()
