"""Each study, small, on the real libraries and servers."""

import hashlib
import os
import signal
from pathlib import Path

import pytest

from phe_carbon import benchmark
from phe_carbon.results.reading import metric
from phe_carbon.studies.catalogue import study_cases
from phe_carbon.studies.post_quantum.cases import read_batch


def measure(need, cases, tmp_path):
    rows = benchmark(
        cases,
        tmp_path / "out.csv",
        meters=[],
        progress=False,
        repetitions=1,
        timeout_seconds=120,
        window_seconds=1e-6,
    )
    assert rows.query("status in ['failed', 'timeout']")["detail"].tolist() == []
    absent = rows.query("status == 'unavailable'")["detail"].unique()
    need(f"part of this study ({'; '.join(absent)})", not len(absent))
    return rows


@pytest.mark.parametrize(
    ("study", "wanted"),
    [
        (
            "phe",
            lambda c: (
                c.security == 80
                and not (
                    c.implementation == "lightphe"
                    and c.operation == "decrypt"
                    and "-elgamal" in c.scheme
                )
            ),
        ),
        ("variability", lambda c: c.variant != "4096"),
        ("peers", lambda c: c.operation not in ("keygen", "first_use", "decrypt")),
        ("ablation", bool),
        ("arrays", bool),
        (str(Path(__file__).parents[3] / "benchmarks/kit.py"), bool),
        (str(Path(__file__).parents[3] / "benchmarks/features.py"), bool),
        ("post-quantum", bool),
        ("lattice", bool),
        ("searchable", bool),
        ("fhe-ml", bool),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_case_gives_a_checked_result(need, tmp_path, study, wanted):
    cases = list(filter(wanted, study_cases(study)))
    assert len(measure(need, cases, tmp_path)) == len(cases) > 5


def test_lightphe_rows_record_real_key_sizes(need, tmp_path):
    cases = [
        c
        for c in study_cases("phe")
        if (c.security, c.operation, c.implementation) == (80, "keygen", "lightphe")
    ]
    bits = measure(need, cases, tmp_path).set_index("scheme")["bits"]
    assert bits["elgamal"] <= 512
    assert bits["okamoto-uchiyama"] > 1450


def test_tls_records_the_negotiated_group_on_a_users_folder(need, tmp_path):
    site = tmp_path / 'odd "name;'
    (site / "a b").mkdir(parents=True)
    (site / "a b" / "100% ü?.html").write_text("hello")
    rows = measure(need, study_cases("tls", source=site) + study_cases("tls")[:6], tmp_path)
    assert set(metric(rows, "group")) == {"none", "X25519", "X25519MLKEM768"}


@pytest.fixture
def served(need, tmp_path, monkeypatch):
    """Builds a fixture with a server in this process, and stops the server afterwards."""
    from phe_carbon.bench.environments import launch_settings
    from phe_carbon.errors import UnavailableError

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", launch_settings("servers")[1]["PATH"])
    built = []

    def build(kind, **arguments):
        try:
            built.append(kind(**arguments))
        except UnavailableError as error:
            need(str(error), False)
        return built[-1]

    yield build
    for each in built:
        os.kill(each.server.pid, signal.SIGKILL)
        each.server.wait()


def test_tls_verifies_the_certificate(served):
    import ssl

    import requests

    from phe_carbon.studies.tls.site import Site

    site = served(Site, group="X25519", page_bytes=100)
    site.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with pytest.raises(requests.exceptions.SSLError, match="CERTIFICATE_VERIFY_FAILED"):
        site.fetch(1, keep_alive=False).run()


@pytest.mark.parametrize("encrypted", [True, False])
def test_only_the_plaintext_store_holds_words(need, served, encrypted):
    need("redis")
    from phe_carbon.studies.searchable.store import Store

    store = served(Store, documents=200, encrypted=encrypted)
    before, trial = set(store.client.keys()), store.query(60)
    assert trial.check(trial.run())
    names = store.client.keys()
    held = b"".join(names + store.client.mget(names))
    secrets = [keyword.encode() for keyword in list(store.postings)[:300]] + [
        text[:20] for text in store.documents
    ]
    assert {secret in held for secret in secrets} == {not encrypted}
    assert bool(before - set(names)) == encrypted  # what was read has moved


def test_a_mail_folder(need, tmp_path):
    (tmp_path / "mail").mkdir()
    for number in range(12):
        word = hashlib.sha256(bytes(number)).hexdigest()[:8]
        (tmp_path / "mail" / f"{number}.eml").write_text(
            f"Subject: x\n\nthe budget for {word} is late"
        )
    (tmp_path / "mail" / "old.mbox").write_text(
        "From a\nSubject: y\n\nfirst one\n\nFrom b\nSubject: z\n\nsecond one\n"
    )
    rows = measure(need, study_cases("searchable", source=tmp_path / "mail"), tmp_path)
    assert set(rows["variant"]) == {"14 own documents"}


def test_a_batch_file_runs_in_order(need, write, tmp_path):
    batch = write(
        "EC -pkeyopt ec_paramgen_curve:P-256,3\r\n\r\nNULL,2\r\nNULLNoLoop;4\r\nNULL,2\r\n",
        "batch.txt",
    )
    rows = measure(need, study_cases("post-quantum", source=batch), tmp_path)
    assert rows[["scheme", "loops"]].to_numpy().tolist() == [
        ["P-256", 3],
        ["NULL", 2],
        ["NULLNoLoop", 1],
        ["NULL", 2],
    ]


@pytest.mark.parametrize(
    "line",
    ["RSA -out key.pem,1", "RSA; echo hello,1", "-help,1", "RSA,0", "RSA", "RSA,99999999999"],
)
def test_a_batch_line_is_only_an_algorithm(write, line):
    with pytest.raises(ValueError, match="line 1"):
        read_batch(write(line))


def test_a_missing_library_names_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("PHE_CARBON_ENVS", str(tmp_path))
    case = next(c for c in study_cases("lattice") if c.implementation == "openfhe")
    (row,) = benchmark([case], tmp_path / "out.csv", meters=[], progress=False).itertuples()
    assert row.status == "unavailable"
    assert row.detail.endswith("run: phe-carbon env openfhe")
