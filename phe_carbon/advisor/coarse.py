"""A job's steps, worked out from the `phe` and `lattice` studies, which time only some of them."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from phe import SCHEMES
from phe.math.discrete_log import search_steps
from phe_carbon.advisor.lattice import SUM_SLOTS
from phe_carbon.advisor.timings import COLD_USES, STUDY, Steps, timings_of
from phe_carbon.advisor.workload import MEASURED_BITS

STUDIES = ("phe", "lattice")
_WARM_USES = 10_000  # what the `phe` study's warm keys have precomputed for
_TYPICAL_VALUE = 3 << (MEASURED_BITS - 2)
_REMEDY = f"For a closer estimate, add the results of `phe-carbon bench --study {STUDY}`."
_NOT_TIMED = {0: {1: 0.0}}


def coarse_timings(rows: pd.DataFrame) -> dict[tuple[str, int], Steps]:
    rows, found = rows[rows["variant"] == ""], {}
    for study, wanted, convert in (
        ("phe", rows["scheme"].isin(SCHEMES), _from_single_values),
        ("lattice", rows["implementation"] == "seal", _from_whole_sums),
    ):
        for label, timed in timings_of(rows[wanted & (rows["study"] == study)]).items():
            with suppress(KeyError):
                found[label] = convert(timed, *label)
    return found


def _from_single_values(timed: Steps, scheme: str, security: int) -> Steps:
    kind, single, combine = SCHEMES[scheme], timed.at("decrypt"), timed.at("operation")
    room, batch_bits = kind.result_bits(security), kind.batch_bits(security)
    decrypt = {0: {1: single}, room: {1: single}}
    if batch_bits:
        # Joining a batch takes as long as the exponentiation that it shares. One more checks it.
        for variant, bits in ((0, MEASURED_BITS), (128, 128)):
            each = 2 * single * (bits + 1) / batch_bits
            decrypt.setdefault(variant, {}).update({n: 2 * single + n * each for n in (3, 256)})
        decrypt[room] = {1: single * room / batch_bits}
    seconds: dict[str, dict[int, dict[int, float]]] = {
        "first_encrypt": timed.seconds["first_encrypt"],
        "precompute_encrypt": {0: {_WARM_USES: timed.at("tables")}},
        "encrypt": {_WARM_USES: {1: timed.at("encrypt")}},
        "add": {0: {1: combine}},
        "sum": {0: {1: combine}},
        "decrypt": decrypt,
        "search": timed.seconds["first_decrypt"],
        "embed": {bits: {1: bits * combine * kind.embeds_by_power} for bits in (1, room)},
        "first_export": {0: {COLD_USES: 0.0}},
        "precompute_export": {0: {}},
        **dict.fromkeys(("load_key", "save_single", "save", "load", "pack"), _NOT_TIMED),
    }
    return replace(
        timed,
        seconds=seconds,
        search_steps=search_steps(1, _TYPICAL_VALUE, signed=False),
        caveat="These results time single values only, so arrays, packing and precomputed powers "
        "are worked out coarsely, and the time to save, load and re-randomise is missing. "
        + _REMEDY,
    )


def _from_whole_sums(timed: Steps, scheme: str, security: int) -> Steps:
    sums = timed.seconds["sum_job"][0]
    each = (sums[100_000] - sums[10_000]) / 90_000 * SUM_SLOTS
    absent = ("load_key", "send_rotation_keys", "save", "load", "add", "decrypt")
    seconds = {
        "encrypt": {0: {1: each, SUM_SLOTS: each}},
        "sum": {0: {min(size, SUM_SLOTS): max(0, sums[size] - each) for size in (1, 1000)}},
        **dict.fromkeys(absent, _NOT_TIMED),
    }
    return replace(
        timed,
        seconds=seconds,
        caveat="These results time whole sums only, so their steps are worked out coarsely, and "
        "the time to save and load is missing. " + _REMEDY,
    )
