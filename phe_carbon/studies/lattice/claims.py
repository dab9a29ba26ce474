"""Kupcova et al.'s figures, against a rerun. On another machine, a time holds within 50%."""

import pandas as pd

from phe_carbon.studies.common.analysis import companion_figures, mean_cpu_seconds
from phe_carbon.studies.common.claims import Claim
from phe_carbon.studies.lattice.analysis import bfv_noise_bits, bfv_seconds, paillier_over_elgamal


def lattice_claims(rows: pd.DataFrame) -> list[Claim]:
    figure = companion_figures()
    bootstrap = mean_cpu_seconds(
        rows, "lattice", variant="insecure ring 4096", operation="bootstrap"
    )
    return [
        Claim(
            "ElGamal encrypts 2.3 times as fast as Paillier",
            figure["elgamal_encrypt_speedup"],
            paillier_over_elgamal(rows, "encrypt_array"),
            0.5,
        ),
        Claim(
            "ElGamal decrypts 12 times as fast",
            figure["elgamal_decrypt_speedup"],
            paillier_over_elgamal(rows, "decrypt_array"),
            0.5,
        ),
        Claim(
            "A BFV multiplication takes 18.6 ms",
            1000 * figure["bfv_multiply"],
            1000 * bfv_seconds(rows, "multiply"),
            0.5,
        ),
        Claim(
            "A BFV addition takes 220 µs",
            1e6 * figure["bfv_add"],
            1e6 * bfv_seconds(rows, "add"),
            0.5,
        ),
        Claim(
            "A BFV multiplication uses 30 bits of noise budget",
            figure["bfv_noise_per_multiplication"],
            bfv_noise_bits(rows),
            0.2,
        ),
        Claim(
            "CKKS bootstraps in 2.2 s (ring 4096, insecure)",
            figure["ckks_bootstrap"],
            bootstrap["seconds"].mean(),
            0.5,
        ),
    ]
