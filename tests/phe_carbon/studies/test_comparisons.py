"""The ablation, the peers and the findings, against answers worked by hand."""

import math

import pandas as pd
import pytest

import phe
from phe.packing import slot_width, slots_per_cell
from phe_carbon.notebook.findings import against_lightphe, against_the_peers, papers_arithmetic
from phe_carbon.studies.ablation import analysis, stages, textbook
from phe_carbon.studies.catalogue import study_cases
from phe_carbon.studies.common.building import key_arguments
from phe_carbon.studies.peers.analysis import ARRAY, against_fastest, against_peers


def test_precomputed_powers_are_the_powers():
    to = textbook.powers_of(textbook.residues(1_000_003), 5, 20, [stages.PRECOMPUTED])
    for exponent in (0, 1, 255, 256, 65_536, 2**20 - 1):
        assert to(exponent) == pow(5, exponent, 1_000_003)


@pytest.mark.parametrize("log", [0, 511, 512, 200_000, 2**18 - 1])
def test_the_better_search_covers_eighteen_bits(log):
    prime = 2**61 - 1
    find = textbook.logarithm(textbook.residues(prime), 37, [stages.SEARCH])
    assert find(pow(37, log, prime)) == log


def test_crt_recovers_a_message_above_both_primes():
    # Paillier with n = 143: (1 + n)^100 * 2^n modulo n².
    cipher = textbook.paillier({"n": 143, "p": 11, "q": 13, "h": 1}, [stages.CRT])
    assert cipher.decrypt(pow(144, 100, 143**2) * pow(2, 143, 143**2) % 143**2) == 100


def ablation_rows(made_up, scheme, slowness):
    encrypt = {"LightPHE": 80, "GMP": 10, "shorter exponents": 2, "the rest of phe": 4}
    decrypt = {"LightPHE": 80, "GMP": 10, "CRT": 5, "the rest of phe": 8}
    cases = [
        (stage, operation, size, seconds * (slowness if stage == "LightPHE" else 1))
        for operation, times in (("encrypt", encrypt), ("decrypt", decrypt))
        for stage, seconds in (times | {stages.COLD: 40, stages.VECTORS: 100}).items()
        for size in [100 if stage == stages.VECTORS else 1]
    ]
    return made_up("implementation operation size", *cases, study="ablation", scheme=scheme)


def test_a_stage_that_changes_nothing_repeats_and_a_missing_one_is_missing(made_up):
    rows = pd.concat([ablation_rows(made_up, scheme, 1) for scheme in ("rsa", "paillier")])
    seconds = analysis.waterfall(rows)
    assert seconds.loc["rsa"].tolist() == [160, 160, 20, 15, 7, 7, 7, 12, 2]
    assert analysis.stage_gains(seconds).loc["rsa", ["GMP", "vectors"]].tolist() == [8, 6]
    assert math.isnan(seconds.loc["paillier", "precomputation"])


def test_speed_ups_are_the_median_and_range_of_the_schemes(made_up):
    slowness = {"rsa": 1, "paillier": 2, "damgard-jurik": 100}
    rows = pd.concat([ablation_rows(made_up, *pair) for pair in slowness.items()])
    ratios = analysis.lightphe_speedups(rows)
    assert ratios.loc[("first use of a key", "encrypt")].tolist() == [4, 2, 200, 3]
    assert ratios.loc[("warm key", "decrypt")].tolist() == [20, 10, 1000, 3]
    assert "first use, phe encrypts 4 times as fast (2 to 200)" in against_lightphe(rows).sentence


def peer_rows(made_up, heu_seconds):
    cases = [("phe-carbon", name, 1000, *[1000] * 5) for name in ARRAY if name != "decrypt_joined"]
    cases += [("heu", name, 10, *[10 * heu_seconds] * 5) for name in ARRAY]
    cases += [("pypaillier", "sum", 10, *[10 * heu_seconds / 2] * 5)]
    return made_up("implementation operation size", *cases, study="peers", scheme="paillier")


def test_peers_are_compared_by_the_value_and_the_fastest_counts(made_up):
    rows = peer_rows(made_up, 20)
    assert against_peers(rows).query("peer == 'HEU'")["ratio"].tolist() == pytest.approx([20] * 8)
    fastest = against_fastest(rows).set_index("operation")
    assert fastest.loc["sum", ["peer", "ratio"]].tolist() == ["pypaillier", pytest.approx(10)]


@pytest.mark.parametrize(
    ("heu_seconds", "headline", "words"),
    [
        (20, "wins 8 of 8 comparisons and loses 0", "encrypts 20 times as fast"),
        (0.05, "wins 0 of 8 comparisons and loses 8", "against pypaillier, 40 times as slow"),
    ],
)
def test_the_wording_follows_the_ratio(made_up, heu_seconds, headline, words):
    finding = against_the_peers(against_fastest(peer_rows(made_up, heu_seconds)))
    assert headline in finding.headline
    assert words in finding.sentence


def test_a_cell_that_differs_is_reported():
    finding = papers_arithmetic(pd.DataFrame({"mg": [True, False, True]}))
    assert "do not all" in finding.headline
    assert finding.sentence.startswith("2 of the 3 cells")


def test_a_peer_is_packed_exactly_as_tightly_as_phe():
    packed = [c for c in study_cases("peers", "full") if "slot_bits" in c.options]
    assert len(packed) == 5
    for case in packed:
        scheme = phe.generate_key(
            **key_arguments(case.scheme, case.security)
        ).public_key.mathematics
        assert case.options["slots"] == slots_per_cell(scheme, slot_width(18))
