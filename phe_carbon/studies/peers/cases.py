"""`phe` beside the other libraries at 128 bits, each in its own environment."""

from collections.abc import Iterator

from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import (
    OURS,
    PAPER_SCHEMES,
    case_maker,
    fixture,
    key_arguments,
)

_LIBRARIES = {
    OURS: ("common.our_arrays:OurArrays", PAPER_SCHEMES),
    "heu": ("peers.adapters:Heu", ("paillier", "ec-elgamal")),
    "python-paillier": ("peers.adapters:PythonPaillier", ("paillier",)),
    "pypaillier": ("peers.adapters:PyPaillier", ("paillier",)),
    "lightphe": ("common.light_phe:LightPhe", PAPER_SCHEMES),
}
# More than a full run makes, so that no power is precomputed while an operation is timed.
_WARM_USES = 200_000
# Enough for 30 keys from the slowest library, under a budget of seconds.
_KEYGEN_BUDGET_FACTOR = 150


def cases(full: bool) -> Iterator[Case]:
    size, packed_size = (1000, 100_000) if full else (50, 200)
    for scheme in PAPER_SCHEMES if full else ("paillier", "ec-elgamal"):
        for name, (target, schemes) in _LIBRARIES.items():
            if scheme not in schemes:
                continue
            arguments = key_arguments(scheme, 128)
            if name == OURS and full:
                arguments["warm_uses"] = _WARM_USES
            library = fixture(target, None if name == OURS else name, **arguments)
            case = case_maker(
                library, study="peers", implementation=name, scheme=scheme, security=128
            )
            yield from map(case, ("encrypt", "decrypt"))
            if scheme not in ("paillier", "ec-elgamal"):
                continue
            yield from map(case, ("operation", "first_use"))
            yield case("keygen", budget_factor=_KEYGEN_BUDGET_FACTOR if full else 1)
            if name == OURS:
                yield case("tables")
            if name == "lightphe":  # its arrays are loops over the calls above
                continue
            if name != "python-paillier":  # likewise
                yield case("encrypt_array", size)
            yield case("decrypt_array", size)
            if scheme == "paillier":
                yield case("dot", size)
                if name in (OURS, "heu"):
                    yield case("packed_sum", packed_size, patience=4)
