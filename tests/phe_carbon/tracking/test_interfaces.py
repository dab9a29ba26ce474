"""`phe-carbon track`, `show --place` and `%%carbon`."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import carbon_model as cm
from phe_carbon import Meter, benchmark, read_results, track
from phe_carbon.studies.catalogue import study_cases

TRACK = [sys.executable, "-m", "phe_carbon", "track"]
OLD_RESULTS = Path(__file__).parents[2] / "fixtures/results-format-1.csv"
VOTE = """
import os, sys, phe
key = phe.generate_key("ec-elgamal")
ballots = key.encrypt([int(word) for word in input().split()], bound=1)
if not os.fork():
    sys.exit()
os.wait()
print(key.decrypt(ballots.sum()), sys.argv[1:], end="")
print("unfinished", end="", file=sys.stderr)
sys.exit(3)
"""


class Steady(Meter):
    source, shortest_window_seconds = "steady", 0.0

    def start(self, label, loops):
        pass

    def stop(self):
        return {"system_w": 40.0}


def test_a_command_keeps_its_streams_arguments_and_status_and_is_broken_down():
    words = [*TRACK, "--json", "--", sys.executable, "-c", VOTE, "--", "--json", ""]
    done = subprocess.run(words, input="1 0 1\n", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "2 ['--', '--json', '']")
    own, last = done.stderr.splitlines()
    bill = json.loads(last)
    assert (own, bill["exit_status"], bill["failure"]) == ("unfinished", 3, "exit status 3")
    counts = {line["operation"]: line["count"] for line in bill["operations"]}
    assert counts == {"keygen": 1, "encrypt": 3, "sum": 3, "decrypt": 1, "other": 0}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command_and_the_bill_is_still_written(number, tmp_path):
    job = "import signal as s, time; s.signal(2, s.SIG_DFL); print(flush=True); time.sleep(30)"
    words = [*TRACK, "--json", "--bill", tmp_path / "b.json", "--", sys.executable, "-c", job]
    with subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        os.kill(process.pid, number)
        assert process.wait(20) == 128 + number
    assert json.loads((tmp_path / "b.json").read_text())["failure"].startswith(f"signal {number:d}")


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--place", "Frnace", "--", "touch", "ran"], 2, "unknown place 'Frnace'"),
        (["--out", "ran", "--", "no-such-program"], 127, "'no-such-program': command not found"),
        (["--", "job.py"], 126, "interpreter"),
        (["--bill", "job.py", "--", "cat", "job.py"], 2, "would overwrite job.py"),
        (["--"], 2, "name the command"),
    ],
)
def test_bad_input_gets_one_line_and_nothing_runs(
    words, status, cause, command, write, monkeypatch
):
    monkeypatch.chdir(write("pass", "job.py").parent)
    found, printed = command("track", *words)
    assert (found, cause in printed, printed.count("\n")) == (status, True, 1)
    assert (os.listdir(), Path("job.py").read_text()) == (["job.py"], "pass")


def priced(command, path):
    status, printed = command("show", path, "--place", "Poland", "--format", "csv")
    assert status == 0
    return pd.read_csv(io.StringIO(printed))


def test_show_gives_each_bill_its_own_grams(command, tmp_path):
    settings = [{}, {"meters": [Steady()]}, {"watts": 9, "pue": 1}, {"model": "paper"}]
    bills = []
    for each in settings:
        with track("=job, 1", "Poland", out=tmp_path / "b.csv", **{"meters": []} | each) as bill:
            time.sleep(0.01)
        bills.append(bill)
    table = priced(command, tmp_path / "b.csv")
    expected = [(b.joules, b.grams, *b.interval_95_g) for b in bills]
    for row, figures in zip(
        table[["joules", "grams", "low_g", "high_g"]].values, expected, strict=True
    ):
        assert tuple(row) == pytest.approx(figures, rel=1e-4)
    assert table["priced_from"][:2].tolist() == ["CPU seconds", "measured joules: steady-system"]
    assert table["model"][0] == bills[0].model
    assert bills[0].model in command("show", tmp_path / "b.csv", "--place", "Poland")[1]


def test_an_old_files_modelled_joules_are_not_taken_for_measured_ones(command):
    rows, table = read_results(OLD_RESULTS), priced(command, OLD_RESULTS)
    scenario = cm.Scenario(cm.find_place("Poland").site, cpu=rows["cpu"][0])
    modelled = rows[rows["energy_source"] == "modelled"]
    table = table[table["priced_from"] == "CPU seconds"]
    assert len(modelled)
    assert table["n"] @ table["grams"] == pytest.approx(
        scenario.grams(modelled["cpu_seconds"].sum())
    )


def test_the_magic_shows_and_keeps_a_bill_and_lets_errors_through():
    cells = [
        "import phe, phe_carbon\nkey = phe.generate_key('ec-elgamal')",
        "%%carbon a vote --place 'United Kingdom' --as bill\nv = key.encrypt([1, 1])\nv.size",
        "print(bill.name, bill.workload.encryptions, v.size)",
        "%%carbon --place Frnace\nprint('ran')",
        "%%carbon\n1 / 0",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    _, vote, kept, refused, failed = (
        cell.outputs for cell in NotebookClient(notebook, allow_errors=True).execute().cells
    )
    assert "United Kingdom" in vote[0].data["text/html"]
    assert (vote[1].data["text/plain"], kept[0].text) == ("2", "a vote 2 2\n")
    assert (len(refused), "unknown place" in str(refused)) == (1, True)
    assert "ZeroDivisionError" in failed[0].data["text/html"]
    assert failed[1].ename == "ZeroDivisionError"


def test_our_side_of_the_benchmark_gives_checked_results(tmp_path):
    cases = study_cases(str(Path(__file__).parents[3] / "benchmarks/tracking.py"))
    ours = [case for case in cases if case.implementation == "phe-carbon"]
    quick = [case for case in ours if case.scheme != "paillier"]
    rows = benchmark(quick, tmp_path / "t.csv", repetitions=1, meters=[], progress=False)
    assert rows["status"].tolist() == ["ok"] * 6
