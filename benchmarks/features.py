"""Each array and protocol call, small and large: `bench --study benchmarks/features.py`."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import phe
from phe.math import lanes
from phe_carbon.bench.cases import Case, Fixture
from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.building import OURS, case_maker

SMALL, LARGE = 40, 10_000
_BOUND, _COLUMNS = 999, 10


@cache
def _sparse(size: int) -> Any:
    """Fifty rows, with one weight for each value."""
    places = np.arange(size)
    return scipy.sparse.csr_array((1 + places % 97, (places % 50, places)))


# The same line runs on the encrypted array `v` and, as the check, on the plain one `x`.
LIKE_NUMPY: dict[str, Callable[[Any, Any], Any]] = {
    "add plain numbers": lambda v, x: v + x,
    "transpose, and sum an axis": lambda v, x: v.reshape(-1, _COLUMNS).T.sum(axis=1),
    "cumsum": lambda v, x: v.cumsum(),
    "bincount": lambda v, x: np.bincount(x % 7, weights=v),
    "multiply by a sparse matrix": lambda v, x: _sparse(len(x)) @ v,
    "multiply by a dense matrix": lambda v, x: v.reshape(-1, _COLUMNS) @ x[:20].reshape(-1, 2),
}


class Arrays:
    libraries = ("gmpy2", "numpy", "scipy")

    def __init__(self, scheme: str) -> None:
        self._key = phe.generate_key(scheme)
        self._sample = cache(self._encrypted)
        lanes.engine(self._key.public_key.mathematics.group)

    def _encrypted(self, size: int) -> tuple[Any, Any]:
        values = np.random.default_rng(size).integers(_BOUND, size=size)
        return self._key.encrypt(values, bound=_BOUND), values

    def _giving(self, expected: Any, run: Callable[[], Any]) -> Trial:
        return Trial(run, lambda found: np.array_equal(self._key.decrypt(found), expected))

    def like_numpy(self, size: int, name: str) -> Trial:
        (v, x), work = self._sample(size), LIKE_NUMPY[name]
        return self._giving(work(x, x), lambda: work(v, x))

    def save_and_load_binary(self, size: int) -> Trial:
        v, x = self._sample(size)
        return self._giving(x, lambda: phe.loadb(phe.dumpb(v), self._key))

    def decrypt_under_a_new_key(self, size: int) -> Trial:
        (v, x), key = self._sample(size), phe.loads(phe.dumps(self._key))
        return Trial(lambda: key.decrypt(v), lambda found: np.array_equal(found, x), False)

    def pack(self, size: int) -> Trial:
        v, x = self._sample(size)
        return self._giving(x, v.pack)

    def decrypt_packed(self, size: int) -> Trial:
        v, x = self._sample(size)
        packed = v.pack()
        return Trial(lambda: self._key.decrypt(packed), lambda found: np.array_equal(found, x))

    def average_two_models(self, size: int) -> Trial:
        """Encrypt both as packed bundles, add, halve and decrypt."""
        weights = np.random.default_rng(size).normal(size=size)
        model = {"w": weights[_COLUMNS:].reshape(-1, _COLUMNS), "b": weights[:_COLUMNS]}

        def run() -> Any:
            first, second = (self._key.encrypt(model, packed=True) for _ in range(2))
            return self._key.decrypt((first + second) / 2)

        return Trial(run, lambda found: all(np.allclose(found[n], model[n]) for n in model))

    def run_an_election(self, size: int) -> Trial:
        """Five trustees, and ballots of four choices: from the key to the checked result."""
        voters = size // 4

        def run() -> Any:
            public, shares = phe.generate_shared_key(self._key.scheme, trustees=5, threshold=3)
            rule = phe.Rule(public, (4,), total=1, context="benchmark")
            names = map(str, range(voters))
            total = rule.tally((n, rule.encrypt([0, 1, 0, 0], sender=n)) for n in names).total
            return public.combine(total, [share.decrypt(total) for share in shares[:3]])

        return Trial(run, lambda found: found.tolist() == [0, voters, 0, 0])


def cases(full: bool) -> Iterator[Case]:
    own_work = {
        "paillier": ("pack", "decrypt_packed", "average_two_models"),
        "ec-elgamal": ("run_an_election",),
    }
    for scheme, own in own_work.items():
        case = case_maker(
            Fixture(f"{Path(__file__).resolve()}:Arrays", {"scheme": scheme}),
            study="features",
            implementation=OURS,
            scheme=scheme,
            security=128,
            repetitions=5,
        )
        for size in (SMALL, LARGE) if full else (SMALL,):
            for name in LIKE_NUMPY:
                yield case(name, size, set_up="like_numpy", options={"name": name})
            for name in ("save_and_load_binary", "decrypt_under_a_new_key", *own):
                yield case(name, size)
