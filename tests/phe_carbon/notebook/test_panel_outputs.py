"""What stands in for a panel's widgets: the saved copy, the exports and the live panel."""

import math
import shlex
from types import SimpleNamespace

import pandas as pd
import pytest

from phe_carbon.notebook import Answer, Page, count_slider, menu, panel_outputs
from phe_carbon.views.parameters import read_parameter

SITE = {"pue": 1, "grid_g_per_kwh": 100, "power": 36}


def cost(scenario, **_):
    mg = pd.Series({"job": scenario.evaluate(100).scope2_mg})  # 1 Wh, so as many mg as g/kWh
    return Answer(f"{mg['job']:g} mg", mg.to_frame("mg"), mg, "mg")


@pytest.fixture
def show(monkeypatch, tmp_path):
    """Gives a new page's panel, and its outputs as a notebook would hold them."""
    monkeypatch.chdir(tmp_path)
    outputs = []

    def display(data, metadata=None, **_):
        outputs.append(output := SimpleNamespace(data=data, metadata=metadata))
        return SimpleNamespace(update=lambda new, **_: setattr(output, "data", new))

    def show(parameters, compute=cost, **controls):
        page, panels = Page(SITE | parameters), []
        monkeypatch.setattr(page, "panel", panels.append)
        page.sliders("", page.scenario(model="paper"), compute, notebook="my one.ipynb", **controls)
        Page.panel(page, panels[0])
        return panels[0], outputs

    monkeypatch.setattr(panel_outputs, "display", display)
    return show


def test_the_saved_copy_and_the_exports_follow_the_controls(show, tmp_path):
    panel, (_, copy) = show({"export_dir": "out"})
    panel.controls["pue"].value = 2
    assert "200 mg" in copy.data["text/html"]
    assert pd.read_csv(tmp_path / "out/sliders.csv")["mg"].tolist() == [200]
    assert "pue = 2\n" in (tmp_path / "out/scenario.txt").read_text()

    (tmp_path / "out/scenario.txt").write_text("my notes")
    panel.controls["pue"].value = 3
    assert (tmp_path / "out/scenario.txt").read_text() == "my notes"
    assert "exports are out of date" in panel.refusal.value


def test_the_command_has_the_pages_other_parameters_but_no_folders(show, tmp_path, write):
    log = write("", "my grid.csv")
    others = {"grid_file": log, "measure": False, "profile": "quick", "export_dir": "out"}
    panel, _ = show(others | {"messages": 1}, messages=count_slider("messages", "Messages", 1, 2))
    panel.controls["messages"].value = "30,000"
    lines = (tmp_path / "out/scenario.txt").read_text().splitlines()
    words = shlex.split(next(line for line in lines if line.startswith("phe-carbon run")))
    assert words[2] == "my one.ipynb"
    given = dict(zip(words[6::3], words[7::3], strict=True))
    assert {name: read_parameter(name, text) for name, text in given.items()} == SITE | {
        "grid_file": "my grid.csv",
        "messages": 30_000,
    }


def test_only_a_page_that_exports_pays_for_a_live_panel(show):
    assert "live" not in show({})[1][0].metadata
    assert "startPanel" in show({"export_dir": "out"})[1][2].metadata["live"]


@pytest.mark.parametrize(
    ("compute", "options"), [(lambda s, **_: math.log(s.site.pue) or cost(s), 1), (cost, 1001)]
)
def test_a_model_that_cannot_be_printed_says_so_on_its_page(show, compute, options):
    choice = menu("Values", {str(n): n for n in range(options)}, 0)
    widgets = show({"export_dir": "out"}, compute, values=choice)[1][0]
    assert "live" not in widgets.metadata
    assert "cannot be printed as JavaScript" in widgets.metadata["snapshot"][0]["text/html"]


def test_colab_gets_the_live_panel_and_the_widgets(show, monkeypatch):
    monkeypatch.setenv("COLAB_RELEASE_TAG", "release")
    panel, (live, folded) = show({})
    assert '"address":false' in live.data["text/html"]
    assert panel.widget in folded.data.children[0].children
