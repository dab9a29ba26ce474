"""Ballots that prove that they follow a rule, and their tally."""

import math
import operator
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import Any

from phe.encoding import whole_number
from phe.encrypted import wrap
from phe.errors import CapacityError, Error, require
from phe.header import Encoding
from phe.keys import PublicKey
from phe.math.discrete_log import WINDOW_BITS
from phe.math.multi_power import multi_power
from phe.origin import FOREIGN
from phe.plain import describe_position, is_integer, read_plain
from phe.protocols.algebra import algebra_of, digest
from phe.protocols.sigma import Claim, ProofError, Relation
from phe.schemes.base import Cell
from phe.serialize import loads

MAX_BITS = 100_000  # in one ballot
_BATCH_BITS = 2048  # verified together
_FALSE = "the proof does not hold: a value breaks the rule, or it is another sender's or altered"


@dataclass(frozen=True, repr=False)
class Ballot:
    """Encrypted values, and the proof that they follow a rule. `Rule.verify` checks all of it."""

    public_key: PublicKey
    rule: str  # its fingerprint
    proof: bytes  # with the ciphertexts

    def __repr__(self) -> str:
        return f"<Ballot of {len(self.proof):,} bytes for rule {self.rule[:8]}>"


@dataclass(frozen=True, repr=False, eq=False)
class Tally:
    """The encrypted `total`, the `accepted` senders in order, and why others were `rejected`."""

    total: Any
    accepted: list[str]
    rejected: dict[str, str]

    @property
    def public_key(self) -> PublicKey:
        """The key of the total."""
        return self.total.public_key

    def __repr__(self) -> str:
        return f"<Tally: {len(self.accepted):,} accepted, {len(self.rejected):,} rejected>"


Ballots = Mapping[str, Ballot | str | bytes] | Iterable[tuple[str, Ballot | str | bytes]]


def bit_weights(span: int) -> list[int]:
    """Whose subsets add up to exactly 0 ... span: powers of two, and what is left."""
    powers = [1 << at for at in range(span.bit_length() - 1)]
    return [*powers, span - sum(powers)]


class Rule:
    """What each sender may submit: integers from `low` to `high`, which add up to any `total`.

    `context` names the occasion. A ballot is valid only for this key, rule, context and sender.
    """

    def __init__(
        self,
        public_key: PublicKey,
        shape: int | Sequence[int] = (),
        *,
        low: int = 0,
        high: int = 1,
        total: int | None = None,
        context: str,
    ) -> None:
        self._algebra = algebra = algebra_of(public_key)
        lengths = shape if isinstance(shape, Sequence) else [shape]
        require(len(lengths) <= 2, "a ballot has at most two dimensions")
        self.shape = tuple(whole_number(n, "each length in shape", 1, MAX_BITS) for n in lengths)
        require(
            is_integer(low) and is_integer(high) and low < high,
            "low and high must be integers, with low below high; count in the smallest unit",
        )
        require(isinstance(context, str), "context must be text that names the occasion")
        self.public_key, self.low, self.high, self.context = (
            public_key,
            int(low),
            int(high),
            context,
        )
        self._size, self._bound = math.prod(self.shape), max(abs(self.low), abs(self.high))
        if total is not None:
            require(self._size > 1, "total= needs at least two values")
            total = whole_number(total, "total", self._size * self.low, self._size * self.high)
        self.total = total
        # A sum that could wrap around would meet `total` falsely.
        room = (
            1 << WINDOW_BITS if algebra.scheme.searches else algebra.scheme.capacity // self._size
        )
        if self._bound > room:
            raise CapacityError(
                f"low and high need {self._bound.bit_length():,} bits, and this key can decrypt "
                f"only {room.bit_length() - 1:,}; narrow the range, or use Paillier"
            )
        self._weights = bit_weights(self.high - self.low)
        self._bits = self._size * len(self._weights)
        require(self._bits <= MAX_BITS, f"a ballot's values may have {MAX_BITS:,} bits in all")
        # With a total, one bit's noise is as long as all the others' together.
        longer = 0 if total is None else (self._size * (self.high - self.low)).bit_length()
        self._relation = Relation(
            algebra, algebra.noise_bases, algebra.noise_bits + longer, (0, 1), precomputed=True
        )
        terms = (str(self.shape), self.low, self.high, "" if total is None else total, context)
        self.fingerprint = digest(32, "rule", public_key.fingerprint, *terms).hex()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Rule, **self.terms), (self.public_key,)

    @property
    def terms(self) -> dict[str, Any]:
        """The arguments that make this rule again, beside the key."""
        return {name: getattr(self, name) for name in ("shape", "low", "high", "total", "context")}

    def __repr__(self) -> str:
        total = "" if self.total is None else f", total {self.total}"
        return f"<Rule {self.context!r}: shape {self.shape}, {self.low} to {self.high}{total}>"

    def _statement(self, sender: str) -> bytes:
        require(isinstance(sender, str), f"a sender's name is text, not {type(sender).__name__}")
        return digest(64, "ballot", self.fingerprint, sender)

    def _embedded(self, number: int) -> Cell:
        return self._algebra.scheme.embed(number, len(self._algebra.noise_bases))

    def encrypt(self, values: Any, *, sender: str) -> Ballot:
        """The ballot of `sender`. Values count by position."""
        statement, algebra = self._statement(sender), self._algebra
        bits = [bit for value in self._allowed(values) for bit in self._bits_of(value)]
        limit = 1 << algebra.noise_bits
        noise = [secrets.randbelow(min(limit, algebra.order or limit)) for _ in bits]
        if self.total is not None:
            # The noise adds up to nothing, so anyone can check the total without a further proof.
            noise[0] -= sum(map(operator.mul, noise, self._weights * self._size))
        proof = self._relation.prove(statement, list(zip(noise, bits, strict=True)))
        return Ballot(self.public_key, self.fingerprint, proof)

    def _allowed(self, values: Any) -> list[int]:
        plain, low, high = read_plain(values), self.low, self.high
        require(
            plain.shape == self.shape,
            f"the values have the shape {plain.shape}, and the rule asks for {self.shape}",
        )
        require(
            all(axis is None or type(axis).__name__ == "RangeIndex" for axis in plain.labels),
            "a ballot has no labels; put the values in the agreed order, and pass .to_numpy()",
        )
        for at, (numerator, denominator, *_) in enumerate(plain.ratios):
            if denominator != 1 or not low <= numerator <= high:
                where = describe_position(at, self.shape)
                raise Error(f"{where} must be a whole number from {low} to {high}")
        integers = [ratio.numerator for ratio in plain.ratios]
        require(self.total in (None, sum(integers)), f"the values must add up to {self.total}")
        return integers

    def _bits_of(self, value: int) -> list[int]:
        rest, count = value - self.low, len(self._weights) - 1
        last = rest >> count
        rest -= last * self._weights[-1]
        return [*(rest >> at & 1 for at in range(count)), last]

    def _claims(self, ballot: Any, sender: str) -> list[Claim]:
        """All checks but the proof's equations."""
        statement = self._statement(sender)
        if isinstance(ballot, str | bytes):
            try:
                ballot = loads(ballot, self.public_key)
            except Error as error:
                raise ProofError(str(error)) from None
        if not isinstance(ballot, Ballot):
            raise ProofError(f"this is no ballot from Rule.encrypt, but a {type(ballot).__name__}")
        if ballot.rule != self.fingerprint:
            raise ProofError("the ballot was made for another key, rule or context")
        claims = self._relation.read(statement, ballot.proof, self._bits)
        if self.total is not None:
            found = self._weighted([claim.targets for claim in claims], self._weights * self._size)
            wanted = self._embedded(self.total - self._size * self.low)
            if not all(map(self._algebra.same, found, wanted)):
                raise ProofError(f"the values do not add up to {self.total}")
        return claims

    def _weighted(self, cells: Sequence[Cell], weights: Sequence[int]) -> Cell:
        group, columns = self._algebra.group, zip(*cells, strict=True)
        if len(self._weights) == 1:
            return tuple(map(group.product, columns))
        return tuple(multi_power(group, column, weights) for column in columns)

    def _encrypted(self, bits: Sequence[Cell], ballots: int) -> Any:
        """The values of so many ballots together, from the totals of their bits."""
        scheme, width = self._algebra.scheme, len(self._weights)
        lows = self._embedded(ballots * self.low)
        cells = [
            scheme.combine(lows, self._weighted(bits[at : at + width], self._weights))
            for at in range(0, self._bits, width)
        ]
        encoding = Encoding(1, max(1, ballots) * self._bound, False).checked(scheme)
        # Fresh, so that saving does not re-randomise what others must be able to recompute.
        return wrap(self.public_key, encoding, self.shape, cells, FOREIGN, fresh=True)

    def verify(self, ballot: Ballot | str | bytes, *, sender: str) -> Any:
        """The ballot's encrypted values, or a `ProofError` that says what is wrong."""
        claims = self._claims(ballot, sender)
        if not self._relation.holds(claims):
            raise ProofError(_FALSE)
        return self._encrypted([claim.targets for claim in claims], 1)

    def tally(self, ballots: Ballots) -> Tally:
        """Adds up each sender's first valid ballot, and leaves out copies of earlier ones.

        `ballots` maps senders to ballots, or yields such pairs; it is read once, a batch at a time.
        A ballot may still be as `dumps` or `dumpb` wrote it, and is rejected if it cannot be read.
        """
        accepted: dict[str, None] = {}
        rejected: dict[str, str] = {}
        counted: set[bytes] = set()
        sums, combine = [self._embedded(0)] * self._bits, self._algebra.scheme.combine
        for sender, cells, fault in self._verified(ballots):
            mark = digest(16, "copy", self._algebra.write(cell[-1] for cell in cells))
            if sender in accepted:
                fault = "repeated: only this sender's first valid ballot is counted"
            elif mark in counted:
                fault = "a copy of another sender's ballot"
            if fault:
                rejected.setdefault(sender, fault)
                continue
            accepted[sender] = None
            counted.add(mark)
            sums = list(map(combine, sums, cells))
        return Tally(self._encrypted(sums, len(accepted)), list(accepted), rejected)

    def _verified(self, ballots: Ballots) -> Iterator[tuple[str, list[Cell], str]]:
        """Each ballot's sender, its encrypted bits, and its fault if it has one."""
        pairs = ballots.items() if hasattr(ballots, "items") else ballots
        for batch in batched(pairs, -(-_BATCH_BITS // self._bits), strict=False):
            require(
                all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in batch),
                "tally takes a dictionary from senders to ballots, or (sender, ballot) pairs",
            )
            proofs, faults = [], {}
            for at, (sender, ballot) in enumerate(batch):
                try:
                    proofs.append(self._claims(ballot, sender))
                except ProofError as error:
                    proofs.append([])
                    faults[at] = str(error)
            faults |= dict.fromkeys(self._relation.false_among(proofs), _FALSE)
            for at, ((sender, _), claims) in enumerate(zip(batch, proofs, strict=True)):
                yield sender, [claim.targets for claim in claims], faults.get(at, "")
