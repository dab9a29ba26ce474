"""The sliders and the report, in a real Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from phe_carbon.batch.planning import find_notebooks
from phe_carbon.workloads.programs import free_port, start_server

LAB_OPTIONS = [
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--IdentityProvider.token=test",
    "--allow-root",
]


@pytest.fixture
def page(need):
    need("playwright")
    need("chromium", shutil.which("chromium") or "")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 9000})
        page.set_default_timeout(120_000)
        page.outside = []

        def only_local(route):
            if route.request.url.startswith(("file:", "http://127.0.0.1")):
                return route.continue_()
            page.outside.append(route.request.url)
            return route.abort()

        page.route("**/*", only_local)
        yield page
        browser.close()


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


def move_the_three_sliders(page):
    """From 34.7 W, PUE 1.2 and 475 g/kWh, one step up on each."""
    from playwright.sync_api import expect

    headline, bars = (
        page.locator(".widget-html .phe-headline"),
        page.locator(".jupyter-widgets .bartext"),
    )
    expect(headline).to_contain_text("50.7 mg", timeout=120_000)
    for at, (watts, pue, grid) in enumerate(
        [(34.7, 1.21, 475), (34.7, 1.21, 476), (48.4, 1.21, 476)]
    ):
        page.locator(".noUi-handle").nth(at).press("ArrowRight")
        mg = f"{6.833 * watts / 3600 * pue * grid * 1.35:.3g}"
        expect(headline).to_contain_text(f"{mg} mg", timeout=30_000)
        expect(bars.filter(has_text=mg).first).to_be_attached(timeout=30_000)


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv(
        "PATH", os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    )
    return shutil.copy(find_notebooks(["sensitivity"])[0], "sliders.ipynb")


def test_sliders_in_jupyterlab(need, page, notebook):
    need("jupyterlab")
    with serving("jupyterlab", "--ip=127.0.0.1", *LAB_OPTIONS) as origin:
        page.goto(f"{origin}/lab/tree/{notebook}?token=test")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == "
            "'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        move_the_three_sliders(page)


def test_sliders_in_voila(need, page, notebook):
    need("voila")
    with serving("voila", "--Voila.ip=127.0.0.1", notebook) as origin:
        page.goto(origin)
        move_the_three_sliders(page)


def test_the_report_draws_every_chart_offline(page, command, tmp_path):
    assert command("run", "start", "real-sites", "--out", tmp_path)[0] == 0
    page.goto((tmp_path / "index.html").as_uri())
    page.locator("main").get_by_role("link", name="Real sites").click()
    page.wait_for_function("document.querySelectorAll('.chart .plot-container').length == 4")
    assert page.locator(".chart").first.locator(".js-fill").count() >= 6
    assert page.outside == []
