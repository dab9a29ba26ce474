"""Table 22 as a working advisor: it ranks the schemes that can do a job safely."""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import carbon_model as cm
from phe import SCHEMES
from phe.math.discrete_log import WINDOW_BITS
from phe.math.strength import LOWEST_SAFE_SECURITY, MODULUS_BITS
from phe_carbon.advisor.cost import Cost, Timings, batched_cost, timings_of, value_by_value_cost
from phe_carbon.advisor.workload import NEEDS, Workload
from phe_carbon.results.sources import committed_run, machines, one_machine

PACKED = "paillier-packed"
# The scheme and variant of its rows in the lattice study, and the bits that its result may have.
_BATCHED = {PACKED: ("paillier", "packed", 66), "bfv": ("bfv", "", 43), "ckks": ("ckks", "", 58)}
_BATCHED_SECURITY = 128
CHOICES = (*SCHEMES, *_BATCHED)
NOT_TIMED = "no timings"  # begins the objection to a scheme that might do the job, or even win


class Option(NamedTuple):
    scheme: str
    cost: Cost | None  # None if it cannot do the job at all
    objection: str  # empty if it is safe


class Advisor:
    """`rows` are one machine's results of the `phe` study, and of `lattice` for batched jobs."""

    def __init__(self, rows: pd.DataFrame) -> None:
        used = rows["study"].isin(["phe", "lattice"])
        rows = one_machine(rows[used & rows["implementation"].isin(["phe-carbon", "seal"])])
        if not (rows["status"] == "ok").any():
            raise ValueError(
                "these results hold no timings of phe-carbon's schemes; "
                "run `phe-carbon bench --out FILE.csv`"
            )
        self.machine = machines(rows)[0]
        self.cpu = rows.loc[rows["status"] == "ok", "cpu"].iloc[0]
        self._single: Timings = timings_of(rows[rows["study"] == "phe"])
        self._jobs: Timings = timings_of(rows[rows["study"] == "lattice"])

    def options(self, job: Workload, security: int) -> Iterator[Option]:
        if security not in MODULUS_BITS:
            raise ValueError(f"security must be one of {list(MODULUS_BITS)}")
        weak = (
            f"{security}-bit security is no longer approved"
            if security < LOWEST_SAFE_SECURITY
            else ""
        )
        for scheme in CHOICES:
            batched = scheme in _BATCHED
            if obstacle := (_batch_obstacle if batched else _obstacle)(scheme, job, security):
                yield Option(scheme, None, obstacle)
                continue
            try:
                if batched:
                    name, variant, _ = _BATCHED[scheme]
                    keygen = self._jobs[name, "", security]["keygen", 1]
                    cost = batched_cost(self._jobs[name, variant, security], keygen, job)
                else:
                    cost = value_by_value_cost(scheme, self._single[scheme, "", security], job)
            except (KeyError, IndexError, ValueError):
                yield Option(scheme, None, _not_timed(scheme, security))
                continue
            guessable = not batched and not SCHEMES[scheme].randomised
            yield Option(
                scheme, cost, "deterministic: small values can be guessed" if guessable else weak
            )

    def advise(self, job: Workload, scenario: cm.Scenario, security: int = 128) -> pd.DataFrame:
        """The safe schemes, cheapest first, then the others with their `objection`."""
        options = sorted(
            self.options(job, security), key=lambda o: (bool(o.objection), o.cost is None, o.cost)
        )
        draws = {option.scheme: gram_draws(option, scenario) for option in options if option.cost}
        safe = [option.scheme for option in options if not option.objection]
        cheapest = np.argmin([draws[scheme] for scheme in safe], axis=0) if safe else np.array([])
        rows = []
        for scheme, cost, objection in options:
            row: dict[str, object] = {
                "scheme": scheme,
                "objection": objection,
                "model": scenario.model,
            }
            if cost:
                low, high = cm.interval(draws[scheme])
                row |= {
                    "cpu_seconds": cost.seconds,
                    "energy_wh": scenario.energy_wh(cost.seconds, cost.utilization),
                    "grams": scenario.grams(cost.seconds, cost.utilization),
                    "low_g": low,
                    "high_g": high,
                }
            if scheme in safe:
                row["chance_cheapest"] = float(np.mean(cheapest == safe.index(scheme)))
            rows.append(row)
        numbers = ["cpu_seconds", "energy_wh", "grams", "low_g", "high_g", "chance_cheapest"]
        table = pd.DataFrame(rows, columns=["scheme", *numbers, "objection", "model"])
        return table.set_index("scheme")


def _not_timed(scheme: str, security: int) -> str:
    if scheme in _BATCHED and security != _BATCHED_SECURITY:
        remedy = f"batched sums are timed at {_BATCHED_SECURITY} bits only"
    elif scheme in _BATCHED:
        extra = "" if scheme == PACKED else "install the `lattice` extra and "
        remedy = f"{extra}add the results of `phe-carbon bench --study lattice`"
    elif security <= 128:
        remedy = "add the results of `phe-carbon bench`, with a longer --timeout if it stopped"
    else:
        remedy = "the quick profile stops at 128 bits, and the full one at 192"
    return f"{NOT_TIMED} at {security} bits in these results; {remedy}"


def gram_draws(option: Option, scenario: cm.Scenario) -> np.ndarray:
    """Schemes share their draws of the site, and each has its own draws of time."""
    assert option.cost
    seconds, std, utilization = option.cost
    times = cm.monte_carlo(
        lambda s: s, {"s": cm.Spread(seconds, std)}, seed=1 + CHOICES.index(option.scheme)
    )
    return cm.monte_carlo(
        lambda **varied: scenario.grams(times, utilization, **varied), scenario.ranges()
    )


def _obstacle(scheme: str, job: Workload, security: int) -> str:
    kind, bits = SCHEMES[scheme], MODULUS_BITS[security]
    if kind.operation is not NEEDS[job.need]:
        return f"cannot do {job.need}"
    room = {
        "okamoto-uchiyama": bits // 3 - 130,
        "benaloh": min(248, bits // 4 - security - 24),
        "naccache-stern": min(248, bits // 4 - security - 24),
        "damgard-jurik": 2 * bits - 3,
        "goldwasser-micali": 4096,
    }.get(scheme, WINDOW_BITS if kind.searches else bits - 2)
    return _too_large(job, room)


def _batch_obstacle(scheme: str, job: Workload, security: int) -> str:
    if job.need != "addition" or not job.batched:
        return "measured only for batched sums"
    if job.operations > job.encryptions:
        return "measured only for batched sums, which have at most one operation for each value"
    if scheme == "ckks" and not job.approximate:
        return "its results are approximate"
    return _too_large(job, _BATCHED[scheme][2])


def _too_large(job: Workload, room_bits: int) -> str:
    if job.result_bits <= room_bits:
        return ""
    return f"a result of {math.ceil(job.result_bits):,} bits is past its {room_bits:,}"


@cache
def committed_advisor() -> Advisor:
    return Advisor(pd.concat([committed_run("phe"), committed_run("lattice")]))


def advise(
    job: Workload, place: str = "World", security: int = 128, results: pd.DataFrame | None = None
) -> pd.DataFrame:
    """One row for each scheme: safe ones first, by cost, then the others with their `objection`.

    The timings are the committed runs', or those in `results`.
    """
    found = cm.find_place(place)
    advisor = committed_advisor() if results is None else Advisor(results)
    return advisor.advise(job, cm.Scenario(found.site, cpu=advisor.cpu), security)
