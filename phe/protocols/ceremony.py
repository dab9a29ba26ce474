"""A shared ElGamal key that nobody ever holds whole: Pedersen's ceremony, in two public rounds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpz

from phe.encoding import whole_number
from phe.errors import Error, UnsupportedOperationError, require
from phe.keys import PrivateKey, PublicKey, generate_key
from phe.math.curves import Curve
from phe.math.groups import Element
from phe.protocols.algebra import Algebra, algebra_of, byte_length, digest, hashed_below
from phe.protocols.sharing import KeyShare, SharedKey, checked_counts, committed_at, polynomial_at
from phe.protocols.sigma import ProofError, Relation
from phe.schemes import scheme_name
from phe.schemes.base import Fields, Secret

_SCHEMES = ("ec-elgamal", "exponential-elgamal")


class Terms(NamedTuple):
    """What all trustees must agree on, beside the group."""

    trustees: int
    threshold: int
    context: str

    def checked(self) -> "Terms":
        require(isinstance(self.context, str), "context must be text that names the occasion")
        return Terms(*checked_counts(self.trustees, self.threshold), self.context)


@dataclass(frozen=True)
class Offer:
    """The first round's message: commitments to a trustee's polynomial, and proof of knowing it."""

    public_key: PublicKey  # the trustee's own, which others send its shares under
    trustee: int
    terms: Terms
    proof: bytes

    def __repr__(self) -> str:
        return f"<Offer of trustee {self.trustee}>"


@dataclass(frozen=True)
class Deal:
    """The second round's message: a share for each trustee, which only that one can read."""

    public_key: PublicKey
    trustee: int
    offers: str  # a fingerprint of those that its maker saw
    shares: bytes

    def __repr__(self) -> str:
        return f"<Deal of trustee {self.trustee}>"


def _require_prime_order(scheme: str) -> None:
    if scheme not in _SCHEMES:
        raise UnsupportedOperationError(
            f"a key without a dealer is one of {' or '.join(_SCHEMES)}; "
            "for Paillier use generate_shared_key"
        )


def _possession(algebra: Algebra, trustee: int, terms: Terms) -> tuple[Relation, bytes]:
    relation = Relation(algebra, [algebra.group.generator], algebra.group.order.bit_length())
    return relation, digest(64, "offer", algebra.key.fingerprint, trustee, *terms)


def _with_h(key: PublicKey, h: Element) -> Fields:
    names = ("h",) if "h" in key.fields else ("hx", "hy")
    integers = map(mpz, key.mathematics.group.to_integers(h))
    return dict(key.fields) | dict(zip(names, integers, strict=True))


def _in_order[Message: (Offer, Deal)](
    messages: Iterable[Message], kind: type, trustees: int | None
) -> list[Message]:
    found, name = list(messages), kind.__name__.lower()
    require(found and all(isinstance(m, kind) for m in found), f"pass every trustee's {name}")
    found.sort(key=lambda message: message.trustee)
    count = trustees or found[0].terms.checked().trustees  # type: ignore[attr-defined]
    numbers = [message.trustee for message in found]
    require(
        numbers == list(range(1, count + 1)),
        f"this needs one {name} from each of {count} trustees, and has those of {numbers}",
    )
    return found


class _Offers:
    """Everyone's offers, checked against `own`, or else against the first."""

    def __init__(self, offers: Iterable[Offer], own: Offer | None = None) -> None:
        self.offers = _in_order(offers, Offer, own.terms.trustees if own else None)
        self._model = model = own or self.offers[0]
        _require_prime_order(model.public_key.scheme)
        self.algebra = algebra = algebra_of(model.public_key)
        self.commitments = [self._checked(offer) for offer in self.offers]
        keys = [offer.public_key.fingerprint for offer in self.offers]
        written = map(algebra.write, self.commitments)
        self.fingerprint = digest(32, "offers", *model.terms, *keys, *written).hex()

    def _checked(self, offer: Offer) -> list[Element]:
        key, model, g = offer.public_key, self._model, self.algebra.group.generator
        try:
            require(
                offer.terms == model.terms
                and key.scheme == model.public_key.scheme
                and _with_h(key, g) == _with_h(model.public_key, g),
                f"its group, counts or context differ from trustee {model.trustee}'s",
            )
            relation, statement = _possession(algebra_of(key), offer.trustee, offer.terms)
            claims = relation.read(statement, offer.proof, offer.terms.threshold)
            require(relation.holds(claims), "its proof does not hold")
        except Error as error:
            message = f"the offer of trustee {offer.trustee} is false: {error}"
            raise ProofError(message, offer.trustee) from None
        return [claim.targets[0] for claim in claims]

    def key(self) -> SharedKey:
        algebra, (trustees, threshold, _) = self.algebra, self._model.terms
        joint = [algebra.group.product(column) for column in zip(*self.commitments, strict=True)]
        fields = _with_h(algebra.key, joint[0])
        return SharedKey(algebra.key.scheme, fields, trustees, threshold, algebra.write(joint))


def joint_key(offers: Iterable[Offer]) -> SharedKey:
    """The public key that a ceremony's offers make. Anyone can work it out, and so check it."""
    return _Offers(offers).key()


class Trustee(Secret):
    """One party to a ceremony, with a `number` from 1 to `trustees`. Keep it secret, like a key.

    All publish their `offer`, then their `deal(offers)`, and then each calls `finish`.
    """

    def __init__(
        self,
        scheme: str,
        security: int | None = None,
        *,
        number: int,
        trustees: int,
        threshold: int,
        context: str,
        bits: int | None = None,
        curve: str | Curve | None = None,
    ) -> None:
        _require_prime_order(scheme_name(scheme))
        key = generate_key(scheme, security, bits=bits, curve=curve)
        self._start(key, number, Terms(trustees, threshold, context))

    def _start(self, key: PrivateKey, number: int, terms: Terms) -> "Trustee":
        _require_prime_order(key.scheme)
        self._key, self.terms, self._algebra = key, terms.checked(), algebra_of(key.public_key)
        self.scheme, self.security = key.scheme, key.security
        self.number = whole_number(number, "number", 1, self.terms.trustees)
        self._order = order = self._algebra.group.order
        # All follow from one secret, which is then all that must be kept between the rounds.
        self._coefficients = [
            hashed_below(order, "coefficient", key.fields["x"], power, self.number, *self.terms)
            for power in range(self.terms.threshold)
        ]
        return self

    def __repr__(self) -> str:
        return f"<Trustee {self.number} of {self.terms.trustees}>"

    @cached_property
    def offer(self) -> Offer:
        """This trustee's first message."""
        relation, statement = _possession(self._algebra, self.number, self.terms)
        proof = relation.prove(statement, [(a, 0) for a in self._coefficients])
        return Offer(self._key.public_key, self.number, self.terms, proof)

    def _seen(self, offers: Iterable[Offer]) -> _Offers:
        seen = _Offers(offers, self.offer)
        if seen.offers[self.number - 1].public_key != self._key.public_key:
            raise ProofError(f"the offer in the name of trustee {self.number} is not this one's")
        return seen

    def _pad(self, seen: _Offers, other: Offer, sender: int, receiver: int) -> mpz:
        """Known only to the two, by Diffie and Hellman's exchange, and used for one share."""
        algebra, theirs = self._algebra, algebra_of(other.public_key).noise_bases[1]
        common = algebra.write([algebra.secret_pow(theirs, self._key.fields["x"])])
        return hashed_below(self._order, "pad", seen.fingerprint, sender, receiver, common)

    def deal(self, offers: Iterable[Offer]) -> Deal:
        """The second message, from all the offers. A false one is a `ProofError`."""
        seen, order, shares = self._seen(offers), self._order, []
        for other in seen.offers:
            share = polynomial_at(self._coefficients, other.trustee, order)
            hidden = (share + self._pad(seen, other, self.number, other.trustee)) % order
            shares.append(hidden.to_bytes(byte_length(order)))
        return Deal(self._key.public_key, self.number, seen.fingerprint, b"".join(shares))

    def finish(self, offers: Iterable[Offer], deals: Iterable[Deal]) -> KeyShare:
        """This trustee's share of the joint key. A false deal is a `ProofError`."""
        seen = self._seen(offers)
        ordered = _in_order(deals, Deal, self.terms.trustees)
        triples = zip(seen.offers, seen.commitments, ordered, strict=True)
        secret = sum(self._received(seen, *triple) for triple in triples) % self._order
        return KeyShare(seen.key(), self.number, secret)

    def _received(
        self, seen: _Offers, offer: Offer, commitments: Sequence[Element], deal: Deal
    ) -> int:
        algebra, size, me = self._algebra, byte_length(self._order), self.number
        if deal.offers != seen.fingerprint or deal.public_key != offer.public_key:
            raise ProofError(
                f"trustee {deal.trustee} dealt for other offers than these; compare the files",
                deal.trustee,
            )
        hidden = mpz.from_bytes(deal.shares[(me - 1) * size : me * size])
        share = (hidden - self._pad(seen, offer, deal.trustee, me)) % self._order
        found = algebra.secret_pow(algebra.group.generator, share)
        if not algebra.same(found, committed_at(algebra, commitments, me)):
            raise ProofError(
                f"trustee {deal.trustee} dealt a false share to trustee {me}; "
                "start again with new trustees' secrets, and without that one",
                deal.trustee,
            )
        return share
