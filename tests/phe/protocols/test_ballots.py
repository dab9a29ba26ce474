import gc
import itertools
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phe
from phe.protocols import ballots as module
from phe.protocols.algebra import algebra_of

ONE_OF_THREE = {"shape": (3,), "low": 0, "high": 1, "total": 1, "context": "board"}


def board(public, **changes):
    return phe.Rule(public, **ONE_OF_THREE | changes)


def cast(rule, choices):
    return {str(at): rule.encrypt(np.eye(3)[c], sender=str(at)) for at, c in enumerate(choices)}


def forged(rule, values, sender):
    """From a sender who has removed the checks on their own side."""
    own = phe.Rule(rule.public_key, **rule.terms)
    own._allowed = list
    return own.encrypt(values, sender=sender)


def test_an_election(any_shared, opened):
    public, shares = any_shared
    rule = board(public)
    tally = rule.tally(cast(rule, [0, 2, 2]))
    assert (tally.accepted, tally.rejected) == (["0", "1", "2"], {})
    assert opened(public, shares, tally.total) == [1, 0, 2]


@pytest.mark.parametrize("scheme", ["ec-elgamal", "exponential-elgamal", "paillier"])
def test_an_ordinary_key_decrypts_a_tally_and_computes_on(scheme):
    key = phe.generate_key(scheme, 80)
    rule = phe.Rule(key.public_key, (2, 2), low=-3, high=12, total=5, context="")
    ballots = [(name, rule.encrypt([[-3, 12], [-1, -3]], sender=name)) for name in "ab"]
    assert key.decrypt(2 * rule.tally(ballots).total + 1).tolist() == [[-11, 49], [-3, -11]]
    assert key.decrypt(rule.tally({}).total).tolist() == [[0, 0], [0, 0]]


def test_a_paillier_key_from_another_library_gets_full_noise():
    made = phe.generate_key("paillier", bits=512)
    key = phe.PrivateKey(phe.PublicKey("paillier", {"n": made.public_key.fields["n"]}), made.fields)
    rule = phe.Rule(key.public_key, high=5, context="")
    assert key.decrypt(rule.verify(rule.encrypt(4, sender="a"), sender="a")) == 4
    assert algebra_of(key.public_key).noise_bits == 512 + 128


@pytest.mark.parametrize("span", range(1, 34))
def test_the_bits_reach_the_whole_range_and_no_more(dealt, span):
    weights, rule = module.bit_weights(span), phe.Rule(dealt("secp256k1")[0], high=span, context="")
    choices = itertools.product((0, 1), repeat=len(weights))
    assert {np.dot(bits, weights) for bits in choices} == set(range(span + 1))
    for value in range(span + 1):
        assert set(rule._bits_of(value)) <= {0, 1}
        assert np.dot(rule._bits_of(value), weights) == value


KEY = phe.generate_key("ec-elgamal")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-1000, 1000), min_size=2, max_size=4), st.integers(1, 50), st.booleans()
)
def test_any_allowed_values_come_back(values, slack, with_total):
    limits = {"low": min(values), "high": max(values) + slack}
    total = sum(values) if with_total else None
    rule = phe.Rule(KEY.public_key, len(values), **limits, total=total, context="")
    assert KEY.decrypt(rule.verify(rule.encrypt(values, sender=""), sender="")).tolist() == values


@pytest.mark.parametrize("values", [[1, 1, 0], [0, 0, 0]])
def test_a_false_total_is_refused(shared, values):
    rule = board(shared[0])
    with pytest.raises(phe.ProofError, match="do not add up to 1"):
        rule.verify(forged(rule, values, "Eve"), sender="Eve")


def test_a_ballot_holds_only_for_its_sender_rule_and_key(shared):
    public = shared[0]
    ballot = board(public).encrypt([0, 1, 0], sender="17")
    with pytest.raises(phe.ProofError, match="another sender"):
        board(public).verify(ballot, sender="18")
    same_numbers = phe.PublicKey(public.scheme, public.fields)
    others = [board(public, context="board "), board(public, total=None), board(same_numbers)]
    for other in [*others, board(public, low=1, high=2, total=4), board(public, shape=(1, 3))]:
        with pytest.raises(phe.ProofError, match="another key, rule or context"):
            other.verify(ballot, sender="17")
        with pytest.raises(phe.ProofError):  # with a false header to match
            other.verify(replace(ballot, rule=other.fingerprint), sender="17")


def test_each_field_changed_or_taken_from_another_ballot(shared):
    rule, algebra = board(shared[0], shape=2, total=None), algebra_of(shared[0])
    ballot, other = (rule.encrypt([0, 1], sender="17") for _ in range(2))
    elements = [algebra.element_bytes] * 6 * len(algebra.noise_bases)
    response = (len(ballot.proof) - sum(elements) - 32) // 4
    ends = list(itertools.accumulate([*elements, *[16, response, response] * 2], initial=0))
    assert ends[-1] == len(ballot.proof)
    changed = [ballot.proof[:-1], ballot.proof + b"\0", b""]
    for start, end in itertools.pairwise(ends):
        field = ballot.proof[start:end]
        flipped = [bytes([field[0] ^ 1]) + field[1:], field[:-1] + bytes([field[-1] ^ 1])]
        for new in (*flipped, other.proof[start:end], bytes(end - start), b"\xff" * (end - start)):
            changed.append(ballot.proof[:start] + new + ballot.proof[end:])
    for proof in changed:
        with pytest.raises(phe.ProofError):
            rule.verify(replace(ballot, proof=proof), sender="17")


def test_elements_outside_the_group(dealt):
    def first_element(name, spell):
        public = dealt(name)[0]
        rule, algebra = board(public), algebra_of(public)
        ballot, size = rule.encrypt([0, 1, 0], sender=""), algebra.element_bytes
        written = spell(algebra.group, algebra.read(ballot.proof[:size])[0])
        with pytest.raises(phe.ProofError, match=r"does not belong|out of range"):
            rule.verify(replace(ballot, proof=written + ballot.proof[size:]), sender="")

    def of_even_order(curve, point):
        return b"".join(n.to_bytes(32) for n in curve.mul(point, (0, curve.modulus - 1)))

    first_element("cofactor-8", of_even_order)
    first_element("residues", lambda group, x: (group.modulus - x).to_bytes(128))
    first_element("secp256k1", lambda *_: b"\2" + (5).to_bytes(32))  # 5^3 + 7 is no square
    first_element("secp256k1", lambda curve, _: b"\2" + (1 + curve.modulus).to_bytes(32))
    first_element("secp256k1", lambda _, point: b"\4" + point[0].to_bytes(32))
    first_element("compressed", lambda *_: b"\2" + (1).to_bytes(32))  # no point has x = 1
    first_element("compressed", lambda _, point: b"\4" + point[0].to_bytes(32))
    first_element("uncompressed", lambda _, point: point[0].to_bytes(28) * 2)


@pytest.mark.parametrize("batch_bits", [3, 15, 2048])
def test_a_tally_names_what_it_leaves_out(shared, opened, monkeypatch, batch_bits):
    monkeypatch.setattr(module, "_BATCH_BITS", batch_bits)
    (public, shares), rule = shared, board(shared[0])
    good = cast(rule, [0, 0, 1, 2, 0, 0])
    pairs = [
        ("early copy", good["3"]),  # it must not shut out the real one
        ("5", good["4"]),  # nor may a false ballot in someone's name
        *good.items(),
        ("late copy", good["1"]),
        ("2", rule.encrypt([0, 0, 1], sender="2")),
        ("greedy", forged(rule, [1, 1, 0], "greedy")),
        ("unproved", public.encrypt([-60, 61, 0])),
        ("torn", "{"),
        ("nothing", None),
    ]
    tally = rule.tally(iter(pairs))
    assert tally.accepted == list(good)
    assert opened(public, shares, tally.total) == [4, 1, 1]
    words = {"early copy": "proof", "5": "proof", "late copy": "copy", "2": "repeated"}
    words |= {"greedy": "add up", "unproved": "no ballot", "torn": "not a phe", "nothing": "None"}
    assert list(tally.rejected) == list(words)
    assert all(word in tally.rejected[sender] for sender, word in words.items())


def test_bisection_finds_every_set_of_false_ballots():
    rule = phe.Rule(KEY.public_key, context="")
    good = [rule.encrypt(1, sender=str(at)) for at in range(6)]
    for false in itertools.product((False, True), repeat=5):
        tally = rule.tally((str(at), good[5 if no else at]) for at, no in enumerate(false))
        assert list(tally.rejected) == [str(at) for at, no in enumerate(false) if no]


def test_a_tally_holds_only_a_batch_of_ballots(monkeypatch):
    monkeypatch.setattr(module, "_BATCH_BITS", 4)
    rule, alive = phe.Rule(KEY.public_key, context="streamed"), []

    def arriving():
        for at in range(40):
            yield str(at), rule.encrypt(1, sender=str(at))
        held = (each for each in gc.get_objects() if type(each) is phe.Ballot)
        alive.extend(each for each in held if each.rule == rule.fingerprint)

    assert KEY.decrypt(rule.tally(arriving()).total) == 40
    assert len(alive) <= 8


def test_a_rule_and_its_ballots_reach_another_process(shared):
    rule = board(shared[0])
    again, ballots = pickle.loads(pickle.dumps((rule, cast(rule, [1]))))
    assert again.tally(ballots).accepted == ["0"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0, 2, -1], "position 1 must be a whole number from 0 to 1"),
        ([0.5, 0.5, 0], "position 0 must be a whole number"),
        ([1, 1, 0], "add up to 1"),
        ([0, 1], "shape"),
        (pd.Series({"Ann": 1, "Bo": 0, "Cy": 0}), "no labels"),
    ],
)
def test_an_honest_mistake_is_caught_before_sending(values, message):
    with pytest.raises(phe.Error, match=message):
        board(KEY.public_key).encrypt(values, sender="17")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"high": 0}, "low below high"),
        ({"high": 1.5}, "must be integers"),
        ({"total": 4}, "between 0 and 3"),
        ({"shape": ()}, "at least two values"),
        ({"shape": (0,)}, "each length"),
        ({"shape": (1000, 1000)}, "100,000 bits"),
        ({"high": 2**41}, "use Paillier"),
        ({"context": None}, "context must be text"),
    ],
)
def test_a_rule_that_cannot_be(changes, message):
    with pytest.raises(phe.Error, match=message):
        board(KEY.public_key, **changes)


def test_arguments_of_the_wrong_kind():
    with pytest.raises(phe.UnsupportedOperationError, match="use ec-elgamal"):
        board(phe.generate_key("elgamal", 80).public_key)
    with pytest.raises(phe.Error, match="takes a public key"):
        board(KEY)
    with pytest.raises(phe.Error, match="name is text"):
        board(KEY.public_key).encrypt([1, 0, 0], sender=17)
    with pytest.raises(phe.Error, match="pairs"):
        board(KEY.public_key).tally([board(KEY.public_key).encrypt([1, 0, 0], sender="17")])


@pytest.mark.parametrize("backend", ["gmpy2", "portable"])
def test_degenerate_ballots_do_not_upset_a_batch(shared, opened, monkeypatch, need, backend):
    """A sender may choose noise of 0 or 1, so that identities and equal elements meet."""
    if backend == "portable":
        need("numba")
    (public, shares), rule = shared, board(shared[0], total=None)
    tiny = itertools.cycle([0, 1, 1, 0, 1])
    with monkeypatch.context() as patch:
        patch.setattr("secrets.randbelow", lambda _: next(tiny))
        ballots = cast(rule, [0, 1, 2])
    ballots["Eve"] = rule.encrypt([1, 0, 0], sender="Bo")
    monkeypatch.setenv("PHE_BACKEND", backend)
    tally = rule.tally(ballots)
    assert (tally.accepted, list(tally.rejected)) == (["0", "1", "2"], ["Eve"])
    assert opened(public, shares, tally.total) == [1, 1, 1]
