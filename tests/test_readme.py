"""Each of the README's findings, recomputed from the committed runs."""

import math
import re
from pathlib import Path

import pytest

from phe_carbon.results.comparisons import geometric_mean, speedups
from phe_carbon.results.sources import committed_run
from phe_carbon.studies.common.analysis import mean_cpu_seconds
from phe_carbon.studies.common.library import PLAINTEXT_BITS
from phe_carbon.studies.lattice.analysis import bfv_crossovers, same_jobs
from phe_carbon.studies.main_paper.claims import main_paper_claims
from phe_carbon.studies.main_paper.emissions import cells_within_rounding
from phe_carbon.studies.main_paper.key_reuse import curve_percent_of_rsa, mathematics_percent
from phe_carbon.studies.main_paper.timings import published_series, three_series

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
FINDINGS = README.partition("## Findings")[2].partition("\n## ")[0]


def the_papers_arithmetic():
    agree = cells_within_rounding()
    assert agree.all(axis=None)
    yield f"All {agree.size} cells"


def against_lightphe():
    rows = committed_run("phe")
    assert mathematics_percent(three_series(rows), 10_000).max() < 50
    yield "Most of its carbon is implementation"
    ratios = speedups(rows).query("security == 128").groupby("operation")["ratio"]
    assert ratios.count()[["encrypt", "decrypt"]].tolist() == [8, 8]
    mean = ratios.agg(geometric_mean)
    yield (
        f"Over its eight schemes, `phe` encrypts {mean['encrypt']:.0f} times and decrypts "
        f"{mean['decrypt']:.0f} times as fast"
    )


def curves_against_rsa():
    (claim,) = (each for each in main_paper_claims() if "Table 19's inputs" in each.text)
    yield f"Elliptic curves cost {claim.recomputed:.1f}% of RSA"
    percent = curve_percent_of_rsa(published_series(), 1).item()
    measured = curve_percent_of_rsa(three_series(committed_run("phe")), 1)
    yield f"`phe` gives {measured['phe-carbon (measured)']:.1f}%"
    yield f"own {PLAINTEXT_BITS}-bit timings it is {percent:.0f}%"


def against_the_peers():
    ratios = speedups(committed_run("peers"))
    quickest = ratios.query("scheme == 'paillier'").groupby("operation")["ratio"].min()
    yield f"encrypts {quickest['encrypt']:.1f} times as fast as the quickest other library"
    least = math.floor(10 * quickest[["decrypt", "operation"]].min()) / 10
    yield f"decrypts and adds {least} times as fast or more"
    arrays = quickest[["dot", "decrypt_array", "packed_sum"]]
    yield f"packed sums are about {arrays.min():.0f} to {arrays.max():.0f} times as fast"
    heu = ratios.query("scheme == 'ec-elgamal' and implementation == 'heu'")
    lead = 1 / heu.query("operation not in ['keygen', 'first_use']")["ratio"]
    yield f"HEU is {lead.min():.1f} to {lead.max():.1f} times as fast as `phe`"


def bfv_against_phe():
    rows = committed_run("lattice")
    sizes = bfv_crossovers(same_jobs(rows)).loc["sum"].drop("bytes")
    assert (sizes <= 3000).all(axis=None)  # against every scheme, even with a new key for each sum
    assert (sizes > 1).any(axis=None)
    yield "BFV beats PHE** on carbon for all but small sums"
    keys = mean_cpu_seconds(rows, "lattice", operation="keygen").set_index("scheme")
    assert keys.loc["bfv", "bytes"] > 1000 * keys.loc["paillier", "bits"] / 8
    yield "far larger keys"


CHECKS = (
    the_papers_arithmetic,
    against_lightphe,
    curves_against_rsa,
    against_the_peers,
    bfv_against_phe,
)


@pytest.fixture(scope="module")
def phrases():
    return [phrase for check in CHECKS for phrase in check()]


def test_the_findings_say_what_the_runs_do(phrases):
    assert [phrase for phrase in phrases if phrase not in FINDINGS] == []


def test_no_figure_in_the_findings_goes_unchecked(phrases):
    rest = re.sub("|".join([*map(re.escape, phrases), r"\]\(.*?\)"]), "", FINDINGS)
    assert re.findall(r".{0,30}\d+.{0,30}", rest) == []
