"""Seeded Monte Carlo intervals, and Sobol indices, for any model of named inputs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from carbon_model.checks import Quantity, within

MAX_DRAWS = 10_000_000


class Uniform(NamedTuple):
    """A quantity that is equally likely anywhere from `low` to `high`."""

    low: float
    high: float

    def ppf(self, quantiles: np.ndarray) -> np.ndarray:
        """The values at these quantiles."""
        return self.low + (self.high - self.low) * quantiles


class Spread(NamedTuple):
    """A positive quantity with this mean and standard deviation, taken as log-normal."""

    mean: float
    std: float

    def ppf(self, quantiles: np.ndarray) -> np.ndarray:
        """The values at these quantiles."""
        from scipy.special import ndtri

        return self.at_scores(ndtri(quantiles))

    def at_scores(self, scores: Quantity) -> Quantity:
        """The values at these scores of a standard normal distribution."""
        variance = np.log1p((self.std / self.mean) ** 2) if self.mean else 0
        return self.mean * np.exp(np.sqrt(variance) * scores - variance / 2)


Inputs = Mapping[str, Uniform | Spread]


def monte_carlo(
    model: Callable[..., Quantity], inputs: Inputs, draws: int = 4096, seed: int = 0
) -> np.ndarray:
    """`model(**inputs)` for independent draws. The same seed and order give the same draws."""
    draws, rng = int(within("draws", draws, 1, MAX_DRAWS)), np.random.default_rng(seed)
    return np.asarray(
        model(**{name: spread.ppf(rng.random(draws)) for name, spread in inputs.items()})
    )


def interval(samples: np.ndarray, level: float = 0.95) -> tuple[float, float]:
    """The lowest and highest of the central `level` share of the samples."""
    tail = (1 - within("level", level, 0, 1)) / 2
    low, high = np.quantile(samples, [tail, 1 - tail])
    return float(low), float(high)


def probability_lower(first: np.ndarray, second: np.ndarray) -> float:
    """How often `first` is the lower of paired draws, with ties counted as half."""
    return float(np.mean((first < second) + (first == second) / 2))


def sobol_indices(
    model: Callable[..., Quantity], inputs: Inputs, draws: int = 4096, seed: int = 0
) -> dict[str, dict[str, float]]:
    """Each input's share of the variance: `first_order` alone, and `total` with interactions."""
    from scipy import stats

    result = stats.sobol_indices(
        func=lambda columns: model(**dict(zip(inputs, columns, strict=True))),
        n=int(within("draws", draws, 2, MAX_DRAWS // 16)),
        dists=list(inputs.values()),
        rng=np.random.default_rng(seed),
    )
    return {
        name: {"first_order": float(first), "total": float(total)}
        for name, first, total in zip(
            inputs, np.ravel(result.first_order), np.ravel(result.total_order), strict=True
        )
    }
