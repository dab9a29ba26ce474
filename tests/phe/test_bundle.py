"""A model's layers as one encrypted thing."""

import pickle

import numpy as np
import pandas as pd
import pytest

import phe

MODEL = {"w": np.array([[0.5, -1], [2, 0.25]]), "b": np.array([1, 2, 3]), "steps": 4}


def listed(values):
    if isinstance(values, dict):
        return {name: listed(part) for name, part in values.items()}
    return [listed(part) for part in values] if type(values) is list else np.array(values).tolist()


@pytest.mark.parametrize("packed", [False, True])
def test_a_weighted_average_of_dictionaries(key_for, packed):
    key, other = key_for("paillier"), {"steps": 0, "b": [5, 6, 7], "w": np.zeros((2, 2))}
    template = key.encrypt(MODEL, bound=9, decimals=2, packed=packed)
    updates = [
        phe.loadb(phe.dumpb(key.encrypt(m, bound=9, decimals=2, packed=packed)), key, like=template)
        for m in (MODEL, other)
    ]
    mean = sum(count * each for count, each in zip(np.array([1, 3]), updates, strict=True)) / 4
    expected = {"w": [[0.125, -0.25], [0.5, 0.0625]], "b": [4, 5, 6], "steps": 1}
    assert listed(key.decrypt(pickle.loads(pickle.dumps(mean)))) == expected
    assert listed(key.decrypt(np.average(updates, axis=0, weights=[1, 3]))) == expected
    assert listed(key.decrypt(MODEL - -updates[0].rerandomize()))["b"] == [2, 4, 6]
    assert key.decrypt(mean["b"].sum()) == 15
    assert list(mean) == list(dict(mean)) == ["w", "b", "steps"]


def test_lists_and_nests_keep_their_form_and_types(key_for):
    key, layers = key_for("paillier"), [np.ones((2, 1, 2)), {"bias": np.array([7]), 3: [1]}, 0.5]
    v = phe.loads(phe.dumps(key.encrypt(layers)), key)
    result = key.decrypt(layers + v * 2)
    assert listed(result) == [[[[3, 3]], [[3, 3]]], {"bias": [21], 3: [3]}, 1.5]
    assert listed(key.decrypt(v.pack() * 3)) == listed(result)
    assert v.pack()[1][3].encoding.slot_bits
    assert (result[0].dtype, result[1]["bias"].dtype) == (float, int)
    assert key.encrypt([np.ones((2, 2)), np.ones((2, 2))]).shape == (2, 2, 2)
    assert key.encrypt([np.ones(2), (1, 2), range(2)]).shape == (3, 2)
    assert key.decrypt(phe.EncryptedBundle({"last": v[-1]})) == {"last": 0.5}


def test_misuse_names_its_cause(key_for):
    key = key_for("paillier")
    v, north = key.encrypt(MODEL), pd.Series({"tea": 1, "rice": 2})
    for misuse, cause in [
        (lambda: v + {"w": 1, "b": 1}, "part named 'steps'"),
        (lambda: v + list(MODEL.values()), "the other a list"),
        (lambda: v + (MODEL | {"b": [1]}), r"'b' has the shapes \(3,\) and \(1,\)"),
        (lambda: v + np.ones(3), "one number"),
        (lambda: v["x"], "no part 'x'"),
        (lambda: v == v, "compared"),
        (lambda: key.encrypt(MODEL, bound=2), "part 'b': the value at position 2 is outside"),
        (lambda: key.encrypt({"alice": 52_000, "bob": 61_000}), "pandas.Series"),
        (lambda: key.encrypt({}), "between 1 and"),
        (lambda: key.encrypt({(1, 2): [1]}), "texts or integers"),
        (lambda: key.encrypt({"a": north}) + {"a": north[::-1]}, "labels differ"),
        (lambda: phe.loadb(phe.dumpb(v), key, like=v["b"]), "is a bundle"),
        (lambda: phe.loadb(phe.dumpb(v), key, like=key.encrypt({"w": [1]})), "part named"),
        (lambda: phe.loadb(phe.dumpb(v * 2), key, like=v), "in: bound"),
        (lambda: v + key_for("paillier", twin=True).encrypt(MODEL), "different keys"),
    ]:
        with pytest.raises(phe.Error, match=cause):
            misuse()
