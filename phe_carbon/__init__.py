"""The kit that joins `phe` and `carbon_model`: benchmarks, meters, studies, figures, notebooks."""

from importlib import import_module
from typing import Any

import phe

if not hasattr(phe, "generate_key"):
    raise ImportError(
        "python-paillier, which is also imported as `phe`, has replaced part of phe-carbon. "
        "Run `pip uninstall -y phe`, then install phe-carbon again with `pip install "
        "--force-reinstall --no-deps` and the same folder, wheel or URL as before. "
        "Keep python-paillier in an environment of its own."
    )

# Imported on first use, so that the command starts without pandas.
_HOMES = {
    "Case": "bench.cases",
    "Trial": "bench.trial",
    "Workload": "advisor.workload",
    "advise": "advisor.ranking",
    "benchmark": "studies.measuring",
    "estimate": "advisor.estimating",
    "join_power_log": "meters.join",
    "read_power_log": "meters.power_log",
    "read_results": "results.reading",
    "summarize": "results.statistics",
    "timing_chart": "views.timing",
    "to_latex": "views.tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'phe_carbon' has no attribute {name!r}")
    return getattr(import_module(f"phe_carbon.{_HOMES[name]}"), name)
