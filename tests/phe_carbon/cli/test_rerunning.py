"""A report can be made again from its manifest, and only notebooks that read share the machine."""

import json
import threading
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from phe_carbon.cli.batch import running
from phe_carbon.cli.batch.folder import ReportFolder
from phe_carbon.cli.batch.manifest import manifest_text, read_manifest, recipe
from phe_carbon.cli.batch.planning import plan_runs
from phe_carbon.notebook import loading
from phe_carbon.paths import DATA
from phe_carbon.results.machine import describe_machine
from phe_carbon.results.sources import committed_run


def test_one_command_makes_the_same_page_elsewhere(command, echo, tmp_path, monkeypatch):
    source, manifest = tmp_path / "my files" / "n[1].txt", tmp_path / "out/manifest.json"
    source.parent.mkdir()
    source.write_text("41")
    printed = command("run", echo, "-p", "source", source, "--out", manifest.parent)[1]
    assert (manifest.parent / "index.html").as_uri() in printed
    assert "my files" not in manifest.read_text()

    monkeypatch.chdir(tmp_path)
    source = source.rename(tmp_path / source.name)
    assert command("run", "--manifest", manifest, "--out", "again")[0] == 0
    assert pd.read_csv("again/summary.csv")["n"].tolist() == [41]

    source.write_text("42")
    status, printed = command("run", "--manifest", manifest, "--out", "changed")
    assert (status, "n[1].txt, unchanged" in printed, Path("changed").exists()) == (2, True, False)


@pytest.mark.parametrize(
    "given", [{}, {"profile": "quick"}, {"results": DATA / "runs/phe.csv", "pue": "1.5"}], ids=str
)
def test_every_shipped_page_comes_back_with_its_parameters(given, write, monkeypatch):
    monkeypatch.chdir(DATA)
    runs = plan_runs([], [given.items()])
    again = read_manifest(write(manifest_text(map(recipe, runs))))
    as_found = json.dumps([run.parameters for run in runs]).replace(f"{DATA}/", "")
    assert [run.parameters for run in again] == json.loads(as_found)
    assert [run.notebook for run in again] == [run.notebook for run in runs]


def test_changed_software_is_named(write):
    (run,) = plan_runs(["start"], [[]])
    (again,) = read_manifest(write(manifest_text([recipe(run) | {"software": {"numpy": "0.9"}}])))
    assert again.notes[0].startswith("Since the manifest, numpy 0.9 is now ")


@pytest.mark.parametrize("text", ["", "[]", '{"format": "later", "pages": []}', manifest_text([])])
def test_another_file_is_no_manifest(command, write, tmp_path, text):
    status, printed = command("run", "--manifest", write(text), "--out", tmp_path / "out")
    assert (status, printed.count("\n")) == (2, 1)


def test_a_manifest_takes_no_other_parameters(command, tmp_path):
    printed = command("run", "start", "--manifest", "manifest.json", "--out", tmp_path)[1]
    assert "give only --out" in printed


def test_measuring_runs_alone_and_once_and_readers_run_together(monkeypatch, tmp_path, echo):
    events, together = [], threading.Barrier(2, timeout=20)

    def execute(notebook, parameters, measured):
        events.append((notebook.stem, threading.current_thread() is threading.main_thread()))
        if measured:
            together.wait()
        return nbformat.v4.new_notebook()

    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(running, "execute", execute)
    monkeypatch.setattr(running, "measure_for_notebook", lambda study, *_: events.append(study))
    runs = plan_runs(["start", "workflow", "radar", str(echo)], [[("profile", "quick")]])
    assert not list(running.run_all(runs, ReportFolder(tmp_path / "out"), print))
    assert events[:3] == ["phe", ("02-workflow", True), ("echo", True)]
    assert sorted(events[3:]) == [("00-start", False), ("04-radar", False)]


def test_a_notebook_only_reads_what_its_batch_has_measured(monkeypatch, tmp_path):
    theirs = committed_run("variability").assign(cpu="Abacus")
    ours = theirs.head(3).assign(**describe_machine(), status="failed")
    pd.concat([theirs, ours]).to_csv(tmp_path / "variability.csv", index=False)
    monkeypatch.setenv(loading.MEASURED_VARIABLE, "phe variability")
    rows = loading.measure_for_notebook("variability", "quick", tmp_path)
    assert rows["status"].tolist() == ["failed"] * 3
