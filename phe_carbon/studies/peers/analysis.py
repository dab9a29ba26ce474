"""Each peer's CPU time for one value, over `phe`'s."""

import pandas as pd

from phe_carbon.results.comparisons import compare
from phe_carbon.studies.common.building import OURS

NAMES = {"heu": "HEU", "ipcl": "IPCL", "lightphe": "LightPHE", "seal": "SEAL"}
SINGLE = {
    "encrypt": "encrypt one value",
    "decrypt": "decrypt one value",
    "operation": "combine two values",
    "first_use": "a new key and one encryption",
}
ARRAY = {
    "encrypt_array": "encrypt an array",
    "decrypt_array": "decrypt an array",
    "decrypt_joined": "decrypt an array, the peer's joined by hand",
    "combine_arrays": "add two arrays",
    "multiply_arrays": "multiply elementwise",
    "sum": "sum an array",
    "dot": "dot product",
    "packed_sum": "encrypt, sum and decrypt, packed",
}
WORK = SINGLE | ARRAY
_CASE = ["scheme", "security", "operation"]
# `phe` joins ciphertexts whenever it decrypts an array. It has no BFV, and packs Paillier instead.
_OUR_NEAREST = {"decrypt_joined": "decrypt_array", "bfv": "paillier"}


def against_peers(rows: pd.DataFrame) -> pd.DataFrame:
    """For each case of each peer: both times for one value, their `ratio`, and its interval.

    `verdict` says whether the peer is "slower", "faster" or "too close to call".
    """
    timed = rows.query("study == 'peers' and status == 'ok'")
    timed = timed.assign(cpu_seconds=timed["cpu_seconds"] / timed["size"])
    # Only the longest arrays, where a file holds both profiles.
    timed = timed[
        timed["size"] == timed.groupby([*_CASE, "implementation"])["size"].transform("max")
    ]
    ours = dict(list(timed[timed["implementation"] == OURS].groupby(_CASE)))
    found = []
    for (peer, *case), theirs in timed.groupby(["implementation", *_CASE]):
        own = ours.get(tuple(_OUR_NEAREST.get(label, label) for label in case))
        if peer != OURS and own is not None:
            ratio, seconds = compare(theirs, own), own["cpu_seconds"].mean()
            found.append([*case, NAMES.get(peer, peer), seconds, *ratio, ratio.verdict])
    columns = [*_CASE, "peer", "our_seconds", "ratio", "low", "high", "verdict"]
    table = pd.DataFrame(found, columns=columns)
    order = table["operation"].map(list(WORK).index)
    return table.assign(work=table["operation"].map(WORK)).iloc[order.argsort(kind="stable")]


def against_fastest(rows: pd.DataFrame) -> pd.DataFrame:
    """The fastest peer of each case. A scheme that only LightPHE shares is no contest."""
    table = against_peers(rows)
    table = table[table["scheme"].isin(table.loc[table["peer"] != "LightPHE", "scheme"])]
    return table[table["ratio"] == table.groupby(_CASE)["ratio"].transform("min")]
