import itertools
import pickle
from dataclasses import replace
from fractions import Fraction

import gmpy2
import pytest

import phe
from phe.protocols.dealer import _safe_prime


def test_any_three_of_four_decrypt(any_shared):
    public, shares = any_shared
    total = public.encrypt([5, -700], bound=1000) * 3
    parts = [share.decrypt(total) for share in shares]
    for some in [*itertools.combinations(parts, 3), parts[::-1]]:
        assert public.combine(total, some).tolist() == [15, -2100]


@pytest.mark.parametrize(("trustees", "threshold"), [(1, 1), (3, 1), (2, 2), (12, 7)])
@pytest.mark.parametrize("options", [("ec-elgamal", None), ("paillier", 512)])
def test_other_counts(options, trustees, threshold):
    counts = {"trustees": trustees, "threshold": threshold}
    public, shares = phe.generate_shared_key(options[0], bits=options[1], **counts)
    total = public.encrypt(42)
    assert public.combine(total, [share.decrypt(total) for share in shares[-threshold:]]) == 42


def test_whatever_a_private_key_would_decode(dealt, opened):
    public, shares = dealt("paillier")
    assert opened(public, shares, public.encrypt(10_001) * 1.05) == 10501.05
    assert opened(public, shares, public.encrypt([1, 2, 4], packed=True).sum()) == 7
    third = public.encrypt(1) / 3
    assert public.combine(third, [s.decrypt(third) for s in shares], exact=True) == Fraction(1, 3)
    public, shares = dealt("secp256k1")
    assert opened(public, shares, public.encrypt([1, 2, 6]).mean()) == 3
    with pytest.raises(phe.Error, match="divide after decrypting"):
        shares[0].decrypt(public.encrypt(1) / 3)


def test_a_part_holds_for_the_saved_form_of_a_derived_ciphertext(shared):
    public, shares = shared
    total = public.encrypt(2) + public.encrypt(3)
    before = shares[0].decrypt(total)
    received = phe.loads(phe.dumps(total), public)
    parts = [before, shares[1].decrypt(received), shares[2].decrypt(total)]
    assert public.combine(total, parts) == public.combine(received, parts) == 5


def test_too_few_or_repeated_parts(shared):
    public, shares = shared
    total = public.encrypt(1)
    parts = [share.decrypt(total) for share in shares[:2]]
    with pytest.raises(phe.Error, match=r"takes 3 of the 4 trustees.* from 2"):
        public.combine(total, parts)
    with pytest.raises(phe.Error, match="trustee 1's part is repeated"):
        public.combine(total, [*parts, shares[0].decrypt(total)])


def test_a_false_part_names_its_trustee(shared):
    public, shares = shared
    total = public.encrypt([1], bound=9)
    *parts, last = (share.decrypt(total) for share in shares)
    rescaled = phe.loads(phe.dumps(total), public)
    rescaled.encoding = rescaled.encoding._replace(scale=10)
    false = [shares[3].decrypt(other) for other in (public.encrypt([1], bound=9), rescaled)]
    false += [replace(parts[0], trustee=4), replace(last, proof=last.proof[1:])]
    for at in range(0, len(last.proof), len(last.proof) // 12):
        proof = last.proof[:at] + bytes([last.proof[at] ^ 1]) + last.proof[at + 1 :]
        false.append(replace(last, proof=proof))
    for part in false:  # though three true parts would do
        with pytest.raises(phe.ProofError, match="trustee 4 is false") as caught:
            public.combine(total, [*parts, part])
        assert caught.value.trustee == 4
    for number in (0, 5):
        with pytest.raises(phe.ProofError, match="between 1 and 4"):
            public.combine(total, [*parts, replace(last, trustee=number)])


def test_another_keys_ciphertext_or_share(dealt):
    (public, shares), (other, others) = dealt("secp256k1"), dealt("residues")
    with pytest.raises(phe.KeyMismatchError):
        shares[0].decrypt(other.encrypt(1))
    with pytest.raises(phe.ProofError, match="another key"):
        public.combine(public.encrypt(1), [others[0].decrypt(other.encrypt(1))])


def test_the_fingerprint_covers_the_sharing(dealt):
    public = dealt("paillier")[0]
    swapped = public.commitments[128:] + public.commitments[:128]
    for sharing in ((4, 2, public.commitments), (4, 3, swapped)):
        assert phe.SharedKey(public.scheme, public.fields, *sharing) != public
    assert pickle.loads(pickle.dumps(public)) == public


def test_a_share_is_neither_printed_nor_pickled(shared):
    assert repr(shared[1][1]) == f"<KeyShare 2 of 4 for key {shared[0].fingerprint[:8]}>"
    with pytest.raises(phe.Error, match="never pickled"):
        pickle.dumps(shared[1][1])


def test_safe_primes():
    p, q = _safe_prime(513), _safe_prime(513)
    assert all(gmpy2.is_prime(number) for number in (p, q, (p - 1) // 2, (q - 1) // 2))
    assert (p * q).bit_length() == 513


@pytest.mark.parametrize(
    ("scheme", "options", "message"),
    [
        ("rsa", {}, "no proofs or shared keys"),
        ("paillier", {"threshold": 4}, "threshold must be an integer between 1 and 3"),
        ("paillier", {"trustees": 101}, "between 1 and 100"),
        ("paillier", {"curve": "P-256"}, "takes no curve="),
    ],
)
def test_a_key_that_cannot_be_shared(scheme, options, message):
    with pytest.raises(phe.Error, match=message):
        phe.generate_shared_key(scheme, **{"trustees": 3, "threshold": 2} | options)


@pytest.fixture
def record(shared):
    public, shares = shared
    rule = phe.Rule(public, 2, total=1, context="")
    ballots = {name: rule.encrypt([name < "c", name >= "c"], sender=name) for name in "abc"}
    ballots["d"] = ballots["a"]
    parts = [share.decrypt_tally(rule, ballots, min_senders=3) for share in shares[1:]]
    return rule, ballots, rule.tally(ballots), parts


def test_a_careful_trustee_will_not_open_one_ballot(shared, record):
    rule, ballots, *_ = record
    with pytest.raises(phe.Error, match="only 1 ballots are valid, and min_senders is 3"):
        shared[1][0].decrypt_tally(rule, dict.fromkeys("abc", ballots["a"]), min_senders=3)


def test_a_record_is_rechecked(shared, record):
    rule, ballots, tally, parts = record
    assert phe.recheck(*record, result=[2, 1]).tolist() == [2, 1]
    with pytest.raises(phe.ProofError, match="announced result is false"):
        phe.recheck(*record, result=[1, 2])
    without = rule.tally({name: ballots[name] for name in "abd"})
    stuffed = phe.loads(phe.dumps(tally.total + without.total), shared[0])
    for false, message in [
        (without, "accepted senders, such as 'c'"),
        (replace(tally, rejected={}), "rejected senders, such as 'd'"),
        (replace(tally, accepted=[*"abcc"]), "twice"),
        (replace(tally, total=without.total), "not the sum"),
        (replace(tally, total=stuffed), "not the sum"),
    ]:
        with pytest.raises(phe.ProofError, match=message):  # with the trustees' help
            phe.recheck(rule, ballots, false, [share.decrypt(false.total) for share in shared[1]])
    with pytest.raises(phe.ProofError, match="trustee 1"):
        phe.recheck(rule, ballots, tally, [*parts, shared[1][0].decrypt(without.total)])
