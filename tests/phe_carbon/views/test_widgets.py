"""The sliders that a kernel answers, in a real Chromium."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import contextmanager

import psutil
import pytest

import carbon_model as cm
from phe_carbon import Workload
from phe_carbon.advisor.ranking import committed_advisor
from phe_carbon.cli.batch.planning import find_notebooks
from phe_carbon.studies.common.programs import free_port, start_server
from phe_carbon.views.tables import number

LAB_OPTIONS = [
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--IdentityProvider.token=test",
    "--allow-root",
]


@contextmanager
def serving(module, *options):
    port = free_port()
    server = start_server(
        [sys.executable, "-m", module, "--no-browser", f"--port={port}", *options], port
    )
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()


def expect_answer(page, watts, pue, grid):
    """The boxes, the headline and the chart all show this state of the paper's 6.833 s cycle."""
    from playwright.sync_api import expect

    mg = f"{6.833 * watts / 3600 * pue * grid * 1.35:.3g}"
    expect(page.locator(".widget-html .phe-headline")).to_contain_text(f"{mg} mg", timeout=120_000)
    bars = page.locator(".jupyter-widgets .bartext")
    expect(bars.filter(has_text=mg).first).to_be_visible(timeout=30_000)
    expect(box(page, "PUE")).to_have_value(f"{pue:g}")
    expect(box(page, "Grid")).to_have_value(f"{grid:,}")
    expect(box(page, "Power")).to_have_value(re.compile(f"^{watts:g} W"))


def box(page, label):
    return page.get_by_placeholder(label)


def enter(page, label, text):
    box(page, label).fill(text)
    box(page, label).press("Enter")


def slide_type_and_zoom(page):
    from playwright.sync_api import expect

    expect_answer(page, 34.7, 1.2, 475)
    for at, state in enumerate([(34.7, 1.21, 475), (34.7, 1.21, 476), (48.4, 1.21, 476)]):
        page.locator(".noUi-handle, .ui-slider-handle").nth(at).press("ArrowRight")
        expect_answer(page, *state)

    enter(page, "Grid", "1,200")
    expect_answer(page, 48.4, 1.21, 1200)
    enter(page, "PUE", "1,5")
    expect(page.locator(".phe-refusal")).to_contain_text("PUE stays at 1.21")
    expect_answer(page, 48.4, 1.21, 1200)

    chart = page.locator(".jupyter-widgets .js-plotly-plot").first
    area = chart.locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 0.7 * area["width"], area["y"] + 5)
    page.mouse.down()
    page.mouse.move(area["x"] + 0.9 * area["width"], area["y"] + 40, steps=5)
    page.mouse.up()
    left_edge = "document.querySelector('.jupyter-widgets .js-plotly-plot')?.layout?.xaxis.range[0]"
    page.wait_for_function(f"{left_edge} > 0")
    enter(page, "Power", "42")
    expect_answer(page, 42, 1.21, 1200)
    page.wait_for_function(f"{left_edge} === 0")
    expect(page.locator(".phe-refusal")).to_have_count(0)


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv(
        "PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    )
    return shutil.copy(find_notebooks(["sensitivity"])[0], "sliders.ipynb")


def test_sliders_in_jupyterlab_and_in_the_notebook_that_it_saves(need, page, notebook):
    from playwright.sync_api import expect

    need("jupyterlab")
    answers = page.locator(".phe-headline:visible")

    def wait_for_kernel():
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == "
            "'idle'"
        )

    with serving("jupyterlab", "--ip=127.0.0.1", *LAB_OPTIONS) as origin:
        page.goto(f"{origin}/lab/tree/{notebook}?token=test")
        wait_for_kernel()
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        slide_type_and_zoom(page)
        expect(answers).to_have_count(1)
        page.get_by_role("button", name="Keep this scenario").click()
        expect(page.locator(".widget-html pre").nth(1)).to_contain_text("-p power 42")
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        shutil.copy(notebook, "reopened.ipynb")  # it will get a new kernel
        page.reload()
        expect_answer(page, 42, 1.21, 1200)
        enter(page, "Power", "34.7 W cpu-package")
        expect_answer(page, 34.7, 1.21, 1200)

        page.goto(f"{origin}/lab/tree/reopened.ipynb?reset")
        wait_for_kernel()
        mg = 6.833 * 42 / 3600 * 1.21 * 1200 * 1.35
        expect(answers).to_contain_text(f"{mg:.3g} mg", timeout=120_000)
        missing = page.get_by_text("model not found")
        missing.wait_for(state="attached")
        expect(missing).to_be_hidden()


def test_the_voila_command_serves_sliders_on_loopback_with_a_token(need, page, notebook):
    need("voila")
    command = [sys.executable, "-m", "phe_carbon", "lab", ".", "--voila", f"--port={free_port()}"]
    environment = os.environ | {"BROWSER": "true"}  # a command that opens nothing
    with psutil.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            printed = (
                re.search(r"(http://127.0.0.1:\d+)/?(\?token=\w+)", x) for x in server.stderr
            )
            origin, token = next(filter(None, printed)).groups()
            page.goto(origin + token)
            page.goto(f"{origin}/voila/render/{notebook}")
            slide_type_and_zoom(page)
            assert page.locator(".phe-headline:visible").count() == 1
            with urllib.request.urlopen(f"{origin}/voila/render/{notebook}") as without_token:
                assert "/login" in without_token.url
            started = server.children(recursive=True)
            listening = [c for c in started[0].net_connections() if c.status == "LISTEN"]
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        finally:
            server.terminate()
    assert psutil.wait_procs(started, 20)[1] == []


def test_presets_and_counts_in_the_what_if_panel(need, page, notebook):
    from playwright.sync_api import expect

    need("voila")
    shutil.copy(find_notebooks(["what-if"])[0], notebook)
    headline, preset = page.locator(".widget-html .phe-headline"), page.get_by_label("Place")

    def expect_advice(place, encryptions):
        scenario = cm.Scenario(place, cpu=committed_advisor().cpu)
        best = committed_advisor().advise(Workload(1, encryptions, 50_000, 1), scenario).iloc[0]
        expect(headline).to_contain_text(f": {number(best['grams'])} g", timeout=120_000)

    with serving("voila", "--Voila.ip=127.0.0.1", notebook) as origin:
        page.goto(origin)
        expect_advice(cm.DATA_CENTRES["DC1"], 50_000)
        enter(page, "Encryptions", "1,000,000")
        for name in ("gcp:northamerica-northeast1 (Montréal)", "Poland", "France"):
            preset.select_option(name)
            expect_advice(cm.find_place(name).site, 10**6)
            expect(preset).to_have_value(name)
        enter(page, "Grid", "300")
        expect_advice(cm.Site(300, 1.56), 10**6)
        expect(preset).to_have_value("Your own figures")
        page.get_by_label("The job needs").select_option("xor")
        expect(headline).to_contain_text("Goldwasser")
        expect(page.get_by_text("choose EC ElGamal")).to_have_count(0)
