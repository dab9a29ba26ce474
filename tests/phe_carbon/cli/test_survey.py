"""A machine is measured and checked, and then appears apart from every other."""

import getpass
import json
import platform
import subprocess

import pandas as pd
import pytest

from phe_carbon.notebook.loading import load_rows
from phe_carbon.notebook.rings import measured_rings, ring_seconds
from phe_carbon.results import contributed
from phe_carbon.results.machine import cpu_name, describe_machine
from phe_carbon.results.provenance import source_line
from phe_carbon.results.sources import committed_run
from phe_carbon.studies import survey

JOB = ("estimate", "--encryptions", 3, "--decryptions", 1, "--json")


@pytest.fixture
def rows():
    """Two of the project's own runs as one file."""
    ring = committed_run("phe").query("security == 128 and implementation == 'phe-carbon'")
    costs = committed_run("costs").query("security == 128 and scheme == 'paillier'")
    return pd.concat([costs, ring]).query("status == 'ok'")


@pytest.fixture
def drop(tmp_path, monkeypatch):
    monkeypatch.setattr(contributed, "FOLDER", tmp_path)

    def drop(rows, name="theirs", slower=1):
        path = tmp_path / f"machine-{name}.csv"
        times = {clock: slower * rows[clock] for clock in ("seconds", "cpu_seconds")}
        rows.assign(**times).to_csv(path, index=False)
        return path

    return drop


def test_every_contributed_file_passes_the_checks():
    for path in contributed.contributed_files().values():
        assert survey.objections(path) == [], path.name


def test_the_standard_set_has_a_whole_ring():
    assert len(survey.ring_cases()) == 8 * 4
    assert {case.study for case in survey.survey_cases()} == {"costs", "phe"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows.assign(seconds=2 * rows["cpu_seconds"]), "busy: wall time was 2.0"),
        (lambda rows: rows.assign(environment="Ada's laptop"), "may be personal"),
        (lambda rows: rows.query("scheme != 'rsa'"), "have no time"),
        (lambda rows: rows.query("study == 'phe'"), "have no time"),
        (lambda rows: pd.concat([rows, rows.tail(1).assign(cores=64)]), "several machines"),
        (
            lambda rows: pd.concat([rows, rows.tail(1).assign(status="failed", detail="wrong")]),
            "did not finish (wrong)",
        ),
    ],
)
def test_each_fault_of_a_file_is_named(rows, drop, spoil, cause):
    assert survey.objections(drop(rows)) == []
    (objection,) = survey.objections(drop(spoil(rows)))
    assert cause in objection


def test_the_command_measures_checks_and_keeps_nothing_personal(command, monkeypatch, tmp_path):
    def few(cases):
        return [case for case in cases if (case.scheme, case.operation) == ("elgamal", "keygen")]

    ring, cases = few(survey.ring_cases()), few(survey.survey_cases())
    monkeypatch.setattr(survey, "survey_cases", lambda: cases)
    status, printed = command("survey", "--out", tmp_path)
    assert (status, "have no time" in printed, "pull request" in printed) == (1, True, False)

    monkeypatch.setattr(survey, "ring_cases", lambda: ring)
    monkeypatch.setattr(survey, "_BUSY_WALL_OVER_CPU", float("inf"))
    status, printed = command("survey", "--out", tmp_path)
    assert (status, "pull request" in printed) == (0, True)
    saved = pd.read_csv(tmp_path / contributed.file_name(describe_machine()), dtype=str)
    words = set(saved.stack().dropna().str.split(r"[^\w-]+").explode())
    assert not words & {getpass.getuser(), platform.node(), tmp_path.name}


def test_a_dropped_file_is_a_ring_of_its_own_even_on_the_same_hardware(rows, drop):
    drop(rows, slower=3)
    loaded, _ = load_rows(["phe"], {}, None, many_machines=True)
    seconds = ring_seconds(measured_rings(loaded), 128, "encrypt")
    ours = seconds["phe-carbon on the project's machine (measured)"]
    ratios = seconds["phe-carbon on theirs (measured)"] / ours
    assert ratios.tolist() == pytest.approx([3] * 8)
    assert "the project's machine" in source_line(loaded)
    assert "a surveyed machine (theirs, " in source_line(loaded)
    assert set(load_rows(["phe"], {}, None)[0]["environment"]) == {"local"}


def test_an_estimate_takes_one_machine_at_a_time(rows, drop, command):
    assert "has no contributed machine" in command(*JOB, "--machine", "quick")[1]
    before = json.loads(command(*JOB)[1])
    drop(rows, "quick")
    drop(rows, "slow", slower=3)
    default, quick, slow = (
        json.loads(command(*JOB, *choice)[1])
        for choice in ((), ("--machine", "quick"), ("--machine", "Slow"))
    )
    assert default["cpu_seconds"] == before["cpu_seconds"]
    assert default["notes"][-1].endswith("quick, slow.")
    assert slow["cpu_seconds"] == pytest.approx(3 * quick["cpu_seconds"])
    assert "leave --machine out" in command(*JOB, "--machine", "slow", "--check")[1]

    drop(pd.concat([rows, rows.tail(1).assign(cores=64)]), "mixed")
    assert "machine-mixed.csv: these results mix" in command(*JOB, "--machine", "mixed")[1]


def test_a_file_is_named_for_its_hardware(monkeypatch):
    machine = {"environment": "Colab-T4", "cores": 2, "os": "Linux x86_64"}
    name = contributed.file_name(machine | {"cpu": "Intel(R) Xeon(R) CPU @ 2.20GHz"})
    assert name == "machine-colab-t4-intel-xeon-2-20ghz-2-cores-linux.csv"

    answer = subprocess.CompletedProcess([], 0, "Apple M2\n")
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: answer)
    assert cpu_name.__wrapped__().startswith("Apple M2")
