"""A key that is shared among trustees, any `threshold` of whom decrypt."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gmpy2 import invert, mpz

from phe.encoding import whole_number
from phe.encrypted import Encrypted, wrap
from phe.errors import Error, KeyMismatchError, require
from phe.export import exported
from phe.keys import PrivateKey, PublicKey
from phe.math.discrete_log import SmallLog
from phe.math.groups import Element
from phe.math.multi_power import multi_power
from phe.math.paillier_log import OnePlus
from phe.math.primes import centred
from phe.protocols.algebra import Algebra, algebra_of, digest
from phe.protocols.ballots import Ballots, Rule, Tally
from phe.protocols.sigma import ProofError, Relation
from phe.schemes.base import Cell, Fields, Secret, Trapdoor

MAX_TRUSTEES = 100


def checked_counts(trustees: int, threshold: int) -> tuple[int, int]:
    trustees = whole_number(trustees, "trustees", 1, MAX_TRUSTEES)
    return trustees, whole_number(threshold, "threshold", 1, trustees)


def polynomial_at(coefficients: Sequence[int], point: int, modulus: int) -> int:
    return sum(a * point**power for power, a in enumerate(coefficients)) % modulus


def committed_at(algebra: Algebra, commitments: Sequence[Element], point: int) -> Element:
    """g^f(point), from g to each of f's coefficients."""
    return multi_power(algebra.group, commitments, [point**k for k in range(len(commitments))])


@dataclass(frozen=True, repr=False)
class PartialDecryption:
    """One trustee's part of a decryption, with its proof. It is public."""

    public_key: PublicKey
    trustee: int
    proof: bytes

    def __repr__(self) -> str:
        return f"<PartialDecryption by trustee {self.trustee}>"


class SharedKey(PublicKey):
    """A public key whose `trustees`, numbered from 1, each hold a share of the private one.

    Its fingerprint also covers `commitments`, the public values that their parts are checked by.
    """

    def __init__(
        self, scheme: str, fields: Fields, trustees: int, threshold: int, commitments: bytes
    ) -> None:
        super().__init__(scheme, fields)
        self.trustees, self.threshold = checked_counts(trustees, threshold)
        self.commitments = commitments
        self.fingerprint = digest(
            32, "shared key", self.fingerprint, self.trustees, self.threshold, commitments
        ).hex()
        self.algebra = algebra = algebra_of(self)
        self._commitments = elements = algebra.read(commitments)
        self._delta = math.factorial(self.trustees)  # makes Lagrange's coefficients whole
        if algebra.order:
            fits = len(elements) == threshold and algebra.same(elements[0], algebra.noise_bases[1])
            self.share_limit = algebra.order
        else:
            fits = len(elements) == 1 + trustees
            self.share_limit = self._delta * algebra.group.modulus
        require(fits, "the shared key's commitments do not fit it")

    @property
    def base(self) -> Element:
        """Raised to a trustee's share, it gives that trustee's `check_value`."""
        return self.algebra.group.generator if self.algebra.order else self._commitments[0]

    def check_value(self, trustee: int) -> Element:
        """What `trustee` is known by."""
        if self.algebra.order:
            return committed_at(self.algebra, self._commitments, trustee)
        return self._commitments[trustee]

    def _recipe(self) -> tuple[Any, ...]:
        sharing = self.trustees, self.threshold, self.commitments
        return _rebuilt, (self.scheme, tuple(self.fields.items()), *sharing)

    __reduce__ = _recipe

    def _task(self, encrypted: Encrypted) -> tuple[Encrypted, Relation, bytes]:
        """The values as a file holds them, what a part must prove, and what it is tied to."""
        if not isinstance(encrypted, Encrypted):
            raise Error(f"cannot decrypt a {type(encrypted).__name__}; it is not a ciphertext")
        if encrypted.public_key != self:
            raise KeyMismatchError(f"wrong key: this is not under key {self.fingerprint[:8]}")
        item, algebra, group = exported(encrypted), self.algebra, self.algebra.group
        require(
            not (item.origin.divisor or item.origin.mismatch),
            "trustees cannot decrypt a hidden divisor or compare sealed pandas labels; "
            "divide after decrypting, and encrypt .to_numpy()",
        )
        masks = [cell[0] if algebra.order else group.mul(cell[0], cell[0]) for cell in item.cells]
        relation = Relation(algebra, [self.base, *masks], self.share_limit.bit_length())
        header, cells = item.encoding, algebra.write(e for cell in item.cells for e in cell)
        numbers = (header.scale, header.bound, header.fractional, header.modular, header.slot_bits)
        packing = str(header.runs), header.fold
        terms = (str(item.shape), *numbers, header.denominator_bits, *packing, cells)
        return item, relation, digest(64, "decryption", self.fingerprint, *terms)

    def combine(
        self, encrypted: Encrypted, parts: Iterable[PartialDecryption], *, exact: bool = False
    ) -> Any:
        """The values, as `PrivateKey.decrypt` gives them. A false part is a `ProofError`."""
        item, relation, statement = self._task(encrypted)
        powers: dict[int, Sequence[Element]] = {}
        for part in parts:
            require(isinstance(part, PartialDecryption), "each part comes from KeyShare.decrypt")
            targets = self._checked(part, relation, statement)
            if part.trustee in powers:
                raise Error(f"trustee {part.trustee}'s part is repeated; each counts only once")
            powers[part.trustee] = targets
        require(
            len(powers) >= self.threshold,
            f"too few parts: decrypting takes {self.threshold} of the {self.trustees} trustees, "
            f"and there are parts from {len(powers)}",
        )
        cells = self._unmasked(item.cells, dict(list(powers.items())[: self.threshold]))
        bare = wrap(self, item.encoding, item.shape, cells, item.origin, fresh=True)
        return self._reader.decrypt(bare, exact=exact)

    def _checked(
        self, part: PartialDecryption, relation: Relation, statement: bytes
    ) -> Sequence[Element]:
        try:
            require(part.public_key == self, "it was made with a share of another key")
            trustee = whole_number(part.trustee, "its trustee's number", 1, self.trustees)
            (claim,) = relation.read(digest(64, statement, trustee), part.proof, 1)
            check_value, *powers = claim.targets
            require(self.algebra.same(check_value, self.check_value(trustee)), "not their share")
            require(relation.holds([claim]), "its proof does not hold for this ciphertext")
        except Error as error:
            message = f"the part of trustee {part.trustee} is false: {error}"
            raise ProofError(message, part.trustee) from None
        return powers

    def _unmasked(self, cells: Sequence[Cell], powers: dict[int, Sequence[Element]]) -> list[Cell]:
        """The same messages without their noise, by Lagrange's interpolation in the exponent."""
        group, order, delta = self.algebra.group, self.algebra.order, self._delta
        others = [[j for j in powers if j != i] for i in powers]
        weights = [
            delta * math.prod(js) // math.prod(j - i for j in js)
            for i, js in zip(powers, others, strict=True)
        ]
        columns = zip(*powers.values(), strict=True)
        joined = [multi_power(group, column, weights) for column in columns]
        if order:
            undo = -invert(delta, order) % order
            pairs = zip(cells, joined, strict=True)
            return [(group.identity, group.mul(c2, group.pow(x, undo))) for (_, c2), x in pairs]
        # Squared once more, since a part is proved only up to its sign: (1 + n)^(4 delta^2 m).
        messages = OnePlus(self.fields["n"], int(self.fields.get("s", 1)))
        undo = invert(4 * delta**2, messages.order)
        squares = [divmod(group.join(group.mul(x, x)), messages.n) for x in joined]
        require(all(low == 1 for _, low in squares), "this key's shares were dealt wrongly")
        return [(group.one_plus(messages.log(high) * undo),) for high, _ in squares]

    @cached_property
    def _reader(self) -> PrivateKey:
        return _Reader(self)


def _rebuilt(scheme: str, fields: Any, *sharing: Any) -> SharedKey:
    return SharedKey(scheme, dict(fields), *sharing)


class _Noiseless(Trapdoor):
    def __init__(self, key: SharedKey) -> None:
        self._group = group = key.algebra.group
        if key.algebra.order:
            self._log: Any = SmallLog(group, group.generator)
        else:
            self._log = OnePlus(key.fields["n"], int(key.fields.get("s", 1)))

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        log = self._log
        if isinstance(log, SmallLog):
            return [log.find(cell[-1], bound) for cell in cells]
        return [centred(log.log(self._group.join(c) // log.n), log.order) for (c,) in cells]


class _Reader(PrivateKey):
    """Decodes ciphertexts that have lost their noise, which takes no secret."""

    def __init__(self, key: SharedKey) -> None:
        self.public_key, self.fingerprint, self.trapdoor = key, key.fingerprint, _Noiseless(key)


class KeyShare(Secret):
    """The secret of the trustee with the number `trustee`, for the shared `public_key`."""

    def __init__(self, public_key: SharedKey, trustee: int, secret: int) -> None:
        self.public_key, self._secret, algebra = public_key, mpz(secret), public_key.algebra
        self.trustee = whole_number(trustee, "the trustee's number", 1, public_key.trustees)
        require(
            0 <= secret < public_key.share_limit
            and algebra.same(
                algebra.secret_pow(public_key.base, secret), public_key.check_value(trustee)
            ),
            "the share does not match its public key",
        )

    def __repr__(self) -> str:
        key = self.public_key
        return f"<KeyShare {self.trustee} of {key.trustees} for key {key.fingerprint[:8]}>"

    def decrypt(self, encrypted: Encrypted) -> PartialDecryption:
        """This trustee's part. Trustees who decrypt whatever they are sent reveal any ballot."""
        _, relation, statement = self.public_key._task(encrypted)
        proof = relation.prove(digest(64, statement, self.trustee), [(self._secret, 0)])
        return PartialDecryption(self.public_key, self.trustee, proof)

    def decrypt_tally(self, rule: Rule, ballots: Ballots, *, min_senders: int) -> PartialDecryption:
        """The part for a total that this trustee has recounted, from at least `min_senders`."""
        min_senders = whole_number(min_senders, "min_senders", 1, 1 << 62)
        tally = rule.tally(ballots)
        require(
            len(tally.accepted) >= min_senders,
            f"only {len(tally.accepted):,} ballots are valid, and min_senders is {min_senders:,}",
        )
        return self.decrypt(tally.total)


def recheck(
    rule: Rule,
    ballots: Ballots,
    tally: Tally,
    parts: Iterable[PartialDecryption],
    result: Any = None,
) -> Any:
    """Checks a published record with no secret, and returns the values that it proves.

    Any difference from `tally`, or from an announced `result`, is a `ProofError`.
    """
    key = rule.public_key
    if not isinstance(key, SharedKey):
        raise Error("only a shared key proves its decryptions; use generate_shared_key")
    recount = rule.tally(ballots)
    for name in ("accepted", "rejected"):
        if differing := set(getattr(recount, name)) ^ set(getattr(tally, name)):
            raise ProofError(
                f"a recount differs from the tally in {len(differing):,} of the {name} senders, "
                f"such as {min(differing)!r}"
            )
    if len(tally.accepted) != len(recount.accepted):
        raise ProofError("the tally lists an accepted sender twice")
    if key._task(recount.total)[2] != key._task(tally.total)[2]:
        raise ProofError("the tally's total is not the sum of the accepted ballots")
    values = key.combine(recount.total, parts)
    if result is not None:
        import numpy as np

        if not np.array_equal(values, result):
            raise ProofError(f"the announced result is false; the record proves {values}")
    return values
