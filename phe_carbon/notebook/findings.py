"""The project's findings in words, from the committed runs: for the README and the front page.

Each is worded from its numbers, so that it stays true when a new run turns a ratio round.
"""

from typing import NamedTuple

import pandas as pd

from phe_carbon.results.sources import committed_run
from phe_carbon.studies.ablation.analysis import USES, gmp_gain, lightphe_speedups
from phe_carbon.studies.ablation.stages import COLD, WARM
from phe_carbon.studies.lattice.analysis import bfv_crossovers, same_jobs
from phe_carbon.studies.main_paper.emissions import cells_within_rounding
from phe_carbon.studies.main_paper.key_reuse import MESSAGE_COUNTS, curve_percent_of_rsa
from phe_carbon.studies.main_paper.timings import OURS, PUBLISHED, three_series
from phe_carbon.studies.peers.analysis import against_fastest
from phe_carbon.views.theme import display_name

_PAPERS_PERCENT = 1.6


class Finding(NamedTuple):
    headline: str
    sentence: str
    label: str  # published, measured or modelled
    notebook: str
    figure: str  # its name in that notebook


def findings() -> list[Finding]:
    fastest = against_fastest(committed_run("peers"))
    return [
        papers_arithmetic(cells_within_rounding()),
        curves_against_rsa(three_series(committed_run("phe"))),
        against_lightphe(committed_run("ablation")),
        against_the_peers(fastest[fastest["scheme"] != "bfv"]),
        bfv_against_phe(committed_run("lattice"), fastest[fastest["scheme"] == "bfv"]),
    ]


def rounded(value: float) -> str:
    """Two significant digits, which is all that a ratio of times here can bear."""
    return f"{float(f'{value:.2g}'):,.12g}"


def _pace(ratio: float) -> str:
    """Of something that is `ratio` times as fast as another."""
    return f"{rounded(max(ratio, 1 / ratio))} times as {'fast' if ratio >= 1 else 'slow'}"


def papers_arithmetic(agree: pd.DataFrame) -> Finding:
    whole = agree.all(axis=None)
    return Finding(
        f"The paper's emission tables {'recompute' if whole else 'do not all recompute'}.",
        f"{'All' if whole else f'{agree.sum().sum()} of the'} {agree.size} cells of its Tables 16 "
        "and 17 follow from its own times and formulas, to the printed digit.",
        "published",
        "06-emissions",
        "emissions",
    )


def curves_against_rsa(series: pd.DataFrame) -> Finding:
    percent = pd.DataFrame({n: curve_percent_of_rsa(series, n) for n in MESSAGE_COUNTS})
    ours = percent.loc[OURS]
    near = _PAPERS_PERCENT / 2 <= ours[1] <= 2 * _PAPERS_PERCENT
    return Finding(
        f"The paper's headline, that an elliptic curve costs {_PAPERS_PERCENT}% of RSA, "
        f"{'holds within' if near else 'is off by more than'} a factor of two in phe.",
        f"A new key and one 18-bit message cost {rounded(ours[1])}% of RSA's time. Modelled from "
        f"the same times, {ours.index[-1]:,} messages to a key give {rounded(ours.iloc[-1])}%, "
        f"and the worst count between gives {rounded(ours.max())}%. The paper's own 18-bit times "
        f"give {rounded(percent.loc[PUBLISHED, 1])}%, because its library, LightPHE, decrypts on "
        "a curve by trying every value in turn.",
        "measured",
        "08-security-normalized",
        "key-reuse",
    )


def against_lightphe(rows: pd.DataFrame) -> Finding:
    ratios = lightphe_speedups(rows)

    def both(stage: str) -> str:
        return " and ".join(
            f"{operation}s {_pace(row['median'])} ({rounded(row['min'])} to {rounded(row['max'])})"
            for operation, row in ratios.loc[USES[stage]].iterrows()
        )

    least = ratios.loc[[USES[COLD], USES[WARM]], "median"].min()
    return Finding(
        "Most of the cost is implementation: the paper is right to call its times an upper bound."
        if least > 2
        else "The implementation does not always decide the cost.",
        f"Against LightPHE, on a key's first use, phe {both(COLD)}. With precomputed powers it "
        f"{both(WARM)}. These are the median and range of {ratios['schemes'].min()} schemes. GMP's "
        f"integers alone make LightPHE {_pace(gmp_gain(rows))}; part of the rest comes from "
        "shorter exponents, which add a security assumption.",
        "measured",
        "03-timing",
        "waterfall",
    )


def against_the_peers(fastest: pd.DataFrame) -> Finding:
    losses = fastest[fastest["verdict"] == "faster"]
    wins = (fastest["verdict"] == "slower").sum()
    paillier = fastest.query("scheme == 'paillier' and security == 128").set_index("operation")
    ratio = paillier["ratio"].map(_pace)
    sentences = [
        f"With each peer run as its expert would, phe is {_pace(fastest['ratio'].median())} in the "
        f"median comparison; {len(fastest) - wins - len(losses)} are too close to call."
    ]
    if {"encrypt_array", "packed_sum", "decrypt_array", "decrypt_joined"} <= set(ratio.index):
        sentences.append(
            f"On Paillier arrays it encrypts {ratio['encrypt_array']}, sums packed values "
            f"{ratio['packed_sum']} and decrypts {ratio['decrypt_array']} "
            f"({ratio['decrypt_joined']} if the peer's user joins ciphertexts by hand)."
        )
    worst = losses.sort_values("ratio").drop_duplicates(["scheme", "security"]).head(3)
    if len(worst):
        listed = "; ".join(
            f"{display_name(row.scheme)} against {row.peer}, {_pace(row.ratio)} ({row.work})"
            for row in worst.itertuples()
        )
        sentences.append(f"Its worst losses, by scheme: {listed}.")
    if ((worst["scheme"] == "okamoto-uchiyama") & (worst["peer"] == "HEU")).any():
        sentences.append(
            "HEU's Okamoto–Uchiyama owes much to far shorter noise and a small subgroup, which "
            "add security assumptions."
        )
    return Finding(
        f"Against the fastest other library, phe wins {wins} of {len(fastest)} comparisons and "
        f"loses {len(losses)}.",
        " ".join(sentences),
        "measured",
        "03-timing",
        "peers",
    )


def bfv_against_phe(lattice: pd.DataFrame, full_slots: pd.DataFrame) -> Finding:
    sizes = bfv_crossovers(same_jobs(lattice)).loc["sum"].loc["carbon, new key"]
    overtakes = sizes.notna().all()
    start = f"from about {rounded(sizes.max())} values" if overtakes else "at no timed size"
    return Finding(
        "When one party holds many values, BFV, a lattice scheme, sums them for less carbon."
        if overtakes
        else "BFV, a lattice scheme, does not always sum for less carbon.",
        f"With a new key for the job it overtakes both Paillier and the curve {start}, at the "
        "price of far larger keys. With its slots full and its key made, it was measured "
        f"{_pace(1 / full_slots['ratio'].item())} as packed Paillier on a long sum.",
        "modelled",
        "14-lattice",
        "carbon-by-size",
    )
