import math

import pandas as pd
import pytest

import carbon_model as cm
from phe_carbon.results.sources import published
from phe_carbon.studies.main_paper import emissions as tables
from phe_carbon.studies.main_paper.claims.rerun import rerun_claims
from phe_carbon.studies.main_paper.key_reuse import (
    curve_percent_by_message_bits,
    curve_percent_of_rsa,
    rsa_and_curve_seconds,
)
from phe_carbon.studies.main_paper.timings import OURS, THEIRS, published_timings, three_series
from phe_carbon.studies.variability.analysis import table18

OPERATIONS = ("keygen", "encrypt", "decrypt", "tables", "first_encrypt", "first_decrypt")
SECONDS = {
    ("lightphe", "rsa"): (100, 20, 30),
    ("lightphe", "ec-elgamal"): (2, 3, 10),
    ("lightphe", "paillier"): (100, 40, None),
    ("phe-carbon", "rsa"): (10, 1, 2, 20, 4, 6),
    ("phe-carbon", "ec-elgamal"): (1, 0.25, 0.25, 4, 1, 3),
    ("phe-carbon", "paillier"): (4, 1, 1, 6),
}


@pytest.fixture(scope="module")
def series(made_up):
    cases = [
        (*case, operation, "", 128, seconds)
        for case, times in SECONDS.items()
        for operation, seconds in zip(OPERATIONS, times, strict=False)
    ]
    others = [
        ("phe-carbon", "ec-elgamal", "keygen", "Ed25519", 128, 50),
        ("phe-carbon", "rsa", "keygen", "", 80, 50),
        ("another", "rsa", "keygen", "", 128, 50),
    ]
    header = "implementation scheme operation variant security"
    return three_series(made_up(header, *cases, *others, clock="seconds"))


def test_a_key_is_cold_or_warm_whichever_is_cheaper(series):
    one, ten = (rsa_and_curve_seconds(series, messages) for messages in (1, 10))
    assert one.index.tolist() == ["published", THEIRS, OURS]
    assert one.loc[OURS].tolist() == [10 + 4 + 6, 1 + 1 + 3]
    assert ten.loc[OURS].tolist() == [10 + 20 + 30, 1 + 4 + 5]
    assert ten.loc[THEIRS].tolist() == [100 + 500, 2 + 130]
    assert curve_percent_of_rsa(series, 1)[[THEIRS, OURS]].tolist() == [10, 25]


def test_a_cold_keys_searches_share_their_baby_steps(series):
    rsa = rsa_and_curve_seconds(series, 2.25).loc[OURS, "rsa"]
    assert rsa == 10 + 2.25 * (4 + 2) + 1.5 * (6 - 2)


def test_a_scan_doubles_with_each_bit_and_giant_steps_with_every_two(series):
    percent = curve_percent_by_message_bits(series, [18, 24])
    assert percent[THEIRS].tolist() == pytest.approx([10, 100 * (5 + 640) / 150])
    assert percent[OURS].tolist() == pytest.approx([25, 100 * (2 + 24) / 20])


def without(series, *operations):
    return series[(series["series"] != OURS) | ~series["operation"].isin(operations)]


def test_precomputing_that_was_not_timed_is_not_free(series):
    cold = rsa_and_curve_seconds(without(series, "tables"), 100).loc[OURS, "rsa"]
    assert cold == 10 + 100 * (4 + 2) + 10 * (6 - 2)
    neither = without(series, "tables", "first_decrypt")
    assert rsa_and_curve_seconds(neither, 100).index.tolist() == ["published", THEIRS]


def test_phes_search_is_never_modelled_as_a_scan(series):
    percent = curve_percent_by_message_bits(without(series, "first_decrypt"), [18, 24])
    assert percent.columns.tolist() == ["published", THEIRS]


@pytest.mark.parametrize(
    ("keygen_seconds", "slowdown", "verdict"),
    [(10, 15 / (10 + 4 + 6), "differs"), (None, math.nan, "cannot be checked")],
)
def test_the_upper_bound_charges_phe_in_full(made_up, keygen_seconds, slowdown, verdict):
    times = {"lightphe": (10, 2, 3), "phe-carbon": (keygen_seconds, 1, 2, 20, 4, 6)}
    cases = [(name, *pair) for name in times for pair in zip(OPERATIONS, times[name], strict=False)]
    rows = made_up("implementation operation", *cases, scheme="rsa", clock="seconds")
    (claim,) = (claim for claim in rerun_claims(rows) if claim.name == "upper-bound")
    assert (claim.ours, claim.verdict) == (pytest.approx(slowdown, nan_ok=True), verdict)


def test_colabs_time_is_the_mean_of_its_three_runs():
    case = "security == 128 and scheme == 'rsa' and operation == 'keygen'"
    runs = published("table16-17-emissions").query(case)["duration_s"]
    seconds = published_timings().query(case).set_index("environment")["seconds"]
    assert seconds["Colab-L4"] == pytest.approx(runs.sum() / 3)


def test_the_short_formula():
    # 36 W for 100 s is 1 Wh.
    assert tables.short_formula_mg(100, 36) == pytest.approx(1.2 * 475 * 1.35)
    assert tables.short_formula_mg(100, 36, cm.Site(100, 2), 0.5) == pytest.approx(300)


def test_the_first_row_of_table_17():
    timing = pd.DataFrame({"data_centre": ["DC1"], "operation": "keygen", "seconds": 9.2605})
    assert tables.emissions(timing)["total_mg"].item() == pytest.approx(400.29, abs=0.005)
    assert tables.emissions(timing, 75)["total_mg"].item() == pytest.approx(400.29 / 2, abs=0.005)


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_cell_that_is_one_digit_off_does_not_agree(monkeypatch, sign):
    # 24 s of key generation in DC1 is 1.235 Wh, so its Scope 1 is 37.05 mg. The duration may be
    # 50 µs off, which is 2.6 µWh, and the printed energy another 0.5.
    row = {"data_centre": "DC1", "operation": "keygen", "duration_s": 24, "total_mg": 1037.4}
    row |= {"scope1_mg": 37.05 + sign * 0.01, "scope2_mg": 741, "scope3_mg": 259.35}
    table = pd.DataFrame([row | {"energy_wh": 1.235 + sign * error} for error in (3e-6, 4e-6)])
    monkeypatch.setattr(tables, "published", lambda _: table)
    agree = tables.cells_within_rounding()
    assert agree.iloc[0].tolist() == [True, False, True, True, True]
    assert agree["energy_wh"].tolist() == [True, False]


def test_table_18s_interval_for_rsa_2048():
    row = table18().loc["rsa 2048"]  # 0.438 ± 2.045 × 0.310 ÷ √30
    assert [row["recomputed low"], row["recomputed high"]] == pytest.approx([0.3222, 0.5538], 2e-4)
