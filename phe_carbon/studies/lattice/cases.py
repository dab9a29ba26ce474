"""Kupcova et al. (2025): PHE against BFV and CKKS, and the same jobs under every scheme."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from phe_carbon.bench.cases import Case, Fixture
from phe_carbon.studies.common.building import OURS, case_maker, fixture, key_arguments


def _maker(shared: Fixture, implementation: str, scheme: str, **label: Any) -> Callable[..., Case]:
    label = {"security": 128, "repetitions": 10} | label
    return case_maker(
        shared, study="lattice", implementation=implementation, scheme=scheme, **label
    )


def _ours(scheme: str) -> Callable[..., Case]:
    return _maker(
        fixture("common.our_arrays:OurArrays", **key_arguments(scheme, 128)), OURS, scheme
    )


def cases(full: bool) -> Iterator[Case]:
    for scheme, size in product(("paillier", "elgamal"), (100, 1000, 10_000) if full else (100,)):
        case = _ours(scheme)  # a process for each size, so that peak memory is that size's
        for operation in ("encrypt_array", "decrypt_array", "combine_arrays"):
            yield case(operation, size, repetitions=3)
    yield from _bfv(full)
    yield from _ckks(full)
    yield from _jobs(full)


def _bfv(full: bool) -> Iterator[Case]:
    for ring in (4096, 8192, 16384):
        case = _maker(
            fixture("common.seal:Bfv", extra="lattice", ring=ring),
            "seal",
            "bfv",
            variant=f"ring {ring}",
        )
        for size in (100, 1000, 10_000, 100_000) if full else (1000,):
            yield from (case(operation, size) for operation in ("encrypt_array", "decrypt_array"))
        for kind in ("add", "multiply"):
            yield case(kind, 1000, set_up="combine", options={"kind": kind})
            yield case(f"{kind}_chain", 1000, set_up="chain", options={"kind": kind}, repetitions=1)


def _ckks(full: bool) -> Iterator[Case]:
    def ckks(variant: str, **arguments: Any) -> Callable[..., Case]:
        shared = fixture("lattice.openfhe_ckks:Ckks", "openfhe", **arguments)
        security = 0 if "ring" in arguments else 128
        return _maker(shared, "openfhe", "ckks", variant=variant, security=security, patience=6)

    levelled = ckks("levelled")
    yield from map(levelled, ("encrypt", "decrypt", "add", "multiply", "variance"))
    for level in (1, 2):
        yield levelled(f"multiply_at_level_{level}", set_up="multiply", options={"level": level})
    for ring in (4096, 16384) if full else (4096,):
        case = ckks(f"insecure ring {ring}", ring=ring, bootstraps=True)
        yield from map(case, ("encrypt", "decrypt", "add", "multiply", "bootstrap"))
    yield ckks("bootstrapped, insecure ring 8192", ring=8192, bootstraps=True)("variance")


def _jobs(full: bool) -> Iterator[Case]:
    sizes, longest = (1, 10, 100, 1000, 10_000, 100_000), 100_000 if full else 1000
    makers = {
        "plaintext": _maker(fixture("common.jobs:Plaintext"), "numpy", "plaintext", security=0),
        **{
            name: _maker(fixture("common.seal:Vectors", extra="lattice", scheme=name), "seal", name)
            for name in ("bfv", "ckks")
        },
        **{name: _ours(name) for name in ("paillier", "ec-elgamal")},
    }
    # Past half a ring, an expert leaves TenSEAL's vectors for SEAL itself, to fill every slot.
    whole_ring = fixture("common.seal:Bfv", extra="lattice", ring=8192, plain_bits=45)
    for name, case in makers.items():
        if name != "plaintext":
            yield case("keygen")
        if name in ("plaintext", "bfv"):
            yield case("variance")
        for size, job in product(sizes, ("sum", "dot")):
            options = {"weighted": job == "dot"}
            # One ciphertext a value is slow at 100,000, and its trend is plain long before.
            limit = min(longest, 10_000) if name in ("paillier", "ec-elgamal") else longest
            # The advisor scales up from the largest batched sum, which must fill its ciphertexts.
            if size <= limit or (job == "sum" and name in ("bfv", "ckks")):
                make = _maker(whole_ring, "seal", name) if name == "bfv" and size > 4096 else case
                yield make(f"{job}_job", size, set_up="job", options=options)
            if (name, job) == ("paillier", "sum"):
                yield case(
                    "sum_job",
                    size,
                    set_up="job",
                    options=options | {"packed": True},
                    variant="packed",
                )
