"""Table 22 as a working advisor: it ranks the schemes that can do a job safely."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

import carbon_model as cm
from carbon_model.scenario import NOT_IN_TOTAL
from phe import SCHEMES, packing
from phe.math.strength import LOWEST_SAFE_SECURITY, MODULUS_BITS
from phe_carbon.advisor import coarse
from phe_carbon.advisor.cost import Cost, parts_factor, phe_cost
from phe_carbon.advisor.engine import STARTING
from phe_carbon.advisor.lattice import LATTICES, lattice_arrays, lattice_cost, rotates
from phe_carbon.advisor.layout import Layout
from phe_carbon.advisor.protocols import protocol_bytes, protocol_obstacle, with_protocols
from phe_carbon.advisor.sizes import Bytes, job_bytes, sizes_of
from phe_carbon.advisor.timings import LATTICE_SECURITY, STUDY, Steps, timings_of
from phe_carbon.advisor.workload import NEEDS, Workload
from phe_carbon.results.intervals import TOO_CLOSE
from phe_carbon.results.provenance import source_line
from phe_carbon.results.sources import committed_run, machines, one_machine

PACKED_SUFFIX = (
    "-packed"  # ends the name of a scheme's choice that has many values in each ciphertext
)
NOT_TIMED = "no timings"  # begins the objection to a scheme that might do the job, or even win
ONLY_BATCHED = "only for batched sums"
_DATA_LINES = ("memory", "network", "storage")


def choices() -> list[str]:
    packed = [name + PACKED_SUFFIX for name, kind in SCHEMES.items() if packing.can_pack(kind)]
    return [*SCHEMES, *packed, *LATTICES]


def seed_of(choice: str) -> int:
    """For the draws of its time. The site's draws have the seed 0."""
    return 1 + choices().index(choice)


def is_clearly_cheaper(draws: np.ndarray, other_draws: np.ndarray) -> bool:
    """Does the 95% interval of the two choices' ratio leave out 1?"""
    return cm.probability_lower(draws, other_draws) >= 0.975


def slots_of(choice: str, security: int, value_bits: int) -> int:
    """How many values one of `phe`'s ciphertexts holds."""
    if not choice.endswith(PACKED_SUFFIX):
        return 1
    room = SCHEMES[choice.removesuffix(PACKED_SUFFIX)].result_bits(security)
    return packing.slots_within(room, packing.slot_width(value_bits))


class Priced(NamedTuple):
    """What a job takes under one choice."""

    choice: str
    cost: Cost
    size: Bytes
    timed: Steps

    @property
    def engine(self) -> str:
        """The vector engine's path, if any process is predicted to start it."""
        return self.timed.engine.path if self.timed.engine and STARTING in self.cost.steps else ""

    def lines_g(self, scenario: cm.Scenario) -> dict[str, float]:
        return scenario.lines_g(self.cost.seconds, self.cost.utilization, data=self.size.data)

    def grams(self, scenario: cm.Scenario) -> float:
        return scenario.grams(self.cost.seconds, self.cost.utilization, data=self.size.data)

    def energy_wh(self, scenario: cm.Scenario) -> float:
        return scenario.energy_wh(self.cost.seconds, self.cost.utilization, data=self.size.data)

    def gram_draws(self, scenario: cm.Scenario) -> np.ndarray:
        """Choices share their draws of the site, and each has its own draws of time."""
        times, data = self.cost.draws(seed_of(self.choice)), self.size.data
        return cm.monte_carlo(
            lambda **varied: scenario.grams(times, self.cost.utilization, data=data, **varied),
            scenario.ranges(),
        )

    def causes_g(self, scenario: cm.Scenario) -> dict[str, float]:
        """The lines of the total, with the processor's as one."""
        lines = {n: g for n, g in self.lines_g(scenario).items() if not n.endswith(NOT_IN_TOTAL)}
        causes = {name: lines.pop(name) for name in _DATA_LINES}
        return {"computing": sum(lines.values())} | causes

    def saves_most_on(self, dearer: "Priced", scenario: cm.Scenario) -> str:
        """The cause that decides between the two."""
        mine, theirs = self.causes_g(scenario), dearer.causes_g(scenario)
        return max(mine, key=lambda cause: theirs[cause] - mine[cause])


class Option(NamedTuple):
    scheme: str
    priced: Priced | None  # None if it cannot do the job at all
    objection: str  # empty if it is safe


class Advisor:
    """`rows` are one machine's results of the `costs` study.

    Where it lacks a scheme, those of `phe` and `lattice` give a coarser answer.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        used = rows["study"].isin([STUDY, *coarse.STUDIES])
        rows = one_machine(rows[used & rows["implementation"].isin(["phe-carbon", "seal"])])
        if not (rows["status"] == "ok").any():
            raise ValueError(
                "these results hold no timings of phe-carbon's schemes; "
                f"run `phe-carbon bench --study {STUDY} --out FILE.csv`"
            )
        self.machine, self.source = machines(rows)[0], source_line(rows)
        self.cpu, self.environment = rows.loc[rows["status"] == "ok", ["cpu", "environment"]].iloc[
            0
        ]
        self._timings = timings_of(rows[rows["study"] == STUDY]), coarse.coarse_timings(rows)

    def option(self, choice: str, job: Workload, security: int) -> Option:
        if security not in MODULUS_BITS:
            raise ValueError(f"security must be one of {list(MODULUS_BITS)}")
        if obstacle := _obstacle(choice, job, security):
            return Option(choice, None, obstacle)
        scheme = choice.removesuffix(PACKED_SUFFIX)
        for timings in self._timings:
            try:
                priced = _priced(choice, timings[scheme, security], Layout.of(job), security)
            except KeyError:
                continue
            return Option(choice, priced, _danger(scheme, security))
        return Option(choice, None, _not_timed(scheme, security, job))

    def options(self, job: Workload, security: int) -> Iterator[Option]:
        return (self.option(choice, job, security) for choice in choices())

    def advise(self, job: Workload, scenario: cm.Scenario, security: int = 128) -> pd.DataFrame:
        """The safe schemes, lowest total first, then the others with their `objection`."""
        options = list(self.options(job, security))
        priced = {option.scheme: option.priced for option in options if option.priced}
        grams = {name: each.grams(scenario) for name, each in priced.items()}
        draws = {name: each.gram_draws(scenario) for name, each in priced.items()}
        options.sort(key=lambda o: (bool(o.objection), grams.get(o.scheme, math.inf)))
        safe = [option.scheme for option in options if not option.objection]
        cheapest = np.argmin([draws[scheme] for scheme in safe], axis=0) if safe else np.array([])
        close = [name for name in safe if not is_clearly_cheaper(draws[safe[0]], draws[name])]
        verdicts = dict.fromkeys(safe, "dearer")
        verdicts |= dict.fromkeys(close, TOO_CLOSE if close[1:] else "cheapest")
        rows = []
        for scheme, each, objection in options:
            row: dict[str, object] = {"scheme": scheme, "objection": objection, "decided_by": ""}
            row |= {"model": scenario.model, "model_description": scenario.description}
            row["verdict"] = verdicts.get(scheme, "")
            row["caveat"] = each.timed.caveat if each else ""
            if each:
                row["low_g"], row["high_g"] = cm.interval(draws[scheme])
                row |= {
                    "cpu_seconds": each.cost.seconds,
                    "bytes": each.size.total,
                    "energy_wh": each.energy_wh(scenario),
                    "grams": grams[scheme],
                }
            if scheme in safe:
                row["chance_cheapest"] = float(np.mean(cheapest == safe.index(scheme)))
            if scheme in safe and len(safe) > 1:
                rival = priced[safe[1] if scheme == safe[0] else scheme]
                row["decided_by"] = priced[safe[0]].saves_most_on(rival, scenario)
            rows.append(row)
        numbers = ["cpu_seconds", "energy_wh", "grams", "low_g", "high_g", "chance_cheapest"]
        rest = ["objection", "model", "bytes", "decided_by", "model_description", "caveat"]
        table = pd.DataFrame(rows, columns=["scheme", *numbers, *rest, "verdict"])
        return table.astype({"bytes": float}).set_index("scheme")


def _priced(choice: str, timed: Steps, layout: Layout, security: int) -> Priced:
    scheme, value_bits = choice.removesuffix(PACKED_SUFFIX), layout.job.value_bits
    if scheme in LATTICES:
        arrays = lattice_arrays(scheme, layout)
        cost = lattice_cost(timed, layout, arrays)
        size = job_bytes(sizes_of(scheme, security), layout, arrays, rotations=rotates(arrays))
    else:
        kind, slots = SCHEMES[scheme], slots_of(choice, security, value_bits)
        plain = replace(timed, engine=None) if layout.job.verified else timed  # ballot by ballot
        cost, factor = phe_cost(kind, plain, layout, slots), parts_factor(kind, value_bits)
        size = job_bytes(sizes_of(scheme, security), layout, layout.arrays(slots), factor)
        if layout.job.verified or layout.job.trustees:
            cost = with_protocols(cost, scheme, timed, layout, slots)
            size = protocol_bytes(scheme, security, layout, slots)
    return Priced(choice, cost, size, timed)


def _obstacle(choice: str, job: Workload, security: int) -> str:
    """Why the choice cannot do the job at all."""
    if choice in SCHEMES and SCHEMES[choice].operation is not NEEDS[job.need]:
        return f"cannot do {job.need}"
    scheme = choice.removesuffix(PACKED_SUFFIX)
    if obstacle := protocol_obstacle(scheme, scheme != choice, job):
        return obstacle
    if choice in SCHEMES:
        return _too_large(job, SCHEMES[choice].result_bits(security))
    if job.need != "addition" or not job.batched:
        return ONLY_BATCHED
    if choice in LATTICES:
        if not (LATTICES[choice].exact or job.approximate):
            return "its results are approximate"
        return _too_large(job, LATTICES[choice].result_bits)
    if slots_of(choice, security, job.value_bits) < 2:
        return f"a ciphertext has no room for two values of {job.value_bits:,} bits"
    return _too_large(job, packing.slot_width(job.value_bits) - 1)


def _too_large(job: Workload, room_bits: int) -> str:
    if job.result_bits <= room_bits:
        return ""
    return (
        f"a result could need {math.ceil(job.result_bits):,} bits, "
        f"and this scheme has room for only {room_bits:,}"
    )


def _danger(scheme: str, security: int) -> str:
    if scheme in SCHEMES and not SCHEMES[scheme].randomised:
        return "deterministic: small values can be guessed"
    if security < LOWEST_SAFE_SECURITY:
        return f"{security}-bit security is no longer approved"
    return ""


def _not_timed(scheme: str, security: int, job: Workload) -> str:
    command = f"add the results of `phe-carbon bench --study {STUDY}"
    if scheme in LATTICES and security != LATTICE_SECURITY:
        remedy = f"BFV and CKKS are timed at {LATTICE_SECURITY} bits only"
    elif scheme in LATTICES:
        remedy = f"install the `lattice` extra and {command}`"
    elif security > 128 and (job.verified or job.trustees):
        remedy = "proofs and trustees are timed up to 128 bits"
    elif job.verified or job.trustees:
        remedy = f"{command} --profile full --security {security} --scheme {scheme}`"
    elif security == 192 and scheme == "boneh-goh-nissim":
        remedy = "this scheme is timed up to 128 bits"
    elif security > 192:
        remedy = "the studies stop at 192 bits"
    else:
        remedy = command + f" --profile full --security {security}" * (security != 128) + "`"
    return f"{NOT_TIMED} at {security} bits in these results; {remedy}"


@cache
def committed_advisor() -> Advisor:
    return Advisor(committed_run(STUDY))


def advisor_for(results: pd.DataFrame | None) -> Advisor:
    return committed_advisor() if results is None else Advisor(results)


def advise(
    job: Workload,
    place: str = "World",
    security: int = 128,
    results: pd.DataFrame | None = None,
    model: str = "sci",
) -> pd.DataFrame:
    """One row for each scheme: safe ones first, by total grams, then the others.

    The others have an `objection`. A safe one's `verdict` is "cheapest", "dearer", or "too close
    to call" for all that could be first. `decided_by` is the line on which a scheme loses most to
    the first, or the first gains most on the second. The timings are the committed run's, or those
    in `results`. `model` is "sci" or "paper".
    """
    advisor = advisor_for(results)
    scenario = cm.Scenario(cm.find_place(place).site, model, cpu=advisor.cpu)
    return advisor.advise(job, scenario, security)
