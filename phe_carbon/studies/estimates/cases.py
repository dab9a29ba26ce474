"""Jobs drawn at random, each run once. `python -m phe_carbon.studies.estimates` judges them."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

import phe
from phe_carbon.advisor.ranking import committed_advisor
from phe_carbon.advisor.workload import Workload
from phe_carbon.bench.cases import Case
from phe_carbon.studies.estimates.checking import job_case, shortened

SEED, JOBS = 2069, 32
_LONG = 10**7  # of the side that is then halved until the job is short


def cases(full: bool) -> Iterator[Case]:
    return islice(drawn_cases(SEED), JOBS if full else 6)


def _draw_job(kind: str, draw: random.Random) -> Workload:
    def about(low: int, high: int) -> int:
        return round(low * (high / low) ** draw.random())

    senders, terms, results = {
        "payroll": (0, _LONG, about(1, 12)),
        "election": (_LONG, _LONG, about(1, 5)),
        "federated round": ((clients := about(3, 30)), clients, _LONG),
        "branch totals": (about(2, 20), _LONG, about(1, 12)),
        "stored array": (0, 1, _LONG),
        "running totals": (0, about(5, 50), _LONG),
        "products": (0, about(2, 10), _LONG),
        "parities": (draw.choice([0, about(2, 50)]), _LONG, about(1, 50)),
    }[kind]
    keys, passes = draw.choice([1, 1, 1, 3]), about(3, 30) if kind == "running totals" else 1
    need = {"products": "multiplication", "parities": "xor"}.get(kind, "addition")
    packs = need == "addition" and kind != "election" and draw.random() < 0.5
    return Workload(
        keys,
        keys * terms * results,
        keys * (passes * terms - 1) * results,
        keys * results,
        need,
        1 if kind == "election" else about(8, 64),
        batched=packs,
        approximate=packs,
        senders=keys * senders,
        transfers=draw.choice([0, 1]),
    )


def drawn_cases(seed: int) -> Iterator[Case]:
    """The kinds of job take turns. Each gets a level, and any scheme that can do it."""
    draw, advisor = random.Random(seed), committed_advisor()
    kinds = ("payroll", "election", "federated round", "branch totals", "stored array")
    for number, kind in enumerate(cycle((*kinds, "running totals", "products", "parities")), 1):
        job, security = _draw_job(kind, draw), draw.choice([80, 112, 128, 128, 128])
        options = list(advisor.options(job, security))
        able = [option.scheme for option in options if option.priced]
        packed = [name for name in able if name not in phe.SCHEMES]
        choice, seconds = draw.choice(packed or able), draw.uniform(2, 4)
        run = shortened(advisor, choice, job, security, seconds)
        # One lucky or unlucky search for primes would otherwise be most of what is measured.
        cost = advisor.option(choice, run, security).priced.cost  # type: ignore[union-attr]
        if cost.steps["making keys"] > cost.seconds / 4:
            run = shortened(advisor, choice, _on_one_old_key(job), security, seconds)
        yield job_case(choice, run, security, variant=f"{kind} {seed}.{number}", repetitions=1)


def _on_one_old_key(job: Workload) -> Workload:
    counts = ("encryptions", "operations", "decryptions", "senders")
    return replace(job, keys=0, **{name: getattr(job, name) / job.keys for name in counts})
