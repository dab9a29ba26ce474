"""A notebook's parameters, data and outputs."""

import logging
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from IPython.display import display

import carbon_model as cm
from phe_carbon.meters.calibration import calibrated_watts, measured_power_scopes
from phe_carbon.notebook.loading import load_rows
from phe_carbon.notebook.panel_outputs import show_panel
from phe_carbon.results.machine import cpu_name, in_colab
from phe_carbon.results.provenance import methods, source_line
from phe_carbon.results.reading import read_results
from phe_carbon.results.sources import machines, one_machine
from phe_carbon.views.captions import captioned_table, small_print, titled
from phe_carbon.views.controls import Control
from phe_carbon.views.executed import PLOTLY_MIME
from phe_carbon.views.export import check_figure_format, figure_file
from phe_carbon.views.file_names import without_folders
from phe_carbon.views.keeping import Recipe
from phe_carbon.views.own_files import OwnFiles
from phe_carbon.views.panel import ANY_NOTEBOOK, Answer, Panel, figure_bundle, scenario_panel
from phe_carbon.views.parameters import GRID_OPTIONS, READERS, read_parameter, refuse_idle, watts_of
from phe_carbon.views.tables import in_words, to_csv, to_html, to_latex

type Source = str | pd.DataFrame | Sequence[str | pd.DataFrame] | None


def _plain(findings: dict[str, Any]) -> dict[str, Any]:
    return {
        name: None if pd.isna(value) else getattr(value, "item", lambda v=value: v)()
        for name, value in findings.items()
    }


def _timed_cpu(rows: pd.DataFrame) -> str:
    return next(iter(rows.loc[rows["status"] == "ok", "cpu"]), "")


class Page:
    """Reads the parameters in a notebook's `globals()`, and puts them back in their right types."""

    def __init__(self, names: dict[str, Any]) -> None:
        # Remembered, since a second run finds the notebook's own variables among the globals too.
        parameters = names.setdefault("_parameters", [name for name in READERS if name in names])
        self.settings = {name: read_parameter(name, names[name]) for name in parameters}
        names.update(self.settings)
        folder = self.settings.get("export_dir") or ("exports" if in_colab() else "")
        refuse_idle(self.settings | {"export_dir": folder})
        self._exports = OwnFiles(Path(folder)) if folder else None
        self._figure_format = check_figure_format(self.settings.get("figure_format", "html"))
        self._model_used: str | None = None
        self._loaded: list[pd.DataFrame] = []
        self._calibration: pd.DataFrame | None = None
        self.power_scopes = dict(cm.POWER_SCOPES_W)
        if calibration := self.settings.get("calibration"):
            with self._reading():
                self._calibration = one_machine(read_results(calibration))
            measured = measured_power_scopes(self._calibration)
            self.power_scopes |= measured
            if self.watts not in measured.values():
                self.say(
                    f"Your calibration offers the scopes {', '.join(measured)}. No carbon figure "
                    "here uses one of them until `power` names it."
                )
        files = self.settings.get("results")
        with self._reading():
            self._given_rows = read_results(*files) if files else None

    @property
    def watts(self) -> Any:
        """The `power` parameter in watts, or None if it is not set."""
        return self._watts(cpu="")

    def _watts(self, cpu: str) -> float | None:
        power = self.settings.get("power")
        return None if power is None else watts_of(power, self._scopes(cpu))

    def _scopes(self, cpu: str) -> dict[str, float]:
        return self.power_scopes | {"one vCPU": cm.Scenario(cm.WORLD_AVERAGE, cpu=cpu).power_w}

    def scenario(self, rows: pd.DataFrame | None = None, *, model: str = "sci") -> cm.Scenario:
        """What turns the CPU seconds of `rows`, or else of this machine, into carbon.

        It follows whichever of the parameters the page has: the site's, `model`, `power` and
        `scope3_ratio`. Without `power`, SCI takes the timed processor's calibration or its vCPU.
        """
        cpu = cpu_name() if rows is None else _timed_cpu(rows)
        self._model_used = model = self.settings.get("model") or model
        watts, calibration = self._watts(cpu), self._calibration
        calibrated = calibration is not None and _timed_cpu(calibration) == cpu
        if watts is None and model == "sci" and calibrated:
            watts = calibrated_watts(calibration)
            self.say(f"This page uses your calibration's {watts:.3g} W for one busy thread.")
        scope3_ratio = self.settings.get("scope3_ratio", cm.Scenario.scope3_ratio)
        return cm.Scenario(self.site, model, watts, scope3_ratio, cpu=cpu)

    @property
    def grid_basis(self) -> str | None:
        """What the site's g/kWh counts, or None on a page that has no site."""
        place, grid = self.settings.get("place"), self.settings.get("grid_g_per_kwh")
        if place and grid in (None, cm.find_place(place).site.grid_g_per_kwh):
            return cm.find_place(place).basis
        return None if grid is None else "not stated"

    def read_grid(self) -> pd.Series:
        """The `grid_file`, with what the parameters say about it."""
        options = {name: self.settings.get(name) for name in GRID_OPTIONS}
        stated = {name: value for name, value in options.items() if value is not None}
        with self._reading():
            return cm.read_grid(self.settings["grid_file"], **stated)

    @property
    def site(self) -> cm.Site:
        """The `place`, or the paper's world average, with any of its figures replaced."""
        place = self.settings.get("place")
        site = cm.find_place(place).site if place else cm.WORLD_AVERAGE
        return site.replacing(**{name: self.settings.get(name) for name in vars(site)})

    def results(self, *studies: str, **options: Any) -> pd.DataFrame:
        """One machine's rows: from `results`, measured now, or committed. It says which.

        Ask for studies together if their times will be compared.
        """
        rows, warnings = load_rows(studies, self.settings, self._given_rows, **options)
        self._loaded.append(rows)
        bundle = {"text/html": small_print(origin := source_line(rows)), "text/plain": origin}
        self._show(bundle, {"machine": "; ".join(machines(rows))}, methods=methods(rows))
        if self._exports:
            self._exports.write("methods.txt", "\n\n".join(map(methods, self._loaded)) + "\n")
        for warning in warnings:
            print(warning)
        return rows

    def has(self, rows: pd.DataFrame, part: str, **labels: Any) -> bool:
        """Are there timings for every combination of `labels`? If not, it says what is missing."""
        if "status" in rows:
            rows = rows[rows["status"] == "ok"]
        wanted = product(*(each if isinstance(each, list) else [each] for each in labels.values()))
        timed = set(rows[list(labels)].itertuples(index=False, name=None))
        missing = [
            ", ".join(
                f"{name} `{value}`" for name, value in zip(labels, case, strict=True) if value != ""
            )
            for case in wanted
            if case not in timed
        ]
        if missing:
            listed = "; ".join(missing[:4]) + f"; and {len(missing) - 4} more" * (len(missing) > 4)
            self.say(f"**Left out: {part}.** These results have no timings of {listed}.")
        return not missing

    def say(self, markdown: str, **findings: Any) -> None:
        """A computed conclusion. `findings` go into the batch summary."""
        self._show({"text/markdown": markdown, "text/plain": markdown}, findings)

    def table(
        self,
        table: pd.DataFrame,
        name: str,
        caption: str = "",
        *,
        headings: Mapping[Any, str] = {},
        shown: pd.DataFrame | None = None,
        digits: int = 3,
        source: Source = None,
        show: bool = True,
    ) -> None:
        """Shows a table, and exports it as `name`.csv and `name`.tex.

        The CSV holds `table` unrounded. The page and LaTeX hold `shown`, if it is given, under
        `headings`. `source` is text, rows of results, or a list of both; by default, the runs that
        the page has loaded.
        """
        worded = in_words(table if shown is None else shown, headings)
        credit = self._source(source)
        if show:
            text = captioned_table(to_html(worded, digits=digits), caption, credit)
            bundle = {"text/html": text, "text/plain": f"[table: {name}]"}
            display(bundle, raw=True, metadata={"table": name})
        if self._exports:
            self._exports.write(f"{name}.csv", to_csv(table))
            caption = caption or name.replace("-", " ").capitalize()
            self._exports.write(f"{name}.tex", to_latex(worded, caption, credit, name, digits))

    def figure(
        self,
        figure: go.Figure,
        name: str,
        caption: str = "",
        *,
        alt: str = "",
        source: Source = None,
        show: bool = True,
    ) -> None:
        """Shows and exports a figure. `alt` describes it to a reader who cannot see it."""
        credit, drawn = self._source(source), figure_bundle(figure)[PLOTLY_MIME]
        about = {"name": name, "caption": caption, "source": credit, "alt": alt}
        if show and in_colab():
            go.Figure(titled(drawn)).show(config=drawn["config"])
        elif show:  # plotly's default would add its 5 MB of script to the notebook
            display({PLOTLY_MIME: titled(drawn)}, raw=True, metadata={"figure": about})
        if show and (caption or credit):
            bundle = {"text/html": small_print(caption, credit), "text/plain": caption or credit}
            display(bundle, raw=True, metadata={"under_figure": name})
        if self._exports:
            content = figure_file(titled(drawn, credit), self._figure_format)
            self._exports.write(f"{name}.{self._figure_format}", content)

    def _source(self, source: Source) -> str:
        if source is None:
            runs = " ".join(dict.fromkeys(map(self._source, self._loaded)))
            return runs and f"This page's own timings: {runs}"
        if isinstance(source, pd.DataFrame):
            return source_line(source)
        if isinstance(source, str):
            return source and f"{source.rstrip('.')}."
        return " ".join(map(self._source, source))

    def sliders(
        self,
        title: str,
        start: cm.Scenario,
        compute: Callable[..., Answer],
        *,
        notebook: str = ANY_NOTEBOOK,
        **controls: Control,
    ) -> None:
        """A place and three sliders around `compute`, which takes their scenario and `controls`.

        Each control is named as the parameter that it starts from. `notebook` is this one's name
        or path, for the command that reruns a scenario.
        """
        scopes = self._scopes(start.cpu)
        self.panel(scenario_panel(title, start, scopes, compute, controls, notebook))

    def panel(self, panel: Panel) -> None:
        """Shows a panel. Its exports, and the copy that a saved notebook holds, follow it."""
        source = self._source(None)
        recipe = Recipe(panel.notebook, self.settings, source)

        def export() -> None:
            answer, credit = panel.answer, [panel.settings(), source]
            self.table(answer.table, "sliders", panel.title, source=credit, show=False)
            if self._exports:
                self._exports.write("scenario.txt", recipe.keep(panel).text())

        findings = self._stated(dict(panel.answer.findings))
        show_panel(panel, recipe, findings, export, live=bool(self._exports))

    def download(self) -> None:
        """In Colab, download the tables, figures and fresh measurements as one archive."""
        if in_colab() and self._exports:
            from google.colab import files

            for run in Path(self.settings.get("runs_dir") or "runs").glob("*.csv"):
                self._exports.write(f"run-{run.name}", run.read_bytes())
            files.download(shutil.make_archive("phe-carbon-results", "zip", self._exports.folder))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Puts a reader's warnings of rows left out on the page. A report does not show the log."""
        logger, warnings = logging.getLogger("carbon_model"), BufferingHandler(capacity=10**6)
        logger.addHandler(warnings)
        try:
            yield
        finally:
            logger.removeHandler(warnings)
        for warning in warnings.buffer:
            print(without_folders(warning.getMessage(), self.settings.values()))

    def _stated(self, findings: dict[str, Any]) -> dict[str, Any]:
        return _plain({"grid_basis": self.grid_basis, "model_used": self._model_used} | findings)

    def _show(self, bundle: dict[str, Any], findings: dict[str, Any], **metadata: Any) -> None:
        display(bundle, raw=True, metadata={"findings": self._stated(findings), **metadata})
