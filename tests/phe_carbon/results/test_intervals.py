"""Coverage is counted on simulated machines, whose true mean is known."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phe_carbon.results.comparisons import compare
from phe_carbon.results.intervals import TOO_CLOSE, Ratio, estimate, estimates

TRIALS = 600


def timed(seconds, at=0, process=""):
    moments = pd.to_datetime(np.broadcast_to(at, len(seconds)), unit="s", utc=True)
    return pd.DataFrame(
        {"status": "ok", "cpu_seconds": seconds, "started_at": moments, "process": process}
    )


def noise(rng, spread, *shape):
    """Log-normal factors with a mean of 1."""
    return rng.lognormal(-(spread**2) / 2, spread, shape)


def simulated(rng, shape, spreads, drift=None):
    """An estimate for each trial. `shape` and `spreads` are of runs, processes and repetitions."""
    runs, processes, repetitions = shape
    drift = noise(rng, spreads[0], TRIALS, runs, 1, 1) if drift is None else drift
    seconds = drift * noise(rng, spreads[1], TRIALS, runs, processes, 1)
    seconds = seconds * noise(rng, spreads[2], TRIALS, runs, processes, repetitions)
    trial, run, process, repetition = (index.ravel() for index in np.indices(seconds.shape))
    at = 86_400 * run + repetitions * process + repetition
    rows = timed(seconds.ravel(), at, process.astype(str))
    return list(estimates(rows, "cpu_seconds", pd.Series(trial)))


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 5), (1, 1, 30), (1, 3, 10), (4, 3, 3)])
@pytest.mark.parametrize(
    ("spreads", "least"),
    [
        ((0.02, 0.01, 0.02), 0.99),  # a quiet desktop
        ((0.18, 0.05, 0.25), 0.94),  # a shared machine
        ((0.18, 0.05, 0.6), 0.8),  # the luck of a search for primes, hidden from one repetition
        ((0.25, 0.15, 0.3), 0.84),  # a machine that is worse than is assumed
    ],
)
def test_an_interval_covers_the_true_mean(shape, spreads, least):
    found = simulated(np.random.default_rng(1), shape, spreads)
    assert np.mean([each.low < 1 < each.high for each in found]) >= least


def test_the_interval_is_no_wider_than_it_need_be():
    found = simulated(np.random.default_rng(2), (1, 3, 10), (0.18, 0.05, 0.25))
    assert np.mean([each.low < 1 < each.high for each in found]) < 0.98


def test_processes_that_differ_widen_the_interval_beyond_what_is_assumed():
    found = simulated(np.random.default_rng(3), (1, 10, 3), (0, 0.6, 0.02))
    assert np.mean([abs(math.log(each.mean)) < each.sampling_margin for each in found]) > 0.8


@pytest.mark.parametrize("took_turns", [True, False])
@pytest.mark.parametrize("shape", [(1, 1, 5), (1, 3, 10)])
def test_equal_cases_are_seldom_told_apart_and_unequal_ones_are(shape, took_turns):
    rng, spreads = np.random.default_rng(4), (0.18, 0.05, 0.25)
    shared = noise(rng, 0.18, TRIALS, 1, 1, 1) if took_turns else None
    firsts, seconds = (simulated(rng, shape, spreads, shared) for _ in range(2))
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
