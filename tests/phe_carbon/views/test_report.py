"""The whole report's files. test_browser.py looks at its pages."""

import json
import re
from functools import cache
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import nbformat
import pytest

from phe_carbon.cli.batch.planning import find_notebooks
from phe_carbon.notebook.findings import findings
from phe_carbon.paths import NOTEBOOKS
from phe_carbon.views.essay import blocks
from phe_carbon.views.executed import Executed


@cache
def attributes(path):
    """Each attribute of each element of a page, as a name and a value."""
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda _, pairs: found.extend(pairs)
    parser.feed(path.read_text(encoding="utf-8"))
    return found


def test_every_link_leads_somewhere(report):
    links = [
        (page, urlsplit(value))
        for page in report.glob("*.html")
        for name, value in attributes(page)
        if name in ("href", "src") and not value.startswith(("data:", "https://"))
    ]
    assert len(links) > 100
    for page, link in links:
        target = report / unquote(link.path) if link.path else page
        assert target.is_file(), (page.name, link)
        assert not link.fragment or ("id", unquote(link.fragment)) in attributes(target), link


@pytest.mark.parametrize("path", find_notebooks([]), ids=lambda path: path.stem)
def test_a_notebook_links_to_files_that_exist(path):
    """The report would hide such a link, by making it plain text."""
    cells = json.loads(path.read_bytes())["cells"]
    text = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    targets = re.findall(r"\]\((?!https:)([\w./-]+\.\w+)[#)]", text)
    assert [target for target in targets if not (NOTEBOOKS / target).exists()] == []


def test_every_formula_is_understood(report):
    text = "".join(page.read_text(encoding="utf-8") for page in report.glob("*.html"))
    formulas = re.findall("<math.*?</math>", text)
    assert formulas
    assert [formula for formula in formulas if re.search(r"\\[a-zA-Z]|>&amp;<", formula)] == []
    assert re.findall('class="unread-formula">.*', text) == []


def test_every_latex_table_compiles_and_fits(report, pdflatex):
    tables = [path.read_text(encoding="utf-8") for path in sorted(report.glob("exports/*/*.tex"))]
    complaints, text = pdflatex(*tables)
    assert complaints == []
    assert f"Table {len(tables)}:" in text  # so each has a caption
    assert not re.search(r"\de[-+]\d\d", text)


def test_each_finding_has_its_picture_on_the_front_page(report):
    links = {value for name, value in attributes(report / "index.html") if name == "href"}
    assert {f"{each.notebook}.html#figure-{each.figure}" for each in findings()} <= links


def test_lessons_and_inputs_are_shown_and_other_code_is_folded():
    def cell(source, *tags):
        return nbformat.v4.new_code_cell(source, metadata={"tags": list(tags)})

    cells = [
        cell("import pip", "install"),
        cell('place = "Köln #1"  # where it runs\npue = 1.2\nexport_dir = ""', "parameters"),
        cell("1 + 1", "by-hand"),
        cell("2 + 2"),
    ]
    inputs, lesson, code = blocks(Executed("page", cells, "notebook", {"pue": 1.5}), {})
    assert [tuple(each.values()) for each in inputs["inputs"]] == [
        ("place", '"Köln #1"', False, "where it runs"),
        ("pue", "1.5", True, ""),
    ]
    assert (list(lesson), list(code)) == (["lesson"], ["code"])
