import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phe_carbon.views.markup import markdown_html, mathml


def test_a_fraction_is_mathml():
    fraction = ElementTree.fromstring(mathml(r"\frac{a}{n^2}")).find(".//{*}mfrac")
    assert ["".join(part.itertext()) for part in fraction] == ["a", "n2"]


def test_markdown_does_not_reach_into_a_formula():
    text = "So $a*b*c$:\n\n$$\\begin{aligned}\nx &= 1 \\\\\n- y &= 2\n\\end{aligned}$$"
    page = markdown_html(text, trusted=True)
    assert (page.count("<math"), page.count("<mtr>"), page.count('"block"')) == (2, 2, 1)
    assert not re.search("<em>|<li>|&amp;", page)


@pytest.mark.parametrize("text", ["from $5 to $6", "`$HOME and $PATH$`", r"\$x\$"])
def test_prices_and_code_are_not_formulas(text):
    assert "<math" not in markdown_html(text, trusted=True)


def test_a_broken_formula_is_shown_as_typed():
    assert "x^&lt;^" in mathml("x^<^")


@given(st.sampled_from(["{}", r"$\text{{{}}}$", "$${}$$", r"$\href{{{}}}{{a}}$"]), st.booleans())
def test_a_users_label_stays_text(form, as_entities):
    label = "&lt;img src=x&gt;" if as_entities else "<img src=x>"
    assert not re.search("<img|href=", markdown_html(form.format(label), trusted=False))
