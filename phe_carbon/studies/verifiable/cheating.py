"""What a dishonest voter can do, to show that a tally catches it."""

from collections.abc import Sequence
from dataclasses import replace

import phe
from phe.protocols.algebra import algebra_of


def with_votes_added(ballot: phe.Ballot, votes: Sequence[int]) -> phe.Ballot:
    """A ballot of zeros and ones, with `votes` added under the encryption and the proof kept."""
    algebra, proof = algebra_of(ballot.public_key), bytearray(ballot.proof)
    size, parts = algebra.element_bytes, len(algebra.noise_bases)
    for at, count in enumerate(votes):
        # A selection is a ciphertext and two rows of commitments.
        end = (3 * at + 1) * parts * size
        (last,) = algebra.read(bytes(proof[end - size : end]))
        proof[end - size : end] = algebra.write([algebra.group.mul(last, algebra.message(count))])
    return replace(ballot, proof=bytes(proof))
