"""Table 2 under both baselines, and the same keys as measured here."""

import pandas as pd

from phe_carbon.results.sources import published
from phe_carbon.results.statistics import summarize
from phe_carbon.studies.common.analysis import companion_figures

_WAYS = ["in-process", "process"]


def baseline_joules() -> float:
    """The paper's baseline for 1000 iterations: the mean of its full-length runs of sleeps."""
    sleeps = published("post-quantum-gross").query("algorithm == 'NULL' and iterations == 500_000")
    return float((1000 * sleeps["joules"] / sleeps["iterations"]).mean())


def published_keys() -> pd.DataFrame:
    """Seconds and joules for 1000 keys on the paper's Raspberry Pi.

    The paper subtracts a baseline for each iteration. `above idle` subtracts one for each second.
    """
    runs = published("post-quantum-table2").merge(published("post-quantum-gross"))
    runs = runs.set_index("algorithm")
    gross, seconds = (1000 * runs[name] / runs["iterations"] for name in ("joules", "seconds"))
    return pd.DataFrame(
        {
            "level": runs["level"],
            "seconds": seconds,
            "gross": gross,
            "published": runs["joules_per_1000_keys"],
            "gross less published": gross - runs["joules_per_1000_keys"],
            "the paper's way": gross - baseline_joules(),
            "above idle": gross - companion_figures()["idle_power"] * seconds,
        }
    )


def _keygens(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.query(f"study == 'post-quantum' and operation == 'keygen' and variant in {_WAYS}")


def _mean_by_way(rows: pd.DataFrame, value: str) -> pd.DataFrame:
    means = summarize(_keygens(rows), value).groupby(["scheme", "variant"])["mean"].mean()
    return means.unstack().reindex(published("post-quantum-table2")["algorithm"], columns=_WAYS)


def keygen_seconds(rows: pd.DataFrame) -> pd.DataFrame:
    """CPU seconds for one key of each of the paper's algorithms, as a call and as a process."""
    return _mean_by_way(rows, "cpu_seconds")


def keygen_joules(rows: pd.DataFrame, watts: float) -> tuple[pd.DataFrame, str]:
    """Joules in the shape of `keygen_seconds`, and their kind.

    Unless one meter saw every key, all are modelled anew: files differ in the watts they assumed.
    """
    timed = _keygens(rows).query("status == 'ok'")
    metered = timed["joules"].notna() & ~timed["energy_source"].str.match("modelled|$")
    if metered.all() and timed["energy_source"].nunique() == 1:
        return _mean_by_way(rows, "joules"), "measured"
    return watts * keygen_seconds(rows), f"modelled at {watts:.3g} W"


def rsa_over_ml_kem(table: pd.DataFrame) -> pd.Series:
    """The paper's headline ratio, for each column of seconds or joules."""
    return table.loc["RSA-2048"] / table.loc["ML-KEM-512"]


def key_share_of_process(seconds: pd.DataFrame) -> pd.Series:
    """How much of an `openssl genpkey` process makes the key, from `keygen_seconds`."""
    return seconds["in-process"] / seconds["process"]
