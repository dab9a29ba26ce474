"""Live meters, against a simulated powercap tree, a pseudo-terminal and loopback UDP."""

import itertools
import json
import logging
import os
import re
import socket
import struct
import subprocess
import sys
import threading
import time
import types
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from phe_carbon import Case, Trial, benchmark, meters, read_power_log, read_results
from phe_carbon.errors import UnavailableError
from phe_carbon.meters import rapl, tc66
from phe_carbon.meters.calibration import calibration_table
from phe_carbon.meters.collector import Collector
from phe_carbon.meters.collector_files import read_collector_summary
from phe_carbon.meters.nvml import Nvml
from phe_carbon.meters.signals import CollectorSignals

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="RAPL is read on Linux")


@pytest.fixture
def powercap(tmp_path, monkeypatch):
    monkeypatch.setattr(rapl, "POWERCAP", str(tmp_path))

    def set_zone(folder, name, microjoules):
        zone = tmp_path.joinpath(*(f"intel-rapl:{part}" for part in folder.split("/")))
        zone.mkdir(parents=True, exist_ok=True)
        for file, text in {
            "name": name,
            "energy_uj": microjoules,
            "max_energy_range_uj": 10**6,
        }.items():
            (zone / file).write_text(f"{text}\n")

    return set_zone


def joules(meter, *changes):
    meter.start({}, 1)
    for change in changes:
        change()
        meter._sample()
    watts = meter.stop()
    meter.close()
    return {
        name: power * (meter._samples[-1][0] - meter._samples[0][0])
        for name, power in watts.items()
    }


@linux_only
def test_rapl_wraps_sums_sockets_and_never_adds_nested_zones(powercap):
    zones = {
        "0": "package-0",
        "1": "package-1",
        "0/0:0": "core",
        "0/0:1": "dram",
        "2": "psys",
        "3": "psys",
    }

    def set_all(microjoules):
        return lambda: [powercap(folder, name, microjoules) for folder, name in zones.items()]

    set_all(900_000)()
    powercap("3", "psys", 600_000)
    assert joules(
        rapl.Rapl(), lambda: (set_all(100_000)(), powercap("3", "psys", 300_000))
    ) == pytest.approx({"package_w": 0.4, "dram_w": 0.2, "system_w": 0.7})
    set_all(100_000)()
    wrapped_twice = joules(rapl.Rapl(), *map(set_all, (800_000, 500_000, 200_000)))
    assert wrapped_twice["dram_w"] == pytest.approx(2.1)


@linux_only
@pytest.mark.parametrize(
    ("counters", "expected"),
    [
        ({"0-die-0": (900, 580), "0-die-1": (900, 580)}, 0.68),
        ({"0-die-0": (999, 679), "0-die-1": (1, 680)}, 0.68),
        ({"0-die-0": (100, 400), "0-die-1": (500, 800)}, 0.6),
        ({"0-die-0": (0, 300), "0-die-1": (0, 200)}, 0.5),
        ({f"{socket}-die-{die}": (0, 300) for socket in "01" for die in "01"}, 0.6),
    ],
    ids=["mirrored", "a step apart", "independent", "equal at first", "two sockets"],
)
def test_dies_that_show_one_counter_count_once(powercap, counters, expected):
    def show(moment):
        for at, (name, millijoules) in enumerate(counters.items()):
            powercap(str(at), f"package-{name}", 1000 * millijoules[moment])

    show(0)
    assert joules(rapl.Rapl(), lambda: show(1)) == pytest.approx({"package_w": expected})


@linux_only
def test_a_psys_below_the_package_is_not_system_power(powercap):
    def show(package, psys):
        powercap("0", "package-0", package)
        powercap("1", "psys", psys)

    show(0, 0)
    assert joules(rapl.Rapl(), lambda: show(500_000, 100_000)) == pytest.approx({"package_w": 0.5})


@linux_only
def test_a_still_counter_is_below_resolution(powercap, tmp_path):
    powercap("0", "package-0", 5)
    case = Case("x", "y", lambda: Trial(lambda: time.sleep(0.11), lambda _: True))
    (row,) = benchmark([case], tmp_path / "out.csv", repetitions=1, progress=False).itertuples()
    assert (row.energy_source, str(row.joules)) == ("rapl: below resolution", "nan")


@linux_only
def test_rapl_says_once_what_is_missing(powercap, monkeypatch, caplog):
    meters._say_once.cache_clear()
    monkeypatch.setattr("phe_carbon.meters.nvml.has_gpu", lambda: False)
    with caplog.at_level(logging.WARNING):
        assert meters.detect_meters() == meters.detect_meters() == []
    assert ["modelled" in message for message in caplog.messages] == [True]

    def denied(folders):
        raise PermissionError

    powercap("0", "package-0", 5)
    monkeypatch.setattr(rapl, "_open_counters", denied)
    with pytest.raises(UnavailableError, match="chmod"):
        rapl.Rapl()


def test_nvml_adds_its_own_column(monkeypatch, tmp_path):
    calls = {
        "Init": lambda: None,
        "Shutdown": lambda: None,
        "DeviceGetCount": lambda: 2,
        "DeviceGetHandleByIndex": int,
        "DeviceGetPowerUsage": lambda gpu: 8000 + 1000 * gpu,
    }
    monkeypatch.setitem(
        sys.modules,
        "pynvml",
        types.SimpleNamespace(**{f"nvml{name}": call for name, call in calls.items()}),
    )
    case = Case("x", "y", lambda: Trial(int, lambda zero: zero == 0))
    (row,) = benchmark(
        [case], tmp_path / "out.csv", meters=[Nvml()], repetitions=1, progress=False
    ).itertuples()
    assert (row.gpu_w, row.energy_source) == (pytest.approx(17), "modelled")


def test_the_real_nvml_library_has_the_calls_that_we_make(need):
    need("pynvml")
    import pynvml

    assert all(
        callable(getattr(pynvml, f"nvml{name}"))
        for name in (
            "Init",
            "Shutdown",
            "DeviceGetCount",
            "DeviceGetHandleByIndex",
            "DeviceGetPowerUsage",
        )
    )


def reply(milliwatt_hours=0):
    blocks = [bytearray(b"pac%d" % number + bytes(60)) for number in (1, 2, 3)]
    struct.pack_into("<3I", blocks[0], 48, 51_177, 58_180, 29_728)
    struct.pack_into("<I", blocks[1], 20, milliwatt_hours)
    struct.pack_into("<I", blocks[1], 28, 30)
    for block in blocks:
        struct.pack_into("<I", block, 60, tc66.crc16_modbus(block[:60]))
    return Cipher(algorithms.AES(tc66.KEY), modes.ECB()).encryptor().update(b"".join(blocks))


def test_tc66_packets():
    assert tc66.crc16_modbus(b"123456789") == 0x4B37  # the catalogue's check value
    assert tc66.decode(reply(25)) == (5.1177, 0.5818, 2.9728, 90, 30)
    for at in (20, 100, 170):
        with pytest.raises(tc66.MeterError, match="checksum"):
            tc66.decode(reply()[:at] + b"?" + reply()[at + 1 :])


@pytest.fixture
def serial_port(need):
    """A TC66C on a pseudo-terminal. Every fourth reply is damaged."""
    need("serial")
    ours, theirs = os.openpty()
    heard = set()

    def answer():
        for count in itertools.count(1):
            try:
                heard.add(os.read(ours, 64))
                os.write(ours, reply(count) if count % 4 else bytes(192))
            except OSError:
                return

    threading.Thread(target=answer, daemon=True).start()
    yield os.ttyname(theirs)
    os.close(theirs)
    assert heard == {b"getva"}


def test_calibrating_with_a_tc66(serial_port, tmp_path, command, monkeypatch):
    monkeypatch.setattr(tc66.Tc66, "shortest_window_seconds", 0.001)
    monkeypatch.setattr("phe_carbon.studies.variability.cases.IDLE_SECONDS", 0.01)
    monkeypatch.setattr("phe_carbon.meters.detect_meters", lambda quiet: [])
    out = tmp_path / "calibration.csv"
    assert command("calibrate", "--out", out)[0] == 2
    status, printed = command(
        "calibrate", "--tc66", serial_port, "--repetitions", 2, "--window", 0.02, "--out", out
    )
    assert (status, "measured-system" in printed) == (0, True)
    rows = read_results(out)
    assert rows["operation"].iloc[[0, -1]].tolist() == ["idle_before", "idle_after"]
    assert set(rows["energy_source"]) == {"tc66-system"}
    overall = calibration_table(rows).loc["overall"]
    assert overall[["system_w", "above_idle_w", "ratio_150_w"]].tolist() == pytest.approx(
        [2.9728, 0, 150 / 2.9728], abs=1e-6
    )


def get_ready(identifier, iterations=10):
    fields = {
        "iterations": iterations,
        "algorithm": "=ML-KEM",
        "experiment_id": identifier,
        "sample_period": 0.1,
    }
    return b"GETREADY " + json.dumps(fields).encode()


def test_the_collector_survives_lost_repeated_and_malformed_messages(tmp_path):
    counter = itertools.count()
    folder = tmp_path / "runs"
    collector = Collector(
        lambda: tc66.Reading(5, 1, 5, 3.6 * next(counter), 30), folder, ("127.0.0.1", 0)
    )
    junk = [
        b"",
        b"\xff\x00",
        b"GETREADY",
        b"GETREADY [1]",
        b"GETREADY " + b"[" * 3000,
        get_ready("x", float("inf")),
    ]
    for message in [
        *[
            b"STOP {}",
            get_ready("../../first"),
            get_ready("../../first"),
            b"START",
            b"START",
            *junk,
            b"STOP {",
            b"STOP {}",
        ],
        *[get_ready("no stop"), b"START"],
        *[get_ready("third"), b"START", get_ready("no stop"), b"STOP {}"],
        *[b"START", b"STOP {}"],
    ]:
        collector.handle(message)
    collector.socket.close()
    assert list(tmp_path.iterdir()) == [folder]
    assert len(list(folder.glob("run-*.csv"))) == 4
    summary = folder / "all-results.csv"
    assert ",=ML" not in summary.read_text()
    expected = [["=ML-KEM", 10, 3.6], ["=ML-KEM", 10, 3.6], ["unknown", 0, 3.6]]
    for text in (summary.read_text(), summary.read_text().partition("\n")[2]):
        summary.write_text(text)
        assert (
            read_collector_summary(summary)[["algorithm", "iterations", "joules"]]
            .to_numpy()
            .tolist()
            == expected
        )


def test_a_collector_sees_only_windows_of_twenty_steps_or_more(tmp_path, monkeypatch):
    now, windows = [0.0], []
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(
        CollectorSignals, "_send", lambda _, word, **told: windows.append(told.get("time_to_run"))
    )
    case = Case("x", "y", lambda: Trial(lambda: now.append(now.pop() + 0.01), lambda _: True))
    with closing(CollectorSignals(("127.0.0.1", 0), settle_seconds=0)) as signals:
        benchmark([case], tmp_path / "out.csv", meters=[signals], repetitions=1, progress=False)
    (seconds,) = filter(None, windows)
    assert 2.4 * seconds >= 20 * 3.6  # a small board's watts


def test_two_machines_over_loopback(serial_port, tmp_path):
    stop, folder = threading.Event(), tmp_path / "runs"
    with closing(tc66.Tc66(serial_port)) as meter:
        collector = Collector(meter.reading, folder, ("127.0.0.1", 0))
        address = collector.socket.getsockname()
        thread = threading.Thread(target=collector.serve, args=(stop,))
        thread.start()
        try:
            with socket.socket(type=socket.SOCK_DGRAM) as stranger:
                stranger.sendto(b"nonsense", address)
            case = Case(
                "nap", "sleep", lambda: Trial(lambda: time.sleep(0.4), lambda _: True), loops=3
            )
            with closing(CollectorSignals(address, settle_seconds=0.05)) as signals:
                benchmark(
                    [case], tmp_path / "out.csv", meters=[signals], repetitions=1, progress=False
                )
            for _ in range(200):
                time.sleep(0 if (folder / "all-results.csv").exists() else 0.05)
        finally:
            stop.set()
            thread.join()
    (run,) = read_collector_summary(folder / "all-results.csv").itertuples()
    log = read_power_log(next(folder.glob("run-*.csv")))
    assert (run.algorithm, run.iterations) == ("nap sleep", 3)
    assert log["system_w"].eq(2.9728).all()
    assert log.attrs["counted_joules"] == run.joules > 0


def test_the_collect_command_serves_a_benchmark(serial_port, tmp_path, command, write):
    arguments = ["collect", "--tc66", serial_port, "--listen", "127.0.0.1:0", "--out", tmp_path]
    study = write(
        "import time\nfrom phe_carbon import Case, Trial\n"
        "cases = lambda: [Case('nap', 'run', lambda: Trial(lambda: time.sleep(1), str), loops=1)]",
        "study.py",
    )
    with subprocess.Popen(
        [sys.executable, "-m", "phe_carbon", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as collector:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", collector.stdout.readline())[0]
            options = ["--study", study, "--repetitions", 1, "--collector", address]
            assert command("bench", *options, "--out", tmp_path / "times.csv")[0] == 0
            assert "nap run" in collector.stderr.readline()
        finally:
            collector.terminate()
    assert collector.returncode == 0
    assert read_collector_summary(tmp_path / "all-results.csv")["joules"].item() > 0
