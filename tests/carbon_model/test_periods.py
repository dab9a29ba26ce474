import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carbon_model as cm

START = pd.Timestamp("2027-01-14 00:00Z")


def at(minutes):
    return START + pd.to_timedelta(minutes, "min")


def saved(write, minutes, values, heading="time"):
    return cm.read_grid(write(pd.DataFrame({heading: at(minutes), "intensity": values}).to_csv()))


def mean(grid, first_minute, last_minute):
    return cm.job_emissions(
        grid, at(first_minute), (last_minute - first_minute) / 60, 1
    ).mean_g_per_kwh


@given(
    st.lists(st.tuples(st.sampled_from([5, 15, 30, 60]), st.integers(5, 8)), min_size=1, max_size=4)
)
def test_each_value_weighs_as_much_as_its_period(write, runs):
    lengths = np.repeat(*zip(*runs, strict=True))
    ends, values = np.cumsum(lengths), 100 + 7 * np.arange(len(lengths))
    for grid in (
        saved(write, ends - lengths, values),
        saved(write, ends, values, "period end"),
        pd.Series(values, at(ends - lengths)),
    ):
        assert mean(grid, 0, ends[-1]) == pytest.approx(np.average(values, weights=lengths))
        with pytest.raises(ValueError, match="spans only"):
            mean(grid, 0, ends[-1] + 1)


@pytest.mark.parametrize("blank", [True, False], ids=["empty value", "missing row"])
@pytest.mark.parametrize("missing", [[30], [120], [270], [270, 300], [270, 300, 330], [270, 285]])
def test_gaps_are_seen_on_both_sides_of_a_change(write, missing, blank):
    minutes = np.array([*range(0, 240, 30), *range(240, 420, 15)])
    values = np.where(np.isin(minutes, missing), np.nan, 100)
    kept = blank | ~np.isnan(values)
    grid = saved(write, minutes[kept], values[kept])
    for minute in missing:
        with pytest.raises(ValueError, match="gap"):
            mean(grid, minute, minute + 5)
    assert mean(grid, 0, missing[0] if missing[0] > 240 else 30) == pytest.approx(100)


def test_hours_missing_from_every_day_are_not_a_period(write):
    grid = saved(write, [0, 60, *range(1440, 8000, 1440)], 100)
    with pytest.raises(ValueError, match="gap"):
        mean(grid, 1440, 1560)


def test_stated_ends_beat_the_steps(write):
    rows = [f"2027-01-14T0{hour}:00Z,2027-01-14T0{hour}:29Z,100" for hour in range(6)]
    grid = cm.read_grid(write("\n".join(["from,to,intensity", *rows])))
    assert mean(grid, 60, 90) == pytest.approx(100)
    with pytest.raises(ValueError, match="gap"):
        mean(grid, 60, 91)


def test_slices_resampling_and_late_polls(write):
    grid = saved(write, np.arange(0, 240, 15), np.repeat([100, 200, 300, 400], 4))
    assert mean(grid[at(60) :], 60, 180) == pytest.approx(250)
    assert mean(grid.resample("h").mean(), 60, 180) == pytest.approx(250)
    assert mean(saved(write, [0, 5.02, 9.99, 15, 20.03], 100), 0, 25) == pytest.approx(100)


def test_empty_rows_where_the_clocks_change(write):
    for rows in (
        ["03-28 00:30,210", "03-28 01:00,", "03-28 01:30,", "03-28 02:00,220"],
        ["10-31 00:30,210", "10-31 01:00,", "10-31 01:30,", "10-31 02:00,220"],
    ):
        path = write("time,intensity\n" + "".join(f"2027-{row}\n" for row in rows))
        grid = cm.read_grid(path, timezone="Europe/Dublin")
        assert (grid.tolist(), grid.attrs["rows_without_value"]) == ([210, 220], 2)
        if rows[0].startswith("10"):
            with pytest.raises(ValueError, match="gap"):
                cm.job_emissions(grid, grid.index[0], 1, 1)
        else:
            assert cm.job_emissions(grid, grid.index[0], 1, 1).mean_g_per_kwh == 215


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Date,Start time,End time", "{0:%F},{0:%R},{1:%R}"),
        ("Date,From,To", "{0:%d.%m.%Y},{0:%R},{1:%R}"),
        ("Start date,Start time,End date,End time", "{0:%F},{0:%R},{1:%F},{1:%R}"),
        ("Start (UTC),End (UTC),Start (local),End (local)", "{0:%F %R},{1:%F %R},,"),
    ],
)
def test_stated_ends_in_other_layouts(write, header, row):
    rows = [row.format(at(start), at(start + 30)) + ",100" for start in (1350, 1410, 1470)]
    grid = cm.read_grid(write("\n".join([f"{header},intensity", *rows])), timezone="UTC")
    assert grid.attrs["periods"] == ((at(1350).timestamp(), 1800),)
    assert mean(grid, 1410, 1440) == pytest.approx(100)
    with pytest.raises(ValueError, match="gap"):
        mean(grid, 1410, 1441)


@pytest.mark.parametrize(
    ("rows", "hours"),
    [
        (["2027-03-28 01:00,2027-03-28 03:00", "2027-03-28 04:00,2027-03-28 05:00"], [1]),
        (["2027-10-30 00:00,2027-10-31 00:00", "2027-10-31 00:00,2027-11-01 00:00"], [24, 25]),
    ],
)
def test_stated_ends_follow_the_clocks(write, rows, hours):
    path = write("start,end,intensity\n" + "".join(f"{row},100\n" for row in rows))
    periods = cm.read_grid(path, timezone="Europe/Berlin").attrs["periods"]
    assert [seconds / 3600 for _, seconds in periods] == hours


@pytest.mark.parametrize("end", ["", "14"])
def test_without_ends_the_steps_count(write, end):
    rows = "".join(f"2027-01-14,0{hour}:00,{end},100\n" for hour in range(3))
    grid = cm.read_grid(write("Date,Time,Hour ending,intensity\n" + rows), timezone="UTC")
    assert grid.attrs["periods"] == ((START.timestamp(), 3600),)
