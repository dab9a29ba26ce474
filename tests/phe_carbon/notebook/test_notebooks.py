import json
import re
import runpy
import subprocess
import sys
import types
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest

from phe_carbon.cli.batch.planning import find_notebooks
from phe_carbon.cli.batch.running import execute
from phe_carbon.paths import DATA
from phe_carbon.views.parameters import READERS, read_parameter

ROOT = Path(__file__).parents[3]
each_notebook = pytest.mark.parametrize("path", find_notebooks([]), ids=lambda path: path.stem)


@each_notebook
def test_it_runs_alone_from_committed_data(path, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, printed = command("run", path.stem, "--out", "report")
    assert status == 0, printed
    executed = json.loads((tmp_path / "report/executed" / path.name).read_text())
    outputs = [output for cell in executed["cells"] for output in cell.get("outputs", [])]
    assert [output["text"] for output in outputs if output.get("name") == "stderr"] == []
    said = " ".join("".join(output.get("data", {}).get("text/markdown", "")) for output in outputs)
    assert said
    assert not re.search(r"\bnan\b", said)
    assert not re.search(">(nan|not tested)<", (tmp_path / f"report/{path.stem}.html").read_text())


@each_notebook
def test_it_is_committed_executed_small_and_clean(path):
    text = path.read_text()
    notebook = json.loads(text)
    assert len(text.encode()) < 500_000
    assert all(cell["execution_count"] for cell in notebook["cells"] if cell["cell_type"] == "code")
    assert "widgets" not in notebook["metadata"]
    assert not re.search(r'[ "\'](/home|/root|/tmp|/work|/Users)/|vnd\.plotly', text)
    assert set() < set(papermill.inspect_notebook(str(path))) <= set(READERS)


def test_plain_papermill_understands_or_refuses_text(tmp_path):
    def run(*parameters):
        arguments = [
            sys.executable,
            "-m",
            "papermill",
            find_notebooks(["emissions"])[0],
            "out.ipynb",
            *parameters,
        ]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)

    assert run("-p", "measure", "false", "-r", "pue", "1.5", "-p", "results", "[]").returncode == 0
    assert "published Colab-L4 timings" in (tmp_path / "out.ipynb").read_text()
    assert "the parameter pue must be" in run("-p", "pue", "1,5").stderr


def outputs_of(source, folder):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, folder / "cell.ipynb")
    return execute(folder / "cell.ipynb", {}).cells[0].outputs


def test_a_slow_job_leaves_no_progress_bar_in_a_report(tmp_path):
    source = (
        "import phe, phe.work\nphe.work._BAR_DELAY_SECONDS = 0\n"
        "print(len(phe.generate_key('paillier', 112).encrypt(range(600))))"
    )
    assert [output.text for output in outputs_of(source, tmp_path)] == ["600\n"]


def test_a_process_pool_works_in_a_notebook(tmp_path):
    source = (
        "import phe\nfrom concurrent.futures import ProcessPoolExecutor\n"
        "key = phe.generate_key('ec-elgamal')\nwith ProcessPoolExecutor(2) as pool:\n"
        "    print(key.decrypt(key.encrypt(range(1000), executor=pool), executor=pool).sum())"
    )
    assert outputs_of(source, tmp_path)[-1].text == "499500\n"


def test_a_second_run_in_one_kernel_reads_only_the_parameters():
    from phe_carbon.notebook import Page

    names = {"pue": "1.5"}
    Page(names)
    names["seconds"] = pd.Series([1, 2])
    assert Page(names).settings == {"pue": 1.5}


def test_parameters_as_text(write):
    first, second = str(write("", "a.csv")), str(write("", "b.csv"))
    for spelling in (
        f"[{first}, {second}]",
        json.dumps([first, second]),
        first.replace("a.csv", "*.csv"),
        str(Path(first).parent),
    ):
        assert read_parameter("results", spelling) == [first, second]
    assert read_parameter("encryptions", "1e3") == 1000
    for name, value in (
        ("measure", "maybe"),
        ("encryptions", "1.5"),
        ("pue", True),
        ("results", "absent.csv"),
    ):
        with pytest.raises(ValueError, match=name):
            read_parameter(name, value)


def test_a_grid_gathers_into_one_table(command, write, tmp_path):
    grid = write("place: [NO, DC1]\nencryptions:\n  - 1e3\n", "grid.yaml")
    assert command("run", "what-if", "--grid", grid, "--out", tmp_path / "out")[0] == 0
    assert command("run", "what-if", "-p", "place", "<b>x", "--out", tmp_path / "out")[0] == 1
    summary = pd.read_csv(tmp_path / "out/summary.csv")
    done = summary.query("status == 'ok'")
    assert done[["place", "encryptions", "model_used"]].to_numpy().tolist() == [
        ["DC1", 1000, "sci"],
        ["NO", 1000, "sci"],
    ]
    assert summary.query("status == 'failed'")["place"].tolist() == ["<b>x"]
    index = (tmp_path / "out/index.html").read_text()
    assert ("unknown place" in index, "<b>x" in index) == (True, False)
    assert {path.suffix for path in tmp_path.glob("out/exports/*/table22.*")} == {".csv", ".tex"}


def test_run_refuses_before_it_starts(command, write, tmp_path):
    huge = write("\n".join(f"{name}: [1, 2, 3, 4, 5, 6]" for name in "abcdefghijkl"), "grid.yaml")
    for arguments, cause in (
        (["-p", "pue_", "x"], "pue must be"),
        (["-p", "grid", 1], "unknown parameter"),
        (["nothing"], "unknown notebook"),
        (["--grid", huge], "1,000"),
    ):
        status, printed = command("run", *arguments, "--out", tmp_path / "out")
        assert (status, cause in printed) == (2, True)
    assert not (tmp_path / "out").exists()
    write("my own page", "index.html")
    assert command("run", "sensitivity", "--out", tmp_path)[0] == 2


def test_three_runtimes_and_markup_in_their_labels(command, tmp_path):
    rows = pd.read_csv(DATA / "runs/phe.csv").query(
        "implementation == 'phe-carbon' and repetition == 1"
    )
    for at, label in enumerate(["Colab-T4", "laptop", "<img src=x onerror=alert(1)></script>"]):
        rows.assign(environment=label).to_csv(tmp_path / f"{at}.csv", index=False)
    assert command("run", "radar", "-p", "results", tmp_path, "--out", tmp_path / "out")[0] == 0
    page = next(tmp_path.glob("out/04-radar*.html")).read_text()
    assert "phe-carbon on Colab-T4" in page
    assert "<img src=x" not in page
    status, printed = command("run", "timing", "-p", "results", tmp_path, "--out", tmp_path / "out")
    assert (status, "mix the environments" in printed) == (1, True)
    # Without LightPHE's rows, the pages that compare with it still run.
    status, printed = command(
        "run",
        "start",
        "timing",
        "security-normalized",
        "audit",
        "-p",
        "results",
        tmp_path / "0.csv",
        "--out",
        tmp_path / "out",
    )
    assert status == 0, printed


def test_in_colab_sliders_have_a_table_and_results_download(monkeypatch, tmp_path):
    from phe_carbon.notebook import Answer, Page
    from phe_carbon.views.controls import slider
    from phe_carbon.views.panel import Panel

    downloads = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLAB_RELEASE_TAG", "release")
    monkeypatch.setitem(
        sys.modules,
        "google.colab",
        types.SimpleNamespace(files=types.SimpleNamespace(download=downloads.append)),
    )
    panel = Panel(
        "",
        {"x": slider("seconds", "x", 7, 0, 5, 1)},
        lambda x: Answer(f"x is {x:g}", pd.DataFrame({"x": [x]}), pd.Series([x]), ""),
    )
    assert (panel.chart, "x is 7" in panel.text.value) == (None, True)
    panel.controls["x"].value = 3
    assert "x is 3" in panel.text.value
    page = Page({})
    page.panel(panel)
    page.download()
    assert "sliders.tex" in zipfile.ZipFile(downloads[0]).namelist()


def test_a_batch_in_colab_writes_the_same_report_as_elsewhere(command, monkeypatch, tmp_path):
    monkeypatch.setenv("COLAB_RELEASE_TAG", "release")
    status, printed = command("run", "sensitivity", "--out", tmp_path / "report")
    assert status == 0, printed
    page = (tmp_path / "report/09-sensitivity.html").read_text("utf-8")
    assert "Keep this scenario" in page
    assert not re.search(r"VBox\(|Accordion\(|<script[^>]* src=.http", page)


def test_lab_keeps_edited_notebooks_and_stamp_is_repeatable(command, tmp_path):
    command("lab", tmp_path, "--copy-only")
    stamp = runpy.run_path(ROOT / "tools/stamp.py")["stamp"]
    for owner in ("FIRST", "OWNER"):
        stamp(f"https://github.com/{owner}/REPOSITORY.git", tmp_path)
    assert "Kept your 00-start.ipynb" in command("lab", tmp_path, "--copy-only")[1]
    text = (tmp_path / "00-start.ipynb").read_text()
    assert (text.count("Open in Colab"), text.count("OWNER/REPOSITORY"), text.count("FIRST")) == (
        1,
        2,
        0,
    )


@pytest.mark.parametrize(
    ("wheel", "error", "printed"),
    [
        ("another-1-py3-none-any.whl", r"Upload phe_carbon-\*\.whl", ""),
        ("phe_carbon-1-py3-none-any.whl", "pip could not install", "is invalid"),
    ],
)
def test_the_install_cell_says_what_to_upload_and_why_pip_failed(wheel, error, printed, tmp_path):
    (tmp_path / wheel).write_text("not an archive")
    cells = nbformat.read(find_notebooks(["start"])[0], 4).cells
    install = next(cell.source for cell in cells if "install" in cell.metadata.get("tags", []))
    without_kit = install.replace('find_spec("phe_carbon")', 'find_spec("absent")')
    script = tmp_path / "install.ipy"
    script.write_text(re.sub(r"SOURCE = .*", 'SOURCE = ""', without_kit))
    arguments = [sys.executable, "-m", "IPython", "--colors=nocolor", script]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert re.search(f"AssertionError: {error}", done.stdout)
    assert printed in done.stdout + done.stderr
