"""Arrays on a chosen back end, or a chosen number of threads."""

import os
from importlib import import_module
from typing import Any


def arrays(variables: dict[str, str], **arguments: Any) -> Any:
    os.environ.update(variables)  # before `phe` is imported, in a worker that has no other fixture
    return import_module("phe_carbon.studies.common.our_arrays").LargeArrays(**arguments)
