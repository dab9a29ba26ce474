"""`phe` at work: with and without vector instructions, on two cores, with files, on each curve."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from phe_carbon.bench.cases import Case
from phe_carbon.studies.arrays.analysis import GMPY2, ONE_CORE, TWO_CORES, VECTORS
from phe_carbon.studies.common.building import OURS, case_maker, fixture, key_arguments

_VARIABLES = {
    GMPY2: {"PHE_BACKEND": "gmpy2", "PHE_THREADS": "1"},
    VECTORS: {"PHE_THREADS": "1"},
    ONE_CORE: {"PHE_THREADS": "1"},
    TWO_CORES: {"PHE_THREADS": "2"},
}
_BACKEND_SIZES = {
    "okamoto-uchiyama": 2000,
    "damgard-jurik": 1000,
    "elgamal": 1000,
    "exponential-elgamal": 1000,
}
_CORE_SIZES = {"paillier": 15_000, "ec-elgamal": 50_000}


def _maker(target: str, arguments: dict[str, Any], variant: str = "") -> Callable[..., Case]:
    label = {"study": "arrays", "implementation": OURS, "security": 128, "repetitions": 5}
    shared = fixture(target, **arguments)
    return case_maker(shared, scheme=arguments["scheme"], variant=variant, **label)


def cases(full: bool) -> Iterator[Case]:
    for sizes, variants in (_BACKEND_SIZES, (GMPY2, VECTORS)), (_CORE_SIZES, (ONE_CORE, TWO_CORES)):
        for scheme, variant in product(sizes, variants):
            arguments = key_arguments(scheme, 128) | {"variables": _VARIABLES[variant]}
            case = _maker("arrays.forced:arrays", arguments, variant)
            for operation in ("encrypt_array", "decrypt_array"):
                yield case(operation, sizes[scheme] if full else 20, budget_factor=2)
    paillier = key_arguments("paillier", 128)
    case = _maker("common.our_arrays:OurArrays", paillier)
    yield from (case(name, 100 if full else 20) for name in ("rerandomize", "save", "load"))
    for size in (10**4, 10**5, 10**6) if full else (500,):
        # A process for each size, so that peak memory is that size's.
        yield _maker("common.our_arrays:LargeArrays", paillier)("payroll", size)
    for curve in ("P-256", "P-384", "Ed25519", "K-283") if full else ("P-256",):
        arguments = {"scheme": "ec-elgamal", "curve": curve, "warm_uses": 1000}
        yield from map(
            _maker("common.ours:Ours", arguments, curve), ("encrypt", "operation", "decrypt")
        )
