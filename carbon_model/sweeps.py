"""Every combination of some inputs, and each input alone."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from carbon_model.checks import Quantity

MAX_SCENARIOS = 50_000_000


def factorial(**levels: Sequence[float]) -> pd.DataFrame:
    """One row for each combination."""
    if math.prod(map(len, levels.values())) > MAX_SCENARIOS:
        raise ValueError(f"the factorial has over {MAX_SCENARIOS:,} scenarios")
    grids = np.meshgrid(*levels.values(), indexing="ij")
    return pd.DataFrame({name: grid.ravel() for name, grid in zip(levels, grids, strict=True)})


def swings(
    model: Callable[..., Quantity], base: Mapping[str, float], levels: Mapping[str, Sequence[float]]
) -> pd.DataFrame:
    """The result at each input's lowest and highest level, the others at `base`. Widest first."""
    rows = {
        name: [model(**{**base, name: pick(values)}) for pick in (min, max)]
        for name, values in levels.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["at_lowest", "at_highest"])
    width = (table["at_highest"] - table["at_lowest"]).abs()
    return table.loc[width.sort_values(ascending=False).index]
