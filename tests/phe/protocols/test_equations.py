"""docs/protocols.md, written again with Python's integers and ecpy: one equation at a time."""

import hashlib
import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest
from ecpy.curves import Curve, Point

import phe

E = 2**128


def shake(size, *parts):
    parts = [f"{p:x}" if isinstance(p, int) else p for p in ("phe protocols 1", *parts)]
    parts = [p.encode() if isinstance(p, str) else p for p in parts]
    return hashlib.shake_256(b"".join(len(p).to_bytes(8) + p for p in parts)).digest(size)


class Signed:
    def __init__(self, fields):
        self.p = fields["p"]
        self.order, self.bases, self.width, self.noise_bits = (
            self.p // 2,
            [2, fields["h"]],
            128,
            160,
        )

    def mul(self, a, b):
        return a * b % self.p

    def pow(self, a, k):
        return pow(a, k, self.p)

    def message(self, m):
        return self.pow(2, m)

    def write(self, a):
        return min(a, self.p - a).to_bytes(self.width)

    def read(self, data):
        return int.from_bytes(data)


class ModuloSquare(Signed):
    def __init__(self, fields):
        self.n = n = fields["n"]
        self.p, self.order, self.width, self.noise_bits = n * n, None, 128, 256
        x = int.from_bytes(shake(64 + 16, "noise base", n)) % n
        self.bases = [pow(-x * x, n, self.p)]

    def message(self, m):
        return self.pow(1 + self.n, m)

    def write(self, a):
        return a.to_bytes(self.width)


class Points:
    def __init__(self, fields):
        self.curve = curve = Curve.get_curve("secp256k1")
        self.bases = [curve.generator, Point(fields["hx"], fields["hy"], curve)]
        self.order, self.width, self.noise_bits = curve.order, 33, 256

    def mul(self, a, b):
        return a + b if a and b else a or b

    def pow(self, a, k):
        return a * (k % self.order) if k % self.order else None

    def message(self, m):
        return self.pow(self.bases[0], m)

    def write(self, a):
        return bytes([2 + a.y % 2]) + a.x.to_bytes(32)

    def read(self, data):
        x = int.from_bytes(data[1:])
        return Point(x, self.curve.y_recover(x, data[0] % 2), self.curve)


def plain(public):
    kind = {"ec-elgamal": Points, "paillier": ModuloSquare}.get(public.scheme, Signed)
    return kind({name: int(value) for name, value in public.fields.items()})


def written(group, elements):
    return b"".join(map(group.write, elements))


def limit_and_width(group, secret_bits):
    limit = min(2 ** (secret_bits + 256), group.order or math.inf)
    return limit, ((limit - 1).bit_length() + 7) // 8


def challenge(group, statement, bases, elements):
    return int.from_bytes(shake(16, "challenge", statement, written(group, bases), elements))


def statement_of(public, sender):
    rule = shake(32, "rule", public.fingerprint, "(2,)", 0, 1, "", "club").hex()
    return rule, shake(64, "ballot", rule, sender)


def encrypted(group, message, noise):
    *first, last = (group.pow(base, noise) for base in group.bases)
    return [*first, group.mul(last, group.message(message))]


def commitments_for(group, targets, option, e, z):
    """The only ones that satisfy base^z = commitment * (target / option)^e."""
    shifted = [*targets[:-1], group.mul(targets[-1], group.message(-option))]
    pairs = zip(group.bases, shifted, strict=True)
    return [group.mul(group.pow(base, z), group.pow(target, -e)) for base, target in pairs]


def textbook_ballot(public, messages, sender, spoil=lambda elements: None):
    """Simulates the false branch from the ciphertext alone. A cheat takes 1 for the true one."""
    group, draw = plain(public), random.Random(sender).randrange
    (rule, statement), (limit, width) = (
        statement_of(public, sender),
        limit_and_width(group, group.noise_bits),
    )
    elements, drafts = [], []
    for message in messages:
        r, k, e, z, true = (
            draw(2**group.noise_bits),
            draw(limit),
            draw(E),
            draw(limit),
            bool(message),
        )
        targets = encrypted(group, message, r)
        branches = [encrypted(group, 0, k), commitments_for(group, targets, 1 - true, e, z)]
        elements += targets + branches[true] + branches[1 - true]
        drafts.append((r, k, e, z, true))
    spoil(elements)
    proof = written(group, elements)
    overall = challenge(group, statement, group.bases, proof)
    for r, k, e, z, true in drafts:
        answers = [((overall - e) % E, (k + (overall - e) % E * r) % limit), (e, z)]
        (_, z0), (e1, z1) = answers[true], answers[1 - true]
        proof += e1.to_bytes(16) + z0.to_bytes(width) + z1.to_bytes(width)
    return phe.Ballot(public, rule, proof)


def club(public):
    return phe.Rule(public, (2,), context="club")


def elements_in(group, data, count):
    return [group.read(data[at * group.width : (at + 1) * group.width]) for at in range(count)]


def test_each_equation_of_our_ballot_holds(shared):
    public, group = shared[0], plain(shared[0])
    proof, parts = club(public).encrypt([1, 0], sender="Ann").proof, len(group.bases)
    elements, end = elements_in(group, proof, 6 * parts), 6 * parts * group.width
    overall = challenge(group, statement_of(public, "Ann")[1], group.bases, proof[:end])
    width = limit_and_width(group, group.noise_bits)[1]
    assert len(proof) == end + 2 * (16 + 2 * width)
    for bit in range(2):
        targets, *commitments = (elements[(3 * bit + row) * parts :][:parts] for row in range(3))
        numbers = proof[end + bit * (16 + 2 * width) :]
        e1 = int.from_bytes(numbers[:16])
        for option, e in enumerate([(overall - e1) % E, e1]):
            z = int.from_bytes(numbers[16 + option * width :][:width])
            expected = commitments_for(group, targets, option, e, z)
            assert written(group, expected) == written(group, commitments[option])
            # A nonce as short as the noise would give the noise away.
            assert z.bit_length() > 8 * width - 48


def test_a_textbook_ballot_is_accepted(shared, opened):
    public, shares = shared
    values = club(public).verify(textbook_ballot(public, [0, 1], "Ann"), sender="Ann")
    assert opened(public, shares, values) == [0, 1]


@pytest.mark.parametrize("values", [[-60, 61], [0, 2], [-1, 1]])
def test_values_outside_the_range_have_no_proof(shared, values):
    with pytest.raises(phe.ProofError, match="does not hold"):
        club(shared[0]).verify(textbook_ballot(shared[0], values, "Eve"), sender="Eve")


def test_two_errors_cannot_cancel(shared):
    group = plain(shared[0])

    def spoil(elements):  # with equal weights the batch would hold
        elements[-1] = group.mul(elements[-1], group.message(7))
        at = -1 - len(group.bases)
        elements[at] = group.mul(elements[at], group.message(-7))

    with pytest.raises(phe.ProofError, match="does not hold"):
        club(shared[0]).verify(textbook_ballot(shared[0], [0, 1], "Eve", spoil), sender="Eve")


def test_a_sign_cannot_make_two_paillier_tallies_disagree(dealt, opened):
    public, shares = dealt("paillier")

    def spoil(elements):
        for at in (0, 1):
            elements[at] = plain(public).p - elements[at]

    ballots = {"Eve": textbook_ballot(public, [1, 0], "Eve", spoil)}
    tallies = [club(public).tally(ballots) for _ in range(20)]
    assert all(tally.accepted == ["Eve"] for tally in tallies)
    assert opened(public, shares, tallies[0].total) == [1, 0]


def test_a_paillier_ciphertext_of_zero_is_no_member(dealt):
    """With 0 for a target and its commitments, the equations would say nothing."""
    public = dealt("paillier")[0]

    def spoil(elements):
        elements[:3] = [0, 0, 0]

    with pytest.raises(phe.ProofError, match="does not belong"):
        club(public).verify(textbook_ballot(public, [1, 0], "Eve", spoil), sender="Eve")


def decryption_of(public, total):
    group = plain(public)
    text = total.value if isinstance(total.value, tuple) else (total.value,)
    cell = [Point(*each, group.curve) for each in text] if isinstance(group, Points) else text
    header = "()", 1, total.encoding.bound, 0, 0, 0, 0, "()", 0
    statement = shake(64, "decryption", public.fingerprint, *header, written(group, cell))
    if group.order:
        return group, cell, statement, [group.bases[0], cell[0]], group.order.bit_length()
    v = group.read(public.commitments[: group.width])
    return group, cell, statement, [v, group.pow(cell[0], 2)], (24 * group.p).bit_length()


def seven(public):
    rule = phe.Rule(public, high=9, context="")
    return rule.verify(rule.encrypt(7, sender=""), sender="")


def test_each_equation_of_a_shared_decryption_holds(shared):
    public, shares = shared
    total = seven(public)
    group, cell, statement, bases, _ = decryption_of(public, total)
    joined = group.message(0)
    for i in (1, 3, 4):
        proof = shares[i - 1].decrypt(total).proof
        elements, end = elements_in(group, proof, 4), 4 * group.width
        e = challenge(group, shake(64, statement, i), bases, proof[:end])
        for base, target, commitment in zip(bases, elements, elements[2:], strict=False):
            right = group.mul(commitment, group.pow(target, e))
            assert group.write(group.pow(base, int.from_bytes(proof[end:]))) == group.write(right)
        lagrange = 24 * math.prod(Fraction(j, j - i) for j in (1, 3, 4) if j != i)
        joined = group.mul(joined, group.pow(elements[1], int(lagrange)))
    if group.order:
        expected = group.pow(group.mul(cell[1], group.message(-7)), 24)
    else:
        expected = group.message(2 * 24**2 * 7)
    assert group.write(joined) == group.write(expected)


@pytest.mark.parametrize("lie", ["none", "power", "share"])
def test_a_trustee_who_knows_its_share_still_cannot_lie(shared, lie):
    public, shares = shared
    total = seven(public)
    group, _, statement, bases, bits = decryption_of(public, total)
    (limit, width), x = limit_and_width(group, bits), int(shares[1]._secret) + (lie == "share")
    k = random.Random(0).randrange(limit)
    elements = [group.pow(base, exponent) for exponent in (x, k) for base in bases]
    elements[1] = group.mul(elements[1], group.message(int(lie == "power")))
    proof = written(group, elements)
    z = (k + challenge(group, shake(64, statement, 2), bases, proof) * x) % limit
    parts = [share.decrypt(total) for share in shares[:3]]
    parts[1] = replace(parts[1], proof=proof + z.to_bytes(width))
    if lie == "none":
        assert public.combine(total, parts) == 7
        return
    with pytest.raises(phe.ProofError, match="trustee 2") as caught:
        public.combine(total, parts)
    assert caught.value.trustee == 2
