"""The CPU time that the timings of a job's steps predict for it."""

import math
from typing import NamedTuple

import numpy as np

from carbon_model import UTILIZATION, Spread, interval, monte_carlo
from phe.math.discrete_log import search_steps
from phe.packing import can_pack, slot_width
from phe.schemes.base import Operation, Scheme
from phe_carbon.advisor.layout import Arrays, Layout
from phe_carbon.advisor.timings import Steps
from phe_carbon.advisor.workload import MEASURED_BITS
from phe_carbon.results.intervals import DRIFT

# The standard deviation of a real run around the prediction, as a share of it. These are
# assumptions. The `estimates` study tests the first.
MODEL_ERROR, COARSE_ERROR = 0.11, 0.3
# The paper's kind of work that each step is, for its utilisation.
_KINDS = {
    "making keys": "keygen",
    "encrypting": "encrypt",
    "saving and loading": "operation",
    "combining": "operation",
    "re-randomising": "encrypt",
    "decrypting": "decrypt",
}
_PROOF_KINDS = {"proving": "encrypt", "verifying": "operation"}  # only in jobs that have them


class Cost(NamedTuple):
    seconds: float
    std_seconds: float
    utilization: float  # the paper's, weighted by time
    steps: dict[str, float]  # the seconds of each

    @classmethod
    def of(cls, work: dict[str, float], keys: float, timed: Steps) -> "Cost":
        """`work` is the seconds of all steps but making keys, whose luck is added to the doubt."""
        keygen, error = timed.keygen, COARSE_ERROR if timed.caveat else MODEL_ERROR
        steps = dict.fromkeys(_KINDS, 0.0) | {"making keys": keys * keygen.mean} | work
        seconds = sum(steps.values())
        variance = keygen.std**2 * (keys + keys**2 / keygen.n)
        variance += seconds**2 * (error**2 + DRIFT**2 + timed.spread**2)
        kinds = _KINDS | _PROOF_KINDS
        busy = sum(part * UTILIZATION[kinds[name]] for name, part in steps.items())
        return cls(seconds, math.sqrt(variance), busy / seconds if seconds else 1.0, steps)

    def draws(self, seed: int = 0) -> np.ndarray:
        spread = Spread(self.seconds, self.std_seconds)
        return monte_carlo(lambda seconds: seconds, {"seconds": spread}, seed=seed)

    @property
    def interval_95(self) -> tuple[float, float]:
        return interval(self.draws())


def parts_factor(kind: type[Scheme], value_bits: int) -> float:
    """A ciphertext's size over that of a timed one. Exclusive or works bit by bit."""
    return value_bits / MEASURED_BITS if kind.operation is Operation.XOR else 1


def phe_cost(kind: type[Scheme], timed: Steps, layout: Layout, slots: int) -> Cost:
    """With `slots` values in each ciphertext."""
    job, arrays, factor = (
        layout.job,
        layout.arrays(slots),
        parts_factor(kind, layout.job.value_bits),
    )
    totals = job.decryptions / arrays.total_values
    single = slots == 1 and arrays.values <= 1
    cells, total_cells = arrays.cells * factor, arrays.total_cells * factor

    if single:
        encrypting = timed.at("first_encrypt", factor)
    else:
        encrypting = factor * timed.with_powers(
            "encrypt", arrays.cells, arrays.count * arrays.cells
        )
    if can_pack(kind):
        encrypting += arrays.count * _embedding(timed, arrays, slots, job.value_bits)
    work = {"encrypting": layout.encrypting * encrypting}

    files = job.senders and layout.encrypting * timed.at("load_key")
    if layout.saves_values:
        saving = timed.at("save_single", factor) if single else timed.at("save", cells)
        files += layout.encrypting * arrays.count * (saving + timed.at("load", cells))
    if layout.travels:
        files += layout.keys * timed.at("load_key")
    if layout.travels and layout.combines:
        files += totals * (timed.at("save", total_cells) + timed.at("load", total_cells))
        if kind.randomised:
            per_key = layout.results / arrays.total_values * arrays.total_cells
            exporting = factor * timed.with_powers("export", arrays.total_cells, per_key)
            work["re-randomising"] = job.decryptions / layout.results * exporting
    work["saving and loading"] = files

    visits = layout.passes * layout.parties * arrays.count
    combining = max(0, visits - layout.results / arrays.total_values) * timed.at("add", total_cells)
    if arrays.reduced:
        # A sum of n takes n - 1 products, whatever the number of columns that they are spread over.
        combining += visits * timed.at("sum", cells - total_cells + factor)
    work["combining"] = layout.keys * combining

    if slots > 1:
        decrypting = totals * total_cells * _full_decryption(timed)
    else:
        decrypting = totals * _decryption(timed, total_cells, job.result_bits)
    decrypting += search_seconds(kind, timed, layout)
    return Cost.of(work | {"decrypting": decrypting}, job.keys, timed)


def search_seconds(kind: type[Scheme], timed: Steps, layout: Layout) -> float:
    """To find all results, on the schemes that decrypt by a search."""
    if not (kind.searches and layout.job.decryptions):
        return 0
    step = max(0, timed.at("search") - timed.at("decrypt")) / timed.search_steps
    steps = search_steps(layout.results, 2 ** (layout.job.result_bits - 1), timed.signed_search)
    return layout.keys * steps * step


def _embedding(timed: Steps, arrays: Arrays, slots: int, value_bits: int) -> float:
    """What one array takes beyond as many encryptions of short values."""
    shortest, longest = min(timed.seconds["embed"]), max(timed.seconds["embed"])
    per_bit = timed.at("embed", 1, longest) - timed.at("embed", 1, shortest)
    per_bit /= max(1, longest - shortest)  # an interrupted run may have timed only one
    if slots == 1:
        return arrays.cells * per_bit * (value_bits - MEASURED_BITS)
    bits = arrays.values * slot_width(value_bits) - arrays.cells * MEASURED_BITS
    return per_bit * bits + timed.at("pack", arrays.values)


def _full_decryption(timed: Steps) -> float:
    return timed.at("decrypt", 1, max(timed.seconds["decrypt"]))


def _decryption(timed: Steps, count: float, bits: float) -> float:
    """Of one array. Where values share an exponentiation, fewer of the longer ones fit into it."""
    seconds, variants = timed.at("decrypt", count), sorted(timed.seconds["decrypt"])
    if len(variants) < 3 or count < 3:
        return seconds
    wide_bits = variants[1]
    size, wide = max(timed.seconds["decrypt"][wide_bits].items())
    per_bit = max(0, wide - timed.at("decrypt", size)) / size / (wide_bits - MEASURED_BITS)
    return min(seconds + count * per_bit * (bits - MEASURED_BITS), count * _full_decryption(timed))
