"""A notebook's parameters, data and outputs."""

import html
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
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
from phe_carbon.results.machine import cpu_name, in_colab
from phe_carbon.results.reading import read_results
from phe_carbon.results.sources import machines, one_machine
from phe_carbon.views.controls import Control, main_sliders
from phe_carbon.views.export import check_figure_format, save_figure
from phe_carbon.views.file_names import without_folders
from phe_carbon.views.own_files import OwnFiles
from phe_carbon.views.panel import Answer, Panel, figure_bundle
from phe_carbon.views.parameters import GRID_OPTIONS, READERS, read_parameter, refuse_idle, watts_of
from phe_carbon.views.tables import to_csv, to_html, to_latex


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
        self._panel: Panel | None = None
        self._model_used: str | None = None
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
        rows, origin, warnings = load_rows(studies, self.settings, self._given_rows, **options)
        small_print = (
            f'<p style="color:#6b6b6b;font-size:13px">{"<br>".join(map(html.escape, origin))}</p>'
        )
        bundle = {"text/html": small_print, "text/plain": "\n".join(origin)}
        self._show(bundle, {"machine": "; ".join(machines(rows))})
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

    def table(self, table: pd.DataFrame, name: str, *, show: bool = True) -> None:
        if show:
            display({"text/html": to_html(table), "text/plain": f"[table: {name}]"}, raw=True)
        if self._exports:
            self._exports.write(f"{name}.csv", to_csv(table))
            self._exports.write(f"{name}.tex", to_latex(table))

    def figure(self, figure: go.Figure, name: str) -> None:
        if in_colab():
            figure.show()
        else:  # plotly's default would add its 5 MB of script to the notebook
            display(figure_bundle(figure), raw=True)
        if self._exports:
            # Inside a report, plotly.js lies two folders up.
            in_report = (self._exports.folder.parent.parent / "plotly.min.js").exists()
            with tempfile.TemporaryDirectory() as folder:
                draft = Path(folder, f"{name}.{self._figure_format}")
                save_figure(figure, draft, "../../plotly.min.js" if in_report else "directory")
                for path in Path(folder).iterdir():
                    self._exports.write(path.name, path.read_bytes())

    def sliders(
        self, title: str, start: cm.Scenario, compute: Callable[..., Answer], **controls: Control
    ) -> None:
        """The three main sliders around `compute`, which takes their scenario and `controls`."""

        def moved(pue: float, grid_g_per_kwh: float, watts: float, **others: Any) -> Answer:
            site = start.site.replacing(pue=pue, grid_g_per_kwh=grid_g_per_kwh)
            # Until the power is moved, the scenario's description keeps its source.
            given = start.watts if watts == start.power_w else watts
            return compute(replace(start, site=site, watts=given), **others)

        main = main_sliders(start.site, start.power_w, self._scopes(start.cpu))
        self.panel(Panel(title, main | controls, moved))

    def panel(self, panel: Panel) -> None:
        note = f"<p><i>{html.escape(panel.settings())}. Run the notebook to change these.</i></p>"
        snapshot = [{"text/html": note + panel.html()}]
        snapshot += [panel.chart_bundle()] if len(panel.answer.bars) else []
        view = {"model_id": panel.widget.model_id, "version_major": 2, "version_minor": 0}
        if in_colab():
            display(panel.widget)
        else:
            bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": "[sliders]"}
            self._show(bundle, dict(panel.answer.findings), snapshot=snapshot)
        self._panel = panel
        self.table(panel.answer.table, "sliders", show=False)

    def download(self) -> None:
        """In Colab, download the tables, figures and fresh measurements as one archive."""
        if in_colab() and self._exports:
            from google.colab import files

            if self._panel:  # as the controls now stand
                self.table(self._panel.answer.table, "sliders", show=False)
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

    def _show(self, bundle: dict[str, Any], findings: dict[str, Any], **metadata: Any) -> None:
        stated = _plain({"grid_basis": self.grid_basis, "model_used": self._model_used} | findings)
        display(bundle, raw=True, metadata={"findings": stated, **metadata})
