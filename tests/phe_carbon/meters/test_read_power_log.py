import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phe_carbon import read_power_log
from phe_carbon.meters.collector_files import SUMMARY_HEADER, read_collector_summary
from phe_carbon.studies.post_quantum.cases import read_batch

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


def every_second(heading, *cells):
    rows = [f"2027-01-14 10:00:{second:02},{cell}" for second, cell in enumerate(cells)]
    return "\n".join([f"time,{heading}", *rows, ""])


def joules(watts):
    return np.trapezoid(watts, (watts.index - watts.index[0]).total_seconds())


@given(
    st.lists(st.tuples(st.integers(100, 900), st.integers(0, 30)), min_size=2, max_size=20).filter(
        lambda steps: any(gain for _, gain in steps)
    )
)
def test_a_counters_watts_enclose_its_joules(write, steps):
    milliseconds, totals = np.cumsum([(1_799_000_000_000, 5000), *steps], axis=0).T
    log = pd.DataFrame({"Time": milliseconds, "PACKAGE_ENERGY (J)": totals})
    watts = read_power_log(write(log.to_csv(index=False)))["package_w"]
    assert joules(watts) == pytest.approx(totals[-1] - totals[0])


@pytest.mark.parametrize(("name", "wraps_at"), [("PACKAGE", 262_144), ("CPU", 65_536)])
def test_energibridge_across_a_wrap(write, name, wraps_at):
    """20 W. The first reading is stamped a millisecond before the second."""
    readings = [(-1, -10.5), *((200 * step, 4 * step - 10) for step in range(8))]
    rows = [
        f"200,{1_799_000_000_000 + ms},{ms},{total % wraps_at},9000,9000" for ms, total in readings
    ]
    header = (
        f"Delta,Time,CORE0_ENERGY (J),{name}_ENERGY (J),GPU0_POWER (mWatts),GPU1_POWER (mWatts)"
    )
    log = read_power_log(write("\n".join([header, *rows])))
    assert log["package_w"].tolist() == pytest.approx([20] * 9)
    assert log["gpu_w"].eq(18).all()


def test_a_coarse_counter_has_a_sample_for_each_step(write):
    """A watt-hour every ten seconds is 360 W, and not mostly 0 W."""
    path = write(every_second("Energy (kWh)", *(f"{12 + s // 10 / 1000:.3f}" for s in range(41))))
    assert read_power_log(path, system_column="Energy")["system_w"].tolist() == pytest.approx(
        [360] * 5
    )


def nvidia_smi(columns, *gpus):
    rows = [
        f"2027/01/14 10:00:0{second}.10{at}, {gpu}"
        for second in range(3)
        for at, gpu in enumerate(gpus)
    ]
    return "\n".join([f"timestamp, {columns}", *rows, ""])


def history(*entities):
    rows = [f"{name},4{at},2027-01-14T10:00:0{at}.000Z" for at, name in enumerate(entities)]
    return "\n".join(["entity_id,state,last_changed", *rows, ""])


POWER_GADGET = (
    "System Time,RDTSC,Elapsed Time (sec),Processor Power_0(Watt),"
    "Cumulative Processor Energy_0(Joules),IA Power_0(Watt),Processor Power_1(Watt)\n"
    "10:00:00:250,61075,1.0,10.5,10.5,8,20\n"
)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (nvidia_smi("power.draw [W], power.limit [W]", "61 W, 70 W"), {}, {"gpu_w": [61] * 3}),
        (nvidia_smi("index, power.draw [W]", "0, 60 W", "1, 60 W"), {}, {"gpu_w": [120] * 3}),
        (nvidia_smi("name, power.draw [W]", "T4, 60", "L4, 30"), {}, {"gpu_w": [90] * 3}),
        (history("sensor.desk_power"), {}, {"system_w": [40]}),
        (history("sensor.desk"), {"unit": "kW"}, {"system_w": [40_000]}),
        (history(*["sensor.desk_energy"] * 2), {"unit": "Wh"}, {"system_w": [3600] * 2}),
        ("Date," + POWER_GADGET.replace("\n10", "\n2027-01-14,10"), {}, {"package_w": [30.5]}),
        (every_second("power", "950 mW", "1.2 kW"), {}, {"system_w": [0.95, 1200]}),
        (every_second("power,meter", "40,812", "41,813"), {}, {"system_w": [40, 41]}),
        (every_second("power,unit", "0.05,kW"), {}, {"system_w": [50]}),
        (
            every_second("energy_uj", 0, 20_000_000),
            {"package_column": "energy_uj"},
            {"package_w": [20] * 2},
        ),
        (every_second("a,b", "1,2"), {"gpu_column": "b", "unit": "watts"}, {"gpu_w": [2]}),
        (every_second("power", 40, 44) + "2027-01-14 10:00:01,46\n", {}, {"system_w": [40, 45]}),
        (every_second("package_w,gpu_w", "1,2"), {}, {"package_w": [1], "gpu_w": [2]}),
    ],
    ids=lambda value: str(value)[:45],
)
def test_other_loggers(write, text, options, expected):
    log = read_power_log(write(text), **options)
    assert log.round(6).to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (nvidia_smi("power.draw [W]", "60 W", "30 W"), {}, "add index"),
        (nvidia_smi("name, power.draw [W]", "T4, 60 W", "T4, 30 W"), {}, "add index"),
        (nvidia_smi("index, power.draw [W]", "0, 60 W", "1, [N/A]"), {}, "every GPU"),
        (history("sensor.desk_power", "sensor.fridge_power"), {}, "fridge_power"),
        (history("sensor.desk_energy"), {"system_column": "state"}, "pass unit="),
        (history("sensor.desk_power_factor"), {"system_column": "state"}, "pass unit="),
        (POWER_GADGET, {}, "no date"),
        (every_second("room,power", *["attic,5", "cellar,90"] * 3), {}, "'attic', 'cellar'"),
        (every_second("power", 5, 6) + every_second("power", 90, 91), {}, "mixes sensors"),
        (every_second("Energy (Wh)", 1, 2), {}, r"system_column=.*'time', 'Energy \(Wh\)'"),
        (every_second("Energy (Wh)", 1, 2, 0, 1), {"system_column": "Energy"}, "line 4.*reset"),
        (every_second("Energy (Wh)", 1, 1), {"system_column": "Energy"}, "never moves"),
        (every_second("CPU_ENERGY (J)", 40_000, 40_020, 5, 25), {}, "reset"),
        (every_second("Load (VA)", 50), {"system_column": "Load", "unit": "W"}, "not known"),
        (
            every_second("mains_volts", 230),
            {"system_column": "mains_volts", "unit": "W"},
            "not known",
        ),
        (every_second("id,power", *["1,5", "2,90"] * 3), {}, "'id' holds"),
        (every_second("room,power", "a,4", "a,5") + "2027-01-14 10:00:01,b,90\n", {}, "'a', 'b'"),
        (
            "time,power\n" + "".join(f"179900000{n // 2}.25,{n}\n" for n in range(8)),
            {},
            "mixes sensors",
        ),
        (every_second("power", 5) + "time,power\n,kW\n2027-01-14 10:00:09,1\n", {}, "names a unit"),
        (every_second("power\n,W", 5) + "time,power\n,kW\n2027-01-14 10:00:09,1\n", {}, "line 5"),
        (every_second("Device,power", "desk,5", "desk,5", "fridge,90"), {}, "'desk', 'fridge'"),
        (every_second("reading", 50), {"system_column": "reading"}, "pass unit="),
        (every_second("Power (MW)", 50), {}, "mega"),
        (every_second("Power (W)", 50), {"unit": "kW"}, "two units"),
        (every_second("power", "50 W", "1 Wh"), {}, "mixes J and W"),
        (every_second("power,watts", "1,2"), {}, "several.*system_column="),
    ],
    ids=lambda value: str(value)[:45],
)
def test_nothing_is_guessed(write, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_power_log(write(text), **options)


def test_rows_without_a_value_are_counted(write, caplog):
    log = read_power_log(write(every_second("power", 40, "unavailable", "", 43)))
    assert (log["system_w"].tolist(), log.attrs["rows_without_value"]) == ([40, 43], 2)
    assert "2 rows without a value, starting at line 3" in caplog.text


def test_a_collectors_run_without_its_joules_is_reported(write, caplog):
    rows = ["2027-01-14T10:00,10,sum,id,3.6,2,0,0", "2027-01-14T10:01,10,RSA,id,,2,0,0"]
    runs = read_collector_summary(write("\n".join([SUMMARY_HEADER, *rows, "Total,20,,,3.6,4,,"])))
    assert runs.to_numpy().tolist() == [["sum", 10, 3.6, 2]]
    assert "without a value, starting at line 3" in caplog.text


def test_a_batch_file_from_a_spreadsheet(write, caplog):
    text = 'sep=,\nRSA,"10,000"\nNULL,1E+04\ntotalcrypt,10000.0\nEC;10.000\nTotal,40000'
    assert read_batch(write(text)) == [
        ([name], 10_000) for name in ("RSA", "NULL", "totalcrypt", "EC")
    ]
    assert "line 6" in caplog.text
    with pytest.raises(ValueError, match="line 1"):
        read_batch(write("RSA,2.5"))


@pytest.mark.parametrize("stray", ["18000", "1800000002000", "18000000O2"])
def test_a_stray_unix_time_is_the_one_named(write, stray):
    with pytest.raises(ValueError, match=f"line 4: '{stray}'"):
        read_power_log(write(f"time,power\n1800000000,1\n1800000001,2\n{stray},3\n"))


@pytest.mark.parametrize("offset", ["+25:00", "+01:90"])
def test_an_impossible_offset_is_refused(write, offset):
    with pytest.raises(ValueError, match="unknown timezone"):
        read_power_log(write("time,power\n2027-01-14 10:00,1\n"), timezone=offset)
