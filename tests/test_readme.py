"""The README's findings and the performance tables are what the committed runs give."""

import runpy
from pathlib import Path

from phe_carbon.notebook.findings import findings
from phe_carbon.results.sources import committed_run

ROOT = Path(__file__).parents[1]


def test_the_pages_say_what_the_runs_do():
    for page, text in runpy.run_path(str(ROOT / "tools/write_findings.py"))["rewritten"]().items():
        assert page.read_text("utf-8") == text, "run: python tools/write_findings.py"


def test_each_finding_names_a_figure_of_its_notebook():
    for finding in findings():
        notebook = (ROOT / "notebooks" / f"{finding.notebook}.ipynb").read_text("utf-8")
        assert rf"\"{finding.figure}\"" in notebook, finding.headline


def test_the_ablation_ran_on_the_libraries_of_the_papers_day():
    libraries = committed_run("ablation").query("status == 'ok'")["libraries"]
    assert libraries.str.contains("lightphe 0.0.21; lightecc 0.0.5", regex=False).all()
