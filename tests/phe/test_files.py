import contextlib
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import phe
from phe.documents import checksum, kind_of

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
DOCUMENTS = sorted(FIXTURES.parent.glob("format-*/*/*.json"))


@pytest.mark.parametrize("folder", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_format_1_always_opens(folder):
    key, public = phe.load(folder / "private.json"), phe.load(folder / "public.json")
    assert key.public_key == public
    expected = {
        "number": 42,
        "array": [[1, 2], [3, 4]],
        "decimal": -1.25,
        "packed": [1.5, -2.25, 3],
        "packed-sum": 2.25,
        "product": 1764,
        "modular": 5,
    }
    for path in folder.iterdir():
        item = phe.load(path, public)
        assert phe.dumps(item) == path.read_text()
        if path.stem not in ("private", "public"):
            value = key.decrypt(item)
            assert (value.tolist() if item.shape else value) == expected[path.stem]


def test_every_scheme_has_fixtures():
    assert {json.loads(path.read_text())["scheme"] for path in DOCUMENTS} == set(phe.SCHEMES)


def test_a_derived_ciphertext_is_rerandomised_once_on_the_way_out(key_for):
    key = key_for("paillier")
    a, b = key.encrypt(1), key.encrypt(2)
    total = a + b
    assert phe.dumps(total) == phe.dumps(total) != phe.dumps(a + b)
    assert pickle.loads(pickle.dumps(a + b)).cells != (a + b).cells
    assert (0 * a).value != 1
    received = phe.loads(phe.dumps(key.encrypt([1, 2])), key)
    assert json.loads(phe.dumps(received[1]))["data"] not in phe.dumps(received)


@pytest.mark.parametrize("scheme", list(phe.SCHEMES))
def test_secrets_stay_in_the_private_key(key_for, scheme):
    key = key_for(scheme)
    c = key.encrypt(9)
    seen = f"{key!r}{c!r}{phe.dumps(c)}{phe.dumps(key.public_key)}".encode() + pickle.dumps(c)
    for secret in map(int, key.fields.values()):
        for spelling in (f"{secret:x}", str(secret)):
            assert spelling.encode() not in seen
    with pytest.raises(phe.Error, match="never pickled"):
        pickle.dumps(key)
    assert key.decrypt(pickle.loads(pickle.dumps(c))) == 9


def test_a_secret_is_drafted_in_a_private_folder_for_the_sake_of_windows(
    key_for, tmp_path, monkeypatch
):
    modes, real = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode: modes.append(mode) or real(path, mode))
    phe.save(key := key_for("paillier"), tmp_path / "key.json")
    phe.save(key.public_key, tmp_path / "public.json")
    assert modes == [0o700, 0o777]
    assert sorted(os.listdir(tmp_path)) == ["key.json", "public.json"]


def test_saving_protects_a_private_key(key_for, tmp_path):
    key, other, path = key_for("paillier"), key_for("paillier", twin=True), tmp_path / "key.json"
    phe.save(key.public_key, path)
    phe.save(key, path)
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0
    for item in (other, key.public_key, key.encrypt(1)):
        with pytest.raises(phe.Error, match="overwrite=True"):
            phe.save(item, path)
    with pytest.raises(phe.Error, match=r"No such file|Path not found"):
        phe.save(key, tmp_path / "missing" / "key.json")
    assert phe.load(path).fingerprint == key.fingerprint
    phe.save(other, path, overwrite=True)
    assert phe.load(path).fingerprint == other.fingerprint


def test_a_full_disk_leaves_the_older_file(key_for, tmp_path, monkeypatch):
    key, path = key_for("paillier"), tmp_path / "total.json"
    phe.save(key.encrypt(1), path)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(phe.Error, match="No space"):
        phe.save(key.encrypt(2), path)
    assert key.decrypt(phe.load(path, key)) == 1
    assert list(tmp_path.iterdir()) == [path]


def test_loading_names_the_cause(key_for, tmp_path):
    key = key_for("paillier")
    text = phe.dumps(key.encrypt(1.5))
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**30 + 1)
    for attempt, cause in [
        (lambda: phe.loads(text), "pass its public key"),
        (lambda: phe.loads(text, key_for("paillier", twin=True)), "wrong key"),
        (lambda: phe.loads(text[:-9], key), "cut short"),
        (lambda: phe.loads(text.replace('"scale": "d', '"scale": "e'), key), "checksum"),
        (lambda: phe.loads(text.replace('"version": 2', '"version": 4'), key), "upgrade"),
        (lambda: phe.loads("[" * 10**6), "not a phe document"),
        (lambda: phe.load(tmp_path / "huge"), "limit"),
        (lambda: phe.load(tmp_path / "absent"), "No such file"),
    ]:
        with pytest.raises(phe.Error, match=cause):
            attempt()
    resaved = json.dumps(json.loads(text), sort_keys=True, indent=4).replace("\n", "\r\n")
    assert key.decrypt(phe.loads(resaved.encode("utf-8-sig"), key)) == 1.5


JUNK = st.one_of(
    st.sampled_from([None, True, -1, 0, 1, 2, 10**30, 1.5, "", "0", "1", "f" * 300, [], [0], {}]),
    st.integers(0, 2**600).map("{:x}".format),
    st.text(max_size=5),
)


@settings(max_examples=1500)
@given(st.sampled_from(DOCUMENTS), st.data())
def test_the_loader_gives_an_object_or_an_error_of_ours(path, data):
    document = json.loads(path.read_text())
    holder = data.draw(
        st.sampled_from([document, *(v for v in document.values() if type(v) is dict and v)])
    )
    name = data.draw(st.sampled_from(sorted(holder)))
    original = holder[name]
    if type(original) is str and original and data.draw(st.booleans()):
        at = data.draw(st.integers(0, len(original) - 1))
        holder[name] = original[:at] + data.draw(st.sampled_from("0123abcf")) + original[at + 1 :]
    else:
        holder[name] = data.draw(JUNK)
    document["checksum"] = checksum(document)
    key = phe.load(FIXTURES / path.parent.name / "private.json") if "data" in document else None
    with contextlib.suppress(phe.Error):
        item = phe.loads(json.dumps(document), key)
        assert kind_of(item)
        if key and not phe.SCHEMES[key.scheme].searches:
            key.decrypt(item)


@given(st.binary() | st.text())
def test_noise_is_no_document(noise):
    with pytest.raises(phe.Error):
        phe.loads(noise)


def test_importing_phe_spares_numpy():
    subprocess.run(
        [sys.executable, "-c", "import phe, sys; assert 'numpy' not in sys.modules"], check=True
    )


def test_a_receiver_says_what_it_expects(key_for, tmp_path):
    key = key_for("paillier")
    template, ballot = key.encrypt([0, 0, 0], bound=1), key.encrypt([0, 1, 0], bound=1)
    phe.save(ballot, tmp_path / "ballot.json")
    assert key.decrypt(phe.load(tmp_path / "ballot.json", key, like=template)).tolist() == [0, 1, 0]
    assert key.decrypt(phe.loads(phe.dumps(key.encrypt(2.5)), key, like=key.encrypt(0))) == 2.5
    for other, cause in [
        (key.encrypt([0, 1], bound=1), "shape"),
        (key.encrypt(1, bound=1), "shape"),
        (key.encrypt([0, 61, -60], bound=61), "in: bound"),
        (key.encrypt([0, 1, 0], bound=1, decimals=1), "in: scale"),
        (key.encrypt([0, 1, 0], bound=1, packed=True), "in: slot_bits"),
        (ballot / 3, "denominator_bits"),
        (key.public_key, "is a key"),
    ]:
        with pytest.raises(phe.Error, match=cause):
            phe.loads(phe.dumps(other), key, like=template)
    with pytest.raises(phe.KeyMismatchError, match="template"):
        phe.loads(phe.dumps(ballot), key, like=key_for("paillier", twin=True).encrypt([0, 0, 0]))


@pytest.mark.parametrize("shape", [[0, 50_000_000], [50_000_000, 0]])
def test_a_document_without_data_cannot_claim_a_vast_shape(key_for, shape):
    key = key_for("paillier")
    document = json.loads(phe.dumps(key.encrypt([[]])))
    assert phe.loads(json.dumps(document), key).shape == (1, 0)
    document["shape"] = shape
    with pytest.raises(phe.Error, match="empty array"):
        phe.loads(json.dumps(document | {"checksum": checksum(document)}), key)


def test_format_2_always_opens():
    def opened(scheme, name):
        key = phe.load(FIXTURES / scheme / "private.json")
        return key, phe.load(FIXTURES.with_name("format-2") / scheme / f"{name}.json", key)

    for scheme, name, expected in [
        ("paillier", "integer", 42),
        ("paillier", "quotient", 42 / 17),
        ("ec-elgamal", "quotient", 42 / 17),
    ]:
        key, item = opened(scheme, name)
        assert (key.decrypt(item), type(key.decrypt(item))) == (expected, type(expected))
    key, item = opened("paillier", "labelled")
    assert key.decrypt(item + pd.Series({"tea": 1, "rice": 1})).tolist() == [3, 5]
