"""The pages of the paper's main results show them, whatever timings they are given."""

import pandas as pd
import pytest

from phe_carbon.results.sources import committed_run


@pytest.fixture
def report(command, tmp_path):
    """Runs a notebook on timings that stop at 128 bits, as the quick profile's do."""

    def run(notebook):
        rows = committed_run("phe").query("security == 128").assign(environment="mine")
        rows.to_csv(tmp_path / "quick.csv", index=False)
        out = tmp_path / "out"
        status, printed = command(
            "run", notebook, "-p", "results", tmp_path / "quick.csv", "--out", out
        )
        assert status == 0, printed
        (page,) = out.glob(f"*-{notebook}*.html")
        return page.read_text(), out / "exports" / page.stem

    return run


def test_tables_16_and_17_are_shown_and_exported_whole(report):
    page, exports = report("emissions")
    for number, total in ((16, "177.94"), (17, "35.93")):
        assert f"{total} / {total}" in page
        assert f"{total} / {total}" in (exports / f"table{number}.tex").read_text()
        table = pd.read_csv(exports / f"table{number}.csv")
        assert (len(table), float(total) in set(table["published_total_mg"])) == (96, True)


def test_the_radar_says_whose_192_bits_it_draws(report):
    page, exports = report("radar")
    assert "Your timings have no 192-bit keys" in page
    assert "on mine" not in (exports / "figure3.html").read_text()
    assert "on mine" in (exports / "machines.html").read_text()
