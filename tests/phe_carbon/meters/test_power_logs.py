import numpy as np
import pandas as pd
import pytest

from phe_carbon import Case, Trial, benchmark, join_power_log, read_results


@pytest.fixture
def timed(tmp_path):
    case = Case("x", "y", lambda: Trial(int, lambda zero: zero == 0))
    rows = benchmark([case], tmp_path / "out.csv", meters=[], repetitions=1, progress=False)
    return rows.assign(started_at="2027-01-01T09:00:01+00:00", seconds=2.0, loops=2)


def local_log(seconds, watts):
    return pd.DataFrame(
        {"package_w": watts},
        pd.Timestamp("2027-01-01 10:00") + pd.to_timedelta(seconds, "s"),
        dtype=float,
    )


def test_the_join_integrates_over_time(timed):
    log = local_log(
        [0, 2, 2.1, 2.2, 6], [0, 20, 21, 22, 60]
    )  # 10 W more each second, unevenly sampled
    (row,) = join_power_log(timed, log, timezone="Europe/Berlin").itertuples()
    assert (row.package_w, row.joules, row.energy_source) == (
        pytest.approx(30),
        pytest.approx(60),
        "log-package",
    )
    assert join_power_log(timed, log, timezone="+01:00", clock_offset_seconds=1)["package_w"][
        0
    ] == pytest.approx(40)
    brief = join_power_log(timed.assign(seconds=0.01), log, timezone="+01:00")
    assert (brief["energy_source"][0], brief["joules"][0]) == ("modelled", timed["joules"][0])


@pytest.mark.parametrize(
    ("seconds", "timezone", "cause"),
    [
        (range(9), None, "no zone"),
        (range(9), "UTC", "does not cover"),
        (range(4), "+1", "does not cover"),
        ([0, 1, 2, 3, 99], "+1", "gap"),
    ],
)
def test_a_log_must_cover_the_run(timed, seconds, timezone, cause):
    with pytest.raises(ValueError, match=cause):
        join_power_log(timed, local_log(list(seconds), 5), timezone=timezone)


def test_calibrating_from_a_log(tmp_path, command, monkeypatch, write):
    monkeypatch.setattr("phe_carbon.studies.variability.cases.IDLE_SECONDS", 0.05)
    monkeypatch.setattr("phe_carbon.meters.detect_meters", lambda quiet: [])
    out, start = tmp_path / "calibration.csv", pd.Timestamp.now("UTC")
    assert (
        command("calibrate", "--logging", "--repetitions", 2, "--window", 0.05, "--out", out)[0]
        == 0
    )
    times = pd.date_range(start, pd.Timestamp.now("UTC"), freq="5ms")
    rows = read_results(out)
    busy = (
        pd.to_datetime(rows.query("scheme != 'idle'")["started_at"].iloc[0]),
        pd.to_datetime(rows.query("operation == 'idle_after'")["started_at"].iloc[0]),
    )
    watts = np.where(
        (times > busy[0] - pd.Timedelta("10ms")) & (times < busy[1] - pd.Timedelta("10ms")), 30, 20
    )
    log = write(
        pd.DataFrame({"time": times, "CPU Package Power [W]": watts}).to_csv(index=False), "log.csv"
    )
    status, printed = command("calibrate", "--out", out, "--power-log", log)
    assert (status, "measured-above-idle" in printed) == (0, True)

    status, printed = command(
        "run",
        "calibration",
        "sensitivity",
        "-p",
        "calibration",
        out,
        "-p",
        "power",
        "measured-package",
        "--out",
        tmp_path / "report",
    )
    assert status == 0, printed
    summary = pd.read_csv(tmp_path / "report/summary.csv")
    assert summary["measured-above-idle"].max() == pytest.approx(10, abs=0.2)
    assert summary["base_mg"].max() == pytest.approx(6.833 * 30 / 3600 * 1.2 * 475 * 1.35, rel=0.01)


def test_a_calibrations_watts_for_one_thread():
    from phe_carbon.meters.calibration import calibrated_watts
    from phe_carbon.results.sources import committed_run

    rows = committed_run("tls").head(4).assign(study="calibration", status="ok", cores=8)
    rows = rows.assign(scheme=["idle", "idle", "rsa", "rsa"], operation=["idle", "idle", "a", "a"])
    assert calibrated_watts(rows.assign(package_w=[23, 25, 33, 35])) == 10 + 24 / 8
    with pytest.raises(ValueError, match="no power above idle"):
        calibrated_watts(rows.assign(package_w=[23, 25, 23, 23]))


@pytest.mark.parametrize(
    ("column", "cell"), [("started_at", ""), ("started_at", "01.01.2027 09:00"), ("loops", np.nan)]
)
def test_a_join_names_the_column_that_was_lost(timed, column, cell):
    with pytest.raises(ValueError, match=f"have no {column}"):
        join_power_log(timed.assign(**{column: cell}), local_log(range(9), 5), timezone="+1")
