import pandas as pd
import pytest

import carbon_model as cm
from phe_carbon.notebook import Answer, Page
from phe_carbon.results.machine import cpu_name
from phe_carbon.results.sources import committed_run

EPYC = "AMD EPYC 7763 64-Core Processor"  # third generation: 1.96 W for a busy vCPU
TIMED = pd.DataFrame({"status": ["unavailable", "ok"], "cpu": ["another", EPYC]})


@pytest.mark.parametrize(
    ("parameters", "model", "watts"),
    [
        ({}, "sci", 1.96),
        ({"model": None, "power": None, "place": "DC1"}, "sci", 1.96),
        ({"power": "cpu-package"}, "sci", 34.7),
        ({"model": "paper"}, "paper", 150),
        ({"model": "paper", "power": "one vCPU"}, "paper", 1.96),
    ],
)
def test_a_scenario_follows_the_parameters_and_the_timed_processor(parameters, model, watts):
    scenario = Page(dict(parameters)).scenario(TIMED)
    assert (scenario.model, scenario.power_w) == (model, watts)


def test_a_page_of_the_paper_and_one_that_times_itself():
    page = Page({"pue": 2, "grid_g_per_kwh": 100, "power": 36, "scope3_ratio": 0.45})
    # 36 W for 50 s at a PUE of 2 is 1 Wh, or 0.1 g, and Scopes 1 and 3 add 5% and 45%.
    assert page.scenario(model="paper").grams(50) == pytest.approx(0.15)
    assert Page({}).scenario().cpu == cpu_name()


def test_a_calibration_is_the_default_for_its_own_processor_only(tmp_path):
    rows = committed_run("tls").query("status == 'ok'").head(4)
    rows.assign(
        study="calibration",
        scheme=["idle", "idle", "rsa", "rsa"],
        operation=["idle_before", "idle_after", "cycle", "cycle"],
        package_w=[23, 25, 33, 35],
        cores=8,
        cpu=EPYC,
    ).to_csv(tmp_path / "calibration.csv", index=False)
    page = Page({"calibration": tmp_path / "calibration.csv"})
    assert page.scenario(TIMED).power_w == 10 + 24 / 8
    assert page.scenario(TIMED, model="paper").power_w == 150
    assert page.scenario(TIMED.assign(cpu="Intel Xeon Gold 6338")).power_w == 3.76


def test_the_sliders_move_a_scenario_and_keep_its_model(monkeypatch):
    page, seen, panels = Page({"model": "paper"}), [], []
    monkeypatch.setattr(page, "panel", panels.append)

    def compute(scenario):
        seen.append(scenario)
        return Answer("", pd.DataFrame({"g": [1]}), pd.Series([1]), "")

    page.sliders("", page.scenario(TIMED), compute)
    controls = panels[0].controls
    controls["pue"].value, controls["grid_g_per_kwh"].value = 2, 100
    assert seen[-1] == cm.Scenario(cm.Site(100, 2), "paper", cpu=EPYC)
    controls["watts"].value = "one vCPU"
    assert (seen[-1].model, seen[-1].power_w) == ("paper", 1.96)


def test_a_page_of_our_timings_takes_the_papers_model_by_name(command, tmp_path):
    grid = tmp_path / "grid.yaml"
    grid.write_text("- {model: sci}\n- {model: paper, power: cpu-package}\n")
    assert command("run", "start", "--grid", grid, "--out", tmp_path / "out")[0] == 0
    summary = pd.read_csv(tmp_path / "out/summary.csv").set_index("model_used")
    assert summary["comparison"].nunique() == 2
    for model, stated in (("sci", "SCI at 1.96 W"), ("paper", "s model at 34.7 W (as given)")):
        assert stated in (tmp_path / f"out/{summary.loc[model, 'page']}.html").read_text()
