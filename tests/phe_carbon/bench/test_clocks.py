"""CPU time: of other processes, and on a simulated coarse clock."""

import ctypes
import math
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest

import carbon_model as cm
from phe_carbon import Case, Trial, benchmark
from phe_carbon.bench import children
from phe_carbon.bench.cpu_tick import coarse_estimate, cpu_tick_seconds
from phe_carbon.bench.trial import cpu_seconds, time_trial

TICK = 1 / 64
POOL = """
import multiprocessing, sys, time
from phe_carbon.bench.trial import cpu_seconds

def burn(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        pass

if __name__ == "__main__":
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        pool.map(time.sleep, [0.3, 0.3], 1)
        start = cpu_seconds()
        pool.map(burn, [0.25, 0.25], 1)
        alive = cpu_seconds() - start
        pool.map(burn, [0.25, 0.25], 1)
    pool.join()
    print(alive, cpu_seconds() - start)
"""
SERVER = """
import sys, time
print(flush=True)
for _ in sys.stdin:
    start = time.process_time()
    while time.process_time() - start < 0.2:
        pass
    print(flush=True)
"""


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_pool_counts_once_alive_and_ended(write, method):
    printed = subprocess.check_output([sys.executable, write(POOL, "pool.py"), method])
    alive, ended = map(float, printed.split())
    assert 0.47 < alive < 0.9
    assert 0.46 < ended - alive < 0.9


@pytest.mark.parametrize("listed", [True, False], ids=["from /proc", "from psutil"])
@pytest.mark.parametrize("named", [True, False])
def test_a_running_child_counts_once_even_if_named_as_a_server(monkeypatch, named, listed):
    monkeypatch.setattr(children, "_PROC_LISTS_CHILDREN", listed and children._PROC_LISTS_CHILDREN)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", SERVER], **pipes) as server:
        server.stdout.readline()

        def ask():
            server.stdin.write(b"\n")
            server.stdout.readline()

        _, times = time_trial(Trial(ask, bool, server_pids=(server.pid,) * named), 1)
        before_it_ends = cpu_seconds()
    assert 0.18 < times["cpu_seconds"] < 0.35
    assert 0 <= cpu_seconds() - before_it_ends < 0.15


def test_a_windows_job_gives_the_time_beyond_our_own(monkeypatch):
    accounts = iter([(10_000_000, 0), (50_000_000, 5_000_000)])

    def query(job, kind, account, size, _):
        assert (kind, size) == (1, 48)
        account[0], account[1] = next(accounts)

    kernel = Mock(CreateJobObjectW=Mock(return_value=4), QueryInformationJobObject=query)
    monkeypatch.setattr(ctypes, "WinDLL", lambda name: kernel, raising=False)
    monkeypatch.setattr(time, "process_time", iter([7.0, 8.0]).__next__)
    assert children._job_clock.__wrapped__()() == 3.5


@pytest.fixture
def simulated(monkeypatch):
    """Time passes only by the function given back, and by a microsecond for each look at it."""
    now = [0.0]

    def spend(seconds):
        now[0] += seconds
        return now[0]

    monkeypatch.setattr(time, "perf_counter", lambda: spend(1e-6))
    monkeypatch.setattr(time, "process_time", lambda: math.floor(now[0] / TICK) * TICK)
    return spend


def test_a_fine_clock_has_no_tick():
    assert cpu_tick_seconds() == 0


@pytest.mark.parametrize("seconds", [0.001, 0.019, 0.1])
@pytest.mark.parametrize("repeatable", [True, False])
def test_a_coarse_clock_gives_the_true_time_or_says_so(simulated, tmp_path, seconds, repeatable):
    assert cpu_tick_seconds() == TICK
    case = Case("x", "y", lambda: Trial(lambda: simulated(seconds), bool, repeatable))
    rows = benchmark([case], tmp_path / "out.csv", meters=[], progress=False)
    assert rows["cpu_seconds"].tolist() == pytest.approx([seconds] * 5, rel=0.05)
    watts = cm.Scenario(cm.WORLD_AVERAGE, cpu=rows["cpu"].iloc[0]).power_w
    assert rows["joules"].tolist() == pytest.approx([watts * seconds] * 5, rel=0.05)
    assert set(rows["energy_source"]) == {"modelled" if repeatable else "modelled: coarse clock"}
    assert rows["detail"].str.contains("15.6 ms").tolist() == [not repeatable] * 5


def test_wall_time_stands_in_only_where_the_clock_agrees():
    assert coarse_estimate(1.0, 0, 1, TICK)["cpu_seconds"] == TICK / 2  # asleep
    assert coarse_estimate(0.05, 6 * TICK, 1, TICK)["cpu_seconds"] == 6 * TICK  # two threads
