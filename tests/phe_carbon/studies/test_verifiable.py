import pandas as pd
import pytest

import carbon_model as cm
import phe
from phe_carbon import benchmark
from phe_carbon.advisor.ranking import committed_advisor
from phe_carbon.bench.environments import is_ready
from phe_carbon.results.sources import committed_run
from phe_carbon.studies.catalogue import study_cases
from phe_carbon.studies.verifiable.analysis import election, election_bill, per_selection
from phe_carbon.studies.verifiable.cheating import with_votes_added
from phe_carbon.studies.verifiable.committee import Committee


@pytest.mark.parametrize("library", ["phe-carbon", "electionguard"])
def test_each_library_proves_and_counts(need, tmp_path, library):
    if library == "electionguard":
        need("the electionguard environment", is_ready(library))
    cases = [
        case
        for case in study_cases("verifiable")
        if (case.implementation, case.scheme) == (library, "exponential-elgamal") and case.size < 50
    ]
    rows = benchmark(cases, tmp_path / "rows.csv", meters=[], repetitions=1, progress=False)
    assert set(rows["status"]) == {"ok"}
    assert set(rows["operation"]) == {"prove", "verify"}


def test_times_are_compared_for_one_selection():
    rows = committed_run("verifiable").query("operation == 'prove' and size > 1")
    ours = rows[rows["scheme"] == "ec-elgamal"].assign(size=1000, cpu_seconds=0.5)
    peer = rows[rows["implementation"] == "electionguard"].assign(size=10, cpu_seconds=0.1)
    table = per_selection(pd.concat([ours, peer])).set_index("implementation")
    assert table.loc["phe-carbon", ["cpu_seconds", "ratio"]].tolist() == pytest.approx([5e-4, 20])


@pytest.mark.parametrize("model", ["sci", "paper"])
@pytest.mark.parametrize("trustees", [0, 5])
def test_the_bill_adds_up_to_the_advisors_total(model, trustees):
    priced = committed_advisor().option("ec-elgamal", election(100, 3, trustees, 365), 128).priced
    scenario = cm.Scenario(cm.WORLD_AVERAGE, model)
    bill = election_bill(priced, scenario)
    assert bill.sum() == pytest.approx(priced.grams(scenario))
    assert (bill["Proofs"] > 0) == bool(trustees)


def test_the_cheat_would_work_without_proofs():
    key = phe.generate_key("ec-elgamal")
    rule = phe.Rule(key.public_key, 2, total=1, context="")
    cheat = with_votes_added(rule.encrypt([0, 1], sender=""), [-60, 60])
    with pytest.raises(phe.ProofError, match="does not hold"):
        rule.verify(cheat, sender="")
    rule._relation.holds = lambda claims: True
    honest = key.encrypt([100, 0], bound=100)
    assert key.decrypt(honest + rule.verify(cheat, sender="")).tolist() == [40, 61]


def test_trustees_in_separate_processes():
    committee = Committee("ec-elgamal", trustees=3, threshold=2, context="")
    try:
        board = committee.board
        public = phe.joint_key(board.read("offers"))
        assert committee.fingerprints == [public.fingerprint] * 3
        board.post("rule", "rule", rule := phe.Rule(public, high=9, context=""))
        for name in "abc":
            board.post("ballots", name, rule.encrypt(7, sender=name))
        committee.recount_and_decrypt([1, 3], min_senders=3)
        total = rule.tally(board.files("ballots")).total
        assert public.combine(total, board.read("parts", public)) == 21
    finally:
        committee.close()
    assert not board.folder.exists()
