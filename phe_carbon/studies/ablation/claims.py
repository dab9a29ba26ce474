"""The main paper's claim that the language does not decide the ranking, against the ablation."""

import math
from pathlib import Path

import pandas as pd

from phe_carbon.studies.ablation.analysis import stage_seconds
from phe_carbon.studies.ablation.stages import GMP, LIGHTPHE, TRUE_SIZES
from phe_carbon.studies.common.analysis import mean_cpu_seconds
from phe_carbon.studies.common.claims import Claim, rank_agreement, read_claims


def ablation_claims(rows: pd.DataFrame) -> list[Claim]:
    agreement = math.nan
    if not mean_cpu_seconds(rows, "ablation", implementation=LIGHTPHE).empty:
        seconds = stage_seconds(rows)
        python, native = (seconds[stage].unstack("operation") for stage in (TRUE_SIZES, GMP))
        agreement = rank_agreement(python, native)
    return read_claims(Path(__file__).with_suffix(".toml"), {"ranking-is-preserved": agreement})
