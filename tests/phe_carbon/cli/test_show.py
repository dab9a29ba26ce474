import io

import pandas as pd
import pytest


@pytest.fixture
def results(made_up, tmp_path):
    """The other library takes twice our CPU time for `a`, and the same wall time, 99 s."""
    rows = made_up(
        "implementation scheme",
        *(("ours", scheme, *[1] * 20) for scheme in "ab"),
        ("other", "a", *[2] * 20),
        ("other", "b", *[1.025] * 20),
        format_version=1,
        cpu="Abacus",
    )
    rows.assign(repetition=rows.index).to_csv(tmp_path / "results.csv", index=False)
    return tmp_path / "results.csv"


@pytest.mark.parametrize(
    ("option", "clock", "mean", "verdict"),
    [([], "CPU", 2, "slower"), (["--clock", "wall"], "wall", 99, "too close to call")],
)
def test_one_named_clock_serves_every_form(command, results, option, clock, mean, verdict):
    def table(*more):
        printed = command("show", results, "--format", "csv", *option, *more)[1]
        return pd.read_csv(io.StringIO(printed))

    means, ratios = table(), table("--against", "ours")
    assert means["mean_s"][2] == ratios["seconds"][0] == mean
    assert {*means["clock"], *ratios["clock"]} == {clock.lower()}
    assert ratios["verdict"].tolist() == [verdict, "too close to call"]
    figure = results.with_suffix(".html")
    for text in (
        command("show", results, *option)[1],
        command("show", results, *option, "--format", "latex", "--figure", figure)[1],
        figure.read_text(),
    ):
        assert f"{clock} time".lower() in text.lower()
        assert "Abacus" in text


def test_carbon_is_never_priced_from_wall_time(command, results):
    status, printed = command("show", results, "--place", "France", "--clock", "wall")
    assert status
    assert "CPU time" in printed


def test_a_methods_paragraph(command, results):
    assert "20 repetitions a case" in command("show", results, "--methods")[1]
    assert command("show", results, "--methods", "--format", "csv")[0]
