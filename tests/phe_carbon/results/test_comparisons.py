import math

import pandas as pd
import pytest

from phe_carbon.results.comparisons import crossover_size, scaling_exponent
from phe_carbon.studies.common.claims import Claim


def test_small_analyses():
    sizes = pd.Series([1, 10, 100, 1000], index=[1, 10, 100, 1000])
    assert crossover_size(sizes, 0 * sizes + 30) == pytest.approx(30)
    assert math.isnan(crossover_size(sizes, 2 * sizes))
    assert scaling_exponent(sizes, 5.0 * sizes**3) == pytest.approx(3)
    verdicts = [
        Claim("", *case).verdict for case in ((100, 101), (100, 103), ((1, 5), 3), (1, math.nan))
    ]
    assert verdicts == ["holds", "differs", "holds", "not tested"]
