"""A published claim beside its recomputed value. The verdict is computed, never written."""

import math
from typing import NamedTuple

import pandas as pd


class Claim(NamedTuple):
    text: str
    published: float | tuple[float, float]  # a value, or a range
    recomputed: float
    tolerance: float = 0.02  # relative

    @property
    def verdict(self) -> str:
        if math.isnan(self.recomputed):
            return "not tested"
        low, high = self.published if isinstance(self.published, tuple) else (self.published,) * 2
        inside = (
            low - self.tolerance * abs(low) <= self.recomputed <= high + self.tolerance * abs(high)
        )
        return "holds" if inside else "differs"


def order_of_magnitude(text: str, published: float, recomputed: float) -> Claim:
    """It holds within a factor of three."""
    return Claim(text, (round(published / 3), published * 3), recomputed, 0)


def verdicts(claims: list[Claim]) -> pd.DataFrame:
    def spelt(value: float | tuple[float, float]) -> str:
        return " to ".join(f"{end:,g}" for end in (value if isinstance(value, tuple) else (value,)))

    rows = [
        (
            claim.text,
            spelt(claim.published),
            float(claim.recomputed),
            f"{claim.tolerance:.1%}",
            claim.verdict,
        )
        for claim in claims
    ]
    return pd.DataFrame(
        rows, columns=["claim", "published", "recomputed", "tolerance", "verdict"]
    ).set_index("claim")
