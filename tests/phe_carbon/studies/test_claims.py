"""audit.csv pins every claim on the committed runs. A new run or a new claim must change it."""

import math
from pathlib import Path

import pandas as pd
import pytest

from phe_carbon.results.sources import committed_run
from phe_carbon.studies.common.claims import Claim, verdicts
from phe_carbon.studies.fhe_ml.claims import fhe_ml_claims
from phe_carbon.studies.lattice.claims import lattice_claims
from phe_carbon.studies.main_paper.claims import main_paper_claims, rerun_claims
from phe_carbon.studies.post_quantum.claims import post_quantum_claims
from phe_carbon.studies.searchable.claims import searchable_claims
from phe_carbon.studies.tls.claims import tls_claims

COMPANIONS = {
    "post-quantum": post_quantum_claims,
    "lattice": lattice_claims,
    "tls": tls_claims,
    "searchable": searchable_claims,
    "fhe-ml": fhe_ml_claims,
}


@pytest.mark.parametrize(
    ("published", "recomputed", "verdict"),
    [
        *[(100, value, "holds") for value in (98, 102)],
        *[(100, value, "differs") for value in (97.9, 102.1)],
        *[((100, 200), value, "holds") for value in (98, 150, 204)],
        ((100, 200), 205, "differs"),
        (-100, -101, "holds"),
        (100, math.nan, "not tested"),
    ],
)
def test_a_verdict(published, recomputed, verdict):
    assert Claim("", published, recomputed).verdict == verdict


def test_every_claim_on_the_committed_runs():
    claims = main_paper_claims() + rerun_claims(committed_run("phe"))
    claims += [claim for study, of in COMPANIONS.items() for claim in of(committed_run(study))]
    pinned = pd.read_csv(Path(__file__).with_name("audit.csv"))
    pd.testing.assert_frame_equal(verdicts(claims).reset_index(), pinned, rtol=1e-4, atol=0)
    percent = pinned["tolerance"].str.removesuffix("%").astype(float).tolist()
    assert [100 * claim.tolerance for claim in claims] == pytest.approx(percent)


@pytest.mark.parametrize("study", COMPANIONS)
def test_a_claim_without_its_timings_is_not_tested(made_up, study):
    rows = made_up("study", ("another", 1))
    tested = [claim for claim in COMPANIONS[study](rows) if claim.verdict != "not tested"]
    assert len(tested) == (5 if study == "post-quantum" else 0)  # those from its own numbers
