import math

import pandas as pd
import pytest

from phe_carbon.notebook.rings import committed_rings, published_rings, ring_seconds, spread


def test_a_spread_changes_one_thing_at_a_time():
    rings = pd.DataFrame(
        [("a", "rsa", 1), ("b", "rsa", 2), ("a", "paillier", 80), ("b", "paillier", 10)],
        columns=["machine", "scheme", "seconds"],
    ).assign(library="one", security=128, operation="encrypt")
    assert spread(rings, "machine") == pytest.approx(math.sqrt(2 * 8))
    assert spread(rings, "scheme") == pytest.approx(math.sqrt(80 * 5))
    assert math.isnan(spread(rings, "library"))


def test_only_the_laptop_is_published_at_192_bits():
    seconds = ring_seconds(published_rings(), 192, "keygen")
    assert seconds.columns.tolist() == ["LightPHE on laptop (published)"]
    assert seconds.iloc[[0, -1], 0].to_dict() == {"rsa": 370.568, "ec-elgamal": 0.01}


def test_the_committed_run_is_not_called_local():
    assert set(committed_rings()["machine"]) == {"the project's machine (measured)"}
