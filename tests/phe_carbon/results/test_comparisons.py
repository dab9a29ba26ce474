import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phe_carbon.results.comparisons import (
    crossover_size,
    geometric_mean,
    scaling_exponent,
    speedups,
)


def test_a_speedup_is_their_mean_over_ours(made_up):
    rows = made_up(
        "implementation scheme size",
        ("phe-carbon", "rsa", 1, 1, 1, 4),
        ("other", "rsa", 1, 5, 7),
        ("phe-carbon", "paillier", 1, 4),
        ("other", "paillier", 1, None),
        ("other", "paillier", 2, 9),  # we have no such size
        ("phe-carbon", "benaloh", 1, None),  # nor any time here
        ("other", "benaloh", 1, 9),
    )
    shown = ["scheme", "n", "seconds", "reference_seconds", "ratio", "lower_bound"]
    assert speedups(rows)[shown].to_numpy().tolist() == [
        ["rsa", 2, 6, 2, 3, False],
        ["paillier", 0, 10, 4, 2.5, True],
    ]
    assert speedups(rows, "other").set_index("scheme")["ratio"]["rsa"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("label", ["cpu", "study", "variant", "security", "operation"])
def test_only_one_case_on_one_machine_is_compared(made_up, label):
    rows = made_up(f"implementation {label}", ("phe-carbon", "a", 1), ("other", "b", 2))
    assert speedups(rows).empty


@pytest.mark.parametrize(
    ("second", "size"),
    [
        ([80, 80, 80], 20),  # 4 × 20
        ([4, 40, 100], 10),  # level at 10, and cheaper after
        ([1, 80, 80], 20),  # it must stay cheaper
        ([2, 20, 200], 1),
        ([8, 80, 800], math.nan),
        ([2, 20, 400], math.nan),  # level at the end
        ([math.nan] * 3, math.nan),
    ],
)
def test_crossover(second, size):
    sizes = [1, 10, 100]
    first, second = pd.Series([4, 40, 400], sizes), pd.Series(second, sizes)
    assert crossover_size(first[::-1], second[::-1]) == pytest.approx(size, nan_ok=True)


def test_geometric_mean():
    assert geometric_mean(pd.Series([1, 2, 32])) == pytest.approx(4)


@given(st.floats(-3, 3), st.floats(1e-6, 1e3))
def test_a_power_law_gives_its_exponent_back(exponent, scale):
    bits = pd.Series([160, 1024])
    assert scaling_exponent(bits, scale * bits**exponent) == pytest.approx(exponent, abs=1e-9)


def test_an_exponent_needs_two_sizes_with_a_time():
    bits = pd.Series([1, 2, 4, math.nan])
    assert scaling_exponent(bits, pd.Series([1, 8, 0, 5])) == pytest.approx(3)
    assert math.isnan(scaling_exponent(bits, pd.Series([1, math.nan, 0, 5])))
