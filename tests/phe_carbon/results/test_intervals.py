"""Coverage is counted on simulated machines, whose true mean is known."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phe_carbon.results.comparisons import compare
from phe_carbon.results.intervals import TOO_CLOSE, Ratio, estimate
from phe_carbon.studies.variability.coverage import (
    MACHINES,
    Machine,
    coverage_percent,
    coverage_table,
    estimates_of,
    simulated_seconds,
)

SHARED = MACHINES["a shared machine"]


def timed(seconds, at=0, process=""):
    moments = pd.to_datetime(np.broadcast_to(at, len(seconds)), unit="s", utc=True)
    return pd.DataFrame(
        {"status": "ok", "cpu_seconds": seconds, "started_at": moments, "process": process}
    )


def test_the_simulated_machine_has_a_mean_of_1_and_the_spreads_asked_for():
    seconds = simulated_seconds(Machine(0.3, 0.2, 0.1), (9, 9, 9))
    logs = np.log(seconds)
    spreads = [logs[:, :, 0, 0], logs[:, 0, :, 0], logs[:, 0, 0]]
    assert seconds.mean() == pytest.approx(1, abs=0.02)
    assert [each.var(axis=1, ddof=1).mean() for each in spreads] == pytest.approx(
        [0.09 + 0.04 + 0.01, 0.04 + 0.01, 0.01], rel=0.06
    )


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 5), (1, 1, 30), (1, 3, 10), (4, 3, 3)])
@pytest.mark.parametrize(("machine", "least"), list(zip(MACHINES, (99, 94, 80, 82), strict=True)))
def test_an_interval_covers_the_true_mean(shape, machine, least):
    assert coverage_percent(simulated_seconds(MACHINES[machine], shape))["kit"] >= least


def test_the_manual_states_the_coverage_that_simulation_finds():
    manual = (Path(__file__).parents[3] / "docs/measuring.md").read_text()
    for _, own in coverage_table().groupby("machine"):
        cells = [f"{row.kit:.0f}% ({row.textbook:.0f}%)" for row in own.itertuples()]
        assert f"| {' | '.join(cells)} |".replace(" (nan%)", "") in manual


def test_the_interval_is_no_wider_than_it_need_be():
    assert coverage_percent(simulated_seconds(SHARED, (1, 3, 10)))["kit"] < 98


def test_the_textbook_interval_is_right_only_where_repetitions_alone_vary():
    steady, drifting = (simulated_seconds(m, (1, 3, 10)) for m in (Machine(0, 0, 0.1), SHARED))
    assert coverage_percent(steady)["textbook"] == pytest.approx(95, abs=2)
    assert coverage_percent(drifting)["textbook"] < 50


def test_processes_that_differ_widen_the_interval_beyond_what_is_assumed():
    found = estimates_of(simulated_seconds(Machine(0, 0.6, 0.02), (1, 10, 3)))
    assert np.mean([abs(math.log(each.mean)) < each.sampling_margin for each in found]) > 0.8


@pytest.mark.parametrize("took_turns", [True, False])
@pytest.mark.parametrize("shape", [(1, 1, 5), (1, 3, 10)])
def test_equal_cases_are_seldom_told_apart_and_unequal_ones_are(shape, took_turns):
    # Cases that take turns meet the same drift, which leaves their ratio alone.
    machine = SHARED._replace(between_runs=0) if took_turns else SHARED
    firsts, seconds = (estimates_of(simulated_seconds(machine, shape, seed)) for seed in (1, 2))
    if not took_turns:
        seconds = [each._replace(span_seconds=(100, 130)) for each in seconds]

    def verdicts(factor):
        pairs = zip(firsts, seconds, strict=True)
        return pd.Series([a._replace(mean=factor * a.mean).over(b).verdict for a, b in pairs])

    assert verdicts(1).eq(TOO_CLOSE).mean() >= 0.94
    assert verdicts(2.5 if took_turns else 3.5).eq("slower").mean() >= 0.94


def test_one_repetition_by_hand():
    # Student's t for 4 degrees of freedom is 2.776.
    margin = math.hypot(2.776 * math.hypot(0.3, 0.05), 1.96 * 0.18)
    one = estimate(timed([2.0]))
    assert (one.low, one.high) == pytest.approx((2 / math.e**margin, 2 * math.e**margin), 1e-3)


def test_only_runs_far_apart_measure_drift():
    def drift(gap_seconds):
        return estimate(timed([1.0] * 6, gap_seconds * np.arange(6))).drift_margin

    assert drift(60) == pytest.approx(1.96 * 0.18, 1e-3)
    assert drift(86_400) == pytest.approx(1.96 * 0.18 * math.sqrt(4 / 9 / 6), 1e-3)


@settings(max_examples=40, deadline=None)
@given(st.lists(st.floats(1e-9, 1e4), min_size=1, max_size=9), st.integers(1, 4))
def test_an_interval_is_positive_has_a_width_and_follows_the_unit(seconds, processes):
    names = (np.arange(len(seconds)) % processes).astype(str)
    found, in_ms = (estimate(timed(np.multiply(seconds, unit), 0, names)) for unit in (1, 1000))
    assert 0 < found.low < found.mean < found.high
    assert in_ms.high == pytest.approx(1000 * found.high)


def test_a_small_gap_is_too_close_to_call_however_steady_the_repetitions(made_up):
    def steady(seconds):
        rows = made_up("scheme", ("a", *[seconds] * 300))
        return rows.assign(**timed([seconds] * 300, np.arange(300), list("abcdefghij") * 30))

    assert compare(steady(1.025), steady(1)).verdict == TOO_CLOSE
    assert compare(steady(1), steady(1.3)).verdict == "faster"
    assert compare(steady(1), steady(1)[:0]).verdict == ""
    with pytest.raises(ValueError, match="machines"):
        compare(steady(1), steady(2).assign(cpu="another"))


def test_a_ratio_in_words():
    assert str(Ratio(2.3149, 0.91234, 15_949)) == "2.31 (95% interval 0.912 to 15,900)"
