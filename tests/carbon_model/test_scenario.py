"""One power model, and the lines for a job's bytes."""

import pytest

import carbon_model as cm

SITE = cm.Site(grid_g_per_kwh=400, pue=1.5)


@pytest.mark.parametrize(
    ("cpu", "watts", "source"),
    [
        ("Intel(R) Xeon(R) Platinum 8375C CPU @ 2.90GHz", 3.76, "Ice Lake vCPU)"),
        ("Intel(R) Xeon(R) Platinum 8259CL CPU @ 2.50GHz", 4.06, "Cascade Lake vCPU)"),
        ("INTEL(R) XEON(R) PLATINUM 8581C CPU @ 2.30GHz", 4.48, "Emerald Rapids vCPU)"),
        ("Intel(R) Xeon(R) CPU @ 2.20GHz (family 6, model 79)", 3.69, "Broadwell vCPU)"),
        ("AMD EPYC 7B12", 1.69, "EPYC 2nd vCPU)"),
        ("AMD EPYC 7763 64-Core Processor", 1.96, "EPYC 3rd vCPU)"),
        ("AMD EPYC (family 25, model 17)", 2.28, "EPYC 4th vCPU)"),
        ("AMD EPYC (family 26, model 2)", 2.28, "standing in for AMD EPYC (family 26"),
        ("11th Gen Intel(R) Core(TM) i7-11370H @ 3.30GHz", 3.76, "standing in for 11th Gen"),
    ],
)
def test_the_watts_follow_the_processor(cpu, watts, source):
    scenario = cm.Scenario(SITE, cpu=cpu)
    assert scenario.description.startswith(f"SCI at {watts} W")
    assert source in scenario.description
    assert scenario.energy_wh(3600) == pytest.approx(1.5 * watts)
    doubt = 0.5 if "standing in" in source else 0.25
    assert scenario.ranges()["watts"].high == pytest.approx((1 + doubt) * watts)


def test_other_watts_are_chosen_by_name():
    assert cm.Scenario(cm.DATA_CENTRES["DC1"]).model == "sci"
    assert cm.Scenario(SITE, "paper", cpu="AMD EPYC").description.startswith(
        "the paper's model at 150 W"
    )
    assert cm.Scenario(SITE, watts=9, cpu="AMD EPYC").description == "SCI at 9 W (as given)"
    assert cm.Scenario(SITE, microarchitecture="Skylake", cpu="AMD EPYC").power_w == 4.1
    with pytest.raises(ValueError, match="watts"):
        cm.Scenario(SITE, watts=-1)


def test_bytes_by_hand():
    data = cm.Data(network_bytes=2e9, stored_byte_days=365e9, memory_bytes=4e9)
    scenario = cm.Scenario(SITE)
    lines = scenario.lines_g(1800, data=data)
    assert lines["network"] == pytest.approx(2 * (0.059 * 400 + 0.013 * 475))
    assert lines["storage"] == pytest.approx(0.001 * (8760 * 0.0012 * 1.5 * 400 + 11_000))
    assert lines["memory"] == pytest.approx(4 * 0.5 * 0.000392 * 1.5 * 400)
    added = scenario.grams(1800, data=data) - scenario.grams(1800)
    assert added == pytest.approx(59.55 + 17.3072 + 0.4704)
    added = scenario.energy_wh(1800, data=data) - scenario.energy_wh(1800)
    assert added == pytest.approx(118 + 15.768 + 1.176)
    assert cm.Scenario(SITE, "paper").lines_g(1800, data=data)["memory"] == 0
    with pytest.raises(ValueError, match="network_bytes"):
        cm.Data(network_bytes=-1)


def test_the_networks_range_is_wide():
    scenario, data = cm.Scenario(SITE), cm.Data(network_bytes=1e9)
    draws = cm.monte_carlo(
        lambda **inputs: scenario.grams(0, data=data, **inputs), scenario.ranges()
    )
    low, high = cm.interval(draws)
    assert 10 * low < scenario.grams(0, data=data) < high / 1.8
