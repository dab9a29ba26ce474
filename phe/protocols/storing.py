"""Each of the protocols' objects as a `phe` document. docs/protocols.md lists their fields."""

import json
from typing import Any

from phe.documents import (
    Document,
    Header,
    Kind,
    Source,
    field,
    hex_fields,
    integer,
    read_fields,
    register,
)
from phe.encrypted import Encrypted
from phe.errors import Error, require
from phe.keys import PublicKey, checked_keys
from phe.protocols.ballots import Ballot, Rule, Tally
from phe.protocols.ceremony import Deal, Offer, Terms, Trustee
from phe.protocols.sharing import KeyShare, PartialDecryption, SharedKey
from phe.schemes import SCHEMES
from phe.serialize import dumpb, loadb


def _document(key: PublicKey, header: Header, data: bytes = b"") -> Document:
    return Document(key, header, [data], len(data))


def _with_key(key: PublicKey, header: Header, data: bytes = b"") -> Document:
    return _document(key, {"public": hex_fields(key.fields)} | header, data)


def _rest(data: Source) -> bytes:
    return data.read(data.remaining)


def _own_key(header: Header, private: bool = False) -> Any:
    name = field(header, "scheme", str)
    require(name in SCHEMES, "the key is of an unknown scheme")
    scheme = SCHEMES[name]
    public = read_fields(header, "public", scheme.public_names, scheme.optional_names)
    secret = read_fields(header, "private", scheme.private_names) if private else None
    return checked_keys(name, public, secret)


def _matching(key: Any, header: Header) -> Any:
    require(key.fingerprint == header.get("fingerprint"), "the key does not match its fingerprint")
    return key


def _write_rule(rule: Rule) -> Document:
    limits = {name: getattr(rule, name) for name in ("low", "high", "total")}
    header = {name: f"{limit:x}" for name, limit in limits.items() if limit is not None}
    return _document(rule.public_key, header | {"shape": list(rule.shape), "context": rule.context})


def _read_rule(header: Header, data: Source, key: PublicKey) -> Rule:
    def signed(name: str) -> int:
        digits = field(header, name, str)
        size = int(integer({name: digits.removeprefix("-")}, name))
        return -size if digits.startswith("-") else size

    limits = {name: signed(name) for name in ("low", "high", *["total"] * ("total" in header))}
    return Rule(key, field(header, "shape", list), **limits, context=field(header, "context", str))


def _write_tally(tally: Tally) -> Document:
    total, senders = dumpb(tally.total), json.dumps([tally.accepted, tally.rejected]).encode()
    return _document(tally.public_key, {"total_bytes": len(total)}, total + senders)


def _read_tally(header: Header, data: Source, key: PublicKey) -> Tally:
    rest, length = _rest(data), field(header, "total_bytes", int)
    try:
        accepted, rejected = json.loads(rest[length:])
        texts = [*accepted, *rejected.values()]
        require(type(accepted) is list and all(type(text) is str for text in texts), "")
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise Error("the tally's lists of senders are damaged") from None
    total = loadb(rest[:length], key)
    require(isinstance(total, Encrypted), "the tally's total is no ciphertext")
    return Tally(total, accepted, rejected)


def _write_shared_key(key: SharedKey, **more: Any) -> Document:
    counts = {"trustees": key.trustees, "threshold": key.threshold}
    return _with_key(key, counts | more, key.commitments)


def _read_shared_key(header: Header, data: Source, _: None) -> SharedKey:
    plain = _own_key(header)
    trustees, threshold = field(header, "trustees", int), field(header, "threshold", int)
    key = SharedKey(plain.scheme, plain.fields, trustees, threshold, _rest(data))
    return _matching(key, header)


def _terms(header: Header) -> Terms:
    return Terms(*(field(header, *named) for named in Terms.__annotations__.items())).checked()


def _write_trustee(trustee: Trustee) -> Document:
    key, header = trustee._key, {"trustee": trustee.number, **trustee.terms._asdict()}
    return _with_key(key.public_key, header | {"private": hex_fields(key.fields)})


def _read_trustee(header: Header, data: Source, _: None) -> Trustee:
    key = _matching(_own_key(header, private=True), header)
    return Trustee.__new__(Trustee)._start(key, field(header, "trustee", int), _terms(header))


for _kind in (
    Kind("rule", Rule, _write_rule, _read_rule, needs_key=True),
    Kind("tally", Tally, _write_tally, _read_tally, needs_key=True),
    Kind("shared-key", SharedKey, _write_shared_key, _read_shared_key),
    Kind("trustee", Trustee, _write_trustee, _read_trustee, secret=True),
    Kind(
        "ballot",
        Ballot,
        lambda ballot: _document(ballot.public_key, {"rule": ballot.rule}, ballot.proof),
        lambda header, data, key: Ballot(key, field(header, "rule", str), _rest(data)),
        needs_key=True,
    ),
    Kind(
        "partial-decryption",
        PartialDecryption,
        lambda part: _document(part.public_key, {"trustee": part.trustee}, part.proof),
        lambda header, data, key: PartialDecryption(
            key, field(header, "trustee", int), _rest(data)
        ),
        needs_key=True,
    ),
    Kind(
        "key-share",
        KeyShare,
        lambda share: _write_shared_key(
            share.public_key, trustee=share.trustee, share=f"{share._secret:x}"
        ),
        lambda header, data, _: KeyShare(
            _read_shared_key(header, data, None),
            field(header, "trustee", int),
            integer(header, "share"),
        ),
        secret=True,
    ),
    Kind(
        "offer",
        Offer,
        lambda offer: _with_key(
            offer.public_key, {"trustee": offer.trustee, **offer.terms._asdict()}, offer.proof
        ),
        lambda header, data, _: Offer(
            _matching(_own_key(header), header),
            field(header, "trustee", int),
            _terms(header),
            _rest(data),
        ),
    ),
    Kind(
        "deal",
        Deal,
        lambda deal: _with_key(
            deal.public_key, {"trustee": deal.trustee, "offers": deal.offers}, deal.shares
        ),
        lambda header, data, _: Deal(
            _matching(_own_key(header), header),
            field(header, "trustee", int),
            field(header, "offers", str),
            _rest(data),
        ),
    ),
):
    register(_kind)
