"""The main paper's claim of steady and unsteady schemes, against LightPHE rerun here."""

from pathlib import Path

import pandas as pd

from phe_carbon.results.statistics import summarize
from phe_carbon.studies.common.claims import Claim, ranked, read_claims


def variability_claims(rows: pd.DataFrame) -> list[Claim]:
    as_in_the_paper = rows.query(
        "study == 'variability' and implementation == 'lightphe' and order == 'sequential'"
    )
    cv = summarize(as_in_the_paper).groupby("scheme")["cv_percent"].median()
    steadiest = ranked(cv.reindex(["rsa", "ec-elgamal"]))[:1]
    return read_claims(Path(__file__).with_suffix(".toml"), {"steadiest": steadiest})
