"""Every privacy technology over its own unencrypted twin, on one scale."""

import pandas as pd

from phe_carbon.studies.common.analysis import mean_cpu_seconds, over_twin
from phe_carbon.studies.fhe_ml.analysis import inference_overhead, training_overhead
from phe_carbon.studies.fhe_ml.claims import fhe_ml_claims
from phe_carbon.studies.searchable.analysis import store_overhead
from phe_carbon.studies.searchable.claims import searchable_claims
from phe_carbon.studies.tls.analysis import tls_overhead
from phe_carbon.studies.tls.claims import tls_claims


def overhead_ladder(rows: pd.DataFrame) -> pd.DataFrame:
    """`measured` from the tls, searchable, fhe-ml and lattice studies, beside `published`."""
    claims = tls_claims(rows) + searchable_claims(rows) + fhe_ml_claims(rows)
    claim_named = {claim.name: claim for claim in claims}
    dots = mean_cpu_seconds(rows, "lattice", operation="dot_job", size=1000)

    def predicting(implementation: str, model: str = "logistic-regression") -> float | None:
        return inference_overhead(rows, implementation).get(model)

    def dot_product(scheme: str) -> float:
        return over_twin(dots, scheme, "plaintext", "size").mean()

    rungs = {  # our figure, and the claim that has the paper's
        "TLS: connection kept alive": (tls_overhead(rows, "keep_alive"), None),
        "TLS: new connections": (tls_overhead(rows, "new_connection"), "tls"),
        "Searchable encryption": (store_overhead(rows, "query"), "searchable"),
        "AES: store and fetch": (store_overhead(rows, "store_and_fetch"), None),
        "CKKS: linear model": (predicting("seal-ckks"), None),
        "PHE (Paillier): linear model": (predicting("phe-carbon"), None),
        "TFHE: linear model": (predicting("concrete"), "logistic-regression"),
        "TFHE: random forest": (predicting("concrete", "random-forest"), "trees"),
        "TFHE: training": (training_overhead(rows), "training"),
        "BFV: dot product": (dot_product("bfv"), None),
        "PHE (EC ElGamal): dot product": (dot_product("ec-elgamal"), None),
    }
    ladder = {
        rung: {"measured": ours, "published": name and claim_named[name].value}
        for rung, (ours, name) in rungs.items()
    }
    return pd.DataFrame(ladder, dtype=float).T.sort_values("measured").rename_axis("technology")
