"""The companions' analysis, on results small enough to work by hand."""

import math

import pandas as pd
import pytest

from phe_carbon.studies.common.analysis import mean_cpu_seconds
from phe_carbon.studies.fhe_ml.analysis import inference_overhead, training_overhead
from phe_carbon.studies.lattice import analysis as lattice
from phe_carbon.studies.post_quantum import analysis as post_quantum
from phe_carbon.studies.searchable.analysis import store_overhead, store_ratios
from phe_carbon.studies.tls.analysis import https_over_http, tls_overhead


def test_means_are_of_one_studys_timed_cases(made_up):
    rows = made_up(
        "study variant size", ("a", "30 features", 4, 6, 10), ("a", "", 4, None), ("b", "", 4, 1)
    )
    means = mean_cpu_seconds(rows, "a")
    assert means[["seconds", "each", "number"]].to_numpy().tolist() == [[8, 2, 30]]
    assert mean_cpu_seconds(rows, "a", size=5).empty


def test_rsa_2048_under_both_baselines():
    # The paper's 10,000 keys took 11,116.8 J in 2,565.3 s, and its Pi idles at 3.709 W.
    baseline = (9504 + 9320.4 + 9309.6 + 9381.6 + 9370.8 + 9324) / 6 / 500
    assert post_quantum.published_keys().loc["RSA-2048"].to_dict() == pytest.approx(
        {
            "level": 3,
            "seconds": 256.53,
            "gross": 1111.68,
            "published": 1093.08,
            "gross less published": 18.6,
            "the paper's way": 1111.68 - baseline,
            "above idle": 1111.68 - 3.709 * 256.53,
        }
    )


@pytest.fixture
def keys(made_up):
    return made_up(
        "scheme variant operation",
        ("RSA-2048", "in-process", "keygen", 30, 50),
        ("RSA-2048", "process", "keygen", 48),
        ("RSA-2048", "in-process", "sign", 1),
        ("ML-KEM-512", "in-process", "keygen", 2),
        ("ML-KEM-512", "process", "keygen", 8),
        study="post-quantum",
        joules=7,
        energy_source="rapl-package",
    )


def test_a_key_as_a_call_and_as_a_process(keys):
    seconds = post_quantum.keygen_seconds(keys)
    assert post_quantum.rsa_over_ml_kem(seconds).to_dict() == {"in-process": 20, "process": 6}
    assert post_quantum.key_share_of_process(seconds)["ML-KEM-512"] == 0.25


def test_joules_are_all_measured_or_all_modelled_anew(keys):
    joules, kind = post_quantum.keygen_joules(keys, 3)
    assert (joules.loc["RSA-2048"].tolist(), kind) == ([7, 7], "measured")
    keys.loc[0, "energy_source"] = "modelled: coarse clock"
    joules, kind = post_quantum.keygen_joules(keys, 3)
    assert (joules.loc["RSA-2048"].tolist(), kind) == ([120, 144], "modelled at 3 W")


@pytest.mark.parametrize(
    ("source", "joules"), [("rapl: below resolution", math.nan), ("log-system", 70), ("", 7)]
)
def test_joules_are_measured_only_if_one_meter_saw_every_key(keys, source, joules):
    keys = keys.astype({"joules": float})
    keys.loc[keys["scheme"] == "ML-KEM-512", ["energy_source", "joules"]] = source, joules
    table, kind = post_quantum.keygen_joules(keys, 3)
    assert (table.loc["ML-KEM-512"].tolist(), kind) == ([6, 24], "modelled at 3 W")


def test_paillier_over_elgamal_at_the_largest_shared_size(made_up):
    rows = made_up(
        "scheme size",
        *[("paillier", 1000, 70), ("paillier", 100, 12), ("paillier", 10, 5)],
        *[("elgamal", 100, 4), ("elgamal", 10, 1)],
        study="lattice",
        operation="encrypt_array",
    )
    assert lattice.paillier_over_elgamal(rows, "encrypt_array") == pytest.approx(3)


def test_bfv_in_the_papers_ring(made_up):
    rows = made_up(
        "variant operation metrics",
        ("ring 4096", "multiply_chain", '{"noise_budget_bits": [50, 10]}', 1),
        ("ring 8192", "multiply_chain", '{"noise_budget_bits": [150, 122, 90]}', 1),
        ("ring 4096", "add", "", 1),
        ("ring 8192", "add", "", 2, 4),
        study="lattice",
        size=1000,
    )
    assert (lattice.bfv_noise_bits(rows), lattice.bfv_seconds(rows, "add")) == (28, 3)
    longer = rows.assign(size=100_000, cpu_seconds=50)
    assert lattice.bfv_seconds(pd.concat([rows, longer]), "add") == 3


def test_where_bfv_overtakes(made_up):
    rows = made_up(
        "scheme variant operation size bytes",
        *[("bfv", "", "sum_job", size, 900, 10) for size in (1, 100)],
        *[("paillier", "packed", "sum_job", size, 30 * size, size) for size in (1, 100)],
        *[(scheme, "", "sum_job", 1, 1, 1) for scheme in ("plaintext", "ckks")],
        ("bfv", "", "keygen", 1, 1, 92),
        ("paillier", "", "keygen", 1, 1, 8),
        study="lattice",
    )
    crossovers = lattice.bfv_crossovers(lattice.same_jobs(rows)).loc["sum"]
    assert crossovers.columns.tolist() == ["paillier-packed"]
    # With keys, BFV's 102 s lies this far between Paillier's 9 s and 108 s, on log axes.
    with_key = round(100 ** (math.log(102 / 9) / math.log(108 / 9)))
    assert crossovers["paillier-packed"].to_dict() == {
        "carbon, reused key": 10,
        "carbon, new key": with_key,
        "bytes": 30,
    }


def test_https_over_http(made_up):
    rows = made_up(
        "scheme variant operation",
        *[("http", site, "keep_alive", 2) for site in ("10 kB", "2 kB")],
        ("https-x25519", "10 kB", "keep_alive", 4),
        ("https-x25519", "2 kB", "keep_alive", 16),
        ("https-x25519mlkem768", "2 kB", "keep_alive", 20),
        ("http", "2 kB", "new_connection", 3),
        ("https-x25519", "2 kB", "new_connection", 15),
        study="tls",
    )
    assert tls_overhead(rows, "keep_alive") == pytest.approx(4)
    assert tls_overhead(rows, "new_connection") == pytest.approx(5)
    assert https_over_http(rows).loc["keep_alive", "2 kB"].tolist() == [8, 10]
    sites = https_over_http(rows[rows["scheme"] != "https-x25519mlkem768"]).loc["keep_alive"]
    assert sites.index.tolist() == ["2 kB", "10 kB"]


def test_the_encrypted_store(made_up):
    rows = made_up(
        "scheme variant",
        *[("encrypted", "2000 documents", 18), ("encrypted", "1000 documents", 4)],
        *[("plaintext", f"{count} documents", 2) for count in (1000, 2000, 3000)],
        study="searchable",
        operation="query",
    )
    assert list(store_ratios(rows, "query").items()) == [(1000, 2), (2000, 9)]
    assert store_overhead(rows, "query") == pytest.approx(18**0.5)


def test_encrypted_learning(made_up):
    rows = made_up(
        "implementation operation variant size",
        ("concrete", "predict", "30 features", 1, 60),
        ("concrete", "predict", "30 features", 10, 1),
        ("concrete", "predict", "10 features", 1, 1),
        ("concrete-clear", "predict", "30 features", 1, 3),
        ("scikit-learn", "predict", "30 features", 1, 2),
        *[("concrete", "train", "30 features", size, 32) for size in (10, 100)],
        *[("scikit-learn", "train", "30 features", 10, 1)],
        *[("scikit-learn", "train", "30 features", 100, 4)],
        study="fhe-ml",
        scheme="tree",
    )
    assert inference_overhead(rows).to_dict() == {"tree": 30}
    assert inference_overhead(rows, twin="concrete-clear").to_dict() == {"tree": 20}
    assert training_overhead(rows) == pytest.approx(16)
