"""The figures that the paper's prose gives, and where BFV overtakes PHE."""

import math

import pandas as pd

from phe_carbon.results.comparisons import compare, crossover_size
from phe_carbon.results.intervals import TOO_CLOSE, Ratio
from phe_carbon.results.reading import metric
from phe_carbon.studies.common.analysis import mean_cpu_seconds, over_twin
from phe_carbon.studies.common.building import OURS

PAPERS_RING = "ring 8192"
_JOBS = {"sum_job": "sum", "dot_job": "dot product"}
_CHAINS = {"add_chain": "additions", "multiply_chain": "multiplications"}
# Carbon is in proportion to CPU time under either model, so it crosses where the time does.
_COSTS = {"seconds": "carbon, reused key", "with_key": "carbon, new key", "bytes": "bytes"}


def paillier_over_elgamal(rows: pd.DataFrame, operation: str) -> float:
    """At the largest size that both were timed at."""
    means = mean_cpu_seconds(rows, "lattice", operation=operation)
    return over_twin(means, "paillier", "elgamal", "size").sort_index().tail(1).mean()


def bfv_seconds(rows: pd.DataFrame, operation: str) -> float:
    """For 1,000 values, in the paper's ring."""
    means = mean_cpu_seconds(rows, "lattice", variant=PAPERS_RING, operation=operation, size=1000)
    return means["seconds"].mean()


def first_metric(rows: pd.DataFrame, name: str, variant: str, operation: str) -> pd.Series:
    """A metric of that case's first repetition, which may be a list."""
    case = rows.query("variant == @variant and operation == @operation and status == 'ok'")
    return pd.Series(next(iter(metric(case, name)), math.nan))


def bfv_noise_bits(rows: pd.DataFrame) -> float:
    """The budget that a fresh ciphertext's first multiplication uses."""
    budgets = first_metric(rows, "noise_budget_bits", PAPERS_RING, "multiply_chain")
    fresh, after = budgets.reindex([0, 1])
    return fresh - after


def same_jobs(rows: pd.DataFrame) -> pd.DataFrame:
    """Each scheme's encrypted `job` at each size: `seconds`, those `with_key`, and `bytes`."""
    means = mean_cpu_seconds(rows, "lattice")
    keygen = means[means["operation"] == "keygen"].groupby("scheme")["seconds"].mean()
    jobs = means[means["operation"].isin(_JOBS) & (means["scheme"] != "plaintext")]
    return jobs.assign(
        job=jobs["operation"].map(_JOBS),
        with_key=jobs["seconds"] + jobs["scheme"].map(keygen),
        scheme=_choice(jobs),
    )


def _choice(rows: pd.DataFrame) -> pd.Series:
    return rows["scheme"].mask(rows["variant"] == "packed", rows["scheme"] + "-packed")


def bfv_against_phe(rows: pd.DataFrame) -> pd.DataFrame:
    """For each job and size: BFV's CPU time over that of its quickest PHE `rival`, keys apart."""
    timed = rows[rows["operation"].isin(_JOBS) & (rows["status"] == "ok")]
    found = []
    for (operation, size), job in timed.groupby(["operation", "size"]):
        choice = _choice(job)
        rivals = job[job["implementation"] == OURS].groupby(choice)["cpu_seconds"].mean()
        if len(rivals) and (choice == "bfv").any():
            ratio = compare(job[choice == "bfv"], job[choice == rivals.idxmin()])
            found.append((_JOBS[operation], size, ratio.verdict, rivals.idxmin(), *ratio))
    table = pd.DataFrame(found, columns=["job", "size", "verdict", "rival", *Ratio._fields])
    return table.sort_values(["job", "size"], ascending=[False, True], ignore_index=True)


def quickest_sums(rows: pd.DataFrame, size: int) -> list[str]:
    """The quickest scheme for a sum of this size, and any that are too close to call beside it."""
    wanted = "operation == 'sum_job' and size == @size and status == 'ok' and scheme != 'plaintext'"
    timed = rows.query(wanted)
    jobs = sorted(timed.groupby(_choice(timed)), key=lambda job: job[1]["cpu_seconds"].mean())
    return [name for name, job in jobs if compare(job, jobs[0][1]).verdict == TOO_CLOSE]


def noise_budgets(rows: pd.DataFrame) -> pd.DataFrame:
    """BFV's `budget` in bits after each `step` of a `chain` of operations, in each `ring`."""
    chains = rows[rows["operation"].isin(_CHAINS) & (rows["status"] == "ok")]
    chains = chains.sort_values(["operation", "bits"]).drop_duplicates(["operation", "variant"])
    steps = chains.assign(budget=metric(chains, "noise_budget_bits")).explode("budget")
    return pd.DataFrame(
        {
            "chain": steps["operation"].map(_CHAINS),
            "ring": steps["variant"],
            "step": steps.groupby(level=0).cumcount(),
            "budget": steps["budget"].astype(float),
        }
    ).reset_index(drop=True)


def ckks_operations(rows: pd.DataFrame) -> pd.DataFrame:
    """The means of each of OpenFHE's single operations, in each setting."""
    ckks = rows.query("implementation == 'openfhe' and operation != 'variance' and status == 'ok'")
    own = {name: metric(ckks, name).astype(float) for name in ("levels_left", "mean_squared_error")}
    ckks = ckks.assign(**own, operation=ckks["operation"].str.replace("_", " "))
    columns = ["cpu_seconds", "bytes", *own, "peak_memory_mb"]
    return ckks.groupby(["variant", "operation"])[columns].mean()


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
