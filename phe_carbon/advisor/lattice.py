"""Batched sums in BFV and CKKS, as TenSEAL does them in a ring of 8192."""

import math
from typing import NamedTuple

import numpy as np

from phe_carbon.advisor.cost import Cost
from phe_carbon.advisor.layout import Arrays, Layout
from phe_carbon.advisor.timings import Steps

SUM_SLOTS = 4096  # the longest vector that rotations can sum


class Lattice(NamedTuple):
    result_bits: int
    slots: int
    exact: bool


LATTICES = {"bfv": Lattice(43, 8192, True), "ckks": Lattice(58, 4096, False)}


def lattice_arrays(scheme: str, layout: Layout) -> Arrays:
    summed = layout.arrays(SUM_SLOTS)
    return summed if summed.reduced else layout.arrays(LATTICES[scheme].slots)


def rotates(arrays: Arrays) -> bool:
    """Whether the slots of a vector must be summed, which takes rotation keys."""
    return arrays.reduced and arrays.values > 1


def lattice_cost(timed: Steps, layout: Layout, arrays: Arrays) -> Cost:
    job, filled = layout.job, arrays.values / arrays.cells
    cells = layout.encrypting * arrays.count * arrays.cells
    total_cells = job.decryptions / arrays.total_values * arrays.total_cells

    files = job.senders and layout.encrypting * timed.at("load_key")
    files += layout.saves_values * cells * (timed.at("save") + timed.at("load"))
    if layout.travels:
        files += layout.keys * timed.at("send_rotation_keys" if rotates(arrays) else "load_key")
        files += layout.combines * total_cells * (timed.at("save") + timed.at("load"))

    kept = layout.results / arrays.total_values * arrays.total_cells
    additions = layout.passes * layout.parties * arrays.count * arrays.cells - kept
    combining = additions * timed.at("add")
    if rotates(arrays):
        combining += layout.results * _rotations(timed, min(arrays.values, SUM_SLOTS))
    work = {
        "encrypting": cells * timed.at("encrypt", max(2, filled)),
        "saving and loading": files,
        "combining": layout.keys * combining,
        "decrypting": total_cells * timed.at("decrypt", 2 if arrays.reduced else max(2, filled)),
    }
    return Cost.of(work, job.keys, timed)


def _rotations(timed: Steps, length: float) -> float:
    """Each rotation halves what is left to sum."""
    sizes, seconds = zip(*sorted(timed.seconds["sum"][0].items()), strict=True)
    return float(np.interp(math.ceil(math.log2(length)), np.log2(sizes), seconds))
