"""The measured CPU time of each step of a job, at any size."""

import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from phe_carbon.results.intervals import REPETITION_SPREAD
from phe_carbon.results.reading import metric
from phe_carbon.results.statistics import summarize

STUDY = "costs"
LATTICE_SECURITY = 128
COLD_USES = 3  # a key precomputes nothing for so few


def precomputed_for(count: int) -> str:
    """The variant of a row whose key had powers for so many uses."""
    return f"precomputed for {count}"


def with_bits(bits: int) -> str:
    """The variant of a row whose values were this long."""
    return f"{bits} bits"


class Timing(NamedTuple):
    mean: float
    std: float
    n: int


@dataclass
class Steps:
    """One scheme's timings at one level. A step that was not timed is a KeyError."""

    keygen: Timing
    # By operation, then by the number in the variant (or 0), then by size.
    seconds: dict[str, dict[int, dict[int, float]]]
    # The typical standard deviation of a step, over its mean. It is assumed if none was repeated.
    spread: float = REPETITION_SPREAD
    shared_keygen: Timing | None = None
    search_steps: float = 1  # those of the timed search
    signed_search: bool = False
    caveat: str = ""  # what is coarse or missing, if they come from another study

    def at(self, operation: str, size: float = 1, variant: int = 0) -> float:
        """On the line between the nearest sizes. Past the largest, the last line goes on."""
        points = sorted({0: 0.0, **self.seconds[operation][variant]}.items())
        after = next((at for at, point in enumerate(points) if point[0] > size), len(points) - 1)
        (low, low_seconds), (high, high_seconds) = points[after - 1], points[after]
        slope = (high_seconds - low_seconds) / (high - low)
        # Noise can tilt the last line downwards.
        return max(min(low_seconds, high_seconds), low_seconds + slope * (size - low))

    def with_powers(self, use: str, batch: float, total: float) -> float:
        """For `total` uses of a new key, in calls of `batch`.

        The first call gets the powers that it repays. Later the key expects as many uses again as
        it has had, and precomputes anew whenever those would repay it.
        """
        seconds, each = self._powers_for(use, batch)
        seconds, done = seconds + batch * each, batch
        while done < total:
            build, quicker = self._powers_for(use, done)
            if done * (each - quicker) > build:
                seconds, each = seconds + build, quicker
            seconds, done = seconds + min(done, total - done) * each, 2 * done
        return seconds

    def _powers_for(self, use: str, count: float) -> tuple[float, float]:
        """The seconds to precompute for `count` uses, and those of each use afterwards."""
        points = [(COLD_USES, 0.0, self.at(f"first_{use}", COLD_USES) / COLD_USES)]
        for uses, build in sorted(self.seconds[f"precompute_{use}"][0].items()):
            size, seconds = max(self.seconds[use][uses].items())
            points.append((uses, build, seconds / size))
        count = min(max(count, COLD_USES), points[-1][0])
        if not all(each for _, _, each in points):  # coarse timings leave this use out
            return 0, 0
        # Twice the powers serve one more bit of an exponent at a time, so speed follows log(count).
        logs = [math.log(uses) for uses, _, _ in points]
        speed = np.interp(math.log(count), logs, [1 / each for _, _, each in points])
        share = np.interp(math.log(count), logs, [b / (uses * each) for uses, b, each in points])
        return float(share * count / speed), float(1 / speed)


def _key_timing(row: Any) -> Timing:
    # One key says nothing of how long the next search for primes will be.
    return Timing(row.mean, row.std if row.n > 1 else row.mean / 2, row.n)


def timings_of(rows: pd.DataFrame) -> dict[tuple[str, int], Steps]:
    """By scheme and level, for those whose key generation was timed."""
    rows = rows[rows["status"] == "ok"]
    table = summarize(rows, "cpu_seconds", ["scheme", "security", "operation", "variant", "size"])
    found = {
        (row.scheme, row.security): Steps(_key_timing(row), {})
        for row in table[table["operation"] == "keygen"].itertuples()
    }
    for row in table.itertuples():
        if steps := found.get((row.scheme, row.security)):
            variant = int(re.sub(r"\D", "", row.variant) or 0)
            sizes = steps.seconds.setdefault(row.operation, {}).setdefault(variant, {})
            sizes[row.size] = row.median  # one pause would tilt a mean of so few repetitions
            if row.operation == "share_key":
                steps.shared_keygen = _key_timing(row)
    spreads = table[table["operation"] != "keygen"].groupby(["scheme", "security"])["cv_percent"]
    for label, percent in spreads.median().dropna().items():
        if steps := found.get(label):
            steps.spread = percent / 100
    searches = rows[rows["operation"] == "search"]
    searches = searches.assign(steps=metric(searches, "steps"), signed=metric(searches, "signed"))
    for row in searches.itertuples():
        if steps := found.get((row.scheme, row.security)):
            steps.search_steps, steps.signed_search = row.steps, row.signed
    return found
