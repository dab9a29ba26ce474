import pandas as pd

from phe_carbon.notebook.claims import claims_table, show_cells, show_claims
from phe_carbon.notebook.page import Page
from phe_carbon.studies.common.claims import Claim

CLAIMS = [
    Claim("a", "Table 1", "it is slow", ["rsa keygen"], "Ranked.", ours=["ec-elgamal", "paillier"]),
    Claim("b", "Section 2", "twice", "2 times", "Timed.", basis="machine"),
    Claim("c", "Table 21", "the total", "116.9 mg", "Multiplied.", ours=116.8443),
    Claim("d", "Abstract", "few", "1.6%", "Added.", "paper", "", "Small.", "", 72.12, 1.611),
]


def test_what_is_reproduced_comes_first_and_keeps_its_printed_digits():
    assert claims_table(CLAIMS).iloc[:, :4].to_numpy().tolist() == [
        ["reproduced", "“the total” (Table 21)", "116.9 mg", "116.8 mg"],
        ["holds with a condition", "“few” (Abstract)", "1.6%", "72.1%; with the condition, 1.61%"],
        ["differs", "“it is slow” (Table 1)", "RSA key generation", "EC ElGamal, Paillier"],
        ["cannot be checked", "“twice” (Section 2)", "2 times", "–"],
    ]


def test_a_row_says_how_it_was_checked_or_why_not():
    how = claims_table(CLAIMS)["How it was checked"]
    assert how[1] == "Recomputed: Added. Condition: Small."
    assert how[3].startswith("These results lack the timings")


def test_the_export_is_unrounded(tmp_path):
    show_claims(Page({"export_dir": str(tmp_path)}), CLAIMS, "claims")
    row = pd.read_csv(tmp_path / "claims.csv", index_col="name").loc["c"]
    assert (row["verdict"], float(row["ours"]), row["published"]) == (
        "reproduced",
        116.8443,
        "116.9 mg",
    )


def test_a_cell_of_ours_has_one_digit_more_than_the_papers(tmp_path):
    show_cells(Page({"export_dir": str(tmp_path)}), 21)
    latex = (tmp_path / "table21-cells.tex").read_text()
    assert ("116.9 & 116.84" in latex, "7.904" in latex) == (True, True)
