"""Which coefficients suit the processor that was timed, by its name."""

import re
from functools import cache

from carbon_model.reference import reference_table

DEFAULT_MICROARCHITECTURE = "Ice Lake"
_NEWEST_AMD = "EPYC 4th"


@cache
def microarchitecture_of(cpu: str) -> tuple[str, bool]:
    """The coefficients to use, and whether they are this processor's own or only stand in."""
    for name, row in reference_table("microarchitectures").items():
        if re.search(row["cpu_name_pattern"], cpu, re.IGNORECASE):
            return name, True
    return _NEWEST_AMD if re.search("AMD|EPYC", cpu) else DEFAULT_MICROARCHITECTURE, False
