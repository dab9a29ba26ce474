"""`--power-log` derives watts from the measured rows, and never alters them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from phe_carbon import join_power_log, read_power_log, read_results
from phe_carbon.results.writing import ResultsFile

START = pd.Timestamp("2027-01-01 09:00", tz="UTC")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def measure(*starts, scheme="rsa", **changes):
    """A window of 4 s, holding two operations, at each of these seconds."""
    row = {"study": "phe", "scheme": scheme, "security": 80, "size": 1, "status": "ok"}
    row |= {"seconds": 2.0, "cpu_seconds": 2.0, "loops": 2, "window_seconds": 3}
    row |= {"joules": 69.4, "energy_source": "modelled"}
    for start in starts:
        started_at = (START + pd.Timedelta(seconds=start)).isoformat()
        ResultsFile("r.csv").append(row | {"repetition": start, "started_at": started_at} | changes)


@pytest.fixture
def join(command):
    def join(watts, *options, start=0, end=60, step=1, heading="Power (W)", action="bench"):
        times = START + pd.to_timedelta(range(start, end + 1, step), "s")
        pd.DataFrame({"time": times, heading: watts}).to_csv("log.csv", index=False)
        before = Path("r.csv").read_bytes()
        outcome = command(action, "--out", "r.csv", "--power-log", "log.csv", *options)
        assert Path("r.csv").read_bytes() == before
        return outcome

    return join


def joules(*files):
    return read_results(*files or ["r.csv"])["joules"].tolist()


def test_a_corrected_log_replaces_every_column_of_the_wrong_one(join):
    measure(10, 20)
    join(10, heading="CPU Package Power [W]")
    assert joules() == [20, 20]
    join(80)
    rows = read_results("r.csv")
    assert (
        rows[["system_w", "joules", "energy_source"]].to_numpy().tolist()
        == [[80, 160, "log-system"]] * 2
    )
    assert rows["package_w"].isna().all()
    assert read_results("r.csv", joined=False)["joules"].tolist() == [69.4] * 2


@pytest.mark.parametrize(
    ("log", "cause"),
    [({"step": 30}, "too coarse"), ({"end": 18}, "does not cover"), ({"start": 40}, "not cover")],
)
def test_a_refused_log_changes_nothing(join, log, cause):
    measure(10, 20)
    for expected in (69.4, 20):
        status, printed = join(80, **log)
        assert (status, cause in printed, joules()) == (2, True, [expected] * 2)
        join(10)


def test_windows_too_short_for_the_log_stay_modelled(join, caplog):
    measure(10)
    measure(20, loops=10)
    assert join(10, step=10)[0] == 0
    assert (joules(), "1 of 2 windows" in caplog.text) == ([69.4, 20], True)


def test_a_file_that_grows_takes_one_log_for_each_run(join):
    measure(10, 20)
    join(10)
    measure(1010)
    assert joules() == [20, 20, 69.4]
    join(30, start=1000, end=1060)
    join(20)
    assert joules() == [40, 40, 60]


def test_a_file_measured_anew_inherits_nothing(join):
    measure(10)
    join(10)
    Path("r.csv").unlink()
    measure(11, repetition=10)
    assert joules() == [69.4]


def test_a_copy_is_joined_only_with_its_companion_and_counts_once(join):
    measure(10)
    assert "r.csv.power.json" in join(10)[1]
    shutil.copy("r.csv", "copy.csv")
    assert (joules("copy.csv"), joules("copy.csv", "r.csv")) == ([69.4], [20])
    shutil.copy("r.csv.power.json", "copy.csv.power.json")
    assert joules("copy.csv") == [20]


def test_a_file_that_holds_an_earlier_join_can_be_corrected(join):
    measure(10, package_w=10.0, joules=20.0, energy_source="log-package")
    measure(20, joules=None, energy_source="log: below resolution", loops=1, kit="0.1.0")
    assert read_results("r.csv")["package_w"][0] == 10
    join(80, step=3)
    assert joules() == [160, 69.4]
    again = join_power_log(read_results("r.csv"), read_power_log("log.csv") / 2)
    assert again["joules"].tolist() == [80, 69.4]


def test_a_live_meters_joules_are_kept(join):
    measure(10, package_w=5.0, joules=10.0, energy_source="rapl-package")
    join(10)
    join(80)
    assert read_results("r.csv").loc[0, ["package_w", "system_w", "joules"]].tolist() == [5, 80, 10]


def test_a_gpus_log_adds_to_a_processors(join):
    measure(10, package_w=10.0, joules=20.0, energy_source="log-package")
    gpu = ("--time-column", "time", "--gpu-column", "card", "--unit", "kW")
    assert join(0.03, *gpu, heading="card")[0] == 0
    assert read_results("r.csv").loc[0, ["gpu_w", "joules"]].tolist() == pytest.approx([30, 20])
    join(80)
    assert read_results("r.csv").loc[0, ["gpu_w", "joules"]].tolist() == pytest.approx([30, 160])
    join(0.05, *gpu, heading="card")
    assert read_results("r.csv").loc[0, ["gpu_w", "joules"]].tolist() == pytest.approx([50, 160])


def test_the_readers_advice_names_options(join):
    measure(10)
    status, printed = join(10, heading="mystery")
    assert (status, "--time-column, one of" in printed, "_column=" in printed) == (2, True, False)


def test_a_strangers_file_is_not_overwritten(join):
    measure(10)
    Path("r.csv.power.json").write_text("[1]")
    assert (join(10)[0], Path("r.csv.power.json").read_text()) == (2, "[1]")


def test_the_options_of_a_run_choose_its_rows(join):
    measure(10)
    measure(20, scheme="paillier")
    for option in ("--scheme elgamal", "--window 9", "--budget 9", "--environment other"):
        assert join(10, *option.split())[0] == 2
    assert join(10, "--scheme", "Paillier", "--window", 3)[0] == 0
    assert joules() == [69.4, 20]


def test_a_calibration_that_a_log_cannot_answer_saves_nothing(join):
    measure(10, scheme="idle", study="calibration")
    measure(20, study="calibration", seconds=0.1)
    assert join(10, action="calibrate")[0] == 2  # only the idle window is long enough
    assert joules() == [69.4] * 2
