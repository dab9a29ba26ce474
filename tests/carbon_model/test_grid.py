import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carbon_model as cm

TIMES = pd.date_range("2024-01-13 22:00", periods=3, freq="h", tz="UTC")
VALUES = [231.9, 1050.0, 87.25]
MAPS = (
    "Datetime (UTC),Zone,Carbon Intensity gCO₂eq/kWh (direct),Carbon Intensity gCO₂eq/kWh (LCA),"
    "Low Carbon Percentage"
)


def table(header, pattern, values=VALUES, separator=","):
    rows = (
        f"{time.strftime(pattern)}{separator}{value}"
        for time, value in zip(TIMES, values, strict=True)
    )
    return "\n".join([header, *rows]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        table(MAPS, "%Y-%m-%d %H:%M:%S,DE", [f"{value},999,50" for value in VALUES]),
        table("time,intensity", "%Y-%m-%dT%H:%MZ"),
        "\ufeffMy grid\n\n"
        + table(
            "TIME (UTC);Intensity", "%d.%m.%Y %H:%M", ["231,9", "1.050,0", "87,25"], ";"
        ).replace("\n", "\r\n")
        + ";\n",
        table("time utc\tg/kWh", "%d/%m/%y %H:%M", separator="\t"),
        table("Timestamp UTC,intensity", "%m/%d/%Y %I:%M %p", ["231.9", '"1,050.00"', "87.25"]),
        table("date (UTC),time,intensity", "%d %b %Y,%H:%M"),
        table("time (UTC),intensity", '"%B %d, %Y %H:%M"') + "Source: somewhere\n",
        table("time,intensity (kg/kWh)", "%Y-%m-%d %H:%M+00:00", [0.2319, 1.05, 0.08725]),
        table("time,intensity\nUTC,[kg/kWh]", "%Y-%m-%d %H:%M", [0.2319, 1.05, 0.08725]),
        table("time,intensity (g/kWh)\n,gCO2eq/kWh", "%Y-%m-%dT%H:%MZ"),
        table("time,intensity\n,-", "%Y-%m-%dT%H:%MZ"),
        "time,intensity\n1705190400,87.25\n1705186800,1050\n1705183200,231.9\n1705183200,231.9\n",
        "time,intensity\n2024-01-13T23:00+01:00,231.9\n2024-01-13T18:00-0500,"
        "1050\n2024-01-14T00:00Z,87.25",
    ],
)
def test_saved_forms_read_alike(write, text):
    grid = cm.read_grid(write(text))
    assert list(grid.index) == list(TIMES)
    assert grid.tolist() == pytest.approx(VALUES)


def test_a_units_row_is_never_misread(write):
    for header, cause in (
        ("time,intensity (g/kWh)\n,kg/kWh", "two units"),
        ("time,intensity\n,oz/kWh", "not known"),
    ):
        with pytest.raises(ValueError, match=cause):
            cm.read_grid(write(table(header, "%Y-%m-%dT%H:%MZ")))


def test_bases(write):
    path = write(table(MAPS, "%Y-%m-%d %H:%M:%S,DE", ["1e2,200,50"] * 3))
    assert (cm.read_grid(path).mean(), cm.read_grid(path, basis="life-cycle").mean()) == (100, 200)
    entry = {
        "datetime": "2024-03-05T20:00:00.000Z",
        "carbonIntensity": 599,
        "emissionFactorType": "lifecycle",
    }
    path = write(json.dumps({"history": [entry]}))
    assert cm.read_grid(path).attrs["basis"] == "life-cycle"
    with pytest.raises(ValueError, match="only life-cycle"):
        cm.read_grid(path, basis="direct")


def test_watttime_is_converted_and_named_marginal(write):
    data = [{"point_time": f"2022-07-15T00:0{minute}:00+00:00", "value": 870} for minute in (0, 5)]
    response = json.dumps(
        {"data": data, "meta": {"signal_type": "co2_moer", "units": "lbs_co2_per_mwh"}}
    )
    for text in (response, pd.DataFrame(data).to_csv(index=False)):
        grid = cm.read_grid(write(text))
        assert grid.iloc[0] == pytest.approx(394.625, abs=5e-4)
        assert cm.best_start(grid, 0.1, 100).signal == "marginal"


def test_neso_never_fills_an_actual_from_its_forecast(write):
    header = (
        "Datetime (UTC),Actual Carbon Intensity (gCO2/kWh),Forecast Carbon Intensity (gCO2/kWh),"
        "Index"
    )
    entries = [
        {"from": time.isoformat(), "intensity": {"actual": a, "forecast": 150}}
        for time, a in zip(TIMES, (143, None, 140), strict=True)
    ]
    for text in (
        table(header, "%Y-%m-%dT%H:%MZ", ["143,150,low", ",150,low", "140,150,low"]),
        json.dumps({"data": entries}),
    ):
        grid = cm.read_grid(write(text))
        assert grid.tolist() == [143, 140]
        assert cm.read_grid(write(text), forecast=True).tolist() == [150] * 3
        with pytest.raises(ValueError, match="gap"):
            cm.job_emissions(grid, TIMES[0], 2, 100)


def test_the_hour_that_autumn_repeats(write):
    rows = "".join(f"2024-10-27 0{hour}:00,{100 + at}\n" for at, hour in enumerate((1, 2, 2, 3)))
    grid = cm.read_grid(write("time,intensity\n" + rows), timezone="Europe/Berlin")
    assert grid.index.hour.tolist() == [23, 0, 1, 2]
    assert grid.tolist() == [100, 101, 102, 103]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("time (UTC),intensity\n01/02/2024 00:00,5\n", {}, "line 2.*day_first"),
        ("time,intensity\n2024-01-01 00:00,50\n", {}, "timezone="),
        ("time,intensity\n2024-03-31 02:30,50\n", {"timezone": "Europe/Berlin"}, "does not exist"),
        ("time,intensity\n2024-10-27 02:30,50\n", {"timezone": "Europe/Berlin"}, "happens twice"),
        ("time,intensity\n2024-01-01 00:00,50\n", {"timezone": "Berlin"}, "unknown timezone"),
        ('time,intensity\n2024-01-01T00:00Z,"1,050"\n', {}, "thousands"),
        ("time,intensity\n2024-01-01T00:00Z,231,9\n", {}, "more cells"),
        ("time,intensity\n2024-01-01T00:00Z,high\n", {}, "not a number"),
        ("time,intensity\n2024-01-01T00:00Z,-5\n", {}, "no possible"),
        ("time,intensity\n2024-01-01T00:00Z,0.25\n", {}, "kg/kWh"),
        ("time,intensity\n2024-02-30T00:00Z,50\n", {}, "not a possible date"),
        ("time,intensity\n2024-01-01T00:00Z,50\n2024-01-01T00:00Z,60\n", {}, "mixes places"),
        ("time,intensity\n", {}, "no rows"),
        ("a,b\n1,2\n", {}, "no header"),
        ('{"data": 3}', {}, "not a response"),
        ("[" * 100_000, {}, "not valid JSON"),
        ("x" * 2**21, {}, "a line of over"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_ambiguity_and_damage_are_named(write, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        cm.read_grid(write(text), **options)


def test_a_job_across_periods():
    job = cm.job_emissions(
        pd.Series([100, 300, 200], TIMES), "2024-01-13 23:30+01:00", 2, watts=500, pue=1.2
    )
    assert job.grams == pytest.approx(0.6 * (0.5 * 100 + 300 + 0.5 * 200))
    with pytest.raises(ValueError, match="time zone"):
        cm.job_emissions(pd.Series(VALUES, TIMES), "2024-01-13 22:30", 1, 1)
    with pytest.raises(ValueError, match="does not fit"):
        cm.best_start(pd.Series(VALUES, TIMES), 2, 1, deadline=TIMES[1])


@given(
    st.lists(st.one_of(st.integers(0, 900), st.just(np.nan)), min_size=2, max_size=12),
    st.integers(1, 12),
)
def test_best_start_against_trying_every_quarter_hour(values, quarters):
    grid = pd.Series(
        values, pd.date_range("2024-01-01", periods=len(values), freq="h", tz="UTC"), float
    )
    means = pd.Series(np.repeat(values, 4)).rolling(quarters).mean()
    if means.isna().all():
        with pytest.raises(ValueError, match=r"gap|does not fit"):
            cm.best_start(grid, quarters / 4, 1)
    else:
        assert cm.best_start(grid, quarters / 4, 1).mean_g_per_kwh == pytest.approx(
            means.min(), abs=1e-6
        )
