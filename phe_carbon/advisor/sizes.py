"""The bytes of a job's keys and ciphertexts, as `phe.dumps` or TenSEAL writes them."""

import warnings
from functools import cache
from typing import NamedTuple

import phe
from carbon_model import Data
from phe.documents import MAX_BYTES
from phe_carbon.advisor.layout import Arrays, Layout
from phe_carbon.advisor.timings import STUDY
from phe_carbon.advisor.workload import MEASURED_BITS
from phe_carbon.results.sources import committed_run


class Sizes(NamedTuple):
    """In bytes."""

    public_key: float
    cell: float
    header: float = 0  # of an array
    single_header: float = 0  # of a single number
    with_rotation_keys: float = 0  # the public key and those together


class Bytes(NamedTuple):
    ciphertexts: float  # all values and results
    keys: float  # one copy of each that others need
    data: Data

    @property
    def total(self) -> int:
        return round(self.ciphertexts + self.keys)


@cache
def _committed_bytes() -> dict[tuple[str, int], dict[tuple[str, int], float]]:
    rows, found = committed_run(STUDY).dropna(subset="bytes"), {}  # type: ignore[var-annotated]
    medians = rows.groupby(["scheme", "security", "operation", "size"])["bytes"].median()
    for (scheme, security, *step), size in medians.items():
        found.setdefault((scheme, security), {})[tuple(step)] = float(size)
    return found


def _bytes_under_a_new_key(scheme: str, security: int) -> dict[tuple[str, int], float]:
    with warnings.catch_warnings(action="ignore", category=phe.InsecureKeyWarning):
        public = phe.generate_key(scheme, security).public_key
    plain = {("save_single", 1): 1, ("save", 2): [1] * 2, ("save", 3): [1] * 3}
    items = {step: public.encrypt(v, bound=(1 << MEASURED_BITS) - 1) for step, v in plain.items()}
    return {
        step: len(phe.dumps(item)) for step, item in (items | {("load_key", 1): public}).items()
    }


@cache
def sizes_of(scheme: str, security: int) -> Sizes:
    """Sizes are the same on every machine, so the committed run's spare the wait for a key."""
    found = _committed_bytes().get((scheme, security)) or _bytes_under_a_new_key(scheme, security)
    key, saved = found["load_key", 1], {n: size for (op, n), size in found.items() if op == "save"}
    if scheme not in phe.SCHEMES:
        return Sizes(key, saved[1], with_rotation_keys=found["send_rotation_keys", 1])
    few, many = min(saved), max(saved)
    cell = (saved[many] - saved[few]) // (many - few)
    return Sizes(key, cell, saved[few] - few * cell, found["save_single", 1] - cell)


def committed_size(scheme: str, security: int, operation: str, size: float) -> float:
    """On the line through that step's bytes in the committed run. A KeyError if it has none."""
    found = {n: b for (op, n), b in _committed_bytes()[scheme, security].items() if op == operation}
    few, many = min(found, default=0), max(found, default=0)
    return found[few] + (size - few) * (found[many] - found[few]) / (many - few)


def job_bytes(
    sizes: Sizes,
    layout: Layout,
    arrays: Arrays,
    factor: float = 1,
    rotations: bool = False,
    *,
    values: float | None = None,
    parts: float = 0,
) -> Bytes:
    """`factor` is a ciphertext's size over `sizes.cell`.

    `values` is the size of all values where they travel as ballots, and `parts` the trustees'.
    """
    job = layout.job
    header = sizes.single_header if arrays.values <= 1 else sizes.header
    array = header + arrays.cells * factor * sizes.cell
    ciphertexts = parts + (layout.encrypting * arrays.count * array if values is None else values)
    # A result is a ciphertext of its own unless it is one of the values just counted.
    if layout.combines or not job.encryptions:
        total = header + arrays.total_cells * factor * sizes.cell
        ciphertexts += job.decryptions / arrays.total_values * total
    keys = layout.keys * (sizes.with_rotation_keys if rotations else sizes.public_key)
    # Keys travel once: to whoever combines, and to each sender.
    keys_sent = keys + (job.senders and layout.encrypting * sizes.public_key)
    data = Data(
        network_bytes=job.transfers * ciphertexts + min(1, job.transfers) * keys_sent,
        stored_byte_days=job.stored_days * (ciphertexts + keys),
        memory_bytes=min(array, MAX_BYTES),  # a longer array is worked in slices
    )
    return Bytes(ciphertexts, keys, data)
