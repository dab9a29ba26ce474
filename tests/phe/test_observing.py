"""The observer hook: each outermost call is reported once, with counts worked by hand."""

import json
import os
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import phe
from phe import observing


class Listener:
    def __init__(self):
        self.uses, self.pooled = [], []

    def begin(self, pooled):
        self.pooled.append(pooled)

    def end(self, begun, use):
        self.uses.append(use)

    @property
    def counts(self):
        return [(kind[2], count) for kind, count, _ in self.uses]


@pytest.fixture
def listen(monkeypatch):
    def listen():
        monkeypatch.setattr(observing, "observer", listener := Listener())
        return listener

    return listen


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("key.encrypt(5)", [("encrypt", 1)]),
        ("key.encrypt([[1, 2], [3, 4]], packed=True)", [("encrypt", 4)]),
        ("key.encrypt([])", [("encrypt", 0)]),
        ("key.decrypt(encrypted=matrix)", [("decrypt", 6)]),
        ("one + one", [("operation", 1)]),
        ("0.5 + one", [("operation", 1)]),
        ("matrix - one", [("operation", 6)]),
        ("3 - matrix", [("operation", 6)]),
        ("2 * matrix / 3", [("scale", 6), ("scale", 6)]),
        ("-one", [("scale", 1)]),
        ("matrix.mean(axis=0)", [("sum", 6)]),
        ("np.sum(packed)", [("sum", 3)]),
        ("matrix @ np.ones((3, 4), int)", [("dot", 24)]),
        ("[1, 2] @ matrix", [("dot", 6)]),
        ("(one + one).value", [("operation", 1), ("rerandomize", 1)]),
        ("phe.dumps(item=matrix * 2)", [("scale", 6), ("save", 6)]),
        ("pickle.loads(pickle.dumps(matrix))", [("save", 6), ("load", 6)]),
        ("phe.loads(phe.dumps(key))", [("save", 0), ("load", 0)]),
        ("key.public_key.precompute(1)", [("tables", 0)]),
        ("matrix.T[0]", []),
    ],
)
def test_each_call_is_reported_once(code, expected, key_for, listen):
    key = key_for("paillier")
    names = {"key": key, "np": np, "phe": phe, "pickle": pickle, "one": key.encrypt(1)}
    names["matrix"] = key.encrypt([[1, 2, 3], [4, 5, 6]])
    names["packed"] = key.encrypt([1, 2, 3], packed=True)
    listener = listen()
    eval(code, names)
    assert listener.counts == expected


@pytest.mark.parametrize("scheme", phe.SCHEMES)
def test_bytes_are_those_that_a_file_holds(scheme, key_for, listen):
    key = key_for(scheme)
    listener = listen()
    text = phe.dumps(key.encrypt([1, 2, 3], bound=7))
    (kind, _, encrypted_bytes), (_, _, saved_bytes) = listener.uses
    assert kind == (scheme, key.security, "encrypt", 3, False)
    assert (encrypted_bytes, saved_bytes) == (len(json.loads(text)["data"]) // 2, len(text))


@pytest.mark.parametrize(
    ("scheme", "code"),
    [("rsa", "v * v"), ("boneh-goh-nissim", "v * v"), ("goldwasser-micali", "v ^ v")],
)
def test_every_homomorphism_is_an_operation(scheme, code, key_for, listen):
    v = key_for(scheme).encrypt([1, 2], bound=3)
    listener = listen()
    eval(code, {"v": v})
    assert listener.counts == [("operation", 2)]


def test_a_refused_call_is_not_reported_and_hides_no_later_one(key_for, listen):
    key = key_for("paillier")
    listener = listen()
    with pytest.raises(phe.Error):
        key.encrypt(9, bound=1)
    with ThreadPoolExecutor(2) as pool:
        key.encrypt([1, 2, 3], executor=pool)
    assert (listener.counts, listener.pooled) == ([("encrypt", 3)], [False, True])


def test_the_warning_of_a_weak_key_names_the_callers_line():
    with warnings.catch_warnings(record=True, action="always") as caught:
        phe.generate_key("paillier", security=80)
    assert caught[0].filename == __file__


def test_the_environment_names_an_observer_unless_python_ignores_it(tmp_path):
    (tmp_path / "watcher.py").write_text("import phe; print(phe.generate_key.__name__)")
    script = f"import sys; sys.path[:0] = {[str(tmp_path), os.getcwd()]}; import phe"
    variables = os.environ | {"PHE_OBSERVER": "watcher"}
    printed = [
        subprocess.check_output([sys.executable, *flags, "-c", script], env=variables, text=True)
        for flags in ([], ["-E"])
    ]
    assert printed == ["generate_key\n", ""]
