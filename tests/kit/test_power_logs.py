import numpy as np
import pandas as pd
import pytest

from phe_carbon import Case, Trial, benchmark, join_power_log, read_power_log, read_results

ROWS = [("6.9.2022", "14:1:7.901", "10.500"), ("6.9.2022", "14:1:9.901", "20.250")]


def hwinfo(name, separator=",", decimal="."):
    header = [
        "Date",
        "Time",
        '"Core [°C]"',
        f'"{name} [W]"',
        '"PL1 Power Limit [W]"',
        '"Frame Time [ms]"',
        "",
    ]
    rows = [
        [date, time, "40", watts.replace(".", decimal), "45", "1", ""] for date, time, watts in ROWS
    ]
    footer = ["", "", "Drive: X (SERIAL123)", "CPU [#0]", "a", "b", "ragged", "too"]
    return "\r\n".join(map(separator.join, [header, *rows, header, footer])) + "\r\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (hwinfo("CPU Package Power"), "cp1252"),
        (hwinfo("CPU-Gesamtleistungsaufnahme", ";", ","), "cp1252"),
        (hwinfo("CPU 封装功率"), "utf-8-sig"),
        ("Bench 3\n\n" + hwinfo("cpu package power", "\t"), "utf-8"),
        (
            hwinfo("CPU Package Power").partition("\r\nDate")[0] + "\r\n6.9.2022,14:1:11.9,40,3",
            "cp1252",
        ),
    ],
    ids=["english", "german", "chinese", "title", "cut off"],
)
def test_hwinfo(write, text, encoding):
    log = read_power_log(write(text, encoding=encoding))
    assert log.to_dict("list") == {"package_w": [10.5, 20.25]}
    assert log.index[0] == pd.Timestamp("2022-09-06 14:01:07.901")


def test_other_languages_name_their_column(write):
    path = write(hwinfo("Puissance du processeur"))
    with pytest.raises(ValueError, match="package_column="):
        read_power_log(path)
    log = read_power_log(
        path, package_column="Puissance du processeur [W]", timezone="Europe/Paris"
    )
    assert (log["package_w"].sum(), log.index[0].hour) == (30.75, 12)


@pytest.mark.parametrize(
    ("heading", "value"),
    [("watts", 50), ("Power (W)", 50), ("power_kw", 0.05), ("Power [mW]", 50000)],
)
def test_a_wall_meter(write, heading, value):
    assert read_power_log(write(f"time,volts,{heading}\n2027-01-01 10:00:00,230,{value}\n"))[
        "system_w"
    ].tolist() == [50]


def test_a_row_of_units(write):
    text = "time,volts,{}\nhh:mm,V,kW\n2027-01-01 10:00:00,230,0.05\n"
    assert read_power_log(write(text.format("power")))["system_w"].tolist() == [50]
    with pytest.raises(ValueError, match="two units"):
        read_power_log(write(text.format("power (W)")))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["01:07.9,10"], "not a date"),
        (["2027-01-01 10:00,10", "2027-01-01 10:00,11"], "lost their seconds"),
        ([f"2026-10-25 02:{minute % 60}:30,{minute}" for minute in range(40, 70)], "summer time"),
    ],
)
def test_damaged_times_are_named(write, rows, cause):
    with pytest.raises(ValueError, match=cause):
        read_power_log(write("\n".join(["time,watts", *rows, ""])))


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
    assert (brief["energy_source"][0], np.isnan(brief["joules"][0])) == (
        "log: below resolution",
        True,
    )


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
    monkeypatch.setattr("phe_carbon.studies.variability.IDLE_SECONDS", 0.05)
    monkeypatch.setattr("phe_carbon.commands.meter_options.detect_meters", lambda quiet: [])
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
