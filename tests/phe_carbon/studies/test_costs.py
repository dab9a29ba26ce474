"""The steps that the advisor's timings come from."""

import pytest

from phe_carbon import Workload, estimate
from phe_carbon.advisor.timings import IN_LANES
from phe_carbon.results.reading import metric
from phe_carbon.studies.costs.cases import cases_at
from phe_carbon.studies.costs.engine import has_engine
from phe_carbon.studies.costs.protocol_steps import ProtocolSteps
from phe_carbon.studies.measuring import benchmark


@pytest.mark.parametrize("scheme", ["paillier", "ec-elgamal", "elgamal"])
def test_each_step_runs_on_the_path_that_it_names(monkeypatch, tmp_path, scheme):
    monkeypatch.delenv("PHE_BACKEND", raising=False)
    if not has_engine():
        pytest.skip("this machine has no vector engine")
    cases = [c for c in cases_at([80], protocols=[]) if c.scheme == scheme and c.size <= 8192]
    plan = {"repetitions": 1, "window_seconds": 0.001, "progress": False, "meters": []}
    rows = benchmark(cases, tmp_path / "costs.csv", **plan)
    assert set(rows["status"]) == {"ok"}
    steps = rows[rows["operation"] != IN_LANES + "start"]
    on_engine = metric(steps, "backend").isin(["ifma", "portable"])
    assert list(on_engine) == list(steps["operation"].str.startswith(IN_LANES))

    def engine(**job):
        job = Workload(1, 10**6, 0, 10**6, value_bits=1, **job)
        return estimate(scheme, job, "World", security=80, results=rows)["engine"]

    assert (engine(), engine(senders=10**6)) == (metric(steps[on_engine], "backend").iloc[0], "")


def test_ballots_are_verified_after_a_new_key_is_dealt():
    steps = ProtocolSteps(scheme="ec-elgamal")
    steps.verify(6)
    steps.share_key().run()
    assert steps.verify(6).run().accepted == ["0", "1"]
