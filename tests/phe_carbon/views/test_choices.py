import pandas as pd

import carbon_model as cm
from phe_carbon.advisor.ranking import Advisor, committed_advisor
from phe_carbon.results.sources import committed_run
from phe_carbon.views.choices import causes_chart, table22

SCENARIO = cm.Scenario(cm.WORLD_AVERAGE)


def test_the_rows_of_table_22_that_no_timing_can_change():
    table = table22(committed_advisor(), SCENARIO).set_index("The paper")
    assert table.loc["RSA", ["The advisor", "Same choice"]].tolist() == ["elgamal", "no"]
    assert table.loc["Goldwasser–Micali", "Same choice"] == "yes"
    assert "Not timed" not in table


def test_a_scheme_without_timings_is_named_and_not_counted_against_the_paper():
    advisor = Advisor(committed_run("costs").query("scheme != 'goldwasser-micali'"))
    row = table22(advisor, SCENARIO).set_index("The paper").loc["Goldwasser–Micali"]
    assert (pd.isna(row["Same choice"]), row["Not timed"]) == (True, "Goldwasser–Micali")


def test_the_title_states_the_largest_cause():
    grams = pd.DataFrame({"computing": [1, 9], "network": [3, 1]}, ["paillier", "rsa"])
    assert causes_chart(grams, "a job").layout.title.text == (
        "Paillier is cheapest for a job, at 4 g CO₂e; its largest part is network, with 75%"
    )
