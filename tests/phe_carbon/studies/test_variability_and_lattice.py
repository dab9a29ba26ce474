import json
import math

import pytest

from phe_carbon.studies.lattice.analysis import (
    bfv_against_phe,
    ckks_operations,
    noise_budgets,
    quickest_sums,
)
from phe_carbon.studies.variability.analysis import compare_orders, cycles_beside_table18


@pytest.fixture
def cycles(made_up):
    return made_up(
        "variant order",
        ("512", "sequential", 1, 2, 3, None),
        ("512", "shuffled", 19, 20, 21),
        ("1024", "sequential", 1, 1, 1),
        ("1024", "shuffled", 1.2, 1.2, 1.2),
        ("2048", "sequential", 1),
        scheme="rsa",
        implementation="ours",
        clock="seconds",
    )


@pytest.mark.filterwarnings("error")
def test_two_orders(cycles):
    orders = compare_orders(cycles)
    assert orders["ratio"].tolist() == pytest.approx([10, 1.2, math.nan], nan_ok=True)
    assert orders["verdict"].tolist() == ["slower", "too close to call", ""]


def test_fresh_cycles_stand_beside_the_published_ones(cycles):
    table = cycles_beside_table18(cycles)[["configuration", "series", "n", "mean"]]
    assert table[:2].to_numpy().tolist() == [
        ["rsa 512", "published", 30, 0.017],
        ["rsa 512", "ours", 6, 11],
    ]


def test_bfv_meets_its_quickest_rival_at_each_size(made_up):
    rows = made_up(
        "implementation scheme variant size",
        *(("seal", "bfv", "", size, 10, 10, 10) for size in (1, 10, 100, 1000)),
        ("seal", "ckks", "", 1, 0.1),  # no PHE scheme
        ("phe-carbon", "ec-elgamal", "", 1, 1, 1, 1),
        ("phe-carbon", "ec-elgamal", "", 10, 9, 9, 9),
        ("phe-carbon", "paillier", "", 100, 900),
        ("phe-carbon", "paillier", "packed", 100, 100, 100, 100),
        operation="sum_job",
    )
    assert bfv_against_phe(rows)[["size", "verdict", "rival", "ratio"]].to_numpy().tolist() == [
        [1, "slower", "ec-elgamal", 10],
        [10, "too close to call", "ec-elgamal", 10 / 9],
        [100, "faster", "paillier-packed", 0.1],
    ]
    assert [quickest_sums(rows, size) for size in (10, 100)] == [["ec-elgamal", "bfv"], ["bfv"]]


def test_a_chain_has_a_row_for_each_step(made_up):
    budgets = json.dumps({"noise_budget_bits": [50, 20, 0]})
    rows = made_up("operation metrics", ("multiply_chain", budgets, 1, 1), ("add", "", 1))
    assert noise_budgets(rows)[["step", "budget"]].to_numpy().tolist() == [[0, 50], [1, 20], [2, 0]]


def test_ckks_operations_are_means_of_finished_repetitions(made_up):
    rows = made_up(
        "operation metrics",
        ("multiply_at_level_1", '{"levels_left": 2}', 1, 3, None),
        ("variance", "", 5),
        implementation="openfhe",
    )
    assert ckks_operations(rows)[["cpu_seconds", "levels_left"]].to_numpy().tolist() == [[2, 2]]
