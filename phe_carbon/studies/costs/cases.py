"""Every step of a job, for each scheme. phe_carbon/advisor/cost.py adds them up."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import phe
from phe.math.discrete_log import WINDOW_BITS
from phe.packing import can_pack
from phe.protocols.algebra import is_supported
from phe_carbon.advisor.engine import WITHOUT_ENGINE
from phe_carbon.advisor.protocols import TIMED_BALLOT_BITS, TIMED_TRUSTEES
from phe_carbon.advisor.timings import IN_LANES, LATTICE_SECURITY, STUDY, precomputed_for, with_bits
from phe_carbon.advisor.workload import MEASURED_BITS
from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import OURS, case_maker, fixture, key_arguments
from phe_carbon.studies.costs.engine import has_engine

_SLOW = ("damgard-jurik", "boneh-goh-nissim")
# How many values show the cost of one more: many if a call's own cost would hide it, few if slow.
_SAMPLE = {"ec-elgamal": 256, "rsa": 64, "goldwasser-micali": 64, "boneh-goh-nissim": 4}
_WIDE_BITS = 128
# A key's precomputed powers embed values up to the window. Longer ones take an exponentiation.
_EMBEDDED_BITS = (MEASURED_BITS, WINDOW_BITS, WINDOW_BITS + 1)


def cases(full: bool) -> Iterator[Case]:
    return cases_at((128, 80, 112, 192) if full else (128,), full)


def cases_at(
    levels: Sequence[int], full: bool = False, protocols: Collection[str] | None = None
) -> Iterator[Case]:
    """`protocols` are the schemes whose proofs and trustees are timed, if they have any."""
    if protocols is None:
        protocols = [scheme for scheme in phe.SCHEMES if full or scheme not in _SLOW]
    for security in levels:
        for scheme in phe.SCHEMES:
            if security > 128 and scheme == "boneh-goh-nissim":  # its steps would take minutes
                continue
            yield from _ours(scheme, security, full and security == 128)
            # Past 128 bits, one Paillier key's safe primes would take minutes.
            if scheme in protocols and security <= 128 and is_supported(phe.SCHEMES[scheme]):
                yield from _protocols(scheme, security, full and security == 128)
    if LATTICE_SECURITY in levels:
        for scheme in ("bfv", "ckks"):
            yield from _lattice(scheme, full)


def _ours(scheme: str, security: int, thorough: bool) -> Iterator[Case]:
    slow = scheme in _SLOW or security > 128
    case = case_maker(
        fixture("costs.lane_steps:OnEitherPath", **key_arguments(scheme, security)),
        study=STUDY,
        implementation=OURS,
        scheme=scheme,
        security=security,
        repetitions=1 if security > 128 else 2 + thorough - slow,
        patience=12,
        budget_factor=4,
    )
    kind, sample = phe.SCHEMES[scheme], _SAMPLE.get(scheme, 16)
    # A step on a new key cannot simply be repeated, so a quick one gets many keys.
    loops = max(1, sample // 8) if sample > 16 else 1
    cold: dict[str, Any] = {"loops": loops, "options": {"keys": loops}}

    # The search for primes is a matter of luck, so its mean needs many keys.
    keys = (10 if thorough else 5 if security <= 128 else 1) if sample > 4 else 1 + thorough
    yield case("keygen", repetitions=keys)
    yield case("load_key")
    yield case("start_sender", repetitions=1)
    yield from (case("first_encrypt", size, **cold) for size in (1, 3))
    yield case("save_single", **cold)
    if kind.randomised:
        yield case("first_export", 3, **cold)
    # The slow keys reach their limit of memory by 4,096. The quick ones can afford more counts.
    largest = 1024 if security > 128 and scheme in _SLOW else 4096
    encryptions = [16, 256, largest, *[50_000] * (sample > 16 or (thorough and not slow))]
    encryptions += [64, 1024, 16_000, 200_000] * (sample > 64)
    exports = [64, largest] * kind.randomised
    for use, counts in {"encrypt": encryptions, "export": exports}.items():
        for count in sorted(counts):
            once = {"repetitions": 1} if count > 1000 else {}
            yield case(
                f"precompute_{use}", count, set_up="precompute", options={"use": use}, **once
            )
            size = min(count, sample if use == "encrypt" else max(3, sample // 4))
            options = {"use": use, "count": count}
            yield case(use, size, set_up="use", variant=precomputed_for(count), options=options)
    yield from (case("save", size) for size in (2, 4 * sample))
    yield from (case("load", size) for size in (1, 2, sample if slow else 8 * sample))
    yield from (case("add", size) for size in (1, 2, 128))
    yield from (case("sum", size) for size in (2, 48))
    many = 256 if kind.batch_bits(security) else sample  # enough to fill several batches
    yield from (case("decrypt", size) for size in (1, 3, many))
    if kind.searches:
        yield case("search", options={"bits": 28 if sample > 4 else 24})
    if can_pack(kind):
        room = kind.result_bits(security)
        for size, bits in ((max(4, many // 4), _WIDE_BITS), (1, room)):
            yield case("decrypt", size, variant=with_bits(bits), options={"bits": bits})
        for bits in sorted({*_EMBEDDED_BITS, room}):
            yield case("embed", variant=with_bits(bits), options={"bits": bits})
        yield case("pack", 1000)
    if scheme not in WITHOUT_ENGINE and not (security > 128 and scheme in _SLOW) and has_engine():
        yield from _in_lanes(case, scheme, security, 2 if thorough and not slow else 1)


def _in_lanes(
    plain_case: Callable[..., Case], scheme: str, security: int, repetitions: int
) -> Iterator[Case]:
    def case(step: str, size: int | None = None, set_up: str = "", **changes: Any) -> Case:
        changes = {"repetitions": repetitions, "set_up": IN_LANES + (set_up or step)} | changes
        return plain_case(IN_LANES + step, size, **changes)

    kind, sample = phe.SCHEMES[scheme], _SAMPLE.get(scheme, 16)
    batched, slow = bool(kind.batch_bits(security)), scheme in _SLOW or security > 128
    # Enough that a call's own cost, such as starting its threads, is not taken for the values'.
    few = max(32, 4 * sample)
    many = 2 * few if slow else min(4096, 16 * few)
    counts = [16, 256, 4096, *[100_000] * (scheme not in _SLOW)]
    for use, sizes in {"encrypt": counts, "export": [16, 4096] * kind.randomised}.items():
        for count in sizes:
            yield case(f"precompute_{use}", count, "precompute", options={"use": use})
            size = min(count, few if batched and use == "export" else many)
            options = {"use": use, "count": count}
            yield case(use, size, "use", variant=precomputed_for(count), options=options)
    # From some thousands on, the ciphertexts no longer fit the processor's caches.
    yield from (case(step, size) for step in ("save", "load") for size in (16, many))
    yield from (case(step, size) for step in ("add", "sum") for size in (16, 8 * many))
    yield from (
        case("decrypt", n)
        for n in ((16, 512, 2048) if batched else sorted({16, few, min(many, 2048)}))
    )
    if kind.searches and sample > 4:
        yield case("search", 1024, options={"bits": 20})
    if can_pack(kind):
        room = kind.result_bits(security)
        for size, bits in ((512 if batched else few, _WIDE_BITS), (32, room)):
            yield case("decrypt", size, variant=with_bits(bits), options={"bits": bits})
        for bits in sorted({*_EMBEDDED_BITS, room}):
            yield case("embed", 64, variant=with_bits(bits), options={"bits": bits})
    yield case("start", repetitions=1)  # last: the advisor takes it as a sign that all are there


def _protocols(scheme: str, security: int, full: bool) -> Iterator[Case]:
    case = case_maker(
        fixture("costs.protocol_steps:ProtocolSteps", **key_arguments(scheme, security)),
        study=STUDY,
        implementation=OURS,
        scheme=scheme,
        security=security,
        repetitions=1 + (full and scheme not in _SLOW),
        patience=12,
        budget_factor=4,
    )
    # Enough ballots for precomputing and batches to pay, in about a second.
    many = {"ec-elgamal": 680, "exponential-elgamal": 170, "paillier": 32}.get(scheme, 12)
    many *= 1 + full
    yield case("share_key")
    yield from (case("load_shared_key", size) for size in (1, TIMED_TRUSTEES))
    for step in ("prove", "verify"):
        yield from (case(step, TIMED_BALLOT_BITS * count) for count in (1, many // 4, many))
    yield from (case(step, size) for step in ("decrypt_part", "combine_parts") for size in (1, 3))


def _lattice(scheme: str, full: bool) -> Iterator[Case]:
    case = case_maker(
        fixture("costs.lattice_steps:LatticeSteps", extra="lattice", scheme=scheme),
        study=STUDY,
        implementation="seal",
        scheme=scheme,
        security=LATTICE_SECURITY,
        repetitions=3 if full else 2,
    )
    # First, since SEAL would hand it the memory that other steps have freed.
    yield from (case("encrypt", size, loops=40) for size in (2, 4096))
    yield from (case(step, size) for step in ("sum", "decrypt") for size in (2, 4096))
    yield from map(case, ("keygen", "load_key", "save", "load", "add"))
    yield case("send_rotation_keys", repetitions=1 + full)
