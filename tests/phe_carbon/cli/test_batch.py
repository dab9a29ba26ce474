"""A batch ignores no parameter, loses no result and overwrites no file of the user's."""

import re

import pandas as pd
import pytest

from phe_carbon.cli.batch.grid_file import read_grid_file
from phe_carbon.cli.batch.planning import plan_runs
from phe_carbon.notebook import Page, loading
from phe_carbon.paths import DATA
from phe_carbon.results.sources import committed_run


def test_a_rerun_adds_a_different_result_and_clears_its_failure(command, echo, tmp_path):
    source, out = tmp_path / "my files" / "n.txt", tmp_path / "out"
    source.parent.mkdir()

    def run():
        command("run", echo, "-p", "source", source, "--out", out)
        for path in (
            *out.glob("*.html"),
            *out.glob("*.csv"),
            *out.glob("*.json"),
            *out.glob("executed/*"),
        ):
            assert str(tmp_path) not in path.read_text()
        return pd.read_csv(out / "summary.csv")

    assert run()["status"].tolist() == ["failed"]
    assert "FileNotFoundError" in (out / "index.html").read_text()
    for number, kept in ((1, [1]), (1, [1]), (2, [1, 2])):
        source.write_text(str(number))
        assert run()["n"].tolist() == kept
    assert len(list(out.glob("*.html"))) == 3


@pytest.mark.parametrize("name", ["summary.csv", "index.html", "plotly.min.js", "manifest.json"])
def test_a_users_file_stops_the_run_before_it_starts(command, write, tmp_path, name):
    mine = write("mine", name)
    status, printed = command("run", "emissions", "--out", tmp_path)
    assert (status, name in printed, mine.read_text()) == (2, True, "mine")


def test_a_page_steps_around_a_users_files_and_their_edits_are_kept(command, tmp_path):
    mine = ["09-sensitivity.html", "executed/09-sensitivity-2.ipynb", "exports/09-sensitivity-3/a"]
    for path in (tmp_path / name for name in mine):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    assert command("run", "sensitivity", "--out", tmp_path)[0] == 0
    assert {(tmp_path / name).read_text() for name in mine} == {"mine"}
    assert "exports/09-sensitivity-4/sobol.csv" in (tmp_path / "09-sensitivity-4.html").read_text()
    edited = (tmp_path / "summary.csv").read_text() + "my note\n"
    (tmp_path / "summary.csv").write_text(edited)
    assert command("run", "sensitivity", "--out", tmp_path)[0] == 2
    assert (tmp_path / "summary.csv").read_text() == edited


def test_an_export_keeps_a_users_file(write, tmp_path):
    page, mine = Page({"export_dir": tmp_path}), write("mine", "mine.csv")
    for value in (1, 2):
        page.table(pd.DataFrame({"x": [value]}), "ours", show=False)
    with pytest.raises(ValueError, match="did not write"):
        page.table(pd.DataFrame({"x": [1]}), "mine", show=False)
    assert (mine.read_text(), (tmp_path / "ours.csv").read_text()) == ("mine", "x\n2\n")


def test_unlike_runs_are_never_one_comparison(command, write, tmp_path):
    other = tmp_path / "other.csv"
    pd.read_csv(DATA / "runs/phe.csv").query("repetition < 3").assign(cores=64).to_csv(
        other, index=False
    )
    grid = write(
        "- place: France\n- place: Poland\n- place: gcp:europe-west9 (Paris)\n"
        f"- {{place: Sweden, results: '{other}'}}\n",
        "grid.yaml",
    )
    out = tmp_path / "out"
    assert (
        command("run", "what-if", "--grid", grid, "-p", "encryptions", "30,000", "--out", out)[0]
        == 0
    )
    summary = pd.read_csv(out / "summary.csv")
    assert sorted(summary.groupby("comparison")["place"].agg(list)) == [
        ["France", "Poland"],
        ["Sweden"],
        ["gcp:europe-west9 (Paris)"],
    ]
    assert set(summary["encryptions"]) == {30_000}
    assert set(summary["grid_basis"]) == {"life-cycle (generation)", "operational"}
    assert summary.loc[summary["machine"].str.contains("64 cores"), "place"].tolist() == ["Sweden"]
    assert (out / "index.html").read_text().count("<table") == 3


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a: [1,000, 50,000]", None),
        ("a: [50,000]", None),
        ("a: [1,2, 1,5]", None),
        ("- {a: 1}\n- {a: [1,000]}", None),
        ("a: [1]\na: [2]", None),
        ("a: [1000,2000]", ["1000", "2000"]),
        ("a: [80, 128]", ["80", "128"]),
        ("a: [DC1,DC2, DC3]", ["DC1", "DC2", "DC3"]),
        ("a: ['1,000', '50,000']", ["1,000", "50,000"]),
        ("a:\n- 1,000\n- 50,000", ["1,000", "50,000"]),
    ],
)
def test_a_grids_commas_are_understood_or_refused(write, text, values):
    if values:
        assert read_grid_file(write(text)) == [{"a": value} for value in values]
    else:
        with pytest.raises(ValueError, match=r"one number or two|twice"):
            read_grid_file(write(text))


@pytest.mark.parametrize(
    ("name", "given", "measures"),
    [
        ("emissions", {}, True),
        ("emissions", {"timings": "lightphe"}, True),
        ("emissions", {"timings": "published"}, False),
        ("timing", {"measure": "no"}, False),
        ("timing", {"results": DATA / "runs/phe.csv"}, False),
        ("radar", {"results": DATA / "runs/phe.csv"}, True),
        ("sensitivity", {}, False),
    ],
)
def test_a_profile_is_used_or_said_not_to_be(name, given, measures):
    (run,) = plan_runs([name], [(given | {"profile": "quick"}).items()])
    assert bool(run.parameters.get("measure")) == ("profile" in run.parameters) == measures
    assert bool(run.notes) != measures


def test_results_go_to_the_notebooks_about_them():
    runs = plan_runs([], [[("results", DATA / "runs/lattice.csv")]])
    assert [run.notebook.path.stem for run in runs if run.parameters] == [
        "10-what-if",
        "14-lattice",
    ]


def test_a_parameter_given_twice_is_refused():
    with pytest.raises(ValueError, match="twice"):
        plan_runs(["what-if"], [[("pue", "1.2"), ("PUE", "1.5")]])


@pytest.mark.parametrize(
    "settings",
    [
        {"profile": "full", "measure": False},
        {"figure_format": "svg", "export_dir": ""},
        {"timezone": "Europe/Berlin", "grid_file": ""},
        {"day_first": False, "grid_file": ""},
        {"timings": "published", "measure": True},
    ],
    ids=str,
)
def test_a_notebook_refuses_a_parameter_that_it_could_not_use(settings):
    with pytest.raises(ValueError, match=r"no effect|no use"):
        Page(dict(settings))


def test_measuring_fills_no_gap_from_the_committed_run(monkeypatch, tmp_path):
    def measure_without_seal(cases, *_, **__):
        rows = committed_run(cases[0].study).assign(cpu="Here")
        return rows.assign(
            status=rows["status"].mask(rows["implementation"] == "seal", "unavailable")
        )

    monkeypatch.setattr(loading, "benchmark", measure_without_seal)
    settings = {"measure": True, "profile": "quick", "runs_dir": tmp_path}
    rows, notes = loading.load_rows(["phe", "lattice:dots"], settings, None)
    assert (set(rows["cpu"]), set(rows["study"])) == ({"Here"}, {"phe", "lattice"})
    assert notes[0].startswith("seal: unavailable")
    with pytest.raises(ValueError, match="hold only: phe"):
        loading.load_rows(["tls"], {}, committed_run("phe"))


def test_the_what_if_page_measures_its_level_and_takes_a_released_file(monkeypatch, tmp_path):
    levels = set()

    def measure(cases, *_, **__):
        levels.update(case.security for case in cases)
        return committed_run("costs")

    monkeypatch.setattr(loading, "benchmark", measure)
    settings = {"measure": True, "profile": "quick", "runs_dir": tmp_path, "security": 112}
    loading.load_rows(["costs"], settings, None)
    assert levels == {112, 128}
    rows, _ = loading.load_rows(["costs"], {}, committed_run("phe"))
    assert set(rows["study"]) == {"phe"}
    runs = plan_runs([], [[("results", str(DATA / "runs/phe.csv"))]])
    assert "results" in next(run for run in runs if "what-if" in run.name()).parameters


def test_companion_pages_say_what_a_machine_lacks(command, tmp_path):
    studies = ("phe", "lattice", "fhe-ml", "post-quantum")
    rows = pd.concat(
        pd.read_csv(DATA / f"runs/{name}.csv", dtype=str, keep_default_na=False) for name in studies
    )
    rows = rows[rows["implementation"].isin(["phe-carbon", "scikit-learn", "numpy", "pqcrypto"])]
    rows.assign(cpu="Here").to_csv(tmp_path / "mine.csv", index=False)
    names, out = ("audit", "post-quantum", "lattice", "privacy-overhead"), tmp_path / "out"
    status, printed = command("run", *names, "-p", "results", tmp_path / "mine.csv", "--out", out)
    assert status == 0, printed
    for name in names:
        page = next(out.glob(f"*-{name}--*.html")).read_text()
        # Only the audit turns to the committed runs, for the studies that the files lack.
        assert bool(re.search("Measured on the project.{1,6}s machine", page)) == (name == "audit")
        assert ("lack the timings for it" if name == "audit" else "<strong>Left out") in page
    ladder = pd.read_csv(next(out.glob("exports/*/ladder.csv"))).dropna(subset="measured")
    assert ladder["technology"].str.startswith("PHE").all()
    assert len(ladder) == 2


def test_a_grid_file_gets_its_options_and_its_warnings_reach_the_page(command, write, tmp_path):
    hours = "".join(f"01/02/2027 {hour:02}:00;9;0,{300 - 10 * hour}\n" for hour in range(9))
    grid = write(f"Settled;North;South\n{hours}01/02/2027 09:00;9;n/a\n", "my grid.csv")
    options = {
        "grid_file": grid,
        "time_column": "Settled",
        "value_column": "South",
        "unit": "kg/kWh",
        "basis": "life-cycle",
        "timezone": "UTC",
        "day_first": "yes",
        "decimal": ",",
        "job_hours": 1,
    }
    given = [part for pair in options.items() for part in ("-p", *pair)]
    status, printed = command("run", "real-sites", *given, "--out", tmp_path / "out")
    assert status == 0, printed
    (row,) = pd.read_csv(tmp_path / "out/summary.csv").itertuples()
    assert row.best_start_g == pytest.approx(3.76e-3 * 1.56 * 220)
    assert "hourly: life-cycle" in row.grid_basis
    page = (tmp_path / f"out/{row.page}.html").read_text()
    assert ("Monday 08:00" in page, str(tmp_path) in page) == (True, False)
    assert re.search(r"<pre>my grid.csv.*left out", page, re.IGNORECASE)
