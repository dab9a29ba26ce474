import pandas as pd
import pytest

from phe_carbon.notebook import Page
from phe_carbon.views.tables import in_words, number, to_html, typeset


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [(35.934, 3, "35.9"), (116.94, 4, "116.9"), (1000.4, 4, "1,000"), (12345.6, 3, "12,346")],
)
def test_significant_digits(value, digits, text):
    assert number(value, digits) == text


def test_exponents_are_typeset_and_names_are_left_alone():
    assert typeset("7.93e-05 to 1e+12") == "7.93×10⁻⁵ to 1×10¹²"
    assert typeset("run-a3e-05 1e3") == "run-a3e-05 1e3"
    assert "7.93×10⁻⁵" in to_html(pd.DataFrame({"g": [7.93e-5]}))


def test_headings_are_words_with_units():
    table = pd.DataFrame(columns=["total_mg", "grid_g_per_kwh", "cpu_seconds", "x"])
    worded = in_words(table.rename_axis("key_bits"), {"x": "Share (%)"})
    assert list(worded) == ["total (mg)", "grid (g/kWh)", "CPU (s)", "Share (%)"]
    assert worded.index.name == "key bits"
    with pytest.raises(ValueError, match="'y'"):
        in_words(table, {"y": "Misspelt"})


def test_the_csv_is_unrounded_and_latex_has_the_display(tmp_path):
    table, shown = pd.DataFrame({"seconds": [0.00123456789]}), pd.DataFrame({"t": ["1.23 ms"]})
    Page({"export_dir": str(tmp_path)}).table(
        table, "times", "50% & more", shown=shown, headings={"t": "Time"}, source="Published"
    )
    assert (tmp_path / "times.csv").read_text() == "seconds\n0.00123456789\n"
    latex = (tmp_path / "times.tex").read_text()
    for part in (r"\caption{50\% \& more}\label{tab:times}", "Time", "1.23 ms", "Published."):
        assert part in latex
