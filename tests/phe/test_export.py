"""What a file shows to whoever reads it, the key holder included."""

import json
import math

import pytest

import phe


def header(item):
    return json.loads(phe.dumps(item))["encoding"]


def sent(item, key):
    return phe.loads(phe.dumps(item), key)


def whole_plaintext(item, key):
    """Textbook Paillier decryption of the file's data, signed."""
    p, q = (int(key.fields[name]) for name in "pq")
    n, phi, c = p * q, (p - 1) * (q - 1), int(json.loads(phe.dumps(item))["data"], 16)
    plaintext = (pow(c, phi, n * n) - 1) // n * pow(phi, -1, n) % n
    return plaintext - n * (plaintext > n // 2)


def test_a_packed_sum_shows_no_slot(key_for):
    key = key_for("paillier")
    v = key.encrypt([11, 22, 33], packed=True)
    width = header(v)["slot_bits"]
    assert whole_plaintext(v, key) == 11 + (22 << width) + (33 << 2 * width)
    first, second = (whole_plaintext(v.sum(), key) for _ in range(2))
    assert first % (2**width - 1) == second % (2**width - 1) == 66
    assert min(map(abs, (first, second, first - second))) > 2 ** (width * 6 + 128)


@pytest.mark.parametrize("step", [lambda c, _: c, lambda c, _: c.rerandomize(), sent])
def test_a_packed_sum_shows_no_factor(key_for, step):
    key, factor = key_for("paillier"), 999_983
    total = step(key.encrypt([5, 6, 7], bound=100, packed=True).sum(), key)
    plaintexts = [whole_plaintext(total * factor, key) for _ in range(3)]
    assert math.gcd(*plaintexts) % factor
    assert key.decrypt(sent(total * factor, key)) == 18 * factor


def test_a_packed_running_total_has_room_for_its_masks(key_for):
    key = key_for("paillier")
    total = key.encrypt([100, 27], bound=127, packed=True, headroom_bits=1).sum()
    for _ in range(60):
        total = sent(-total, key)
    assert key.decrypt(total) == 127
