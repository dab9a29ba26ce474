"""`phe` at work: array operations, files, each curve form, a payroll, and two cores."""

from collections.abc import Iterator

from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import OURS, case_maker, fixture, key_arguments

_OPERATIONS = (
    "encrypt_array",
    "decrypt_array",
    "combine_arrays",
    "scale",
    "sum",
    "rerandomize",
    "save",
    "load",
)
_PARALLEL_SIZES = {"paillier": 30_000, "ec-elgamal": 300_000}


def cases(full: bool) -> Iterator[Case]:
    label = {"study": "arrays", "implementation": OURS, "security": 128}
    for scheme in ("paillier", "okamoto-uchiyama", "ec-elgamal"):
        arrays = fixture("common.our_arrays:OurArrays", **key_arguments(scheme, 128))
        case = case_maker(arrays, scheme=scheme, repetitions=3, **label)
        yield from (case(operation, 1000 if full else 20) for operation in _OPERATIONS)
        if scheme == "paillier":
            for size in (10**4, 10**5, 10**6) if full else (500,):
                # A process for each size, so that peak memory is that size's.
                own = fixture("common.our_arrays:OurArrays", **key_arguments(scheme, 128))
                yield case_maker(own, scheme=scheme, repetitions=3, **label)("payroll", size)
        for workers in (1, 2) if scheme in _PARALLEL_SIZES else ():
            size, options = _PARALLEL_SIZES[scheme] if full else 100, {"workers": workers}
            variant = ("one core", "two cores")[workers - 1]
            for operation in ("parallel_encrypt", "parallel_decrypt"):
                yield case(operation, size, options=options, variant=variant, budget_factor=20)
    for curve in ("P-256", "P-384", "Ed25519", "K-283") if full else ("P-256",):
        ours = fixture("common.ours:Ours", scheme="ec-elgamal", curve=curve)
        case = case_maker(ours, scheme="ec-elgamal", variant=curve, repetitions=5, **label)
        yield from map(case, ("encrypt", "operation", "decrypt"))
