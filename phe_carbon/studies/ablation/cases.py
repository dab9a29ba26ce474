"""Each of the paper's schemes, from LightPHE as it is to `phe`'s arrays."""

from collections.abc import Iterator
from itertools import product

from phe_carbon.bench.cases import Case
from phe_carbon.studies.ablation.stages import COLD, OPERATIONS, STAGES, VECTORS, changes
from phe_carbon.studies.common.building import PAPER_SCHEMES, case_maker, fixture, key_arguments

_VECTOR_SIZE = 5000
_SHORTER_VECTORS = {"rsa": 500}  # each decryption takes two long powers


def cases(full: bool) -> Iterator[Case]:
    security = 128 if full else 80
    for scheme in PAPER_SCHEMES:
        arguments = key_arguments(scheme, security)
        ladder = fixture("ablation.ladder:Ladder", extra="lightphe", **arguments)
        case = case_maker(ladder, study="ablation", scheme=scheme, security=security, repetitions=9)
        size = _SHORTER_VECTORS.get(scheme, _VECTOR_SIZE) if full else 50
        for stage, operation in product((*STAGES, COLD), OPERATIONS):
            label, options = {"implementation": stage}, {"operation": operation}
            if stage == VECTORS:
                yield case(operation, size, set_up="vector", options=options, **label)
            elif changes(stage, scheme, operation):
                options["stage"] = stage
                yield case(operation, set_up="one_value", options=options, **label)
