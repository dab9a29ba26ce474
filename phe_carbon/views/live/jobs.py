"""The jobs that a page without Python offers. Python prices each of them at every size."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from phe_carbon.advisor.workload import MAX_COUNT, Workload
from phe_carbon.views.controls import Control, count_slider, menu

JobOfSize = Callable[[int], Workload]

JOBS: dict[str, JobOfSize] = {
    "A yes-or-no vote": lambda n: Workload(1, n, n, 1, value_bits=1, senders=n),
    "A vote with proofs and five trustees": (
        lambda n: Workload(1, n, n, 1, value_bits=1, senders=n, verified=True, trustees=5)
    ),
    "A sum of everyone's own number": lambda n: Workload(1, n, n, 1, senders=n),
    "A sum of one owner's numbers": lambda n: Workload(1, n, n, 1),
    "One owner's sum, packed": lambda n: Workload(1, n, n, 1, batched=True),
    "One owner's sum, packed and approximate": (
        lambda n: Workload(1, n, n, 1, batched=True, approximate=True)
    ),
    "Sums of two 64-bit numbers": lambda n: _in_groups(n, 2, value_bits=64),
    "Products of ten numbers": lambda n: _in_groups(n, 10, need="multiplication"),
    "Exclusive or of a hundred numbers": lambda n: _in_groups(n, 100, need="xor"),
}
# Transfers, and days in storage.
_DEPLOYMENTS: dict[str, tuple[float, float]] = {
    "not sent or stored": (0, 0),
    "sent once": (1, 0),
    "sent, kept a year": (1, 365),
}


def _in_groups(values: int, group: int, need: str = "addition", value_bits: int = 18) -> Workload:
    results = math.ceil(values / group)
    return Workload(1, values, values - results, results, need, value_bits)


def _resized(job: Workload, values: int) -> Workload:
    """Keys stay as they are, and so do decryptions while there are values enough for them."""
    if values == job.encryptions or not job.encryptions:
        return replace(job, encryptions=values)
    share = values / job.encryptions
    return replace(
        job,
        encryptions=values,
        operations=min(MAX_COUNT, round(job.operations * share)),
        decryptions=min(values, job.decryptions),
        senders=min(values, math.ceil(job.senders * values / job.encryptions)),
    )


def job_controls(own: Workload) -> dict[str, Control]:
    """They start at `own`, which is added to the menus that lack it."""
    size, sent = int(own.encryptions), (own.transfers, own.stored_days)
    at_home = replace(own, transfers=0, stored_days=0)
    listed = next((job for job in JOBS.values() if size and job(size) == at_home), None)
    start = listed or partial(_resized, own)
    jobs = (
        JOBS if listed else {f"This page's {own.need} of {own.value_bits}-bit values": start} | JOBS
    )
    deployments = {pair: text for text, pair in _DEPLOYMENTS.items()}
    deployments.setdefault(sent, f"transfers: {sent[0]:,g}, days stored: {sent[1]:,g}")
    return {
        "job": menu("Job", jobs, start),
        "size": count_slider("encryptions", "Values", size, 8, zero=False),
        "deployment": menu("Ciphertexts", {text: pair for pair, text in deployments.items()}, sent),
    }


def workload(job: JobOfSize, size: int, deployment: tuple[float, float]) -> Workload:
    return replace(job(size), transfers=deployment[0], stored_days=deployment[1])
