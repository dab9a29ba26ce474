import ast
import subprocess
import sys

import nbformat
import pytest

import phe_carbon.notebook
from phe_carbon.paths import NOTEBOOKS

ALLOWED = {"phe", "phe.compat", "carbon_model", "phe_carbon.notebook"}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_imports_from_one_place_in_each_package(path):
    cells = nbformat.read(path, as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    lines = [line for source in code for line in source.splitlines() if line.lstrip()[:1] != "%"]
    modules = set()
    for node in ast.walk(ast.parse("\n".join(lines))):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            modules.add(node.module)
    ours = {name for name in modules if name.split(".")[0] in ("phe", "carbon_model", "phe_carbon")}
    assert set() < ours <= ALLOWED


def test_every_name_loads():
    assert all(hasattr(phe_carbon.notebook, name) for name in dir(phe_carbon.notebook))
    assert not hasattr(phe_carbon.notebook, "absent")


def test_nothing_loads_before_it_is_used():
    code = "import sys, phe_carbon.notebook; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
