"""An argument of `bench`, `calibrate` or `show` takes effect or is refused."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from phe_carbon import read_results
from phe_carbon.cli import parse
from phe_carbon.meters.calibration import calibration_table

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "results-format-1.csv"
STUDY = """
import time
from phe_carbon import Case, Trial
cases = lambda: [Case("nap", "sleep", lambda: Trial(lambda: time.sleep(0.03), lambda _: True))]
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("bench --timezone UTC", "--timezone needs --power-log"),
        ("bench --clock-offset 0", "--clock-offset needs --power-log"),
        ("calibrate --logging --no-day-first", "--day-first needs --power-log"),
        ("calibrate --logging --unit W", "--unit needs --power-log"),
        ("calibrate --power-log log.csv --tc66 port", "--tc66 cannot go with --power-log"),
        ("bench --spark local --tc66 port", "--tc66 would meter this machine"),
        ("bench --power-log log.csv", "r.csv"),
    ],
)
def test_an_option_without_effect_is_refused(command, tmp_path, line, cause):
    status, printed = command(*line.split(), "--out", tmp_path / "r.csv")
    assert (status, cause in printed, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize("action", ["bench", "calibrate"])
@pytest.mark.parametrize("option", ["--window=0", "--window=inf", "--window=nan", "--tc66="])
def test_a_value_without_meaning_is_refused(action, option, capsys):
    with pytest.raises(SystemExit):
        parse([action, "--out", "r.csv", option])
    assert option.partition("=")[0] in capsys.readouterr().err.splitlines()[-1]


def test_a_repeated_filter_adds_to_itself():
    line = "bench --out r.csv --scheme rsa --scheme paillier"
    assert parse(line.split()).scheme == ["rsa", "paillier"]


def test_a_figure_never_replaces_its_input(command, tmp_path):
    results = Path(shutil.copy(FORMAT_1, tmp_path / "r.csv"))
    (tmp_path / "figure.html").symlink_to(results)
    status, printed = command("show", results, "--figure", tmp_path / "figure.html")
    assert (status, "overwrite" in printed) == (2, True)
    assert results.read_bytes() == FORMAT_1.read_bytes()


def test_bench_names_the_cases_that_ran_out_of_budget(command, write, tmp_path):
    options = ["--study", write(STUDY, "study.py"), "--budget", 0.01, "--out", tmp_path / "r.csv"]
    status, printed = command("bench", *options)
    assert status == 0
    assert "timeout: 1 of custom's cases" in printed
    assert "raise --budget to go on): nap sleep" in printed


def test_a_calibration_is_of_one_machine_and_ignores_a_low_psys():
    row = read_results(FORMAT_1)[:1].assign(study="calibration", energy_source="rapl-package")
    rows = pd.concat([row] * 2).assign(package_w=[20.0, 30.0], system_w=[25.0, 9.0])
    table = calibration_table(rows)
    assert (table.loc["overall", "package_w"], "system_w" in table) == (25, False)
    with pytest.raises(ValueError, match=r"mix|machines"):
        calibration_table(rows.assign(cpu=["one", "another"]))


def test_a_compressed_name_is_refused_before_measuring(command, tmp_path):
    status, printed = command("bench", "--scheme", "rsa", "--out", tmp_path / "rows.csv.gz")
    assert (status, "name rows.csv instead" in printed, list(tmp_path.iterdir())) == (2, True, [])
