"""The steps on arrays again, on the vector engine."""

import os
from functools import reduce
from typing import Any

import phe
from phe import cells, tasks
from phe.math import lanes
from phe.math.discrete_log import search_steps
from phe.origin import FOREIGN
from phe.work import Share
from phe_carbon.advisor.timings import IN_LANES
from phe_carbon.bench.trial import Trial
from phe_carbon.errors import UnavailableError
from phe_carbon.studies.common.ours import BOUND
from phe_carbon.studies.costs.engine import start_elsewhere, with_counted_seconds
from phe_carbon.studies.costs.steps import SMALL, Steps, reduced

_COUNTED_SHARE = "counted_share"


class LaneSteps(Steps):
    def __init__(self, plain: Steps) -> None:
        vars(self).update(vars(plain), _precomputed={})  # the same key
        self._kind = lanes.engine(self._loaded.scheme.group)
        if not self._kind.path:
            raise UnavailableError("the vector engine does not serve this key on this machine")
        self._loaded = self.encrypt_values(self.key, [SMALL] * lanes.FEWEST_ELEMENTS)
        self._loaded.origin = FOREIGN

    def describe(self, key: phe.PrivateKey) -> dict[str, Any]:
        return {"bits": key.bits, "backend": self._kind.path.name}

    def start(self) -> Trial:
        return Trial(start_elsewhere, bool, False, lambda seconds: {"import_seconds": seconds})

    def _precompute(self, public: phe.PublicKey, use: str, count: int) -> phe.PublicKey:
        scheme = public.mathematics
        if use == "encrypt":
            tasks.encrypt(public, Share(True, count), [1], parts=scheme.parts(BOUND))
        elif scheme.noises:
            scheme.noises.foreign.draw_many(self._kind, 1, count)
        self._precomputed = {(use, count): public}
        return public

    def use(self, use: str, count: int, size: int) -> Trial:
        """`phe` counts less for each of `count` values than for each of the fewer timed ones."""
        trial, noises = super().use(use, count, size), self._unused.mathematics.noises
        noise = noises and (noises.fresh if use == "encrypt" else noises.foreign)
        share = noise.products_each(count) / noise.products_each(size) if noise else 1
        return trial._replace(facts=lambda _: self.describe(self.key) | {_COUNTED_SHARE: share})

    def sum(self, size: int) -> Trial:
        """Of ones, since a product of so many other values would not fit the key."""
        item = self.key.encrypt([1] * lanes.FEWEST_ELEMENTS, bound=1)[[0] * size]
        expected = reduce(self.operator, [1] * size)
        return self.trial(lambda: reduced(item), lambda c: self._starts_with(c, expected))

    def search(self, bits: int, size: int) -> Trial:  # type: ignore[override]
        """Results spread up to the bound, under a key that has not searched before."""
        key, values = self.cold_key(), [self._random.getrandbits(bits) for _ in range(size)]
        item = self.key.encrypt(values, bound=1 << bits)
        signed = item.scheme.group.digest_is_signed
        steps = search_steps(size, 1 << (bits - 1), signed)
        facts = self.describe(key) | {"steps": steps, "signed": signed}
        return Trial(
            lambda: key.decrypt(item), lambda got: list(got) == values, False, lambda _: facts
        )

    def embed(self, bits: int, size: int) -> Trial:  # type: ignore[override]
        values = [self._random.getrandbits(bits) for _ in range(size)]
        scheme = self._loaded.scheme
        return self.trial(
            lambda: cells.embedded(self._loaded, values, 1),
            lambda found: self.key.trapdoor.extract([found[0]], scheme.capacity) == values[:1],
        )


class OnEitherPath:
    """The study's fixture: `Steps` with the engine off, and under a prefix `LaneSteps`."""

    libraries = Steps.libraries

    def __init__(self, **arguments: Any) -> None:
        self._asked = os.environ.get(lanes.BACKEND_VARIABLE, "")
        self._plain, self._in_lanes = Steps(**arguments), None

    def __getattr__(self, name: str) -> Any:
        step = name.removeprefix(IN_LANES)
        os.environ[lanes.BACKEND_VARIABLE] = "gmpy2" if step == name else self._asked
        if step == name:
            return getattr(self._plain, name)
        self._in_lanes = self._in_lanes or LaneSteps(self._plain)  # type: ignore[assignment]
        return lambda **options: _counting(getattr(self._in_lanes, step)(**options))


def _counting(trial: Trial) -> Trial:
    run, check, facts = trial.run, trial.check, trial.facts
    assert facts
    if trial.repeatable:
        run()  # a key records each of its programs once, which would tilt the slope

    def with_count(out: tuple[Any, float]) -> dict[str, Any]:
        found = facts(out[0])
        share = found.pop(_COUNTED_SHARE, 1)
        return found | {"counted_seconds": share * out[1]}

    return Trial(
        lambda: with_counted_seconds(run), lambda out: check(out[0]), trial.repeatable, with_count
    )
