"""SCI and uncertainty."""

import numpy as np
import pytest

import carbon_model as cm


def test_outside_checks():
    assert cm.sci(0, 0, 1000, seconds=3600).embodied_g == pytest.approx(28.5388, abs=5e-5)
    assert cm.sci(0, 0, 1795.7, 24 * 3600, share=1 / 96).total_g == pytest.approx(
        12.81179, abs=5e-6
    )
    assert cm.sci(0.0096, 951, 1433.12, 3600, 2 / 16, 4).total_g == pytest.approx(
        9.1296 + 5.11244, abs=1e-4
    )


def test_contracts_change_only_the_market_based_line():
    site = cm.Site(500, 1.2, renewable_share=0.75)
    result = cm.cloud_footprint(
        3600, site, vcpus=2, utilization=0.5, microarchitecture="skylake", accelerator="T4"
    )
    assert result.operational_g == pytest.approx(2 * (0.61 + 4.10) / 2 * 1.2 * 0.5)
    assert result.accelerator_g == pytest.approx(8 * 1.2 * 0.5)
    assert result.market_based_g == pytest.approx(result.location_based_g / 4)
    assert result.total_g == pytest.approx(result.location_based_g + 1_888_460 / 35_040 / 64)


def test_pue_by_temperature_and_load():
    assert cm.pue_at(20) == pytest.approx(1.184982)
    assert cm.pue_at(20, load=0.5) == pytest.approx(1 + 1.5 * 0.184982)


def test_sobol_indices_of_the_ishigami_function():
    shares = cm.sobol_indices(
        lambda a, b, c: np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a),
        dict.fromkeys("abc", cm.Uniform(-np.pi, np.pi)),
    )
    assert [shares[name]["first_order"] for name in "abc"] == pytest.approx(
        [0.314, 0.442, 0], abs=0.01
    )
    assert [shares[name]["total"] for name in "abc"] == pytest.approx(
        [0.558, 0.442, 0.244], abs=0.01
    )


def test_monte_carlo():
    def draw(spread, seed=0):
        return cm.monte_carlo(lambda x: x, {"x": spread}, 100_000, seed)

    assert cm.interval(draw(cm.Uniform(0, 1))) == pytest.approx((0.025, 0.975), abs=0.003)
    skewed = draw(cm.Spread(3, 2))
    assert (skewed.mean(), skewed.std()) == pytest.approx((3, 2), rel=0.02)
    assert (skewed == draw(cm.Spread(3, 2))).all()
    assert cm.probability_lower(draw(cm.Uniform(0, 1)), draw(cm.Uniform(0, 2), 1)) == pytest.approx(
        0.75, abs=0.01
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "sci", "scope3_ratio": 0.5},
        {"model": "paper", "microarchitecture": "Skylake"},
        {"watts": 5, "microarchitecture": "Skylake"},
    ],
)
def test_a_setting_that_the_model_would_ignore_is_refused(settings):
    with pytest.raises(ValueError, match="leave it out"):
        cm.Scenario(cm.WORLD_AVERAGE, **settings)
