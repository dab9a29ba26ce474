"""What a control shows is what the answer uses."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import carbon_model as cm
from phe_carbon import Workload, advise
from phe_carbon.advisor.ranking import Advisor, committed_advisor
from phe_carbon.results.sources import committed_run
from phe_carbon.views.controls import OWN_FIGURES
from phe_carbon.views.executed import PLOTLY_MIME
from phe_carbon.views.parameters import power_label, read_parameter, watts_of
from phe_carbon.views.what_if import what_if_panel

JOB = Workload(1, 1000, 1000, 1)


def open_panel(advisor=None):
    start = cm.find_place("DC1")
    scenario = cm.Scenario(start.site, "paper")
    return what_if_panel(
        advisor or committed_advisor(), JOB, start, scenario, 128, cm.POWER_SCOPES_W
    )


def grams(panel):
    """The best choice's, as the chart in the browser has them."""
    return panel.chart.outputs[0]["data"][PLOTLY_MIME]["data"][0]["x"][0]


@pytest.mark.parametrize(
    ("name", "typed", "shown", "factor"),
    [
        ("grid_g_per_kwh", "1,200", "1,200", 2),
        ("grid_g_per_kwh", "2400 g/kWh", "2,400", 4),
        ("pue", " 2.6 ", "2.6", 2),
        ("watts", "100", "100 W", 100 / 150),
        ("watts", "34.7 W cpu-package", "34.7 W cpu-package", 34.7 / 150),
        ("watts", "Local system", "48.4 W local-system", 48.4 / 150),
    ],
)
def test_a_typed_number_is_used(name, typed, shown, factor):
    panel = open_panel()
    before = grams(panel)
    panel.controls[name].box.value = typed
    assert (panel.controls[name].box.value, panel.refusal.value) == (shown, "")
    assert grams(panel) == pytest.approx(before * factor)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("pue", "1,5"),
        ("pue", "0.5"),
        ("pue", ""),
        ("grid_g_per_kwh", "nan"),
        ("encryptions", "2.5"),
        ("encryptions", "<b>"),
        ("watts", "50 W cpu-package"),
        ("watts", "5 kW"),
        ("watts", "none"),
    ],
)
def test_other_text_is_refused_in_sight(name, typed):
    panel = open_panel()
    box, state = panel.controls[name].box, panel.state
    shown, box.value = box.value, typed
    assert (box.value, panel.state) == (shown, state)
    assert f"stays at {shown}" in panel.refusal.value
    assert "<b>" not in panel.refusal.value


def test_a_preset_is_a_site_and_nothing_else():
    panel = open_panel()
    panel.controls["watts"].box.value = "100"
    found = {}
    for name in ("France", "Poland"):
        panel.controls["place"].widget.label = name
        found[name] = grams(panel) / cm.find_place(name).site.grid_g_per_kwh
        assert (panel.state["model"], panel.state["watts"]) == ("paper", 100)
    assert found["France"] == pytest.approx(found["Poland"])

    panel.controls["grid_g_per_kwh"].slider.value += 1e-9  # the browser's rounding
    assert panel.controls["place"].widget.label == "Poland"
    panel.controls["pue"].slider.value = 1.1
    assert panel.controls["place"].widget.label == OWN_FIGURES
    assert "Grid figure: Poland" in panel.text.value
    panel.controls["grid_g_per_kwh"].slider.value = 10
    assert "Poland" not in panel.text.value


def test_missing_timings_are_not_called_unsafe_or_passed_over():
    panel = open_panel(Advisor(committed_run("phe").query("security < 192")))
    panel.controls["batched"].widget.value = True
    assert "Not timed, and perhaps cheaper: BFV" in panel.answer.remarks
    assert "worked out coarsely" in panel.answer.remarks
    panel.controls["security"].widget.value = 192
    assert (panel.answer.findings["best"], panel.chart.outputs) == ("unknown", ())
    panel.controls["security"].widget.value = 80
    assert "no longer approved" in panel.text.value


def test_a_deployment_is_priced_and_says_what_decides():
    panel = open_panel()
    assert "Nothing is sent or stored" in panel.answer.remarks
    assert "the paper's model at 150 W" in panel.answer.headline
    panel.controls["model"].widget.value = "sci"
    assert "one busy EPYC" in panel.answer.headline
    for name, typed in {"senders": "1,000", "transfers": "2", "stored_days": "30"}.items():
        panel.controls[name].box.value = typed
    job = Workload(1, 1000, 1000, 1, senders=1000, transfers=2, stored_days=30)
    assert grams(panel) == pytest.approx(advise(job, "DC1")["grams"].iloc[0])
    assert "mostly network" in panel.answer.remarks
    panel.controls["encryptions"].box.value = "999"
    assert "more senders" in panel.refusal.value


@given(st.integers(0, 10**15), st.integers(0, 10**9))
def test_a_parameter_takes_what_the_screen_shows(count, milliwatts):
    assert read_parameter("encryptions", f"{count:,}") == count
    for watts in (milliwatts / 1000, *cm.POWER_SCOPES_W.values()):
        assert watts_of(power_label(watts, cm.POWER_SCOPES_W), cm.POWER_SCOPES_W) == watts


def test_a_model_is_read_by_its_label():
    assert read_parameter("model", "SCI (ISO/IEC 21031)") == "sci"
    assert read_parameter("model", "The paper's") == "paper"


def test_a_plain_intensity_is_a_preset_too():
    place, job = cm.find_place("250"), Workload(1, 1000, 1000, 1)
    scenario = cm.Scenario(place.site, cpu=committed_advisor().cpu)
    panel = what_if_panel(committed_advisor(), job, place, scenario, 128, cm.POWER_SCOPES_W)
    assert panel.controls["place"].text() == "250 g/kWh"
    assert grams(panel) == pytest.approx(advise(job, "250")["grams"].iloc[0])
