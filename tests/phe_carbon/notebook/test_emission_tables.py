import pytest

from phe_carbon.notebook.emission_tables import at_every_site, cycle_timings, emission_table
from phe_carbon.results.sources import committed_run


@pytest.mark.parametrize(
    ("table_number", "row", "total", "energy"),
    [
        (17, ("DC7", "paillier 3072", "keygen"), "35.93 / 35.93", "0.155528 / 0.155528"),
        # 150 W x 0.85 x 0.004 s / 3600 x 1.3, from a time that is printed with one digit
        (16, ("DC1", "rsa 1024", "encrypt"), "0.16 / 0.15", "0.000186 / 0.000184"),
    ],
)
def test_a_table_is_whole_with_the_papers_digits(table_number, row, total, energy):
    numbers, text = emission_table(table_number)
    assert len(numbers) == len(text) == 3 * 8 * 4
    assert text.loc[row, ["Total (mg)", "Energy (Wh)", "Agrees"]].tolist() == [total, energy, True]


def test_the_numbers_are_not_rounded():
    first = emission_table(17)[0].iloc[0]
    assert first["published_total_mg"] == 400.29
    assert first["rebuilt_total_mg"] == pytest.approx(150 * 0.95 * 9.2605 / 3600 * 1.3 * 600 * 1.4)


def test_one_set_of_timings_goes_through_every_site():
    everywhere = at_every_site(cycle_timings(None, "published", 128), watts=150)
    rsa_keys = everywhere.query("scheme == 'rsa' and operation == 'keygen'")
    assert rsa_keys["seconds"].tolist() == [9.2605] * 10
    at_dc5 = rsa_keys.set_index("data_centre").loc["DC5", "total_mg"]
    assert at_dc5 == pytest.approx(150 * 0.95 * 9.2605 / 3600 * 1.05 * 50 * 0.35)


def test_an_operation_without_a_time_leaves_a_gap_or_an_error():
    rows = committed_run("phe").query("not (scheme == 'rsa' and operation == 'decrypt')")
    timed = cycle_timings(rows, "phe-carbon", 128)
    assert timed.index[timed.isna().any(axis=1)].tolist() == ["rsa"]
    with pytest.raises(ValueError, match="at 80 and 128"):
        cycle_timings(None, "published", 192)
