"""Patterson, Buchanan and Turino's claims, against their own numbers and against a rerun."""

from pathlib import Path

import pandas as pd

from phe_carbon.results.sources import published
from phe_carbon.studies.common.analysis import companion_figures
from phe_carbon.studies.common.claims import (
    Claim,
    Conditional,
    Found,
    agrees,
    orders,
    ranked,
    read_claims,
)
from phe_carbon.studies.post_quantum.analysis import keygen_seconds, published_keys, rsa_over_ml_kem


def _table2(keys: pd.DataFrame) -> dict[str, Found]:
    family = published("post-quantum-table2").set_index("algorithm")["family"]
    by_level = keys["published"].groupby([keys["level"], family]).max().unstack()
    printed = keys["published"].map("{:.2f}".format)
    return {
        "table-2": sum(map(agrees, printed, keys["the paper's way"])),
        "level-3": keys.loc["ML-KEM-512", "published"] / keys.loc["P-256", "published"],
        "levels-4-and-5": (by_level["elliptic curve"] / by_level["post-quantum"])[[4, 5]].min(),
        "rsa-against-curves": orders((by_level["RSA"] / by_level["elliptic curve"]).min()),
        "flattest": ranked(by_level.loc[5] / by_level.loc[3])[:1],
        "time-follows-energy": keys["seconds"].corr(keys["published"], "spearman"),
        "slowest-draw": ranked((keys["gross"] / keys["seconds"]).groupby(family).mean())[:1],
    }


def _extrapolation(keys: pd.DataFrame) -> dict[str, Found | Conditional]:
    figure, joules = companion_figures(), keys["published"] / 1000
    ratio, world_joules = rsa_over_ml_kem(keys), joules["RSA-2048"] * figure["keys_per_year"]
    return {
        "rsa-2048-key": Conditional(keys.loc["RSA-2048", "above idle"] / 1000, joules["RSA-2048"]),
        "keys-a-year": 0.3 * 4 + 1.5 + 0.12,
        "world-joules": world_joules / 1e9,
        "world-kwh": world_joules / 3.6e6,
        "world-cost": world_joules / 3.6e6 * figure["electricity_price"],
        "saving": joules["RSA-2048"] - joules["ML-KEM-512"],
        "under-one-percent": 100 / ratio["published"],
        "rsa-over-ml-kem": ratio["published"],
        "rsa-4096-over-ml-kem": joules["RSA-4096"] / joules["ML-KEM-1024"],
        "rsa-4096-over-p-521": joules["RSA-4096"] / joules["P-521"],
        "p-521-over-ml-kem": joules["P-521"] / joules["ML-KEM-1024"],
        "p-521-key": joules["P-521"],
    }


def post_quantum_claims(rows: pd.DataFrame) -> list[Claim]:
    keys, here = published_keys(), rsa_over_ml_kem(keygen_seconds(rows))
    rerun = {"other-architectures": Conditional(here["process"], here["in-process"])}
    ours = _table2(keys) | _extrapolation(keys) | rerun
    return read_claims(Path(__file__).with_suffix(".toml"), ours)
