"""Discrete logarithms: small ones in any group, and any in a subgroup of smooth order."""

import math
from collections.abc import Iterator
from itertools import cycle
from operator import mul
from threading import Lock
from typing import Any, NamedTuple

import gmpy2

from phe.errors import CapacityError
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element, Group
from phe.math.many import Kind, Many
from phe.math.primes import Remainders

WINDOW_BITS = 40
_MIN_BABY_STEPS, MAX_BABY_STEPS = 1 << 6, 1 << 19  # 55 to 70 MB when full
_BLOCK_STEPS, _FEWEST_SOUGHT = 4096, 128
_SIDES = (0, 0, 0, 1)  # three steps up for each one down: most data is positive
GIANT_STEP_OVERHEAD = len(_SIDES) / _SIDES.count(0)  # for a positive result


def search_steps(count: float, size: float, signed: bool) -> float:
    """About how many products a new `SmallLog` takes to find `count` positive values of `size`.

    `signed` is the group's `digest_is_signed`.
    """
    babies, giants, distance = _MIN_BABY_STEPS, 0.0, count * size
    while babies < size:
        stride = (2 if signed else 1) * babies / GIANT_STEP_OVERHEAD
        if distance <= babies * stride or babies >= MAX_BABY_STEPS:
            return babies + giants + distance / stride
        babies, giants, distance = 2 * babies, giants + babies, distance - babies * stride
    return babies + giants


class _BabySteps(NamedTuple):
    """Replaced whole, so that neither a thread nor an interrupt meets half of them."""

    logs: dict[int, int]  # by digest, from 0 up; times the element's sign
    width: int  # how many values one look-up covers
    strides: tuple[Element, Element]  # base^-width and base^width


class SmallLog:
    """Baby-step giant-step, outwards from zero.

    The baby steps double whenever the giant steps taken have cost as much as doubling would.
    """

    def __init__(self, group: Group, base: Element) -> None:
        self._group, self._base = group, base
        self._powers = FixedBase(group, base, WINDOW_BITS, max_megabytes=2)
        self._steps = _BabySteps({}, 0, (group.identity, group.identity))
        self._max_steps = MAX_BABY_STEPS
        self._giant_steps = 0
        self._lock = Lock()

    def expect(self, count: int, bound: int) -> None:
        """Take enough baby steps for `count` values spread up to `bound`."""
        self._grow(min(bound + 1, math.isqrt(count * bound)), Many)

    def find(self, target: Element, bound: int) -> int:
        """The x with base^x = target. It may pass `bound` by one stride; the caller checks."""
        baby, shifted = self._steps, [target, target]
        if (log := self._look_up(baby, target)) is not None:
            return log
        for baby, side, stride, offset in self._moves(baby, bound, Many):  # noqa: B020
            if stride:
                shifted[side] = self._group.mul(shifted[side], stride)
                self._giant_steps += 1
            if (log := self._look_up(baby, shifted[side])) is not None:
                return log + offset
        if bound <= 1 << WINDOW_BITS:
            raise CapacityError("the ciphertext holds no value within its bound; it is damaged")
        raise CapacityError(
            f"the result, counted in its smallest unit, is outside the search window of "
            f"±2^{WINDOW_BITS}; use fewer decimals, or Paillier"
        )

    def find_all(self, targets: Many, bound: int) -> list[int]:
        """Takes each giant step for all targets that are still sought, while they fill lanes."""
        if not targets.path:
            return [self.find(target, bound) for target in targets]
        import numpy as np

        baby = self._steps
        found = self._look_up_all(baby, targets)
        sought = np.flatnonzero(np.isnan(found))
        shifted = [targets.take(sought)] * 2
        for baby, side, stride, offset in self._moves(baby, bound, type(targets)):  # noqa: B020
            if len(sought) < _FEWEST_SOUGHT:
                break
            if stride:
                shifted[side] *= shifted[side].repeated(stride)
                self._giant_steps += len(sought)
            found[sought] = self._look_up_all(baby, shifted[side]) + offset
            still = np.flatnonzero(np.isnan(found[sought]))
            sought, shifted = sought[still], [each.take(still) for each in shifted]
        for at, target in zip(sought.tolist(), targets.take(sought), strict=True):
            found[at] = self.find(target, bound)
        return found.astype(np.int64).tolist()  # exact, since the window is below 2^53

    def _moves(
        self, baby: _BabySteps, bound: int, kind: Kind
    ) -> Iterator[tuple[_BabySteps, int, Element, int]]:
        """The baby steps to look in, the side, the stride to take first if any, and the offset."""
        limit, offsets = (
            min(bound, 1 << WINDOW_BITS),
            [0, 0],
        )  # towards the positive, and the negative
        for side in cycle(_SIDES):
            if abs(offsets[side]) > limit:
                side = 1 - side
                if abs(offsets[side]) > limit:
                    return
            if self._giant_steps >= len(baby.logs):
                size = max(_MIN_BABY_STEPS, 2 * len(baby.logs), self._giant_steps)
                baby = self._grow(size, kind)
                # A wider stride sees more from where each side stands.
                yield baby, 0, None, offsets[0]
                yield baby, 1, None, offsets[1]
            else:
                offsets[side] += -baby.width if side else baby.width
                yield baby, side, baby.strides[side], offsets[side]

    def _look_up(self, baby: _BabySteps, element: Element) -> int | None:
        group = self._group
        log = baby.logs.get(group.digest(element))
        if group.digest_is_signed:
            return log and log * group.sign(element)
        # A short digest makes a hit only a candidate.
        if log is None or group.canonical(self._powers.pow(log)) != group.canonical(element):
            return None
        return log

    def _look_up_all(self, baby: _BabySteps, elements: Many) -> Any:
        """An ndarray of floats, with NaN for those not found."""
        import numpy as np

        if not self._group.digest_is_signed:
            return np.array([self._look_up(baby, element) for element in elements], float)
        digests, signs = elements.signed_digests()
        return np.array(list(map(baby.logs.get, digests)), float) * signs

    def _grow(self, size: int, kind: Kind) -> _BabySteps:
        with self._lock:
            group, self._giant_steps = self._group, 0
            if min(size, self._max_steps) <= len(self._steps.logs):
                return self._steps
            logs = dict(self._steps.logs)
            for block in self._walk(kind, len(logs), min(size, self._max_steps)):
                if not self._entered(logs, block):
                    self._max_steps = len(logs)
                    break
            width = 2 * len(logs) - 1 if group.digest_is_signed else len(logs)
            stride = self._powers.pow(width)
            self._steps = _BabySteps(logs, width, (group.inv(stride), stride))
            return self._steps

    def _entered(self, logs: dict[int, int], block: Many) -> bool:
        """False at the first digest that is taken, so that every baby step stays findable."""
        if self._group.digest_is_signed:
            digests, signs = block.signed_digests()
            logs.update(
                zip(digests, map(mul, signs, range(len(logs), len(logs) + len(block))), strict=True)
            )
            return True
        digests_and_logs = enumerate(map(self._group.digest, block), len(logs))
        return all(logs.setdefault(digest, log) == log for log, digest in digests_and_logs)

    def _walk(self, kind: Kind, start: int, stop: int) -> Iterator[Many]:
        """base^start up to base^(stop - 1), a block at a time."""
        block = kind(self._group, [self._powers.pow(start)])
        while len(block) < min(stop - start, _BLOCK_STEPS):
            block = block.followed_by(block * block.repeated(self._powers.pow(len(block))))
        yield block[: stop - start]
        stride = block.repeated(self._powers.pow(len(block)))
        for at in range(start + len(block), stop, len(block)):
            block *= stride
            yield block[: stop - at]


class SmoothLog:
    """Pohlig-Hellman modulo a prime, for a base whose order is a product of small primes."""

    def __init__(self, modulus: int, base: int, primes: list[int]) -> None:
        self._modulus = modulus
        self.order = math.prod(primes)
        self._halves: list[SmoothLog] = []
        if len(primes) <= 1:
            self._logs = {gmpy2.powmod(base, log, modulus): log for log in range(self.order)}
            return
        # Halving the primes at each level shares the powers that each prime would need alone.
        for half in (primes[::2], primes[1::2]):
            half_base = gmpy2.powmod(base, self.order // math.prod(half), modulus)
            self._halves.append(SmoothLog(modulus, half_base, half))
        self._remainders = Remainders(*(half.order for half in self._halves))

    def find(self, target: int) -> int:
        if not self._halves:
            return self._logs[target]
        first, second = (
            half.find(gmpy2.powmod(target, self.order // half.order, self._modulus))
            for half in self._halves
        )
        return int(self._remainders.join(first, second))
