import itertools
from dataclasses import replace

import pytest

import phe
from phe.protocols.algebra import algebra_of
from phe.protocols.sharing import polynomial_at


def trustee(number, scheme="ec-elgamal", **changes):
    terms = {"trustees": 3, "threshold": 2, "context": "board"} | changes
    return phe.Trustee(scheme, number=number, **terms)


def two_rounds(**options):
    trustees = [trustee(number, **options) for number in (1, 2, 3)]
    offers = [each.offer for each in trustees]
    return trustees, offers, [each.deal(offers[::-1]) for each in trustees]


@pytest.mark.parametrize(
    "options", [{}, {"scheme": "exponential-elgamal", "bits": 1024}, {"curve": "Ed25519"}]
)
def test_all_end_with_shares_of_one_key(options):
    trustees, offers, deals = two_rounds(**options)
    shares, public = [each.finish(offers, deals) for each in trustees], phe.joint_key(offers)
    assert {share.public_key for share in shares} == {public}
    total = public.encrypt(-12)
    for pair in itertools.combinations(shares, 2):
        assert public.combine(total, [share.decrypt(total) for share in pair]) == -12
    # The line through two shares, at 0, is the sum of all three trustees' secrets.
    order = public.mathematics.group.order
    x = (2 * shares[0]._secret - shares[1]._secret) % order
    assert x == sum(each._coefficients[0] for each in trustees) % order
    phe.PrivateKey(public, {"x": x})  # raises unless it matches


def test_a_deal_shows_no_share_and_no_difference_of_two():
    trustees, _, deals = two_rounds()
    order = trustees[0]._order
    pads = {
        (int.from_bytes(deal.shares[32 * j : 32 * j + 32]) - share) % order
        for each, deal in zip(trustees, deals, strict=True)
        for j, share in enumerate(polynomial_at(each._coefficients, i, order) for i in (1, 2, 3))
    }
    assert len(pads - {0}) == 9


def test_the_last_trustee_cannot_choose_the_key():
    trustees, offers, _ = two_rounds()
    algebra = algebra_of(offers[0].public_key)
    group, firsts = algebra.group, [algebra.read(offer.proof[:33])[0] for offer in offers]
    cancelling = group.mul(firsts[2], group.inv(group.mul(firsts[0], firsts[1])))
    rogues = [
        replace(offers[2], proof=algebra.write([cancelling]) + offers[2].proof[33:]),
        replace(offers[0], trustee=3),
        replace(offers[2], public_key=offers[0].public_key),
        replace(trustee(3, context="last year").offer, terms=offers[0].terms),
        trustee(3, context="last year").offer,
        trustee(3, threshold=3).offer,
        trustee(3, curve="P-256").offer,
        trustee(3, "exponential-elgamal", bits=1024).offer,
    ]
    for rogue, check in itertools.product(rogues, (trustees[0].deal, phe.joint_key)):
        with pytest.raises(phe.ProofError, match="offer of trustee 3 is false") as caught:
            check([*offers[:2], rogue])
        assert caught.value.trustee == 3


def test_a_false_share_names_its_dealer():
    trustees, offers, deals = two_rounds()
    deals[1] = replace(deals[1], shares=bytes(32) + deals[1].shares[32:])
    with pytest.raises(
        phe.ProofError, match="trustee 2 dealt a false share to trustee 1"
    ) as caught:
        trustees[0].finish(offers, deals)
    assert caught.value.trustee == 2


def test_two_faces_or_a_replaced_offer_are_noticed():
    trustees, offers, deals = two_rounds()
    other_view = [*offers[:2], trustee(3).offer]
    with pytest.raises(phe.ProofError, match="trustee 2 dealt for other offers"):
        trustees[0].finish(offers, [deals[0], trustees[1].deal(other_view), deals[2]])
    with pytest.raises(phe.ProofError, match="name of trustee 3 is not this one's"):
        trustees[2].deal(other_view)


def test_missing_and_repeated_messages():
    trustees, offers, deals = two_rounds()
    with pytest.raises(phe.Error, match=r"one offer from each of 3 .* \[1, 2, 2\]"):
        trustees[0].deal([*offers[:2], offers[1]])
    with pytest.raises(phe.Error, match=r"one deal from each of 3 .* \[1, 2\]"):
        trustees[0].finish(offers, deals[:2])
    with pytest.raises(phe.Error, match="pass every trustee's offer"):
        trustees[0].finish(deals, offers)
    with pytest.raises(phe.UnsupportedOperationError, match="generate_shared_key"):
        trustee(1, "paillier")
