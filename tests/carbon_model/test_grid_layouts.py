"""Exporters' layouts, units and other quantities. The files are made up, in real layouts."""

import json

import pandas as pd
import pytest

import carbon_model as cm

POUND = 453.59237
MIDNIGHT = pd.Timestamp("2027-01-14 00:00Z")


def hourly(heading, *cells):
    rows = [f"2027-01-14T0{hour}:00Z,{cell}" for hour, cell in enumerate(cells)]
    return "\n".join([f"time,{heading}", *rows, ""])


EXPORTS = {
    "eia": (
        "BA,UTC time,Local date,Hour,Local time,Time zone,CO2 Factor: COL,CO2 Emissions Consumed,"
        "CO2 Emissions Intensity for Generated Electricity,"
        "CO2 Emissions Intensity for Consumed Electricity\n"
        "CISO,14Jan2027 1:00:00,13Jan2027,17,13Jan2027 17:00:00,Pacific,2.3,9000,0.1,1\n"
        "CISO,14Jan2027 2:00:00,13Jan2027,18,13Jan2027 18:00:00,Pacific,2.3,9000,0.1,0.5\n",
        {},
        [POUND, POUND / 2],
    ),
    "rte": (
        "Périmètre\tNature\tDate\tHeures\tConsommation\tTaux de Co2\n"
        "France\tDonnées\t2027-01-14\t01:00\t60000\t40\t\nFrance\tDonnées\t2027-01-14\t01:15\t\t\t\n"
        "France\tDonnées\t2027-01-14\t01:30\t60000\t44\t\nFrance\tDonnées\t2027-01-14\t01:45\tND\tND\t\n"
        "Données fournies sans garantie, à titre indicatif.\n",
        {"timezone": "Europe/Paris"},
        [40, 44],
    ),
    "rte open data": (
        "Périmètre;Date;Heure;Date et Heure;Taux de CO2 (g/kWh)\n"
        "France;2027-01-14;01:00;2027-01-14T01:00:00+01:00;40\n"
        "France;2027-01-14;01:15;2027-01-14T01:15:00+01:00;44\n",
        {},
        [40, 44],
    ),
    "energinet": (
        "Minutes5UTC;Minutes5DK;PriceArea;CO2Emission\n"
        "2027-01-14 00:05;2027-01-14 01:05;DK1;81,000\n"
        "2027-01-14 00:00;2027-01-14 01:00;DK1;80,000\n",
        {},
        [80, 81],
    ),
    "eirgrid": (
        "DATE & TIME, CO2 INTENSITY (gCO2/kWh), CO2 FORECAST (gCO2/kWh), REGION\n"
        "14 January 2027 00:00,210,1,All Island\n14 January 2027 00:15,220,1,All Island\n"
        "14 January 2027 00:30,-,1,All Island\n",
        {"timezone": "Europe/Dublin"},
        [210, 220],
    ),
    "neso generation mix": (
        "DATETIME,GAS,CARBON_INTENSITY,LOW_CARBON,ZERO_CARBON_perc\n"
        "2027-01-14T00:00:00,9000,150,12000,50\n2027-01-14T00:30:00,9000,160,12000,50\n",
        {"timezone": "UTC"},
        [150, 160],
    ),
    "watttime": (
        "timestamp,MOER,MOER version,frequency\n"
        "2027-01-14T00:00:00+00:00,1000,3.2,300\n2027-01-14T00:05:00+00:00,500,3.2,300\n",
        {},
        [POUND, POUND / 2],
    ),
    "ends only": (
        "Hour ending (UTC+1),intensity\n2027-01-14 02:00,7\n2027-01-14 03:00,8\n",
        {},
        [7, 8],
    ),
    "ends, said below": (
        "time,intensity\nUTC end of hour,-\n2027-01-14 01:00,7\n2027-01-14 02:00,8\n",
        {},
        [7, 8],
    ),
    "camel case": (
        "endTime,startTime,intensity\n2027-01-14T01:00Z,2027-01-14T00:00Z,7\n"
        "2027-01-14T02:00Z,2027-01-14T01:00Z,8\n",
        {},
        [7, 8],
    ),
    "named": (
        "Tag;Uhr;Nord;Süd\n14.01.2027;00:00;9;0,5\n14.01.2027;01:00;9;0,25\n",
        {"time_column": "Tag + Uhr", "value_column": "süd", "unit": "t/MWh", "timezone": "UTC"},
        [500, 250],
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports(write, name):
    text, options, values = EXPORTS[name]
    grid = cm.read_grid(write(text), **options)
    assert (grid.index[0], grid.tolist()) == (MIDNIGHT, pytest.approx(values))
    hours = 2 * (grid.index[1] - MIDNIGHT) / pd.Timedelta(hours=1)
    assert cm.job_emissions(grid, MIDNIGHT, hours, 1).mean_g_per_kwh == pytest.approx(
        sum(values) / 2
    )


def test_nesos_regional_responses(write):
    period = {"from": "2027-01-14T00:00Z", "to": "2027-01-14T00:30Z"}
    london = {"shortname": "London", "intensity": {"forecast": 171}, "generationmix": [{"perc": 1}]}
    by_region = {"shortname": "London", "data": [period | {"intensity": {"forecast": 171}}]}
    for data in ([by_region], by_region, [period | {"regions": [london]}]):
        path = write(json.dumps({"data": data}))
        assert cm.read_grid(path, forecast=True).to_dict() == {MIDNIGHT: 171}
        with pytest.raises(ValueError, match="forecast=True"):
            cm.read_grid(path)
    both = [period | {"regions": [london, london | {"shortname": "Wales"}]}]
    with pytest.raises(ValueError, match="'London', 'Wales'"):
        cm.read_grid(write(json.dumps({"data": both})), forecast=True)


def test_a_response_takes_the_same_arguments_as_a_table(write):
    path = write(json.dumps({"records": [{"at": "2027-01-14T00:00Z", "x": 0.25}]}))
    with pytest.raises(ValueError, match=r"value_column=.*'at', 'x'"):
        cm.read_grid(path)
    assert cm.read_grid(path, time_column="at", value_column="x", unit="kg/kWh").tolist() == [250]


@pytest.mark.parametrize(
    ("unit", "grams"),
    [
        ("gCO₂eq/kWh", 0.5),
        ("g CO2-eq. per kWh", 0.5),
        ("kgCO2e/MWh", 0.5),
        ("kg kWh⁻¹", 500),
        ("tCO2/MWh", 500),
        ("metric tons per megawatt-hour", 500),
        ("lbs_co2_per_mwh", POUND / 2000),
        ("lb/kWh", POUND / 2),
    ],
)
def test_a_unit_counts_wherever_it_stands(write, unit, grams):
    for text, given in (
        (hourly(f"intensity ({unit})", 0.5), None),
        (hourly(f"intensity\n,{unit}", 0.5), None),
        (hourly("value,units", f"0.5,{unit}"), None),
        (hourly("intensity", f"0.5 {unit}"), None),
        (hourly("intensity", 0.5), unit),
    ):
        assert cm.read_grid(write(text), unit=given).item() == pytest.approx(grams)


def test_a_unit_may_change_from_row_to_row(write):
    grid = cm.read_grid(write(hourly("intensity,unit", "300,g/kWh", "0.4,kg/kWh")))
    assert grid.tolist() == [300, 400]


def test_a_saved_series_reads_back(write):
    grid = cm.read_grid(write(hourly("MOER", 1000, 500)))
    again = cm.read_grid(write(grid.to_csv()))
    assert (again.to_dict(), again.attrs) == (grid.to_dict(), grid.attrs)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (hourly("CO2 (ppm)", 410), {}, r"value_column=.*'time', 'CO2 \(ppm\)'"),
        (hourly("CO2 (ppm)", 410), {"value_column": "CO2", "unit": "g/kWh"}, "not known"),
        (hourly("CO2 EMISSION (tCO2/hr)", 410), {}, "no header"),
        (hourly("Solar intensity", 410), {}, "no header"),
        (hourly("Water intensity (kg/MWh)", 410), {}, "no header"),
        (hourly("NOx (g/kWh)", 410), {"value_column": "NOx"}, "not a carbon intensity"),
        (hourly("Carbon intensity (tons/MWh)", 0.4), {}, "not known|no header"),
        (hourly("Carbon intensity (1000 lb/MWh)", 0.9), {}, "not known"),
        (hourly("CO2 emissions", 410), {}, "states no unit; pass unit="),
        (hourly("co2_ppm", 410), {"value_column": "co2_ppm", "unit": "g/kWh"}, "not known"),
        (hourly("intensity", 410), {"basis": "life-cycle"}, "no column says"),
        (hourly("intensity (Mg/MWh)", 0.4), {}, "no header"),
        ('[{"time": "2027-01-14T00:00Z", "intensity": "x"}]', {}, "entry 1"),
        (hourly("value", 410), {}, "states no unit"),
        (hourly("value,value-units", "410,megawatthours"), {}, "not known"),
        (hourly("intensity", "410 ppm"), {}, "line 2"),
        (hourly("intensity (g/kWh)", 410), {"unit": "lb/MWh"}, "two units"),
        (hourly("intensity", 410), {"unit": "furlongs"}, "not known"),
        (hourly("intensity", 410), {"value_column": "other"}, "'time', 'intensity'"),
        (hourly("intensity", 410), {"forecast": True}, "no forecast"),
        ("All figures in lb/MWh\n" + hourly("intensity", 870), {}, "title"),
        (hourly("DE (gCO2/kWh),FR (gCO2/kWh)", "400,40"), {}, "several.*value_column="),
        (hourly("intensity,Zone", "400,DE", "40,FR"), {}, "'DE', 'FR'"),
        (hourly("intensity,emissionFactorType", "4,direct", "40,lifecycle"), {}, "mixes"),
        ("point_time,value,signal_type\n2027-01-14T00:00Z,20,health_damage\n", {}, "not a carbon"),
        ("End time,intensity\n2027-01-14T00:00Z,20\n", {}, "start is not known"),
    ],
    ids=lambda value: str(value)[:45],
)
def test_nothing_is_guessed(write, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        cm.read_grid(write(text), **options)
