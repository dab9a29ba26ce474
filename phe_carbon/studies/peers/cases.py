"""`phe` beside the other libraries, each in its own environment, on every scheme that they share.

Arrays are compared by the time for one value: ours are long, since they pay for their precomputed
powers, and the others' short, since their time for a value does not depend on the length.
"""

from collections.abc import Callable, Iterator
from typing import Any

from phe.math.strength import MODULUS_BITS, secret_prime_capacity
from phe.packing import slot_width, slots_within
from phe_carbon.bench.cases import Case
from phe_carbon.studies.ablation.stages import SEARCHING
from phe_carbon.studies.common.building import (
    OURS,
    PAPER_SCHEMES,
    case_maker,
    fixture,
    key_arguments,
)
from phe_carbon.studies.common.library import PLAINTEXT_BITS

_ADAPTERS = {
    "heu": "peers.adapters:Heu",
    "ipcl": "peers.adapters:Ipcl",
    "python-paillier": "peers.adapters:PythonPaillier",
    "pypaillier": "peers.adapters:PyPaillier",
    "lightphe": "common.light_phe:LightPhe",
}
# For each scheme and security level: the length of our arrays, and the libraries that have arrays.
_ARRAYS = {
    ("paillier", 128): (100_000, ("heu", "pypaillier", "python-paillier")),
    ("paillier", 112): (100_000, ("ipcl", "heu")),  # IPCL has no longer keys
    ("ec-elgamal", 128): (100_000, ("heu",)),
    ("okamoto-uchiyama", 128): (20_000, ("heu",)),
    ("damgard-jurik", 128): (10_000, ("heu",)),
}
# A peer's lengths, by its scheme or else its name: of most arrays, and of one that it decrypts.
# IPCL's are multiples of eight, to fill its vectors.
_PEER_SIZES = {
    "ec-elgamal": (2000, 2000),
    "okamoto-uchiyama": (512, 128),
    "ipcl": (512, 512),
    "python-paillier": (24, 16),
}
_OTHER_SIZES = (64, 16)
_PACKED_CELLS, _JOINED_CELLS = 256, 8
_SLOT_BITS = slot_width(PLAINTEXT_BITS)


def cases(full: bool) -> Iterator[Case]:
    for (scheme, security), (size, peers) in _ARRAYS.items():
        if full or scheme in ("paillier", "ec-elgamal"):
            yield from _ours(scheme, security, size if full else 200)
            for name in peers:
                yield from _peer(name, scheme, security)
    for scheme in PAPER_SCHEMES if full else ("paillier", "ec-elgamal"):
        if (scheme, 128) not in _ARRAYS:
            yield from _single_values(_maker(OURS, "common.ours:Ours", scheme, 128))
        lightphe = _maker("lightphe", _ADAPTERS["lightphe"], scheme, 128)
        # Its linear scan takes minutes; the ablation study times that on a smaller value.
        yield from map(lightphe, ("encrypt", "operation", *["decrypt"] * (scheme not in SEARCHING)))
        if (scheme, 128) in _ARRAYS:
            yield lightphe("first_use", budget_factor=0.3)
    # 40 bits hold the total.
    bfv = fixture("common.seal:Bfv", extra="lattice", ring=8192, plain_bits=40)
    case = case_maker(bfv, study="peers", implementation="seal", scheme="bfv", security=128)
    yield case("packed_sum", 100_000 if full else 200, repetitions=5)


def _maker(name: str, target: str, scheme: str, security: int) -> Callable[..., Case]:
    shared = fixture(target, None if name == OURS else name, **key_arguments(scheme, security))
    label: dict[str, Any] = {"study": "peers", "scheme": scheme, "security": security}
    return case_maker(shared, implementation=name, repetitions=5, **label)


def _single_values(case: Callable[..., Case]) -> Iterator[Case]:
    return map(case, ("encrypt", "decrypt", "operation"))


def _array_operations(scheme: str) -> tuple[str, ...]:
    # A product of two 18-bit values is beyond what HEU's curve can decrypt.
    weighted = () if scheme == "ec-elgamal" else ("multiply_arrays", "dot")
    return ("encrypt_array", "decrypt_array", "combine_arrays", "sum", *weighted)


def _ours(scheme: str, security: int, size: int) -> Iterator[Case]:
    single = _maker(OURS, "common.ours:Ours", scheme, security)
    yield from _single_values(single)
    yield single("first_use")
    case = _maker(OURS, "common.our_arrays:LargeArrays", scheme, security)
    packed = () if scheme == "ec-elgamal" else ("packed_sum",)
    for operation in (*_array_operations(scheme), *packed):
        yield case(operation, size, budget_factor=4)


def _peer(name: str, scheme: str, security: int) -> Iterator[Case]:
    case = _maker(name, _ADAPTERS[name], scheme, security)
    yield from _single_values(case)
    if name != "pypaillier":  # one key can take it minutes
        yield case("first_use", budget_factor=0.3)
    size, decrypted = _PEER_SIZES.get(scheme) or _PEER_SIZES.get(name, _OTHER_SIZES)
    for operation in _array_operations(scheme):
        yield case(operation, decrypted if operation == "decrypt_array" else size)
    if name in ("heu", "ipcl") and scheme != "ec-elgamal":
        bits = _plaintext_bits(scheme, MODULUS_BITS[security])
        slots = slots_within(bits, _SLOT_BITS)
        options = {"slots": slots, "slot_bits": _SLOT_BITS}
        yield case("packed_sum", _PACKED_CELLS * slots, options=options)
        slots = bits // PLAINTEXT_BITS - 1
        yield case("decrypt_joined", _JOINED_CELLS * slots, options={"slots": slots})


def _plaintext_bits(scheme: str, modulus_bits: int) -> int:
    """What `phe` packs into, so that a peer packed by hand is exactly as tight."""
    if scheme == "okamoto-uchiyama":
        return secret_prime_capacity(modulus_bits // 3).bit_length()
    return modulus_bits * (2 if scheme == "damgard-jurik" else 1) - 1
