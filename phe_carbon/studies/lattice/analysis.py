"""The figures that the paper's prose gives, and where BFV overtakes PHE."""

import math

import pandas as pd

from phe_carbon.results.comparisons import crossover_size
from phe_carbon.results.reading import metric
from phe_carbon.studies.common.analysis import mean_cpu_seconds, over_twin

_PAPERS_RING = "ring 8192"
_JOBS = {"sum_job": "sum", "dot_job": "dot product"}
# Carbon is in proportion to CPU time under either model, so it crosses where the time does.
_COSTS = {"seconds": "carbon, reused key", "with_key": "carbon, new key", "bytes": "bytes"}


def paillier_over_elgamal(rows: pd.DataFrame, operation: str) -> float:
    """At the largest size that both were timed at."""
    means = mean_cpu_seconds(rows, "lattice", operation=operation)
    return over_twin(means, "paillier", "elgamal", "size").sort_index().tail(1).mean()


def bfv_seconds(rows: pd.DataFrame, operation: str) -> float:
    means = mean_cpu_seconds(rows, "lattice", variant=_PAPERS_RING, operation=operation)
    return means["seconds"].mean()


def bfv_noise_bits(rows: pd.DataFrame) -> float:
    """The budget that a fresh ciphertext's first multiplication uses."""
    chains = rows.query(
        f"variant == '{_PAPERS_RING}' and operation == 'multiply_chain' and status == 'ok'"
    )
    fresh, after, *_ = next(iter(metric(chains, "noise_budget_bits")), [math.nan] * 2)
    return fresh - after


def same_jobs(rows: pd.DataFrame) -> pd.DataFrame:
    """Each scheme's encrypted `job` at each size: `seconds`, those `with_key`, and `bytes`."""
    means = mean_cpu_seconds(rows, "lattice")
    keygen = means[means["operation"] == "keygen"].groupby("scheme")["seconds"].mean()
    jobs = means[means["operation"].isin(_JOBS) & (means["scheme"] != "plaintext")]
    return jobs.assign(
        job=jobs["operation"].map(_JOBS),
        with_key=jobs["seconds"] + jobs["scheme"].map(keygen),
        scheme=jobs["scheme"].mask(jobs["variant"] == "packed", "paillier-packed"),
    )


def bfv_crossovers(jobs: pd.DataFrame) -> pd.DataFrame:
    """For each of `same_jobs` and each cost: the size from which BFV beats each PHE scheme."""
    sizes = {}
    for job, group in jobs.groupby("job", sort=False):
        for cost, name in _COSTS.items():
            curves = group.pivot(index="size", columns="scheme", values=cost)
            others = curves.drop(columns=["bfv", "ckks"], errors="ignore")
            sizes[job, name] = others.apply(crossover_size, second=curves["bfv"])
    return (
        pd.DataFrame(sizes).round().T.rename_axis(index=["job", "BFV overtakes in"], columns=None)
    )
