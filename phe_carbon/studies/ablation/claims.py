"""The main paper's claim that the language does not decide the ranking, against the ablation."""

from pathlib import Path

import pandas as pd

from phe_carbon.studies.ablation.analysis import stage_seconds
from phe_carbon.studies.ablation.stages import GMP, TRUE_SIZES
from phe_carbon.studies.common.claims import Claim, rank_agreement, read_claims


def ablation_claims(rows: pd.DataFrame) -> list[Claim]:
    seconds = stage_seconds(rows)
    python, native = (seconds[stage].unstack("operation") for stage in (TRUE_SIZES, GMP))
    ours = {"ranking-is-preserved": rank_agreement(python, native)}
    return read_claims(Path(__file__).with_suffix(".toml"), ours)
