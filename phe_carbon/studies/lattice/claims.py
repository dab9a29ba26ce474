"""Kupcova et al.'s figures, against a rerun."""

from pathlib import Path

import pandas as pd

from phe_carbon.results.comparisons import scaling_exponent
from phe_carbon.studies.common.analysis import mean_cpu_seconds
from phe_carbon.studies.common.claims import Claim, Conditional, Found, orders, ranked, read_claims
from phe_carbon.studies.lattice.analysis import (
    PAPERS_RING,
    bfv_noise_bits,
    bfv_seconds,
    first_metric,
    paillier_over_elgamal,
)

_SMALL_RING, _LARGE_RING = "insecure ring 4096", "insecure ring 16384"


def _partial(rows: pd.DataFrame) -> dict[str, Found]:
    paillier, elgamal = (
        mean_cpu_seconds(rows, "lattice", scheme=scheme, operation="encrypt_array")
        for scheme in ("paillier", "elgamal")
    )
    return {
        "elgamal-encryption": paillier_over_elgamal(rows, "encrypt_array"),
        "elgamal-decryption": paillier_over_elgamal(rows, "decrypt_array"),
        "paillier-is-linear": scaling_exponent(paillier["size"], paillier["seconds"]),
        "ciphertext-sizes": (paillier["bytes"] / paillier["size"]).mean()
        / (elgamal["bytes"] / elgamal["size"]).mean(),
    }


def _bfv(rows: pd.DataFrame) -> dict[str, Found | Conditional]:
    encryptions = mean_cpu_seconds(rows, "lattice", variant=PAPERS_RING, operation="encrypt_array")
    full = encryptions[encryptions["size"] > 8192]

    def ring_exponent(operation: str) -> float:
        cases = mean_cpu_seconds(rows, "lattice", scheme="bfv", size=1000, operation=operation)
        return scaling_exponent(cases["number"], cases["seconds"])

    operations = ["encrypt_array", "decrypt_array", "add", "multiply"]
    seconds = pd.Series({operation: bfv_seconds(rows, operation) for operation in operations})
    budgets = first_metric(rows, "noise_budget_bits", PAPERS_RING, "add_chain")
    return {
        "bfv-multiplication": 1e3 * seconds["multiply"],
        "bfv-addition": 1e6 * seconds["add"],
        "bfv-multiplication-noise": bfv_noise_bits(rows),
        "bfv-addition-noise": -budgets.diff().mean(),
        "bfv-multiplication-over-addition": orders(seconds["multiply"] / seconds["add"]),
        "bfv-costliest": ranked(seconds)[-1:],
        "bfv-is-quadratic": ring_exponent("encrypt_array"),
        "bfv-is-linear": ring_exponent("multiply"),
        "bfv-inputs": Conditional(
            *(scaling_exponent(cases["size"], cases["seconds"]) for cases in (encryptions, full))
        ),
    }


def _ckks(rows: pd.DataFrame) -> dict[str, Found]:
    def mean(variant: str, operation: str, column: str = "seconds", scheme: str = "ckks") -> float:
        labels = {"scheme": scheme, "variant": variant, "operation": operation}
        return mean_cpu_seconds(rows, "lattice", **labels)[column].mean()

    fresh, multiplied = (
        first_metric(rows, "levels_left", "levelled", operation)
        for operation in ("encrypt", "multiply")
    )
    variance = {scheme: mean("", "variance", scheme=scheme) for scheme in ("plaintext", "bfv")}
    variance["ckks"] = mean("levelled", "variance")
    bootstrap = mean(_SMALL_RING, "bootstrap")
    return {
        "ckks-bootstrap": bootstrap,
        "ckks-memory": mean(_SMALL_RING, "bootstrap", "peak_memory_mb"),
        "ckks-ciphertext-growth": mean(_LARGE_RING, "encrypt", "bytes")
        / mean(_SMALL_RING, "encrypt", "bytes"),
        "ckks-level": (fresh - multiplied).mean(),
        "ckks-bootstrap-over-addition": orders(bootstrap / mean(_SMALL_RING, "add")),
        "bfv-variance": orders(variance["bfv"] / variance["plaintext"]),
        "slowest-variance": ranked(pd.Series(variance))[-1:],
        "bootstrapped-variance": orders(
            mean("bootstrapped, insecure ring 8192", "variance") / variance["ckks"]
        ),
    }


def lattice_claims(rows: pd.DataFrame) -> list[Claim]:
    ours = _partial(rows) | _bfv(rows) | _ckks(rows)
    return read_claims(Path(__file__).with_suffix(".toml"), ours)
