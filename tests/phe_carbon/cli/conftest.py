import nbformat
import pytest


@pytest.fixture
def echo(tmp_path):
    """A notebook that is quick to run: it reports the number in a file."""
    cells = [
        nbformat.v4.new_markdown_cell("# Echo"),
        nbformat.v4.new_code_cell('source = ""', metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(
            "with open(source) as file:\n"
            "    display({'text/plain': ''}, raw=True, metadata={'findings': {'n': file.read()}})"
        ),
    ]
    made = nbformat.v4.new_notebook(cells=cells)
    made.metadata.kernelspec = {"name": "python3", "display_name": "Python", "language": "python"}
    nbformat.write(made, tmp_path / "echo.ipynb")
    return tmp_path / "echo.ipynb"
