import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from scipy import stats

from phe_carbon import Case, Trial, benchmark, read_results, summarize
from phe_carbon.bench import environments
from phe_carbon.bench.cases import Fixture
from phe_carbon.results.machine import runtime_name

WORKLOAD = """
import os, subprocess, sys, time
from phe_carbon.bench.trial import Trial

class Work:
    def good(self):
        print("noise on the standard output")
        return Trial(lambda: 2 + 2, lambda four: four == 4, facts=lambda _: {"bits": 7, "depth": 3})
    def wrong(self):
        return Trial(lambda: 5, lambda four: four == 4)
    def slow(self, seconds=60):
        return Trial(lambda: time.sleep(seconds), lambda _: True)
    def crash(self):
        os._exit(1)
    def unreadable(self):
        open("/home/somebody/secret.txt")
    def missing(self):
        import no_such_library
    def server(self, pid_file):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        open(pid_file, "w").write(str(child.pid))
        return self.slow(0.2)
"""


@pytest.fixture
def work(write):
    return Fixture(f"{write(WORKLOAD, 'work.py')}:Work", extra="things")


def run(cases, out, **plan):
    return benchmark(cases, out, **{"meters": [], "progress": False, "repetitions": 2} | plan)


def adding(name="sum", **label):
    return Case(name, "add", lambda: Trial(lambda: 2 + 2, lambda four: four == 4), **label)


def test_every_outcome_is_a_row(work, tmp_path):
    names = ["wrong", "slow", "crash", "unreadable", "missing", "good"]
    rows = run(
        [Case("x", name, name, work) for name in names], tmp_path / "out.csv", timeout_seconds=0.5
    )
    assert rows["status"].tolist() == [
        "failed",
        "timeout",
        "failed",
        "failed",
        "unavailable",
        "ok",
        "ok",
    ]
    assert "pip install '.[things]'" in rows["detail"].iloc[4]
    good = rows.iloc[-1]
    assert (good.bits, good.metrics, good.energy_source) == (7, '{"depth": 3}', "modelled")
    assert good.loops > 100
    assert summarize(rows).set_index("operation").loc["slow", "at_least"] == 0.5
    text = (tmp_path / "out.csv").read_text()
    assert not any(private in text for private in ("somebody", str(tmp_path)))


def test_the_budget_ends_a_case_with_a_row(work, tmp_path):
    cases, out = [Case("x", "slow", "slow", work, {"seconds": 0.1})], tmp_path / "out.csv"
    assert run(cases, out, repetitions=3, budget_seconds=0.05)["status"].tolist() == [
        "ok",
        "timeout",
    ]
    assert len(run(cases, out, repetitions=3, budget_seconds=0.05)) == 2
    assert run(cases, out, repetitions=3, budget_seconds=9)["status"].tolist() == ["ok"] * 3


def test_a_case_may_have_a_larger_budget(work, tmp_path):
    def statuses(factor):
        case = Case("x", "slow", "slow", work, {"seconds": 0.1}, budget_factor=factor)
        return run([case], tmp_path / "out.csv", budget_seconds=0.05)["status"].tolist()

    assert (statuses(1), statuses(100)) == (["ok", "timeout"], ["ok", "ok"])


def test_a_slow_first_set_up_is_not_charged_to_the_budget(tmp_path):
    delays = iter([1.2, 0, 0])
    case = Case("x", "y", lambda: time.sleep(next(delays)) or Trial(int, lambda zero: zero == 0))
    assert run([case], tmp_path / "out.csv", budget_seconds=1)["status"].tolist() == ["ok"] * 2


def test_a_cut_off_file_resumes_and_keeps_its_rows(tmp_path):
    out = tmp_path / "out.csv"
    first = run([adding()], out, repetitions=3)
    out.write_bytes(out.read_bytes()[:-20])
    again = run([adding(), adding("other")], out, repetitions=3)
    assert again["repetition"].tolist() == [1, 2, 3] * 2
    pd.testing.assert_frame_equal(again[:2], first[:2])


def test_another_file_is_never_overwritten(write):
    path = write("my,own\n1,2\n")
    with pytest.raises(ValueError, match="something else"):
        run([adding()], path)
    assert path.read_text() == "my,own\n1,2\n"


def test_shuffled_order(tmp_path):
    rows = run(
        [adding("a"), adding("b")],
        tmp_path / "out.csv",
        repetitions=6,
        order="shuffled",
        window_seconds=0.001,
    )
    assert rows["scheme"].tolist() != sorted(rows["scheme"])
    assert rows.groupby("scheme")["repetition"].agg(list).tolist() == [[1, 2, 3, 4, 5, 6]] * 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_a_run_keeps_its_rows_and_ends_its_servers(work, write, tmp_path, stop):
    out, pid_file = tmp_path / "out.csv", tmp_path / "pid"
    study = write(
        "from phe_carbon.bench.cases import Case, Fixture\n"
        f"def cases(): yield Case('x', 'y', 'server', Fixture({work.target!r}), "
        f"{{'pid_file': {str(pid_file)!r}}})",
        "study.py",
    )
    arguments = ["bench", "--study", study, "--profile", "full", "--out", out]
    process = subprocess.Popen(
        [sys.executable, "-m", "phe_carbon", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (out.exists() and out.read_text().count("\n") > 2):
        assert process.poll() is None
        time.sleep(0.05)
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    assert process.wait(30) == (-9 if stop == signal.SIGKILL else 130)
    assert len(family) >= 3
    _, alive = psutil.wait_procs(family, timeout=5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert len(read_results(out)) >= 2


def test_labels_stay_text(tmp_path, command):
    out, label = tmp_path / "out.csv", '=cmd|"<b>x</b>"!A0 & 5%'
    assert run([adding(label)], out)["scheme"].tolist() == [label] * 2
    assert len(run([adding(label)], out)) == 2
    assert pd.read_csv(out)["scheme"][0] == f"'{label}"
    assert "\"'=cmd" in command("show", out, "--format", "csv")[1]
    assert r"\textless{}b\textgreater{}x" in command("show", out, "--format", "latex")[1]
    assert command("show", out, "--figure", tmp_path / "figure.html")[0] == 0
    assert "u003cb\\u003ex" not in (tmp_path / "figure.html").read_text()


def test_a_spreadsheets_copy_reads_the_same(tmp_path, write):
    rows = run([adding()], tmp_path / "out.csv")
    saved = (
        pd.read_csv(tmp_path / "out.csv")
        .rename(columns=str.upper)
        .to_csv(sep=";", decimal=",", index=False)
    )
    pd.testing.assert_frame_equal(
        read_results(write(f"My run\n\n{saved}\n;;\n", encoding="utf-8-sig")), rows
    )
    with pytest.raises(ValueError, match="upgrade"):
        read_results(write((tmp_path / "out.csv").read_text().replace("\n1,", "\n2,")))


def test_results_of_format_1_always_open():
    rows = read_results(Path(__file__).parents[2] / "fixtures" / "results-format-1.csv")
    assert rows["status"].tolist() == ["ok", "timeout"]
    assert (rows["scheme"][0], rows["bits"][0], rows["energy_source"][0]) == (
        "rsa",
        1024,
        "modelled",
    )


def test_statistics_against_scipy(tmp_path):
    times = [1.0, 2.0, 2.5, 4.0, 30.0]
    rows = run([adding()], tmp_path / "out.csv", repetitions=5).assign(seconds=times)
    (row,) = summarize(rows).itertuples()
    assert (row.n, row.mean, row.median) == (5, 7.9, 2.5)
    assert stats.ttest_1samp(times, 0).confidence_interval().low < 0 < row.ci_low < row.mean
    assert row.cv_percent == pytest.approx(100 * stats.variation(times, ddof=1))


@pytest.mark.parametrize(
    ("gpu", "name"),
    [
        ("Tesla T4", "Colab-T4"),
        ("NVIDIA L4", "Colab-L4"),
        ("NVIDIA A100-SXM4-40GB", "Colab-A100"),
        ("", "Colab-CPU"),
    ],
)
def test_runtime_labels(monkeypatch, write, tmp_path, gpu, name):
    assert runtime_name() == "local"
    monkeypatch.setenv("COLAB_RELEASE_TAG", "release")
    monkeypatch.setenv("PATH", str(tmp_path))
    if gpu:
        write(f"#!/bin/sh\necho 'GPU 0: {gpu} (UUID: GPU-1)'", "nvidia-smi").chmod(0o755)
    assert runtime_name() == name


def test_an_environment_is_made_once_and_never_over_a_strangers_folder(monkeypatch, tmp_path, work):
    monkeypatch.setenv("PHE_CARBON_ENVS", str(tmp_path))
    for name in ("bare", "taken"):
        monkeypatch.setitem(environments.ENVIRONMENTS, name, environments.Environment())
    environments.create("bare")
    assert environments.launch_settings("bare")[0] == str(tmp_path / "bare/bin/python")
    rows = run(
        [Case("x", "y", "good", Fixture(work.target, environment="bare"))], tmp_path / "out.csv"
    )
    assert rows["status"].eq("ok").all()
    (tmp_path / "taken").mkdir()
    with pytest.raises(ValueError, match="not made by phe-carbon"):
        environments.create("taken")


def test_the_clash_with_python_paillier_is_explained(tmp_path):
    (tmp_path / "phe.py").write_text("paillier = None")
    done = subprocess.run(
        [sys.executable, "-c", "import phe_carbon"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "pip uninstall -y phe" in done.stderr
