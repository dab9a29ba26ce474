import pandas as pd
import pytest

from phe_carbon import read_power_log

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
