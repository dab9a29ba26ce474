"""What proofs and trustees add to a job's time and bytes. docs/estimating.md has the program."""

from dataclasses import replace

from phe import SCHEMES
from phe.protocols.algebra import is_supported
from phe_carbon.advisor.cost import Cost, search_seconds
from phe_carbon.advisor.engine import STARTING
from phe_carbon.advisor.layout import Layout
from phe_carbon.advisor.sizes import Bytes, committed_size, job_bytes, sizes_of
from phe_carbon.advisor.timings import Steps
from phe_carbon.advisor.workload import Workload

TIMED_TRUSTEES, TIMED_BALLOT_BITS = 5, 3


def majority(trustees: int) -> int:
    """How many decrypt."""
    return trustees and trustees // 2 + 1


def protocol_obstacle(scheme: str, packed: bool, job: Workload) -> str:
    if (job.verified or job.trustees) and not (scheme in SCHEMES and is_supported(SCHEMES[scheme])):
        return f"has no {'proofs' if job.verified else 'shared key'} here"
    return "packed values have no proofs" if job.verified and packed else ""


def _recounts(job: Workload) -> int:
    """A trustee that decrypted a total without recounting it could be handed a single ballot."""
    return majority(job.trustees) * job.verified


def with_protocols(cost: Cost, scheme: str, timed: Steps, layout: Layout, slots: int) -> Cost:
    """`cost` is that of the same job with neither proofs nor trustees."""
    job, work, arrays = layout.job, dict(cost.steps), layout.arrays(slots)
    del work["making keys"]
    totals, deciding = job.decryptions / arrays.total_values, majority(job.trustees)
    key_loads = (job.senders and layout.encrypting) + layout.keys * layout.travels
    if job.verified:  # saving a ballot is timed with its proof, and loading it with its check
        work |= {"saving and loading": key_loads * timed.at("load_key"), "re-randomising": 0}
        bits = layout.rows * layout.columns * job.value_bits
        work["proving"] = max(0, layout.encrypting * timed.at("prove", bits) - work["encrypting"])
        tallies = layout.keys * layout.groups
        one_tally = timed.at("verify", job.encryptions * job.value_bits / tallies)
        work["verifying"] = (1 + _recounts(job)) * tallies * one_tally
        if timed.engine and one_tally > timed.engine.start_seconds:  # it was timed on the engine
            work[STARTING] = timed.engine.start_seconds
    if job.trustees:
        if timed.shared_keygen is None:
            raise KeyError("share_key")
        timed = replace(timed, keygen=timed.shared_keygen)
        each = deciding * timed.at("decrypt_part", arrays.total_cells)
        each += deciding / majority(TIMED_TRUSTEES) * timed.at("combine_parts", arrays.total_cells)
        work["decrypting"] = totals * each + search_seconds(SCHEMES[scheme], timed, layout)
        slower = timed.at("load_shared_key", job.trustees) - timed.at("load_key")
        work["saving and loading"] += key_loads * slower
    return Cost.of(work, job.keys, timed)


def protocol_bytes(scheme: str, security: int, layout: Layout, slots: int) -> Bytes:
    job, arrays, sizes = layout.job, layout.arrays(slots), sizes_of(scheme, security)
    parts, ballots = 0.0, None
    if job.trustees:
        key = committed_size(scheme, security, "load_shared_key", job.trustees)
        sizes = sizes._replace(public_key=key)
        part = committed_size(scheme, security, "decrypt_part", arrays.total_cells)
        parts = job.decryptions / arrays.total_values * majority(job.trustees) * part
    if job.verified:
        ballot = committed_size(scheme, security, "prove", layout.columns * job.value_bits)
        ballots = job.encryptions / layout.columns * ballot
    size = job_bytes(sizes, layout, arrays, values=ballots, parts=parts)
    fetched = min(1, job.transfers) * _recounts(job) * (ballots or 0)
    data = replace(size.data, network_bytes=size.data.network_bytes + fetched)
    return size._replace(data=data)
