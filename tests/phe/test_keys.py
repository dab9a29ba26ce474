"""Keys that protect nothing say so or are refused, and secrets stay where they are."""

import copy
import json
import pickle

import gmpy2
import pytest

import phe
from phe.compat import LightPHE, from_value
from phe.documents import checksum

P, Q = gmpy2.next_prime(3 << 1022), gmpy2.next_prime(7 << 1021)
WEAK_MODULI = {
    "a prime": gmpy2.next_prime(5 << 2045),
    "a perfect power": gmpy2.next_prime(1 << 683) ** 3,
    "a small factor": 1_000_003 * P * Q,
    "nearly equal": P * gmpy2.next_prime(P + (1 << 500)),
}


def key_text(scheme, public, private=None):
    document = {"format": "phe", "version": 1, "scheme": scheme, "kind": "public-key"}
    document["public"] = {name: f"{value:x}" for name, value in public.items()}
    if private:
        document["kind"] = "private-key"
        document["private"] = {name: f"{value:x}" for name, value in private.items()}
    document["fingerprint"] = phe.PublicKey(scheme, public).fingerprint
    return json.dumps(document | {"checksum": checksum(document)})


@pytest.mark.parametrize("scheme", ["paillier", "rsa"])
@pytest.mark.parametrize("cause", WEAK_MODULI)
def test_a_modulus_that_anyone_can_factor(scheme, cause):
    assert phe.loads(key_text(scheme, {"n": P * Q})).bits == 2048
    with pytest.raises(phe.Error, match=f"anyone can break this key.*{cause}"):
        phe.loads(key_text(scheme, {"n": WEAK_MODULI[cause]}))


def test_a_short_prime_and_a_noise_base_that_gives_a_factor_away():
    short = gmpy2.next_prime(1 << 70)
    with pytest.raises(phe.Error, match="one prime is short"):
        phe.loads(key_text("rsa", {"n": short * Q}, {"p": short, "q": Q}))
    with pytest.raises(phe.Error, match="gives a factor"):
        phe.PublicKey("paillier", {"n": P * Q, "h": 1 + 5 * P})


def test_an_insecure_key_warns_its_maker_and_its_receiver():
    with pytest.warns(phe.InsecureKeyWarning, match="deterministic"):
        rsa = phe.generate_key("rsa", 112)
    assert rsa.insecure
    with pytest.warns(phe.InsecureKeyWarning, match="80 bits"):
        phe.loads(phe.dumps(phe.generate_key("ec-elgamal", 80).public_key))


@pytest.mark.parametrize("scheme", ["paillier", "rsa", "ec-elgamal", "goldwasser-micali"])
def test_nothing_that_holds_a_secret_prints_or_pickles_it(scheme):
    system = LightPHE(scheme, key_size=1024)
    key, exported = system.key, system.cs.keys["private_key"]
    holders = [system, vars(system), system.cs, system.cs.keys, exported]
    holders += [key, vars(key), key.fields, key.trapdoor, key.decrypt]
    for holder in holders:
        for secret in (*key.fields.values(), *exported.values()):
            assert str(secret) not in f"{holder} {holder!r}"
        with pytest.raises(phe.Error, match="never pickled"):
            pickle.dumps(holder)
    again = LightPHE(scheme, keys=json.loads(json.dumps(copy.deepcopy(system.cs.keys))))
    assert again.decrypt(system.encrypt(7)) == 7


def test_a_paillier_key_from_another_library():
    """The ciphertext is made by the textbook's formula, as python-paillier makes it."""
    p, q = (int(gmpy2.next_prime(start << 1020)) for start in (13, 15))
    n = p * q
    key, public = phe.paillier_key(p=p, q=q), phe.paillier_key(n)
    assert key.public_key == public == phe.paillier_key(n, p=q, q=p).public_key
    theirs = (1 + 42 * n) * pow(12345, n, n * n) % (n * n)
    ours = (from_value(theirs, public) + public.encrypt(8)).value
    phi = (p - 1) * (q - 1)
    assert (pow(ours, phi, n * n) - 1) // n * pow(phi, -1, n) % n == 50
    assert phe.loadb(phe.dumpb(key)).decrypt(from_value(theirs, key)) == 42
    for numbers, cause in [
        ({}, "pass n, or both"),
        ({"n": n, "p": p}, "pass n, or both"),
        ({"n": n + 2, "p": p, "q": q}, "is not n"),
        ({"n": str(n)}, "positive integers"),
        ({"n": -n}, "positive integers"),
        ({"n": 15}, "between"),
        ({"n": p}, "anyone can break"),
        ({"p": p, "q": p}, "anyone can break"),
    ]:
        with pytest.raises(phe.Error, match=cause):
            phe.paillier_key(**numbers)
