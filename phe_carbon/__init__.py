"""The kit that joins `phe` and `carbon_model`: benchmarks, meters, studies, figures, notebooks."""

import sys
from typing import Any

import lazy_loader

import phe

if not hasattr(phe, "generate_key"):
    raise ImportError(
        "python-paillier, which is also imported as `phe`, has replaced part of phe-carbon. "
        "Run `pip uninstall -y phe`, then install phe-carbon again with `pip install "
        "--force-reinstall --no-deps` and the same folder, wheel or URL as before. "
        "Keep python-paillier in an environment of its own."
    )

# The names are in __init__.pyi. They load on first use, so that the command starts without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def load_ipython_extension(shell: Any) -> None:
    """Adds `%%carbon`. Importing the kit in a notebook does that too."""
    from phe_carbon.tracking.magic import register

    register(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
