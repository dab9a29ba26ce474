import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from phe_carbon.cli import main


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


@pytest.fixture
def pdflatex(need, tmp_path):
    """Sets pieces of LaTeX in a plain article. Gives TeX's complaints, and the printed text."""
    need("pdflatex", shutil.which("pdflatex") or "")

    def pdflatex(*pieces):
        body = "\n\\clearpage\n".join(pieces)
        preamble = r"\documentclass{article}\usepackage{booktabs,longtable}"
        document = f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
        (tmp_path / "tables.tex").write_text(document, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
        for _ in range(2):  # longtable learns its widths in the first pass
            subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "tables.log").read_text(errors="replace")
        text = subprocess.check_output(["pdftotext", tmp_path / "tables.pdf", "-"], text=True)
        return re.findall("^!.*|^Overfull.*|Float too large.*|Missing character.*", log, re.M), text

    return pdflatex


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The whole report, made once for all test processes. PHE_CARBON_REPORT names a ready one."""
    if ready := os.environ.get("PHE_CARBON_REPORT"):
        return Path(ready).resolve()
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own) / "report"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            assert main(["run", "--out", str(folder)]) == 0
    return folder
