"""The time of one selection beside ElectionGuard's, and the bill of a whole election."""

import math

import pandas as pd

import carbon_model as cm
from phe_carbon.advisor.ranking import Priced
from phe_carbon.advisor.workload import Workload
from phe_carbon.results.comparisons import compare
from phe_carbon.studies.verifiable.cases import PEER, STUDY

# The advisor's steps in each line of the bill.
_LINES = {
    "Encryption": ("encrypting", "saving and loading", "re-randomising"),
    "Proofs": ("proving",),
    "Verifying and adding": ("verifying", "combining"),
    "Key and decryption": ("making keys", "decrypting"),
}


def election(voters: int, candidates: int, trustees: int, stored_days: float) -> Workload:
    """Each ballot crosses the internet once. Without trustees, it has no proofs either."""
    values = voters * candidates
    return Workload(
        encryptions=values,
        operations=values - candidates,
        decryptions=candidates,
        value_bits=1,
        senders=voters,
        transfers=1,
        stored_days=stored_days,
        verified=bool(trustees),
        trustees=trustees,
    )


def election_bill(priced: Priced, scenario: cm.Scenario) -> pd.Series:
    """Grams for each line. They add up to the advisor's total."""
    cost, memory = priced.cost, cm.Data(memory_bytes=priced.size.data.memory_bytes)
    seconds = {line: sum(cost.steps.get(s, 0) for s in steps) for line, steps in _LINES.items()}
    grams = {line: scenario.grams(s, cost.utilization, data=memory) for line, s in seconds.items()}
    lines = priced.lines_g(scenario)
    return pd.Series(grams | {"Network": lines["network"], "Storage": lines["storage"]})


def per_selection(rows: pd.DataFrame) -> pd.DataFrame:
    """By operation, `alone` or not, and library. `ratio` is ElectionGuard's time over ours."""
    rows = rows[(rows["study"] == STUDY) & (rows["status"] == "ok")]
    rows = rows.assign(
        cpu_seconds=rows["cpu_seconds"] / rows["size"],
        bytes=rows["bytes"] / rows["size"],
        alone=rows["size"] == 1,
    )
    table = []
    for (operation, alone), both in rows.groupby(["operation", "alone"]):
        peer = both[both["implementation"] == PEER]
        for (name, scheme, size), own in both.groupby(["implementation", "scheme", "size"]):
            ratio = compare(peer, own) if len(peer) and name != PEER else [math.nan] * 3
            table.append(
                {"operation": operation, "alone": alone, "implementation": name, "scheme": scheme}
                | {"size": size, **own[["cpu_seconds", "bytes"]].mean()}
                | dict(zip(("ratio", "ratio_low", "ratio_high"), ratio, strict=True))
            )
    return pd.DataFrame(table)
