"""Exported tables, set by a real pdflatex. test_report.py does the same for every notebook's."""

import numpy as np
import pandas as pd

from phe_carbon.views.tables import to_latex

SENTENCE = "The paper's 50% claim holds for keys of ≥ 2,048 bits, within 1.2×10⁻⁵ g CO₂e. "


def test_wide_long_and_wordy_tables_fit_the_page(pdflatex):
    numbers = np.random.default_rng(1).lognormal(0, 8, (90, 17))
    wide = pd.DataFrame(numbers, columns=[f"Emissions at site {n} (mg)" for n in range(17)])
    wide.index = pd.Index(["damgard-jurik", "W" * 70, "[a]_b^c \\ λ→漢"] * 30, name="Scheme")
    wordy = pd.DataFrame({f"Claim {n}": [SENTENCE * 2] * 12 for n in range(4)})
    tables = [wide, wide.head(3), wordy, wordy.head(1), wordy.head(0)]
    complaints, text = pdflatex(
        *(to_latex(table, SENTENCE, SENTENCE * 3, f"t{n}") for n, table in enumerate(tables)),
        to_latex(wide.head(3)),
    )
    assert complaints == []
    assert ("Table 5:" in text, "Table 6:" in text) == (True, False)  # parts share one number


def test_a_table_that_is_too_wide_would_be_noticed(pdflatex):
    complaints, _ = pdflatex(rf"\begin{{tabular}}{{l}}{'word ' * 40}\end{{tabular}}")
    assert "Overfull" in complaints[0]


def test_exponents_and_signs_are_mathematics():
    latex = to_latex(pd.DataFrame({"g": [7.93e-5, -2.0]}))
    assert r"7.93{\texttimes}10$^{-5}$" in latex
    assert "$-$2" in latex
