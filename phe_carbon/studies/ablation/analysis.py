"""The waterfall, and `phe`'s speed-up over LightPHE."""

from itertools import pairwise

import pandas as pd

from phe_carbon.studies.ablation.stages import (
    COLD,
    GMP,
    LIGHTPHE,
    OPERATIONS,
    STAGES,
    TRUE_SIZES,
    VECTORS,
    WARM,
    changes,
)
from phe_carbon.studies.common.analysis import mean_cpu_seconds
from phe_carbon.studies.common.building import PAPER_SCHEMES

USES = {COLD: "first use of a key", WARM: "warm key", VECTORS: "in an array"}


def stage_seconds(rows: pd.DataFrame) -> pd.DataFrame:
    """CPU seconds a value: a row for each operation and scheme, and a column for each stage.

    A stage that changes nothing repeats the one before it. One that was not timed is NaN.
    """
    means = mean_cpu_seconds(rows, "ablation")
    if LIGHTPHE not in set(means["implementation"]):
        raise ValueError("this ablation has no timings of LightPHE: install the lightphe extra")
    means = means[means["security"] == means["security"].max()]
    index = pd.MultiIndex.from_product([OPERATIONS, PAPER_SCHEMES], names=["operation", "scheme"])
    seconds = means.pivot_table("each", index.names, "implementation")
    seconds = seconds.reindex(index=index, columns=[*STAGES, COLD]).rename_axis(columns="stage")
    for before, stage in pairwise(STAGES):
        changed = [changes(stage, scheme, operation) for operation, scheme in index]
        seconds[stage] = seconds[stage].where(changed, seconds[before])
    return seconds


def waterfall(rows: pd.DataFrame) -> pd.DataFrame:
    """CPU seconds to encrypt and decrypt one value, by scheme and stage."""
    seconds = stage_seconds(rows)[list(STAGES)]
    return seconds.loc["encrypt"] + seconds.loc["decrypt"]


def stage_gains(seconds: pd.DataFrame) -> pd.DataFrame:
    """How many times as fast each stage is as the one before it."""
    return (seconds.shift(axis=1) / seconds)[list(STAGES[1:])]


def lightphe_speedups(rows: pd.DataFrame) -> pd.DataFrame:
    """LightPHE's time over `phe`'s: the median, least and greatest of the timed `schemes`."""
    seconds = stage_seconds(rows)
    ratios = seconds[list(USES)].rdiv(seconds[LIGHTPHE], axis=0).rename(columns=USES)
    ratios = ratios.rename_axis(columns="use").stack().groupby(["use", "operation"], sort=False)
    spread = ratios.agg(median="median", min="min", max="max", schemes="count")
    return spread.reindex(list(USES.values()), level="use")


def gmp_gain(rows: pd.DataFrame) -> float:
    """The median scheme's gain from GMP alone, at true key sizes."""
    seconds = waterfall(rows)
    return float((seconds[TRUE_SIZES] / seconds[GMP]).median())
