from functools import partial
from importlib.metadata import version

import gmpy2
import numpy as np
import pytest
from yaml import safe_load

from phe_carbon import Case, Fixture, Trial, benchmark
from phe_carbon.bench.libraries import libraries_used
from phe_carbon.results.reading import metric

WORKLOAD = """
import os, time
import psutil
from phe_carbon.bench.trial import Trial

class Work:
    def nap(self, seconds=0):
        pid = psutil.Process().pid
        return Trial(lambda: time.sleep(seconds), lambda _: True, False, lambda _: {"pid": pid})
"""


@pytest.fixture
def run(write, tmp_path):
    work = Fixture(f"{write(WORKLOAD, 'work.py')}:Work")

    def run(names, seconds=0, **plan):
        cases = [Case(name, "nap", "nap", work, {"seconds": seconds}) for name in names]
        return benchmark(cases, tmp_path / "out.csv", meters=[], progress=False, **plan)

    return run


def test_each_pass_has_a_fresh_worker_and_a_share_of_every_case(run):
    rows = run("ab", repetitions=5, processes=3)
    assert "".join(rows["scheme"]) == "aabbaabbab"
    assert rows.groupby("scheme")["repetition"].agg(list).tolist() == [[1, 2, 3, 4, 5]] * 2
    for names in (rows["process"], metric(rows, "pid")):
        assert names.factorize()[0].tolist() == [0] * 4 + [1] * 4 + [2] * 2
    assert run("ab", repetitions=6, processes=3)["process"].nunique() == 4


def test_a_slow_case_shares_its_budget_among_the_processes(run):
    rows = run("a", seconds=0.4, repetitions=30, processes=2, budget_seconds=0.79)
    assert rows["status"].tolist() == ["ok", "ok", "timeout"]
    assert rows["process"][0] != rows["process"][1]


def test_a_file_without_the_process_column_is_resumed_in_its_own_layout(run, tmp_path):
    run("a", repetitions=1)
    out = tmp_path / "out.csv"
    header, row = (line.split(",") for line in out.read_text().splitlines())
    out.write_text("".join(",".join([*cells[:-3], *cells[-2:]]) + "\n" for cells in (header, row)))
    rows = run("a", repetitions=2)
    assert rows[["process", "meters"]].to_numpy().tolist() == [["", "none"]] * 2


def test_a_users_fixture_records_the_libraries_that_it_names(run):
    assert run("a", repetitions=1)["libraries"][0] == f"psutil {version('psutil')}"


def helper():
    return safe_load("1")


def set_up(power):
    import psutil

    return Trial(lambda: power(helper(), psutil.cpu_count(), 7), lambda one: one == 1)


def test_a_users_function_records_its_libraries_and_no_others(tmp_path):
    case = Case("x", "y", set_up, options={"power": gmpy2.powmod})
    (libraries,) = benchmark([case], tmp_path / "out.csv", repetitions=1, meters=[])["libraries"]
    assert libraries == "; ".join(f"{n} {version(n)}" for n in ("PyYAML", "gmpy2", "psutil"))
    assert libraries_used(partial(np.sum, [1]), pow, "text") == ["numpy"]
