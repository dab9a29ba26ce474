"""The measured CPU time of each step of a job, at any size."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from phe_carbon.results.intervals import REPETITION_SPREAD
from phe_carbon.results.reading import metric
from phe_carbon.results.statistics import summarize

STUDY = "costs"
LATTICE_SECURITY = 128
IN_LANES = "lanes_"  # begins the name of a step that was timed on the vector engine
COLD_USES = 3  # a key precomputes nothing for so few

# By operation, then by the number in the variant (or 0), then by size.
Seconds = dict[str, dict[int, dict[int, float]]]


def precomputed_for(count: int) -> str:
    """The variant of a row whose key had powers for so many uses."""
    return f"precomputed for {count}"


def with_bits(bits: int) -> str:
    """The variant of a row whose values were this long."""
    return f"{bits} bits"


def on_line(points: Mapping[Any, float], at: float) -> float:
    """Between the nearest two. Past either end the nearest line goes on."""
    if len(points) == 1:  # as after an interrupted run
        return max(points.values())
    places = sorted(points)
    after = next((n for n in range(1, len(places)) if places[n] > at), len(places) - 1)
    low, high = places[after - 1 : after + 1]
    found = points[low] + (points[high] - points[low]) / (high - low) * (at - low)
    # Noise can tilt the last line downwards.
    return float(max(found, points[high]) if at > high else found)


class Engine(NamedTuple):
    """The steps on `phe`'s vector engine."""

    path: str
    start_seconds: float
    steps: "Steps"
    counted: "Steps"  # the seconds that `phe` counts for them, towards starting it


class Timing(NamedTuple):
    mean: float
    std: float
    n: int


@dataclass
class Steps:
    """One scheme's timings at one level. A step that was not timed is a KeyError."""

    keygen: Timing
    seconds: Seconds
    # The typical standard deviation of a step, over its mean. It is assumed if none was repeated.
    spread: float = REPETITION_SPREAD
    shared_keygen: Timing | None = None
    engine: Engine | None = None
    search_steps: float = 1  # those of the timed search
    signed_search: bool = False
    caveat: str = ""  # what is coarse or missing, if they come from another study

    def at(self, operation: str, size: float = 1, variant: int = 0) -> float:
        return on_line({0: 0.0, **self.seconds[operation][variant]}, size)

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
    in_lanes = rows["operation"].str.startswith(IN_LANES)
    rows, lane_rows = rows[~in_lanes], rows[in_lanes]
    table = summarize(rows, "cpu_seconds", ["scheme", "security", "operation", "variant", "size"])
    found = {
        (row.scheme, row.security): Steps(_key_timing(row), {})
        for row in table[table["operation"] == "keygen"].itertuples()
    }
    for row in table.itertuples():
        if steps := found.get((row.scheme, row.security)):
            # The median, since one pause would tilt a mean of so few repetitions.
            _note(steps.seconds, row.operation, row.variant, row.size, row.median)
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
    _add_engines(found, lane_rows)
    return found


def _note(table: Seconds, operation: str, variant: str, size: int, seconds: float) -> None:
    number = int(re.sub(r"\D", "", variant) or 0)
    table.setdefault(operation, {}).setdefault(number, {})[size] = seconds


def _add_engines(found: dict[tuple[str, int], Steps], rows: pd.DataFrame) -> None:
    """To those that have the engine's start, which is the last of their steps to be timed."""
    facts = ("backend", "counted_seconds", "import_seconds", "steps")
    rows = rows.assign(**{name: metric(rows, name) for name in facts})
    starts = rows[rows["operation"] == IN_LANES + "start"]
    complete = set(zip(starts["scheme"], starts["security"], strict=True))
    table = rows.groupby(["scheme", "security", "operation", "variant", "size"]).agg(
        {"cpu_seconds": "median"} | dict.fromkeys(facts, "first")
    )
    for label, own in table.reset_index().groupby(["scheme", "security"]):
        if label not in complete or not (plain := found.get(label)):
            continue
        timed, counted = Seconds(), Seconds()
        for row in own.itertuples():
            step = row.operation.removeprefix(IN_LANES), row.variant, row.size
            _note(timed, *step, row.cpu_seconds)
            _note(counted, *step, row.counted_seconds)
        quick = replace(plain, seconds=plain.seconds | timed)
        quick.search_steps = max(own["steps"].dropna(), default=plain.search_steps)
        # Only arrays count. A cold key's time stays, as `with_powers` divides by it.
        uncounted = {
            name: {variant: dict.fromkeys(sizes, 0.0) for variant, sizes in variants.items()}
            for name, variants in plain.seconds.items()
            if not name.startswith("first_")
        }
        plain.engine = Engine(
            own["backend"].dropna().iloc[0],
            float(
                np.median(starts["cpu_seconds"].to_numpy() - starts["import_seconds"].to_numpy())
            ),
            quick,
            replace(quick, seconds=plain.seconds | uncounted | counted),
        )
