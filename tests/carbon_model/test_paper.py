"""The model against the paper's printed tables."""

import numpy as np
import pandas as pd
import pytest

import carbon_model as cm
from phe_carbon.results.sources import published
from phe_carbon.studies.main_paper.emissions import cells_within_rounding, emissions


def test_all_960_cells_of_tables_16_and_17():
    agree = cells_within_rounding()
    assert (agree.size, agree.sum().sum()) == (960, 960)


@pytest.mark.parametrize(
    ("operation", "wrong"), [("keygen", 0.94), ("decrypt", 0.86), ("operation", 0.85)]
)
def test_the_cells_pin_each_utilization(monkeypatch, operation, wrong):
    monkeypatch.setitem(cm.UTILIZATION, operation, wrong)
    assert not cells_within_rounding().all(axis=None)


def test_table_15():
    table = published("table15-per-operation")
    again = emissions(table.assign(data_centre="DC1", seconds=table["duration_s"]))
    # Half a millisecond of rounding in the duration, and half of the last printed digit.
    np.testing.assert_allclose(again["total_mg"], table["total_mg"], rtol=0, atol=0.0217 + 0.005)
    np.testing.assert_allclose(again["energy_wh"], table["energy_wh"], rtol=0, atol=2.6e-5 + 5e-5)
    np.testing.assert_allclose(
        again["energy_wh"] / 128, table["wh_per_security_bit"], rtol=0, atol=8e-7
    )


def test_tables_8_and_21_use_the_shorter_formula():
    for table in (
        published("table08-bridging"),
        published("table21-sensitivity").assign(seconds=6.833),
    ):
        mg = cm.footprint(table["seconds"], table["watts"], scope1_ratio=0).total_mg
        assert ((mg - table["total_mg"]).abs() <= np.maximum(0.1, 0.005 * table["total_mg"])).all()


def test_sites_and_power_scopes_are_the_papers():
    table = published("table05-data-centres").set_index("data_centre").drop(columns="type")
    assert {name: cm.Site(**row) for name, row in table.iterrows()} == cm.DATA_CENTRES
    overall = published("table06-calibration").iloc[-1]
    assert (
        list(cm.POWER_SCOPES_W.values()) == overall[["package_w", "system_w", "assumed_w"]].tolist()
    )


def test_numbers_lists_and_columns():
    site = cm.DATA_CENTRES["DC1"]
    assert round(cm.footprint(9.2605, 150, 0.95, site).total_mg, 2) == 400.29
    column = cm.footprint(pd.Series([1, 2], index=["a", "b"]), [150, 75], site=site).total_mg
    assert column.to_dict() == pytest.approx({"a": 45.5, "b": 45.5})


def test_grid_independent_scope_3():
    result = cm.footprint(3600, 100, site=cm.Site(0, 1.5), scope3_g_per_kwh=200)
    assert (result.scope3_mg, result.total_mg) == (30_000, 30_000)


@pytest.mark.parametrize(
    ("attempt", "name"),
    [
        (lambda: cm.Site(100, pue=0.9), "pue"),
        (lambda: cm.Site(100, 1.1, renewable_share=60), "renewable_share"),
        (lambda: cm.Site(-1), "grid_g_per_kwh"),
        (lambda: cm.footprint([1, -1]), "seconds"),
        (lambda: cm.footprint(np.array([1, np.nan])), "seconds"),
        (lambda: cm.footprint("1"), "seconds"),
        (lambda: cm.footprint(1, float("inf")), "watts"),
        (lambda: cm.footprint(1, utilization=95), "utilization"),
        (lambda: cm.sci(1, 1, share=2), "share"),
        (lambda: cm.sci(1, 1, lifetime_years=0), "lifetime_years"),
    ],
)
def test_errors_name_the_argument(attempt, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        attempt()
