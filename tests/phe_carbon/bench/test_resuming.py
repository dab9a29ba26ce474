"""A results file gains what it lacks, loses nothing, and never mixes two kinds of run."""

import logging
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

from phe_carbon import Case, Trial, benchmark, read_results, summarize
from phe_carbon.bench.cases import Fixture
from phe_carbon.meters.interface import Meter
from phe_carbon.results.columns import MACHINE
from phe_carbon.results.writing import locked

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "results-format-1.csv"
WORKLOAD = """
from phe_carbon.bench.trial import Trial

class Work:
    libraries = ("pytest",)
    programs = {"some-server": "1.0"}
    def add(self):
        return Trial(lambda: 2 + 2, lambda four: four == 4)
"""


class Steady(Meter):
    source, shortest_window_seconds = "steady", 0.0

    def start(self, label, loops):
        pass

    def stop(self):
        return {"package_w": 10.0}


def adding(name="sum"):
    return Case(name, "add", lambda: Trial(lambda: 2 + 2, lambda four: four == 4))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def run(out):
    def run(*cases, **plan):
        defaults = {"meters": [], "progress": False, "repetitions": 2}
        return benchmark(cases or [adding()], out, **defaults | plan)

    return run


def edit(path, without=(), **columns):
    table = pd.read_csv(path, dtype=str).assign(**columns)
    table.drop(columns=list(without)).to_csv(path, index=False)


def test_a_second_run_waits_then_measures_only_the_rest(run, out, caplog):
    run()
    first_rows = out.read_bytes()
    out.unlink()
    waiting, second = threading.Event(), threading.Thread(target=run, kwargs={"repetitions": 3})
    caplog.handler.addFilter(lambda record: waiting.set() or True)
    with locked(out):
        second.start()
        assert waiting.wait(30)
        out.write_bytes(first_rows)
    second.join()
    assert "Waiting" in caplog.text
    assert out.read_bytes().startswith(first_rows)
    assert read_results(out)["repetition"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("column", MACHINE)
def test_another_machine_is_kept_apart(run, out, column, command):
    run()
    edit(out, **{column: "640"})
    assert len(run()) == 2
    rows = read_results(out)
    assert summarize(rows)["n"].tolist() == [2, 2]
    assert len(command("show", out, "--format", "csv")[1].splitlines()) == 3
    with pytest.raises(ValueError, match="several machines"):
        summarize(rows, by=["scheme"])


@pytest.mark.parametrize(
    ("column", "value"),
    [("kit", "0.0.1"), ("python", "3.9.0"), ("libraries", "pytest 0.1; some-server 1.0")],
)
def test_other_versions_are_refused_before_anything_is_measured(run, out, write, column, value):
    case = Case("x", "y", "add", Fixture(f"{write(WORKLOAD, 'work.py')}:Work"))
    run(case)
    ours = run(case, repetitions=3)
    edit(out, **{column: value})
    before = out.read_bytes()
    with pytest.raises(ValueError, match=f"measured with .*{value}.*new file"):
        run(adding(), case)
    assert out.read_bytes() == before
    assert summarize(pd.concat([ours, read_results(out)]))["n"].tolist() == [3, 3]


def test_another_version_of_a_program_is_refused(run, out, write):
    case = Case("x", "y", "add", Fixture(f"{write(WORKLOAD, 'work.py')}:Work"))
    run(case)
    write(WORKLOAD.replace("1.0", "2.0"), "work.py")
    with pytest.raises(ValueError, match=r"some-server 1\.0, but .*some-server 2\.0"):
        run(case, repetitions=3)
    assert len(read_results(out)) == 2


@pytest.mark.parametrize(
    "without", [(), ("process", "meters", "window_seconds")], ids=["recorded", "shown"]
)
@pytest.mark.parametrize(
    ("then", "now", "cause"),
    [
        ({}, {"window_seconds": 0.5}, "window of 0.5 s"),
        ({}, {"window_seconds": 0.001, "order": "shuffled"}, "window of 0.001 s"),
        ({}, {"meters": [Steady()]}, "meters: steady"),
        ({"meters": [Steady()]}, {}, "meters: none"),
    ],
)
def test_another_method_is_refused(run, out, without, then, now, cause):
    run(**then)
    edit(out, without, seconds="0.00024", loops="100")
    before = out.read_bytes()
    with pytest.raises(ValueError, match=cause):
        run(**now)
    assert len(run(repetitions=3, **then)) == 3
    assert len(run(adding("other"), **now | {"repetitions": 1, "window_seconds": 0.001})) == 1
    assert out.read_bytes().startswith(before)


def test_a_file_without_the_last_two_columns_grows_in_its_own_layout(run, out):
    out.write_bytes(FORMAT_1.read_bytes())
    run()
    assert out.read_bytes().startswith(FORMAT_1.read_bytes())
    assert pd.read_csv(out).shape == (4, 36)


def test_a_last_row_cut_anywhere_is_left_out_and_a_whole_one_is_kept(run, out, caplog):
    rows = run(adding('é, "x"'))
    whole = out.read_bytes()
    last_row_bytes = len(whole.splitlines()[-1])
    for cut in (*range(1, 12), *range(12, last_row_bytes, 9), last_row_bytes):
        caplog.clear()
        out.write_bytes(whole[:-cut])
        assert read_results(out)["seconds"].tolist() == rows["seconds"][: 1 + (cut == 1)].tolist()
        assert ("cut short" in caplog.text) == (cut > 1)
    out.write_bytes(whole[:-1])
    run(adding('é, "x"'), repetitions=3)
    assert out.read_bytes().startswith(whole)


@pytest.mark.parametrize(("cut", "kept"), [(1, 2), (3, 1), (12, 1)])
def test_an_unquoted_last_cell_is_compared_with_earlier_rows(out, cut, kept):
    header, row, _ = FORMAT_1.read_text().splitlines(keepends=True)
    out.write_text((header + row + row.replace(",1,1,ok", ",1,2,ok"))[:-cut])
    assert read_results(out)["libraries"].tolist() == ["gmpy2 2.3.2"] * kept


def test_modelled_and_measured_joules_are_not_averaged(run):
    rows = run().assign(joules=[1.0, 5.0], energy_source=["modelled", "log-system"])
    assert summarize(rows, "joules")["mean"].tolist() == [1, 5]
    assert summarize(rows)["n"].tolist() == [2]


def test_an_interrupt_in_a_notebook_is_one_line_and_still_an_error(out, capsys):
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    def set_ups():
        yield Trial(int, lambda zero: zero == 0)
        raise KeyboardInterrupt

    case = Case("x", "y", set_ups().__next__)
    main = sys.modules["__main__"]
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    sys.modules["__main__"] = main
    shell.user_ns["measure"] = lambda: benchmark([case], out, meters=[], progress=False)
    assert isinstance(shell.run_cell("measure()").error_in_exec, KeyboardInterrupt)
    (line,) = capsys.readouterr().out.splitlines()
    assert "rows are kept" in line
    assert len(read_results(out)) == 1


def test_a_lengthened_window_is_announced(run, caplog, monkeypatch):
    monkeypatch.setattr(Steady, "shortest_window_seconds", 0.005)
    with caplog.at_level(logging.WARNING):
        rows = run(meters=[Steady()], window_seconds=0.001)
    assert ("0.01 s" in caplog.text, rows["window_seconds"].tolist()) == (True, [0.01] * 2)
