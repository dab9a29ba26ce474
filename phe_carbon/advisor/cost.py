"""The CPU time that the timings of a job's steps predict for it."""

import math
from typing import NamedTuple

import numpy as np

from carbon_model import UTILIZATION, Spread, interval, monte_carlo
from phe.math.discrete_log import search_steps
from phe.math.lanes import FEWEST_ELEMENTS
from phe.packing import can_pack, slot_width
from phe.schemes.base import Operation, Scheme
from phe_carbon.advisor.engine import STARTING, Work, in_one_process
from phe_carbon.advisor.layout import Arrays, Layout
from phe_carbon.advisor.timings import Steps, on_line
from phe_carbon.advisor.workload import MEASURED_BITS
from phe_carbon.results.intervals import DRIFT

# The standard deviation of a real run around the prediction, as a share of it. These are
# assumptions. The `estimates` study tests the first.
MODEL_ERROR, COARSE_ERROR = 0.11, 0.3
WORST_ERROR_PERCENT = 30  # the target for any one job
# The paper's kind of work that each step is, for its utilisation.
_KINDS = {
    "making keys": "keygen",
    "encrypting": "encrypt",
    "saving and loading": "operation",
    "combining": "operation",
    "re-randomising": "encrypt",
    "decrypting": "decrypt",
}
_OCCASIONAL_KINDS = {"proving": "encrypt", "verifying": "operation", STARTING: "operation"}
_FILES = "saving and loading"
_FEWEST_SEARCHED = 256  # the last 128 results of a search are found one by one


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
        kinds = _KINDS | _OCCASIONAL_KINDS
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
    engine, work = timed.engine, dict.fromkeys(_KINDS, 0.0)
    del work["making keys"]
    for count, process in ((layout.job.senders and layout.encrypting, _sender), (1, _owner)):
        if not count:
            continue
        plain = process(kind, timed, layout, slots)
        in_lanes, counted = plain, [each._replace(seconds=0) for each in plain]
        if engine and any(each.wide for each in plain):
            in_lanes = process(kind, engine.steps, layout, slots)
            counted = process(kind, engine.counted, layout, slots)
        steps = in_one_process(plain, in_lanes, counted, engine.start_seconds if engine else 0)
        work |= {name: work.get(name, 0) + count * seconds for name, seconds in steps.items()}
    return Cost.of(work, layout.job.keys, timed)


def _encrypting(
    kind: type[Scheme], timed: Steps, layout: Layout, slots: int, parties: float
) -> list[Work]:
    """So many parties' values, each under a new key, up to their saving."""
    arrays, factor = layout.arrays(slots), parts_factor(kind, layout.job.value_bits)
    single, wide = slots == 1 and arrays.values <= 1, arrays.cells >= FEWEST_ELEMENTS
    calls = parties * arrays.count
    if single:
        each = timed.at("first_encrypt", factor)
    else:
        each = factor * timed.with_powers("encrypt", arrays.cells, arrays.count * arrays.cells)
    if can_pack(kind):
        each += arrays.count * _embedding(timed, arrays, slots, layout.job.value_bits)
    work = [Work("encrypting", parties * each, wide, calls)]
    if layout.saves_values:
        saving = timed.at(*("save_single", factor) if single else ("save", arrays.cells * factor))
        work.append(Work(_FILES, calls * saving, wide))
    return work


def _sender(kind: type[Scheme], timed: Steps, layout: Layout, slots: int) -> list[Work]:
    return [Work(_FILES, timed.at("load_key")), *_encrypting(kind, timed, layout, slots, 1)]


def _owner(kind: type[Scheme], timed: Steps, layout: Layout, slots: int) -> list[Work]:
    """All that no sender does, in its order. The server and the owner count as one process."""
    job, arrays = layout.job, layout.arrays(slots)
    factor, totals = parts_factor(kind, job.value_bits), job.decryptions / arrays.total_values
    cells, total_cells = arrays.cells * factor, arrays.total_cells * factor
    wide, wide_total = arrays.cells >= FEWEST_ELEMENTS, arrays.total_cells >= FEWEST_ELEMENTS

    work = [] if job.senders else _encrypting(kind, timed, layout, slots, layout.encrypting)
    if layout.travels:
        work.append(Work(_FILES, layout.keys * timed.at("load_key")))
    if layout.saves_values:
        received = layout.encrypting * arrays.count
        work.append(Work(_FILES, received * timed.at("load", cells), wide, received))

    visits = layout.keys * layout.passes * layout.parties * arrays.count
    if arrays.reduced:
        # A sum of n takes n - 1 products, whatever the number of columns that they are spread over.
        work.append(Work("combining", visits * timed.at("sum", cells - total_cells + factor), wide))
    additions = max(0, visits - layout.keys * layout.results / arrays.total_values)
    work.append(Work("combining", additions * timed.at("add", total_cells), wide_total))

    if layout.travels and layout.combines:
        if kind.randomised:
            per_key = layout.results / arrays.total_values * arrays.total_cells
            exporting = factor * timed.with_powers("export", arrays.total_cells, per_key)
            exporting *= job.decryptions / layout.results
            work.append(Work("re-randomising", exporting, wide_total, totals))
        work.append(Work(_FILES, totals * timed.at("save", total_cells), wide_total))
        work.append(Work(_FILES, totals * timed.at("load", total_cells), wide_total, totals))

    if slots > 1:
        decrypting = total_cells * _full_decryption(timed)
    else:
        decrypting = _decryption(timed, total_cells, job.result_bits)
    searching = search_seconds(kind, timed, layout)
    return [
        *work,
        Work("decrypting", totals * decrypting, wide_total, totals),
        Work("decrypting", searching, arrays.total_cells >= _FEWEST_SEARCHED),
    ]


def search_seconds(kind: type[Scheme], timed: Steps, layout: Layout) -> float:
    """To find all results, on the schemes that decrypt by a search."""
    if not (kind.searches and layout.job.decryptions):
        return 0
    size, seconds = max(timed.seconds["search"][0].items())
    step = max(0, seconds - timed.at("decrypt", size)) / timed.search_steps
    steps = search_steps(layout.results, 2 ** (layout.job.result_bits - 1), timed.signed_search)
    return layout.keys * steps * step


def _embedding(timed: Steps, arrays: Arrays, slots: int, value_bits: int) -> float:
    """What one array takes beyond as many encryptions of short values."""
    by_bits: dict[float, float] = {n: timed.at("embed", 1, n) for n in timed.seconds["embed"]}
    bits = value_bits if slots == 1 else arrays.values * slot_width(value_bits) / arrays.cells
    longer = arrays.cells * (on_line(by_bits, bits) - on_line(by_bits, MEASURED_BITS))
    return longer + (slots > 1 and timed.at("pack", arrays.values))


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
