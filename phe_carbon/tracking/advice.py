"""A bill's counts as a workload, and what the advisor makes of it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from phe import SCHEMES
from phe.math.strength import LOWEST_SAFE_SECURITY, MODULUS_BITS
from phe_carbon.advisor.ranking import PACKED_SUFFIX, advise
from phe_carbon.advisor.workload import Workload
from phe_carbon.results.intervals import TOO_CLOSE
from phe_carbon.tracking.ledger import Line
from phe_carbon.views.tables import number
from phe_carbon.views.theme import display_name

_ELEMENTWISE = ("operation", "scale", "dot")
_MAX_VALUE_BITS = 4096
_DEFAULT_SECURITY = 128


def workload_of(lines: Sequence[Line]) -> Workload:
    def total(field: str, *operations: str) -> int:
        return sum(getattr(line, field) for line in lines if line.operation in operations)

    needs = {SCHEMES[line.scheme].operation.name.lower() for line in lines} or {"addition"}
    if len(needs) > 1:
        raise ValueError(
            f"this job needs {' and '.join(sorted(needs))}, but a workload describes one kind of "
            "arithmetic; track each scheme's part on its own"
        )
    widths = [line.value_bits for line in lines if line.value_bits] or [1]
    declared = [line.value_bits for line in lines if line.operation == "encrypt"]
    sums, elementwise = total("calls", "sum"), total("values", *_ELEMENTWISE)
    job = Workload(
        keys=total("values", "keygen"),
        encryptions=total("values", "encrypt"),
        operations=elementwise + max(0, total("values", "sum") - sums),
        decryptions=total("values", "decrypt"),
        need=(need := needs.pop()),
        value_bits=min(max(1, max(declared, default=min(widths))), _MAX_VALUE_BITS),
        batched=need == "addition" and not elementwise and 0 < total("calls", "encrypt") <= sums,
    )
    # Plain factors widen a result too, and a scheme is only an alternative if that still fits.
    shortfall_bits = max(0, max(widths) - math.ceil(job.result_bits))
    return replace(job, value_bits=min(job.value_bits + shortfall_bits, _MAX_VALUE_BITS))


def advice_on(lines: Sequence[Line], place: str | float) -> str:
    """Both sides of its comparison are predicted, so this run's own time plays no part."""
    schemes = {line.scheme for line in lines}
    if not schemes:
        return "No call to phe was seen, so there is no scheme to compare."
    if len(schemes) > 1:
        return "This job uses several schemes. To compare each with the others, track it alone."
    (scheme,), job = schemes, workload_of(lines)
    if SCHEMES[scheme].levels > 1:
        return f"Only {display_name(scheme)} both adds and multiplies, so it is not compared."
    if not job.encryptions:
        return "Nothing was encrypted here. To compare schemes, track the whole job."
    packed = any(line.packed for line in lines)
    own, security = scheme + PACKED_SUFFIX * packed, min(line.security for line in lines)
    weak = security < LOWEST_SAFE_SECURITY
    level = _DEFAULT_SECURITY if weak else max(n for n in MODULUS_BITS if n <= security)
    table = advise(job, str(place), level)
    safe = table[table["objection"] == ""]
    setting = f"for {job.value_bits}-bit values at {level}-bit security"
    if safe.empty:
        return f"The advisor has timed no safe scheme {setting}."
    best, predicted = safe.index[0], "predicted from the kit's committed timings, not this run's"
    choice = f"cheapest safe choice {setting} is {display_name(best)}"
    if packed and not (weak or job.batched):
        return (
            "This job packs its values, which the advisor can compare only for plain sums. Without "
            f"packing, and perhaps at a higher cost, the {choice} ({predicted})."
        )
    if weak or own not in safe.index:
        reason = f"its key gives {security} bits of security" if weak else table["objection"][own]
        return f"The {choice} ({predicted}). It is not compared with this job's scheme: {reason}."
    if best == own:
        return f"The {choice}, which this job uses ({predicted})."
    percent = number(100 * safe["grams"][best] / safe["grams"][own])
    tie = f", which is {TOO_CLOSE}" * (safe["verdict"][own] == TOO_CLOSE)
    against = f"at {percent}% of the carbon of {display_name(own)}{tie}"
    return f"The {choice}, {against} (both {predicted})."
