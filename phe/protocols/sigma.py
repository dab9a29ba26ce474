"""The one proof: that some targets are powers of known bases to the same secret exponent.

With several `options`, the last target also holds one of those messages, and the proof hides which.
"""

import secrets
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from gmpy2 import mpz

from phe.errors import Error
from phe.math.groups import Element
from phe.math.multi_power import multi_power
from phe.math.strength import MARGIN_BITS
from phe.protocols.algebra import Algebra, byte_length, digest


class ProofError(Error):
    """A proof does not hold. `trustee` is the number of the trustee at fault, if there is one."""

    def __init__(self, message: str, trustee: int | None = None) -> None:
        super().__init__(message)
        self.trustee = trustee


class Branch(NamedTuple):
    commitments: Sequence[Element]  # one for each base
    challenge: int
    response: int


class Claim(NamedTuple):
    targets: tuple[Element, ...]  # one for each base
    branches: list[Branch]  # one for each option


class Relation:
    """Proves and checks claims whose secrets have at most `secret_bits`, and either sign."""

    def __init__(
        self,
        algebra: Algebra,
        bases: Sequence[Element],
        secret_bits: int,
        options: Sequence[int] = (0,),
        precomputed: bool = False,
    ) -> None:
        self._algebra, self._bases, self._options = algebra, bases, options
        self._written_bases = algebra.write(bases)
        self._challenges = 1 << 8 * algebra.challenge_bytes
        # A nonce is uniform modulo the order, or else so long that it drowns challenge * secret.
        drowning = self._challenges << secret_bits + MARGIN_BITS
        self._responses = min(drowning, algebra.order or drowning)
        self._response_bytes = byte_length(self._responses)
        bits, width = (self._responses - 1).bit_length(), len(options)
        self._powers = [
            algebra.powers_of(base, bits) if precomputed else partial(algebra.secret_pow, base)
            for base in bases
        ]
        self._elements = len(bases) * (1 + width)
        self._number_bytes = (width - 1) * algebra.challenge_bytes + width * self._response_bytes
        self.claim_bytes = self._elements * algebra.element_bytes + self._number_bytes

    def _raised(self, exponent: int, message: int) -> list[Element]:
        elements = [power(exponent) for power in self._powers]
        if message:
            elements[-1] = self._algebra.group.mul(elements[-1], self._algebra.message(message))
        return elements

    def _challenge(self, statement: bytes, elements: bytes) -> int:
        size = self._algebra.challenge_bytes
        return int.from_bytes(digest(size, "challenge", statement, self._written_bases, elements))

    def prove(self, statement: bytes, witnesses: Sequence[tuple[int, int]]) -> bytes:
        """The targets for each secret and its message, with a proof that is tied to `statement`."""
        algebra, options, elements, drafts = self._algebra, self._options, [], []
        for secret, message in witnesses:
            reduced = secret % self._responses if self._responses == algebra.order else secret
            elements += self._raised(reduced, message)
            nonces = [secrets.randbelow(self._responses) for _ in options]
            # Knowing a false branch's challenge in advance is what lets the prover answer it.
            challenges = [secrets.randbelow(self._challenges) for _ in options]
            for option, nonce, challenge in zip(options, nonces, challenges, strict=True):
                elements += self._raised(nonce, challenge * (option - message))
            drafts.append((secret, options.index(message), nonces, challenges))
        written = [algebra.write(elements)]
        overall = self._challenge(statement, written[0])
        for secret, true, nonces, challenges in drafts:
            challenges[true] = (challenges[true] + overall - sum(challenges)) % self._challenges
            written += [challenge.to_bytes(algebra.challenge_bytes) for challenge in challenges[1:]]
            written += [
                ((nonce + challenge * secret) % self._responses).to_bytes(self._response_bytes)
                for nonce, challenge in zip(nonces, challenges, strict=True)
            ]
        return b"".join(written)

    def read(self, statement: bytes, proof: bytes, count: int) -> list[Claim]:
        """`count` claims whose elements lie in the group. `holds` says whether they are true."""
        algebra, parts, width = self._algebra, len(self._bases), len(self._options)
        if len(proof) != count * self.claim_bytes:
            raise ProofError("the proof has the wrong length")
        written = proof[: len(proof) - count * self._number_bytes]
        try:
            elements = algebra.read(written)
        except Error as error:
            raise ProofError(str(error)) from None
        rows = (tuple(elements[at : at + parts]) for at in range(0, len(elements), parts))
        overall, claims, position = self._challenge(statement, written), [], len(written)
        sizes = [algebra.challenge_bytes] * (width - 1) + [self._response_bytes] * width
        for targets in rows:
            numbers = []
            for size in sizes:
                numbers.append(mpz.from_bytes(proof[position : position + size]))
                position += size
            challenges, responses = numbers[: width - 1], numbers[width - 1 :]
            if max(responses) >= self._responses:
                raise ProofError("a response in the proof is out of range")
            challenges.insert(0, (overall - sum(challenges)) % self._challenges)
            answers = zip(challenges, responses, strict=True)
            claims.append(Claim(targets, [Branch(next(rows), *answer) for answer in answers]))
        return claims

    def holds(self, claims: Sequence[Claim]) -> bool:
        """Whether base^response = commitment * (target / option)^challenge, for all of them.

        The equations are multiplied under fresh random weights, so that errors cannot cancel.
        """
        algebra, group, last = self._algebra, self._algebra.group, len(self._bases) - 1
        terms, exponents, of_bases, of_message = [], [], [0] * len(self._bases), 0
        for targets, branches in claims:
            for at, target in enumerate(targets):
                of_target = 0
                for option, branch in zip(self._options, branches, strict=True):
                    weight = secrets.randbits(MARGIN_BITS)
                    terms.append(branch.commitments[at])
                    exponents.append(weight)
                    of_bases[at] += weight * branch.response
                    of_target += weight * branch.challenge
                    if option and at == last:
                        of_message += weight * branch.challenge * option
                terms.append(target)
                exponents.append(of_target % algebra.order if algebra.order else of_target)
        if algebra.order:
            of_bases = [exponent % algebra.order for exponent in of_bases]
        left = group.mul(multi_power(group, self._bases, of_bases), algebra.message(of_message))
        return algebra.same(left, multi_power(group, terms, exponents))

    def false_among(self, proofs: Sequence[Sequence[Claim]], some: bool = False) -> list[int]:
        """The positions of those that do not hold, by bisection. `some`: one is known not to."""
        if not some and self.holds([claim for proof in proofs for claim in proof]):
            return []
        if len(proofs) == 1:
            return [0]
        half = len(proofs) // 2
        first = self.false_among(proofs[:half])
        return first + [half + at for at in self.false_among(proofs[half:], some=not first)]
