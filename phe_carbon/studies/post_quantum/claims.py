"""Patterson, Buchanan and Turino's claims, against their own numbers and against a rerun."""

import pandas as pd

from phe_carbon.studies.common.analysis import companion_figures
from phe_carbon.studies.common.claims import Claim
from phe_carbon.studies.post_quantum.analysis import (
    baseline_joules,
    key_share_of_process,
    keygen_seconds,
    published_keys,
    rsa_over_ml_kem,
)


def post_quantum_claims(rows: pd.DataFrame) -> list[Claim]:
    keys, seconds = published_keys(), keygen_seconds(rows)
    subtracted = keys["gross less published"]
    return [
        Claim("The baseline is subtracted from every row (rows)", 16, (subtracted > 1).sum(), 0),
        Claim(
            "What is subtracted is the baseline's mean (J per 1000)",
            round(baseline_joules(), 2),
            subtracted.median(),
            0.002,
        ),
        Claim(
            "RSA-2048 costs 1093 J per 1000 keys (above idle)",
            1093,
            keys.loc["RSA-2048", "above idle"],
        ),
        Claim(
            "RSA-2048 costs 144 times ML-KEM-512 (above idle)",
            144,
            rsa_over_ml_kem(keys)["above idle"],
        ),
        Claim("… measured in process", 144, rsa_over_ml_kem(seconds)["in-process"], 0.5),
        Claim(
            "ML-KEM-512's figure is key generation (% of the process's time)",
            100,
            100 * key_share_of_process(seconds)["ML-KEM-512"],
            0.5,
        ),
        Claim(
            "The text's P-521 figure (J per key)",
            companion_figures()["p521_per_key_in_text"],
            keys.loc["P-521", "published"] / 1000,
        ),
    ]
