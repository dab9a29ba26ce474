"""pandas objects combine by position, so their labels must agree."""

import operator
import pickle

import numpy as np
import pandas as pd
import pytest

import phe

NORTH, SOUTH = pd.Series({"tea": 1, "rice": 2}), pd.Series({"rice": 20, "tea": 10})
SALES = pd.DataFrame({"tea": [1, 3], "rice": [2, 4]}, index=["may", "june"])
OPERATORS = {"addition": operator.add, "multiplication": operator.mul, "exclusive or": operator.xor}
PROGRAMS = [
    (lambda e, s: e(NORTH) + s, [11, 22]),
    (lambda e, s: s - e(NORTH), [9, 18]),
    (lambda e, s: -e(NORTH) * 2 + 1 + e(s), [9, 17]),
    (lambda e, s: e(NORTH) * s, [10, 40]),
    (lambda e, s: e(NORTH) / s, [0.1, 0.1]),
    (lambda e, s: (e([0, 0]) + NORTH).rerandomize() + s, [11, 22]),
    (lambda e, s: e(NORTH, packed=True) + s, [11, 22]),
    (lambda e, s: e(NORTH, packed=True) + e(s, packed=True), [11, 22]),
    (lambda e, s: e(NORTH)[s > 15], [2]),
    (lambda e, s: e([NORTH, s]).sum(axis=0), [11, 22]),
    (lambda e, s: e(SALES) + s, [[11, 22], [13, 24]]),
    (lambda e, s: e(SALES)[1] + s, [13, 24]),
    (lambda e, s: e(SALES).T.sum(axis=1) + s, [14, 26]),
    (lambda e, s: e(SALES).mean(axis=0) + s, [12, 23]),
    (lambda e, s: e(SALES) @ s, [50, 110]),
    (lambda e, s: np.eye(2, dtype=int) @ (e(NORTH) + s), [11, 22]),
    (lambda e, s: e([1, 1]) @ SALES + s, [14, 26]),
    (lambda e, s: e(SALES) + pd.DataFrame([s, s], SALES.index), [[11, 22], [13, 24]]),
    (lambda e, s: phe.stack([e(NORTH), e(s)], axis=1), [[1, 10], [2, 20]]),
    (lambda e, s: phe.concatenate([e(SALES), e(SALES)]).sum(axis=0) + s, [18, 32]),
    (lambda e, s: (e([SALES, SALES]).transpose(2, 0, 1).sum(axis=(1, 2))) + s, [18, 32]),
    (lambda e, s: np.swapaxes(e(SALES), 0, 1)[:, 0] + s, [11, 22]),
    (lambda e, s: e(NORTH).reshape(1, 2) + s, [[11, 22]]),
    (lambda e, s: e(NORTH).cumsum() + s, [11, 23]),
    (lambda e, s: e(NORTH).bincount(s // 10), [0, 1, 2]),
    (lambda e, s: np.average(e(NORTH), weights=s * 0 + [1, 3]) * np.ones(1), [1.75]),
    (lambda e, s: np.matmul(np.eye(2, dtype=int), e(SALES)) + s, [[11, 22], [13, 24]]),
    (lambda e, s: e(SALES).pack().sum(axis=0) + s, [14, 26]),
]


@pytest.mark.parametrize("through_a_file", [False, True])
@pytest.mark.parametrize(("program", "expected"), PROGRAMS)
def test_equal_labels_combine_and_others_are_refused(key_for, program, expected, through_a_file):
    key = key_for("paillier")

    def sent(item):
        return pickle.loads(pickle.dumps(item)) if through_a_file else item

    def run(south):
        result = program(lambda *a, **k: sent(key.encrypt(*a, **k)), south)
        return key.decrypt(sent(result)).tolist()

    assert run(SOUTH.reindex(NORTH.index)) == expected
    for other in (SOUTH, SOUTH.reset_index(drop=True), SOUTH.set_axis(["tea", "salt"])):
        with pytest.raises(phe.Error, match="labels differ"):
            run(other)


@pytest.mark.parametrize("scheme", list(phe.SCHEMES))
def test_a_mismatch_reaches_the_key_holder_on_every_scheme(key_for, scheme):
    key, combine = key_for(scheme), OPERATORS[phe.SCHEMES[scheme].operation]

    def sent(item):
        return phe.loads(phe.dumps(item), key)

    north, south = (sent(key.encrypt(each, bound=63)) for each in (NORTH, SOUTH))
    again = sent(key.encrypt(NORTH, bound=63))
    assert key.decrypt(sent(combine(north, again))).tolist() == [combine(1, 1), combine(2, 2)]
    with pytest.raises(phe.Error, match="labels differ"):
        key.decrypt(sent(combine(combine(north, south), combine(south, north))[0]))


def test_a_file_shows_no_label(key_for):
    first, second = (phe.dumps(key_for("paillier").encrypt(NORTH)) for _ in range(2))
    assert "rice" not in first
    long_lines = [
        {line for line in text.splitlines() if len(line) > 99} for text in (first, second)
    ]
    assert (len(long_lines[0]), long_lines[0] & long_lines[1]) == (2, set())


def test_positions_alone_work_as_in_numpy(key_for):
    key = key_for("paillier")
    v = key.encrypt(pd.Series([1, 4, 9]))
    assert key.decrypt(v[1:] - v[:-1]).tolist() == [3, 5]
    assert key.decrypt(key.encrypt(NORTH) + SOUTH.to_numpy()).tolist() == [21, 12]
    assert key.decrypt(key.encrypt(NORTH)[::-1] + SOUTH).tolist() == [22, 11]
    assert key.decrypt(key.encrypt(SALES)[SALES > 2]).tolist() == [3, 4]
    assert key.decrypt(key.encrypt(SALES)[..., 0]).tolist() == [1, 3]
    assert key.decrypt(key.encrypt(NORTH[:1]) + np.array([1, 2]) + SOUTH).tolist() == [22, 13]


def test_labels_follow_their_values(key_for):
    key = key_for("paillier")
    v, cube = key.encrypt(NORTH), key.encrypt([SALES] * 2)
    assert key.decrypt(np.flip(v) + SOUTH).tolist() == [22, 11]
    assert key.decrypt(phe.concatenate([v[1:], v[:1]]) + SOUTH).tolist() == [22, 11]
    assert not key.encrypt(SALES).ravel().origin.labels
    assert not cube[0, :, [1, 0]].origin.labels  # numpy puts the list's axis first
    with pytest.raises(phe.Error, match="labels differ"):
        phe.concatenate([v[1:], v[:1]]) + NORTH


def test_pandas_cannot_take_the_product_behind_our_back(key_for):
    with pytest.raises(phe.Error, match="encrypted side first"):
        SOUTH @ key_for("paillier").encrypt(NORTH)
