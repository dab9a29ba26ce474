"""What is printed for a function. test_in_browser.py runs such code."""

import math

import pandas as pd
import pytest

import carbon_model as cm
from phe_carbon.views.live.symbols import as_javascript, literal


def test_each_step_is_written_once_and_an_if_has_both_ways():
    code = as_javascript(lambda x: (x - -2) * (x - -2) if x < 1 else 3 / x, ["x"]).text
    assert code == (
        "given=>{const _0=given.x;const _1=_0<1;const _2=_0- -2;const _3=_2*_2;const _4=3/_0;"
        "return _1?_3:_4}"
    )


def test_a_gap_in_a_column_stays_a_gap():
    code = as_javascript(lambda x: (pd.Series([2, math.nan]) * x).dropna().tolist(), ["x"]).text
    assert code.endswith("return [_1]}")


@pytest.mark.parametrize(
    "function",
    [float, math.log, lambda x: {x}, "{:>8}".format, lambda x: sorted(x * n for n in range(9))],
)
def test_what_the_browser_could_not_repeat_is_refused(function):
    with pytest.raises(TypeError):
        as_javascript(lambda x: function(x), ["x"])


def test_plain_numbers_beside_a_symbol_are_still_checked():
    code = as_javascript(lambda watts: cm.footprint(-1, watts).total_mg, ["watts"]).text
    assert 'refuse("seconds must be at least 0, not -1")' in code


def test_text_cannot_end_the_script():
    assert "<" not in literal({"</script>": ["<!--"]})
