"""The report, in a real Chromium."""

import shutil
import subprocess
from pathlib import Path

import pytest

from phe_carbon.cli.batch.planning import find_notebooks

FAULTS = Path(__file__).with_name("layout_faults.js").read_text()


def wait_for_charts(page):
    page.wait_for_function(
        """[...document.querySelectorAll('.chart')].every(
            chart => chart.layout?.width === chart.clientWidth)""",
        polling=200,
    )


def open_page(page, path, width=1280):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(path.as_uri())
    wait_for_charts(page)


@pytest.mark.parametrize("name", ["index", *(path.stem for path in find_notebooks([]))])
def test_a_page_reads_offline_at_every_width(page, report, name):
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    open_page(page, report / f"{name}.html", 390)
    for width in (390, 820, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        wait_for_charts(page)
        faults += [f"{width} px: {fault}" for fault in page.evaluate(FAULTS)]
    assert faults + page.outside == []


def test_cut_and_overprinted_labels_would_be_noticed(page, report):
    open_page(page, report / "00-start.html", 390)
    page.add_style_tag(content=".chart text { font-size: 40px !important }")
    assert {"cut:", "overprinted:"} <= {fault.split()[0] for fault in page.evaluate(FAULTS)}


def test_a_figure_downloads_with_its_title_and_source(page, report):
    open_page(page, report / "00-start.html")
    figure, content = page.locator("figure:has(.chart)").first, {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            figure.get_by_role("button", name=kind).click()
        assert download.value.suggested_filename.endswith(f".{kind.lower()}")
        content[kind] = download.value.path().read_bytes()
    assert content["PNG"].startswith(b"\x89PNG")
    for words in ("figcaption b", ".phe-source"):
        assert figure.locator(words).inner_text()[:25] in content["SVG"].decode()


def test_an_exported_figure_and_the_front_page_work_alone(page, report, tmp_path):
    for original in (next(report.glob("exports/00-start/*.html")), report / "index.html"):
        page.goto(Path(shutil.copy(original, tmp_path)).as_uri())
        page.wait_for_selector(".main-svg .point")
    assert page.outside == []


def test_the_keyboard_reaches_the_menu_and_the_theme(page, report):
    page.emulate_media(color_scheme="dark")
    open_page(page, report / "01-proofs.html", 390)
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(25, 25, 25)"
    assert page.locator(".bar").bounding_box()["height"] < 60
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator(".menu [aria-current]").is_visible()
    for key in ("Escape", "Tab", "Enter"):
        page.keyboard.press(key)
    assert not page.locator(".menu [aria-current]").is_visible()
    page.reload()
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_a_phones_page_prints_its_charts_at_the_papers_width(need, page, report, tmp_path):
    need("pdftotext", shutil.which("pdftotext") or "")
    open_page(page, report / "00-start.html", 390)
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    assert ["encrypt", "decrypt"] in [line.split() for line in text.splitlines()]  # side by side
    assert "SVG" not in text
