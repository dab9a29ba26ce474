"""The binary format, against docs/file-format.md and against damage."""

import contextlib
import hashlib
import json
import struct
import sys
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phe

FIXTURES = Path(__file__).parents[1] / "fixtures"
FROZEN = sorted(FIXTURES.glob("binary/*/*.phe"))


def key_of(path):
    return phe.load(FIXTURES / "format-1" / path.parent.name / "private.json")


def framed(header, data):
    """Written from the documentation alone."""
    text = json.dumps(header, sort_keys=True, separators=(",", ":")).encode()
    body = b"\x89PHE\r\n\x1a\n" + struct.pack(">IIQ", len(text), zlib.crc32(text), len(data))
    return body + text + data + hashlib.sha256(body + text + data).digest()


def unframed(document):
    (length,) = struct.unpack_from(">I", document, 8)
    return json.loads(document[24 : 24 + length]), document[24 + length : -32]


@pytest.mark.parametrize(
    "path", sorted(FIXTURES.glob("format-*/*/*.json")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_it_holds_what_json_holds(path):
    header = json.loads(path.read_text())
    del header["checksum"]
    data = bytes.fromhex(header.pop("data", ""))
    key = key_of(path) if data else None
    written = phe.dumpb(phe.loadb(framed(header, data), key))
    assert unframed(written)[1] == data
    if not header.get("sealed"):  # those get new noise
        assert written == framed(header, data)


def test_frozen_files_always_open():
    cube, rows = np.arange(-4, 4).reshape(2, 2, 2), np.arange(21).reshape(7, 3)
    expected = {"number": 42, "cube": cube, "rows": rows, "column-sums": [63, 70, 77]}
    assert len(FROZEN) == 9
    for path in [*FROZEN, *FIXTURES.glob("format-3/*/*.json")]:
        item = phe.load(path, key := key_of(path))
        if path.stem in ("private", "public"):
            assert item.fingerprint == key.fingerprint
        elif path.stem == "bundle":
            values = key.decrypt(item)
            assert (values["w"].tolist(), values["more"][1]) == ([[0.5, -1.25]], 3)
        else:
            np.testing.assert_array_equal(key.decrypt(item), expected[path.stem])


def test_the_path_chooses_the_format_and_the_content_is_recognised(key_for, tmp_path):
    key = key_for("paillier")
    v = key.encrypt(range(50))
    phe.save(v, binary := tmp_path / "v.PHE")
    phe.save(v, text := tmp_path / "v.json")
    assert binary.read_bytes() == phe.dumpb(v)
    assert 50 * 256 < binary.stat().st_size < 0.51 * text.stat().st_size
    assert key.decrypt(phe.load(binary.rename(tmp_path / "upload"), key))[-1] == 49
    assert key.decrypt(phe.loadb(memoryview(phe.dumpb(v)), key))[-1] == 49
    phe.save(key, secret := tmp_path / "key.phe")
    assert sys.platform == "win32" or secret.stat().st_mode & 0o077 == 0
    with pytest.raises(phe.Error, match="overwrite=True"):
        phe.save(v, secret)


def test_a_file_streams_past_the_limit_of_json(key_for, tmp_path, monkeypatch):
    key, path = key_for("paillier"), tmp_path / "v.phe"
    v = key.encrypt(range(30))[np.arange(3000) % 30]
    v.fresh = True  # spares the test 3,000 re-randomisations
    for module in ("documents", "files"):
        monkeypatch.setattr(f"phe.{module}.MAX_BYTES", 10_000)
    monkeypatch.setattr("phe.serialize._CHUNK_BYTES", 7 * 256)
    with pytest.raises(phe.Error, match=r"ends in \.phe"):
        phe.dumps(v)
    tracemalloc.start()
    phe.save(v, path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < path.stat().st_size / 4
    assert key.decrypt(phe.load(path, key)[-33:]).tolist() == [27, 28, 29, *range(30)]


@pytest.mark.parametrize("name", ["paillier/bundle", "paillier/public", "ec-elgamal/number"])
def test_any_accident_is_noticed(name):
    path = FIXTURES / "binary" / f"{name}.phe"
    good, key = path.read_bytes(), key_of(path)
    for at in range(len(good)):
        flipped = good[:at] + bytes([good[at] ^ 1 << at % 8]) + good[at + 1 :]
        for damaged in (flipped, good[:at], good[:at] + b"\0" + good[at:]):
            with pytest.raises(phe.Error):
                phe.loadb(damaged, key)
    with pytest.raises(phe.Error, match="cut short"):
        phe.loadb(good[:-1], key)


JUNK = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2, 3, 6, 10**7, 10**30, 1.5, "", "1", "f" * 300])
    | st.sampled_from(["array", "bundle", "ciphertext", "private-key"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("kind"), inner),
    max_leaves=3,
)


def places_in(holder):
    for name in sorted(holder) if type(holder) is dict else range(len(holder)):
        yield holder, name
        if type(holder[name]) in (dict, list):
            yield from places_in(holder[name])


@settings(max_examples=600)
@given(st.sampled_from(FROZEN), st.data())
def test_a_false_document_with_true_checksums_gives_an_object_or_our_error(path, draws):
    header, data = unframed(path.read_bytes())
    places = list(places_in(header))
    holder, name = places[draws.draw(st.integers(0, len(places) - 1))]
    change = draws.draw(st.sampled_from(["replace", "replace", "delete", "data"]))
    if change == "replace":
        holder[name] = draws.draw(JUNK)
    elif change == "delete":
        del holder[name]
    else:
        at, noise = draws.draw(st.integers(0, len(data))), draws.draw(st.binary(max_size=9))
        data = data[:at] + noise + data[at + draws.draw(st.sampled_from([len(noise), 256])) :]
    with contextlib.suppress(phe.Error):
        item = phe.loadb(framed(header, data), key := key_of(path))
        assert phe.dumpb(item).startswith(b"\x89PHE")
        if key.scheme == "paillier":
            key.decrypt(item)


def test_a_small_file_cannot_ask_for_much(key_for):
    key = key_for("paillier")
    header, data = unframed(phe.dumpb(key.encrypt([[[1]]], packed=True)))
    nested = [header]
    for _ in range(400):
        nested.append(header | {"kind": "bundle", "parts": nested[-1:]})
    assert phe.loadb(framed(nested[32], data), key).public_key == key.public_key
    for false, cause in [
        (
            header | {"shape": [5000, 5000], "encoding": header["encoding"] | {"runs": [1]}},
            "length",
        ),
        (header | {"shape": [0, 9999, 999]}, "empty array"),
        (header | {"shape": [1] * 33}, "shape is invalid"),
        (nested[33], "nested too deeply"),
        (nested[400], "nested too deeply"),
    ]:
        with pytest.raises(phe.Error, match=cause):
            phe.loadb(framed(false, data), key)
