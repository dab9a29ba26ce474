"""One selection, a 0 or a 1, encrypted with its proof and verified: `phe` beside ElectionGuard."""

from collections.abc import Iterator

from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import OURS, case_maker, fixture

STUDY = "verifiable"
PEER = "electionguard"
# How many selections make "many". ElectionGuard keeps nothing from one to the next, so few will do.
_MANY = {
    (OURS, "ec-elgamal"): 5000,
    (OURS, "exponential-elgamal"): 1000,
    (OURS, "paillier"): 200,
    (PEER, "exponential-elgamal"): 40,
}


def cases(full: bool) -> Iterator[Case]:
    for (name, scheme), many in _MANY.items():
        library = (
            fixture("verifiable.ours:Selections", scheme=scheme)
            if name == OURS
            else fixture("verifiable.election_guard:Selections", PEER)
        )
        case = case_maker(
            library,
            study=STUDY,
            implementation=name,
            scheme=scheme,
            security=128,
            repetitions=6 if full else 2,
            patience=3,
        )
        for size in (1, many if full else many // 5):
            yield from (case(operation, size) for operation in ("prove", "verify"))
