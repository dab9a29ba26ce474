"""A notebook's parameters, data and outputs."""

import html
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import plotly.io
from IPython.display import display

import carbon_model as cm
from carbon_model.reference import look_up
from phe_carbon.analysis.calibration import measured_power_scopes
from phe_carbon.bench.machine import in_colab
from phe_carbon.bench.results import read_results
from phe_carbon.notebook.loading import load_rows
from phe_carbon.parameters import READERS, read_parameter
from phe_carbon.views.export import check_figure_format, save_figure
from phe_carbon.views.panel import Answer, Panel, main_sliders
from phe_carbon.views.report import PLOTLY_MIME
from phe_carbon.views.tables import to_csv, to_html, to_latex


def _figure_bundle(figure: go.Figure) -> dict[str, Any]:
    return {PLOTLY_MIME: json.loads(plotly.io.to_json(figure))}


class Page:
    """Reads the parameters in a notebook's `globals()`, and puts them back in their right types."""

    def __init__(self, names: dict[str, Any]) -> None:
        # Remembered, since a second run finds the notebook's own variables among the globals too.
        parameters = names.setdefault("_parameters", [name for name in READERS if name in names])
        self.settings = {name: read_parameter(name, names[name]) for name in parameters}
        names.update(self.settings)
        self.power_scopes = dict(cm.POWER_SCOPES_W)
        if calibration := self.settings.get("calibration"):
            self.power_scopes |= measured_power_scopes(read_results(calibration))
        files = self.settings.get("results")
        self._given_rows = read_results(*files) if files else None
        self._figure_format = check_figure_format(self.settings.get("figure_format", "html"))
        folder = self.settings.get("export_dir") or ("exports" if in_colab() else "")
        self._exports = Path(folder) if folder else None

    @property
    def watts(self) -> Any:
        """The `power` parameter in watts, or None if it is not set."""
        power = self.settings.get("power")
        return look_up("power scope", power, self.power_scopes) if isinstance(power, str) else power

    @property
    def site(self) -> cm.Site:
        """The `place`, or the paper's world average, with any of its figures replaced."""
        place = self.settings.get("place")
        site = cm.find_place(place).site if place else cm.WORLD_AVERAGE
        return site.replacing(**{name: self.settings.get(name) for name in vars(site)})

    def milligrams(self, seconds: Any) -> Any:
        """By the paper's model, at this page's site and power."""
        return cm.footprint(seconds, self.watts, site=self.site).total_mg

    def results(self, study: str, **options: Any) -> pd.DataFrame:
        """A study's rows: from `results`, measured now, or committed. It says which."""
        rows, origin, warnings = load_rows(study, self.settings, self._given_rows, **options)
        small_print = (
            f'<p style="color:#6b6b6b;font-size:13px">{"<br>".join(map(html.escape, origin))}</p>'
        )
        display({"text/html": small_print, "text/plain": "\n".join(origin)}, raw=True)
        for warning in warnings:
            print(warning)
        return rows

    def say(self, markdown: str, **findings: Any) -> None:
        """A computed conclusion. `findings` go into the batch summary."""
        plain = {
            name: None if pd.isna(value) else getattr(value, "item", lambda v=value: v)()
            for name, value in findings.items()
        }
        display(
            {"text/markdown": markdown, "text/plain": markdown},
            raw=True,
            metadata={"findings": plain},
        )

    def table(self, table: pd.DataFrame, name: str, *, show: bool = True) -> None:
        if show:
            display({"text/html": to_html(table), "text/plain": f"[table: {name}]"}, raw=True)
        if self._exports:
            self._export_path(f"{name}.csv").write_text(to_csv(table), encoding="utf-8")
            self._export_path(f"{name}.tex").write_text(to_latex(table), encoding="utf-8")

    def figure(self, figure: go.Figure, name: str) -> None:
        if in_colab():
            figure.show()
        else:  # plotly's default would add its 5 MB of script to the notebook
            display(_figure_bundle(figure), raw=True)
        if self._exports:
            # Inside a report, plotly.js lies two folders up.
            in_report = (self._exports.parent.parent / "plotly.min.js").exists()
            path = self._export_path(f"{name}.{self._figure_format}")
            save_figure(figure, path, "../../plotly.min.js" if in_report else "directory")

    def sliders(self, title: str, compute: Callable[..., Answer], **controls: Any) -> None:
        """The three main sliders, and any others, around `compute`."""
        self.panel(
            Panel(title, main_sliders(self.site, self.watts, self.power_scopes) | controls, compute)
        )

    def panel(self, panel: Panel) -> None:
        note = (
            "<p><i>These are the sliders' starting values. Run the notebook to move them.</i></p>"
        )
        snapshot = [{"text/html": note + panel.html()}, _figure_bundle(panel.figure())]
        view = {"model_id": panel.widget.model_id, "version_major": 2, "version_minor": 0}
        if in_colab():
            display(panel.widget)
        else:
            bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": "[sliders]"}
            display(bundle, raw=True, metadata={"snapshot": snapshot})
        self.table(panel.answer.table, "sliders", show=False)

    def download(self) -> None:
        """In Colab, download the tables, figures and fresh measurements as one archive."""
        if in_colab() and self._exports:
            from google.colab import files

            for run in Path(self.settings.get("runs_dir") or "runs").glob("*.csv"):
                shutil.copy(run, self._export_path(f"run-{run.name}"))
            files.download(shutil.make_archive("phe-carbon-results", "zip", self._export_path("")))

    def _export_path(self, name: str) -> Path:
        assert self._exports
        self._exports.mkdir(parents=True, exist_ok=True)
        return self._exports / name
