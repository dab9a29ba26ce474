"""What a cell with a panel puts out: the widgets, and what stands in for them without a kernel."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display

from phe_carbon.results.machine import in_colab
from phe_carbon.views.keeping import Recipe
from phe_carbon.views.live.embedding import live_html
from phe_carbon.views.panel import Panel

_RUN_IT = "Run the notebook to change these."
# A saved notebook holds no widgets, so a plain copy of the answer follows them. Only one of the two
# is seen: the copy if the widgets are missing, in place of JupyterLab's "model not found".
_ONE_OF_TWO = """<style>
body:has(.{widgets}) .{widgets}-copy,
.jp-OutputArea-child:has(+ * .{widgets}-copy):not(:has(.{widgets})) {{ display: none; }}
</style>"""


def show_panel(
    panel: Panel,
    recipe: Recipe,
    findings: dict[str, Any],
    export: Callable[[], None],
    *,
    live: bool,
) -> None:
    """`export` is called at each pause. `live` adds the report's sliders, which take seconds."""
    keep, kept = ipywidgets.ToggleButton(description="Keep this scenario"), ipywidgets.HTML()
    widgets = ipywidgets.VBox([panel.widget, keep, kept])
    css_class = f"phe-{widgets.model_id}"
    widgets.add_class(css_class)

    def show_kept(_change: Any = None) -> None:
        kept.value = recipe.keep(panel).html() if keep.value else ""

    def saved_copy() -> dict[str, str]:
        text = _still(panel) + recipe.keep(panel).html()
        style = _ONE_OF_TWO.format(widgets=css_class)
        return {"text/html": f'{style}<div class="{css_class}-copy">{text}</div>'}

    for_report, copy = _for_report(panel, recipe, live=live), None
    if in_colab():  # it leaves plotly blank inside widgets, but runs a cell's own script
        if "live" in for_report:
            display({"text/html": for_report["live"]}, raw=True)
        folded = ipywidgets.Accordion([widgets], selected_index=None if "live" in for_report else 0)
        folded.set_title(0, "Controls that Python answers, and that the downloads follow")
        display(folded)
    else:
        view = {"model_id": widgets.model_id, "version_major": 2, "version_minor": 0}
        bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}
        display(bundle, raw=True, metadata={"findings": findings, **for_report})
        copy = display(saved_copy(), raw=True, metadata={"snapshot": []}, display_id=True)

    def on_pause() -> None:
        show_kept()
        if copy:
            copy.update(saved_copy(), raw=True, metadata={"snapshot": []})
        export()

    keep.observe(show_kept, "value")
    panel.on_pause = on_pause
    export()


def _still(panel: Panel, advice: str = _RUN_IT) -> str:
    return f"<p><i>{html.escape(f'{panel.settings()}. {advice}')}</i></p>{panel.html()}"


def _for_report(panel: Panel, recipe: Recipe, *, live: bool) -> dict[str, Any]:
    """The report shows `live` in place of the widgets, and failing that the `snapshot`."""
    found, advice = dict[str, Any](), _RUN_IT
    try:
        if live:
            found["live"] = live_html(panel, recipe, address=not in_colab())
    except TypeError as error:
        advice += f" Their model cannot be printed as JavaScript: {error}."
    chart = [panel.chart_bundle()] if len(panel.answer.bars) else []
    return found | {"snapshot": [{"text/html": _still(panel, advice)}, *chart]}
