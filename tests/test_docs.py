"""The docs' examples run, and their links lead somewhere."""

import ast
import doctest
import inspect
import pydoc
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import carbon_model
import phe
import phe_carbon
from phe_carbon.cli import parse

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    outcome = doctest.DocTestRunner(
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    ).run(examples)
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_study_in_the_guide_to_extending(tmp_path):
    page = ROOT / "docs/extending.md"
    (tmp_path / "my_study.py").write_text(blocks(page, "python")[0])
    script = blocks(page, "sh")[0].replace("phe-carbon ", f'"{sys.executable}" -m phe_carbon ')
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, check=True)
    assert r"\begin{tabular}" in (tmp_path / "table.tex").read_text()
    assert (tmp_path / "figure.html").exists()


def test_commands_parse_and_estimates_run(command):
    script = "\n".join(block for page in PAGES for block in blocks(page, "sh"))
    lines = re.findall(r"\bphe-carbon ([^>\n]+)", script.replace("\\\n", ""))
    assert len(lines) > 20
    for line in lines:
        arguments = shlex.split(line, comments=True)
        if parse(arguments).command == "estimate":
            status, printed = command(*arguments)
            assert (status, "g CO2e" in printed) == (0, True)


@each_page
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current():
    tool = runpy.run_path(ROOT / "tools/api_reference.py")
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["reference"](), "run: make docs"


@pytest.mark.parametrize("package", [phe, carbon_model, phe_carbon])
def test_help_lists_every_public_name_with_its_docstring(package):
    page = pydoc.render_doc(package, renderer=pydoc.plaintext)
    for name in package.__all__:
        assert name in page
        if callable(item := getattr(package, name)):
            definition = ast.parse(inspect.getsource(item)).body[0]
            assert ast.get_docstring(definition), name


def test_help_needs_no_pandas():
    script = "import sys, phe_carbon.cli as cli; cli.parse(['places']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "numpy", "plotly", "argparse"} & set(loaded) == {"argparse"}
