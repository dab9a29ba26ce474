"""No answer pools, divides or ranks the times of two machines."""

import dataclasses
import json
from pathlib import Path

import pandas as pd
import pytest

from phe_carbon import Workload, advise, estimate, read_results
from phe_carbon.paths import DATA
from phe_carbon.results.columns import MACHINE
from phe_carbon.results.comparisons import speedups
from phe_carbon.results.sources import committed_run, machines, with_distinct_environments
from phe_carbon.studies.main_paper.timings import three_series

RELEASED = Path(__file__).parents[2] / "fixtures/results-format-1-phe.csv"
PAYROLL = Workload(1, 600_000, 600_000, 12, value_bits=25, batched=True)
each_difference = pytest.mark.parametrize(
    "other",
    [
        {"environment": "laptop"},
        {"cpu": "Another"},
        {"cores": 64},
        {"cores": float("nan")},
        {"memory_gb": 512},
        {"os": "Windows AMD64"},
    ],
    ids=str,
)


@each_difference
def test_the_advisor_refuses_two_machines_across_studies(other):
    rows = pd.concat([committed_run("phe"), committed_run("lattice").assign(**other)])
    with pytest.raises(ValueError, match=r"lattice on .*; phe on"):
        advise(PAYROLL, results=rows)


@each_difference
def test_no_ratio_is_taken_across_machines(other):
    rows = committed_run("phe").query("repetition == 1 and security == 80")
    theirs = rows["implementation"] == "lightphe"
    split = pd.concat([rows[~theirs], rows[theirs].assign(**other)])
    assert len(speedups(rows)) > 0
    assert len(speedups(split)) == 0
    assert with_distinct_environments(split)["environment"].nunique() == 2
    with pytest.raises(ValueError, match="mix"):
        three_series(split)


def test_the_committed_runs_are_of_one_machine_and_one_release():
    rows = read_results(*(path for path in DATA.glob("runs/*.csv") if "machine-" not in path.name))
    assert (len(machines(rows)), rows["kit"].nunique()) == (1, 1)


def test_the_runs_of_two_machines_are_refused_together():
    with pytest.raises(ValueError, match=r"costs on .*; phe on"):
        advise(PAYROLL, results=pd.concat([committed_run("costs"), read_results(RELEASED)]))


@pytest.mark.parametrize("scheme", ["paillier", "damgard-jurik", "okamoto-uchiyama"])
@pytest.mark.parametrize("study", ["costs", "phe"])
@pytest.mark.parametrize("security", [112, 192])
def test_a_batch_is_priced_packed(scheme, study, security):
    options = {"security": security, "results": committed_run(study).query("scheme == @scheme")}
    answer = estimate(scheme, PAYROLL, "France", **options)
    singly = estimate(scheme, dataclasses.replace(PAYROLL, batched=False), "France", **options)
    assert (answer["packed"], singly["packed"]) == (True, False)
    assert answer["cpu_seconds"] < singly["cpu_seconds"]
    assert answer["cheaper_safe_choices"] == []


def test_a_released_file_gives_a_coarser_answer_and_says_so(command):
    job = ["estimate", "--encryptions", 5000, "--decryptions", 1, "--batched"]
    job += ["--results", RELEASED]
    status, printed = command(*job)
    assert status == 0
    for words in ("Ice Lake", "coarsely", "bench --study costs", "BFV: no timings"):
        assert words in printed
    assert set(json.loads(command(*job, "--json")[1])["not_compared"]) == {"bfv"}
    old = read_results(RELEASED)
    both = pd.concat([old, committed_run("lattice").assign(**old[list(MACHINE)].iloc[0])])
    sums = Workload(1, 5000, 0, 1, batched=True)
    assert estimate("paillier", sums, "France", results=both)["not_compared"] == {}


def test_results_without_our_schemes_are_refused():
    with pytest.raises(ValueError, match="--study costs"):
        advise(PAYROLL, results=committed_run("tls"))


@pytest.mark.parametrize(
    ("scheme", "job", "cause"),
    [
        ("elgamal", Workload(1, 2, 1, 1, batched=True), "applies to sums"),
        ("paillier", Workload(1, 2, 1, 1, approximate=True), "add batched"),
        ("paillier", Workload(1, 2, 1, 1, "xor"), "cannot do xor"),
        ("bfv", Workload(1, 2**30, 0, 1), "48 bits"),
    ],
)
def test_no_part_of_a_job_is_ignored(scheme, job, cause):
    with pytest.raises(ValueError, match=cause):
        estimate(scheme, job, "France")


def test_cleaner_places_keep_the_users_figures():
    answer = estimate("paillier", PAYROLL, "DC3", renewable_share=1, model="paper", pue=1)
    # With contracts for everything, the paper's total is proportional to the grid: 50 against 700.
    assert answer["cleaner_places"][0] == {
        "place": "DC5",
        "grams": pytest.approx(answer["grams"] * 50 / 700),
    }


def test_an_answer_names_the_vector_instructions_that_it_rests_on():
    long, short = (estimate("paillier", Workload(encryptions=n), "France") for n in (50_000, 3))
    assert (long["engine"], "processor's AVX2" in str(long["notes"])) == ("portable", True)
    assert "AVX2" not in str(short["notes"])
