"""What encrypted inference and training cost over plaintext."""

import pandas as pd

from phe_carbon.results.comparisons import geometric_mean
from phe_carbon.studies.common.analysis import mean_cpu_seconds, over_twin


def one_prediction(rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's Figure 1: each model's mean for one sample of 30 features."""
    return mean_cpu_seconds(rows, "fhe-ml", operation="predict", variant="30 features", size=1)


def inference_overhead(
    rows: pd.DataFrame, implementation: str = "concrete", twin: str = "scikit-learn"
) -> pd.Series:
    """For `one_prediction`, by model."""
    return over_twin(one_prediction(rows), implementation, twin, "scheme", "implementation")


def training_overhead(rows: pd.DataFrame) -> float:
    """Concrete ML over scikit-learn: the geometric mean over the data sets."""
    means = mean_cpu_seconds(rows, "fhe-ml", operation="train")
    return geometric_mean(
        over_twin(means, "concrete", "scikit-learn", ["variant", "size"], "implementation")
    )
