"""The program that a workload stands for, and the validation that runs it."""

import dataclasses
import json
from itertools import islice
from pathlib import Path

import pandas as pd
import pytest

import phe
from phe.math import lanes
from phe_carbon import Workload
from phe_carbon.advisor.ranking import choices, committed_advisor
from phe_carbon.paths import DATA
from phe_carbon.results.reading import metric
from phe_carbon.results.sources import committed_run, this_machine
from phe_carbon.studies.costs import engine
from phe_carbon.studies.estimates import checking
from phe_carbon.studies.estimates.cases import drawn_cases
from phe_carbon.studies.estimates.program import InPhe, Jobs


def trial_of(choice, job, security=80):
    return Jobs().job(choice, security, dataclasses.asdict(job))


@pytest.mark.parametrize("choice", choices())
def test_every_choice_runs_and_gives_the_plain_answer(need, choice):
    if choice in ("bfv", "ckks"):
        need("tenseal")
    kind = phe.SCHEMES.get(choice)
    needs = kind.operation.name.lower() if kind else "addition"
    security = 112 if choice.endswith("packed") else 80
    for results in (1, 4):  # packed along each result, and across them
        job = Workload(0, 8, 8 - results, results, needs, 4, not kind, senders=2, transfers=1)
        trial = trial_of(choice, job, security)
        found = trial.run()
        assert trial.check(found)
        assert not trial.check([[[1000] * results]])


@pytest.mark.parametrize(
    ("job", "calls"),
    [
        (Workload(2, 12, 8, 4), {"new_key": 2, "encrypt": 2, "summed": 2, "decrypt": 2}),
        (Workload(0, 6, 0, 2), {"encrypt": 1, "decrypt": 1}),
        (Workload(0, 6, 17, 0), {"encrypt": 1, "summed": 3}),
        (Workload(3), {"new_key": 3}),
        (
            Workload(0, 6, 0, 6, transfers=1),
            {"load_key": 1, "encrypt": 1, "loaded": 1, "decrypt": 1},
        ),
        (Workload(0, 6, 4, 2, senders=6), {"load_key": 6, "encrypt": 6, "loaded": 6, "decrypt": 2}),
        (
            Workload(0, 6, 4, 2, senders=3, stored_days=1),
            {"load_key": 4, "encrypt": 3, "loaded": 4, "decrypt": 1},
        ),
    ],
)
def test_the_program_makes_the_calls_that_the_docs_give(monkeypatch, job, calls):
    trial, made = trial_of("ec-elgamal", job, 128), []

    def counted(name, call):
        return lambda *arguments: made.append(name) or call(*arguments)

    for name in ("new_key", "load_key", "encrypt", "loaded", "summed", "decrypt"):
        monkeypatch.setattr(InPhe, name, counted(name, getattr(InPhe, name)))
    assert trial.check(trial.run())
    assert {name: made.count(name) for name in made} == calls


@pytest.mark.parametrize(
    ("choice", "safeguards"),
    [
        ("ec-elgamal", {"verified": True}),
        ("ec-elgamal", {"verified": True, "trustees": 3}),
        ("paillier", {"verified": True, "trustees": 3}),
        ("paillier-packed", {"trustees": 3, "batched": True}),
    ],
)
def test_proofs_and_trustees_run_and_give_the_plain_answer(choice, safeguards):
    for senders in (0, 2, 8):  # several ballots each, or a part of the results each
        job = Workload(0, 8, 6, 2, value_bits=2, senders=senders, transfers=1, **safeguards)
        trial = trial_of(choice, job)
        assert trial.check(trial.run())


@pytest.mark.parametrize(("values", "starts"), [(3 * 16, 0), (3 * 64, 3)])
def test_each_sender_pays_for_an_engine_of_its_own(monkeypatch, values, starts):
    monkeypatch.delenv("PHE_BACKEND", raising=False)
    if not engine.has_engine():
        pytest.skip("this machine has no vector engine")
    key = phe.generate_key("paillier", 112)
    _, counted = engine.with_counted_seconds(lambda: key.encrypt([1] * 32, bound=1))
    monkeypatch.setattr(lanes, "_start_seconds", lambda: counted)
    monkeypatch.setattr(lanes, "LOAD_SECONDS", counted)
    monkeypatch.setattr(engine, "start_elsewhere", lambda: 1)
    monkeypatch.setattr(InPhe, "new_key", lambda _: key)
    trial = trial_of("paillier", Workload(0, values, values - 1, 1, value_bits=1, senders=3), 112)
    assert trial.check(found := trial.run())
    assert trial.facts(found)["import_seconds"] == starts


def test_a_long_job_is_scaled_down():
    advisor, job = committed_advisor(), Workload(1, 3e9, 3e9, 3, value_bits=1, senders=1e9)
    short = checking.shortened(advisor, "ec-elgamal", job, 128, 5)
    assert 2.5 < advisor.option("ec-elgamal", short, 128).priced.cost.seconds <= 5.01
    assert (short.encryptions, short.decryptions) == (3 * short.senders, 3)


def test_a_check_never_compares_two_machines(command, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text((DATA / "runs/phe.csv").read_text().replace("AMD", "Abacus"))
    job = ["--scheme", "elgamal", "--security", 80, "--encryptions", 20, "--decryptions", 20]
    printed = command("estimate", *job, "--results", other, "--check", "--json")[1]
    answer, _ = json.JSONDecoder().raw_decode(printed)  # the error stream's progress bar follows
    check = answer["check"]
    assert "Abacus" in answer["machine"]
    assert (check["machine"], check["timed_on_the_spot"]) == (this_machine(), True)
    assert (check["workload"], check["scaled_down"]) == (answer["workload"], False)
    assert check["predicted_seconds"] != answer["cpu_seconds"]
    ratio = check["predicted_seconds"] / check["measured_seconds"]
    assert check["error_percent"] == pytest.approx(100 * ratio - 100)


def test_the_committed_validation_is_the_seeds_draw():
    rows = committed_run("estimates")
    rows = rows.sort_values("variant", key=lambda names: names.str.split(".").str[-1].astype(int))
    seed = int(float(rows["variant"].iloc[0].split()[-1]))
    cases = list(islice(drawn_cases(seed), len(rows)))
    assert rows["scheme"].tolist() == [case.scheme for case in cases]
    drawn = [Workload(**case.options["workload"]) for case in cases]
    assert [Workload(**job) for job in metric(rows, "workload")] == drawn
    assert set(rows["status"]) == {"ok"}


def test_the_validations_figures():
    costs, job = committed_run("costs"), committed_run("estimates").head(1)
    predicted = checking.predicted_and_measured()["predicted_seconds"][0]
    usual = costs.query("scheme == 'elgamal' and security == 128 and operation == 'decrypt'")
    pace = usual.query("size == 1")["cpu_seconds"].median()
    runs = job.loc[job.index.repeat(3)].assign(
        cpu_seconds=[predicted + 9, predicted / 1.1, predicted * 2],
        metrics=[
            json.dumps({"workload": metric(job, "workload").iloc[0]} | facts)
            for facts in (
                {"pace_seconds": [pace, 1.1 * pace], "import_seconds": 9},
                {"pace_seconds": [0.7 * pace, pace]},
                {"pace_seconds": [pace, 2 * pace]},
            )
        ],
    )
    compared = checking.predicted_and_measured(pd.concat([costs, runs]))
    assert list(compared["error_percent"]) == pytest.approx([0, 10, -50])
    assert list(compared["steady"]) == [True, False, False]
    assert list(checking.accuracy(compared).values()) == pytest.approx([3, 10, 50, 200 / 3])


def test_todays_model_is_as_close_to_the_committed_runs_as_the_docs_say():
    compared = checking.predicted_and_measured()
    page = (Path(__file__).parents[3] / "docs/estimating.md").read_text(encoding="utf-8")
    assert checking.accuracy_in_markdown(compared) in page
    found = checking.accuracy(compared)
    assert found["jobs"] >= 30
    assert found["median_error_percent"] <= 10
    assert found["covered_percent"] >= 85
