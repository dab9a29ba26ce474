import json
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import phe
from phe.documents import checksum

FORMATS = [(phe.dumps, phe.loads), (phe.dumpb, phe.loadb)]
CONTEXT = "Conseil, {été} [2027]\n" * 100


@pytest.mark.parametrize(("dump", "load"), FORMATS)
def test_a_whole_record_through_files(shared, dump, load):
    public = load(dump(shared[0]))
    shares = [load(dump(share)) for share in shared[1][1:]]
    assert (public, public.trustees, public.threshold) == (shared[0], 4, 3)
    rule = phe.Rule(public, (2,), low=-17, high=3, total=-1, context=CONTEXT)
    ballots = {name: dump(rule.encrypt([-4, 3], sender=name)) for name in ("Zoë", "a,b", "")}
    ballots["torn"] = ballots[""][:-9]
    rule, tally = (load(dump(item), public) for item in (rule, rule.tally(ballots)))
    assert (tally.accepted, list(tally.rejected)) == (["Zoë", "a,b", ""], ["torn"])
    parts = [load(dump(share.decrypt(tally.total)), public) for share in shares]
    assert phe.recheck(rule, ballots, tally, parts).tolist() == [-12, 9]


def test_a_ballot_of_three_choices_fits_in_1500_bytes(dealt):
    rule = phe.Rule(dealt("secp256k1")[0], 3, total=1, context="board-2027")
    assert len(phe.dumpb(rule.encrypt([0, 1, 0], sender="17"))) <= 1500


def test_another_key_or_none(dealt):
    ballot = phe.dumps(phe.Rule(dealt("secp256k1")[0], context="").encrypt(1, sender=""))
    with pytest.raises(phe.KeyMismatchError):
        phe.loads(ballot, dealt("residues")[0])
    with pytest.raises(phe.Error, match="public key"):
        phe.loads(ballot)


@pytest.fixture
def everything(dealt):
    public, shares = dealt("secp256k1")
    rule = phe.Rule(public, 2, total=1, context="")
    ballot = rule.encrypt([0, 1], sender="")
    tally = rule.tally({"": ballot})
    trustee = phe.Trustee("ec-elgamal", number=1, trustees=1, threshold=1, context=CONTEXT)
    messages = [trustee.offer, trustee.deal([trustee.offer])]
    return [
        public,
        rule,
        ballot,
        tally,
        shares[0].decrypt(tally.total),
        *messages,
        shares[0],
        trustee,
    ]


def edited(item, **changes):
    document = json.loads(phe.dumps(item)) | changes
    return json.dumps(document | {"checksum": checksum(document)})


def test_any_field_may_be_nonsense(everything):
    refused = 0
    for item in everything:
        for name in json.loads(phe.dumps(item)).keys() - {"checksum"}:
            for nonsense in (None, -1, 10**30, "", "zz", "00ff", [], [None], {}, {"n": 1}):
                try:
                    phe.loads(edited(item, **{name: nonsense}), everything[0])
                except phe.Error:
                    refused += 1
    assert refused > 600


def test_an_edited_key_or_share_is_refused(shared):
    public, shares = shared
    for item, changes, message in [
        (public, {"trustees": 5}, "fingerprint|do not fit"),
        (public, {"threshold": 2}, "fingerprint|do not fit"),
        (shares[0], {"trustee": 2}, "does not match its public key"),
        (shares[0], {"share": "1"}, "does not match its public key"),
    ]:
        with pytest.raises(phe.Error, match=message):
            phe.loads(edited(item, **changes))


@pytest.mark.parametrize("suffix", [".json", ".phe"])
def test_secrets_are_private_and_never_overwritten_unasked(everything, tmp_path, suffix):
    for at, secret in enumerate(everything[-2:]):
        phe.save(secret, path := tmp_path / f"{at}{suffix}")
        assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600
        with pytest.raises(phe.Error, match="overwrite=True"):
            phe.save(everything[0], path)
        assert repr(phe.load(path)) == repr(secret)


def test_public_documents_hold_no_secret(everything):
    *public, share, trustee = everything
    secrets = [share._secret, trustee._key.fields["x"], *trustee._coefficients]
    texts = " ".join(map(phe.dumps, public))
    assert not any(f"{secret:x}" in texts for secret in secrets)


def test_an_observer_hears_of_each_kind(everything, monkeypatch):
    heard = []
    listener = SimpleNamespace(begin=bool, end=lambda _, use: heard.append(use))
    monkeypatch.setattr("phe.observing.observer", listener)
    sizes = [len(phe.dumpb(phe.loads(phe.dumps(item), everything[0]))) for item in everything]
    assert [size for _, _, size in heard[2::3]] == sizes


def on_file(scheme, name, key=None):
    return phe.load(Path(__file__).parents[2] / f"fixtures/records/{scheme}/{name}.json", key)


@pytest.mark.parametrize("scheme", ["ec-elgamal", "paillier"])
def test_an_earlier_record_still_rechecks(scheme):
    key, names = on_file(scheme, "key"), ("rule", "ballot", "tally", "share-1", "part-2")
    rule, ballot, tally, share, part = (on_file(scheme, name, key) for name in names)
    parts = [share.decrypt(tally.total), part]
    assert phe.recheck(rule, {"Ann": ballot, "Eve": ballot}, tally, parts).tolist() == [1, -1]


def test_an_earlier_ceremony_still_finishes():
    offers, deals = (
        [on_file("ec-elgamal", f"{kind}-{n}") for n in "12"] for kind in ("offer", "deal")
    )
    share = on_file("ec-elgamal", "trustee-1").finish(offers, deals)
    assert phe.dumps(share) == phe.dumps(on_file("ec-elgamal", "share-1"))
