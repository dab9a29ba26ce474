"""The audit's rule, and its claims. audit.csv pins each verdict on the committed runs."""

import math
from pathlib import Path

import pandas as pd
import pytest

from phe_carbon.results.sources import committed_run, published
from phe_carbon.studies.ablation.claims import ablation_claims
from phe_carbon.studies.common.claims import Claim, Conditional, agrees, ranked, read_claims
from phe_carbon.studies.fhe_ml.claims import fhe_ml_claims
from phe_carbon.studies.lattice.claims import lattice_claims
from phe_carbon.studies.main_paper import cells
from phe_carbon.studies.main_paper.claims.carbon import carbon_claims, sensitivity_claims
from phe_carbon.studies.main_paper.claims.rerun import rerun_claims
from phe_carbon.studies.main_paper.claims.schemes import preprint_claims, scheme_claims
from phe_carbon.studies.post_quantum.claims import post_quantum_claims
from phe_carbon.studies.searchable.claims import searchable_claims
from phe_carbon.studies.tls.claims import tls_claims
from phe_carbon.studies.variability.claims import variability_claims

RERUNS = {  # each function's studies
    rerun_claims: ["phe"],
    ablation_claims: ["ablation"],
    variability_claims: ["variability"],
    post_quantum_claims: ["post-quantum"],
    lattice_claims: ["lattice"],
    tls_claims: ["tls"],
    searchable_claims: ["searchable"],
    fhe_ml_claims: ["fhe-ml", "tls", "searchable"],
}


def main_paper_claims():
    return carbon_claims() + sensitivity_claims() + scheme_claims()


@pytest.fixture(scope="module")
def audit():
    groups = {each: each() for each in (main_paper_claims, preprint_claims)}
    for each, studies in RERUNS.items():
        groups[each] = each(pd.concat(map(committed_run, studies), ignore_index=True))
    return {
        f"{each.__name__.removesuffix('_claims')}/{claim.name}": claim
        for each, claims in groups.items()
        for claim in claims
    }


@pytest.mark.parametrize(
    ("printed", "agreeing", "differing"),
    [
        ("100 ms", [98.1, 102], [98, 102.1]),
        ("0.2 mg", [0.151, 0.249], [0.149, 0.251]),  # its rounding is wider than 2%
        ("0.200 mg", [0.2039], [0.205]),
        ("7.9e-5", [7.8e-5], [7.7e-5]),
        ("-100", [-101.9, -98.1], [-103, 100]),
        ("about 1,000 times", [910, 1099], [909, 1101]),
        ("70 to 424%", [69, 200, 432], [68, 433]),
        ("at least 100,000 times", [100_000, 1e9], [99_999]),
        ("over 260 times", [260.1], [260]),
        ("below 5%", [4.99], [5]),
        ("all 960 of the cells", [960], [959]),
        ("rounds to 2 orders of magnitude", [1.51, 2.49], [1.49, 2.51]),
    ],
)
def test_the_rule(printed, agreeing, differing):
    assert [ours for ours in agreeing + differing if agrees(printed, ours)] == agreeing


@pytest.mark.parametrize(
    ("printed", "agreeing", "differing"),
    [
        ("about 10 times", [5, 20], [3.4, 4.9, 20.1]),
        ("at least 100,000 times", [100_000], [46_656, 99_999]),
        ("rounds to 6 orders of magnitude", [5.6], [3.7]),
    ],
)
def test_the_rule_on_another_machine(printed, agreeing, differing):
    found = [ours for ours in agreeing + differing if agrees(printed, ours, other_machine=True)]
    assert found == agreeing


def test_words_must_be_read_as_a_figure():
    with pytest.raises(ValueError, match="read_as"):
        agrees("much lighter", 1)


@pytest.mark.parametrize(
    ("printed", "ours", "verdict"),
    [
        ('"100"', 101, "reproduced"),
        ('"100"', 150, "differs"),
        ('"100"\nbasis = "machine"', 150, "reproduced"),
        ('"100"\nbasis = "software"', 150, "differs"),
        ('"100"\nbasis = "none"', 100, "cannot be checked"),
        ('"100"', math.nan, "cannot be checked"),
        ('"sixfold"\nread_as = "6 times"', 6.1, "reproduced"),
        ('"100"\ncondition = "if"', Conditional(100, 5), "reproduced"),
        ('"100"\ncondition = "if"', Conditional(5, 100), "holds with a condition"),
        ('"100"\ncondition = "if"', Conditional(5, 6), "differs"),
        ('"100"\ncondition = "if"', Conditional(5, math.nan), "cannot be checked"),
        ('["a", "b"]', ["b", "a"], "reproduced"),
        ('["a", "b"]', ["a"], "differs"),
        ('["a"]', [], "cannot be checked"),
    ],
)
def test_a_verdict(write, printed, ours, verdict):
    path = write(f'[x]\nwhere = ""\nquote = ""\ncheck = ""\npublished = {printed}', "claims.toml")
    assert read_claims(path, {"x": ours})[0].verdict == verdict


def test_a_printed_figure_has_a_value_and_a_unit():
    claim = Claim("", "", "", "approximately 1,093.08 J", "")
    assert (claim.value, claim.digits, claim.unit) == (1093.08, 6, " J")


def test_a_ranking_needs_every_value():
    assert ranked(pd.Series({"a": 2, "b": 1})) == ["b", "a"]
    assert ranked(pd.Series({"a": 2, "b": math.nan})) == []


def test_every_verdict_on_the_committed_runs(audit):
    pinned = pd.read_csv(Path(__file__).with_name("audit.csv"), index_col="claim")["verdict"]
    assert {name: claim.verdict for name, claim in audit.items()} == pinned.to_dict()


def test_the_committed_runs_test_every_claim_that_can_be_tested(audit):
    for name, claim in audit.items():
        assert claim.basis in ("paper", "machine", "software", "none"), name
        assert (claim.verdict == "cannot be checked") == (claim.basis == "none"), name


@pytest.mark.parametrize(
    ("name", "by_hand"),
    [
        ("main_paper/site-range", math.log10(700 * 1.5 * 1.4 / (50 * 1.05 * 0.35))),
        ("main_paper/site-outweighs-algorithm", math.log10(1.28965 / 0.00064)),
        ("main_paper/renewable-best", 100 * (1 - 18.375 / 1470)),
        ("main_paper/dc2-emissions", 0.007571 * 650 * 1.4),
        ("main_paper/dc5-emissions", 0.2274 * 150 * 0.95 / 3600 * 18.375),
        ("main_paper/scope3-range", 3),
        ("main_paper/paillier-over-rsa", 0.3333 / 0.08),
        ("main_paper/curve-percent-in-use", 100 * 4.3964 / 6.0958),
        ("main_paper/curve-is-flat", 0.0119 / 0.00717),
        ("main_paper/gap-widens", (370.568 / 0.01) / (5.8871 / 0.0086)),
        ("post_quantum/rsa-2048-key", (11116.8 - 3.709 * 2565.3) / 10_000),
        ("post_quantum/levels-4-and-5", 17.05 / 8.97),
        ("post_quantum/rsa-against-curves", math.log10(828.84 / 8.69)),
        ("searchable/searchable-own", 46.5 / 5),
    ],
)
def test_a_figure_from_the_papers_own_numbers(audit, name, by_hand):
    assert audit[name].ours == pytest.approx(by_hand)


def test_every_model_has_a_twin_in_the_same_library():
    rows = committed_run("fhe-ml")
    twins = rows.query("implementation == 'scikit-learn' and operation == 'predict'")
    assert (twins["scheme"].nunique(), twins["libraries"].nunique()) == (7, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("claims_of", RERUNS)
def test_a_claim_without_its_timings_cannot_be_checked(made_up, claims_of):
    claims = claims_of(made_up("study", ("another", 1)))
    tested = {claim.name for claim in claims if claim.verdict != "cannot be checked"}
    untimed = {claim.name for claim in claims if claim.basis == "paper"} | {"regeneration"}
    assert tested <= untimed


def test_table_21s_first_row_is_within_the_margin_and_not_exact():
    first = cells.table_cells(21).head(3)
    assert first["published"].tolist() == ["7.93e-5", "37.7", "50.9"]
    assert first["ours"].tolist() == pytest.approx([7.9035e-5, 37.542, 50.681], rel=1e-4)
    assert set(first["agreement"]) == {"within the margin"}


def test_a_cell_may_use_the_rounding_of_its_inputs():
    # 0.002 / 0.041 is 4.9%, but a deviation printed as 0.002 may be 0.0017.
    cell = cells.table_cells(18).query("row == 'ec-elgamal Ed25519' and column == 'CV (%)'")
    assert cell[["published", "agreement"]].to_numpy().tolist() == [["4.2", "to the last digit"]]
    assert cell["ours"].item() == pytest.approx(4.878, abs=0.001)


def test_errors_that_cancel_in_a_sum_are_found(monkeypatch):
    table = published("table08-bridging")
    table.loc[[0, 1], "watts"] += [10, -10]  # the same time, so the column's total stays
    monkeypatch.setattr(cells, "published", lambda _: table)
    assert cells.table_cells(8).query("agreement == 'differs'")["published"].tolist() == [
        "3.2",
        "4.5",
    ]
