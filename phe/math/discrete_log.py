"""Discrete logarithms: small ones in any group, and any in a subgroup of smooth order."""

import math
from threading import Lock

import gmpy2

from phe.errors import CapacityError
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element, Group
from phe.math.primes import Remainders

WINDOW_BITS = 40
_MIN_BABY_STEPS, MAX_BABY_STEPS = 1 << 6, 1 << 19  # 55 to 70 MB when full


class SmallLog:
    """Baby-step giant-step, outwards from zero.

    The table doubles whenever the giant steps taken have cost as much as doubling would.
    """

    def __init__(self, group: Group, base: Element) -> None:
        self._group, self._base = group, base
        self._powers = FixedBase(group, base, WINDOW_BITS, max_megabytes=2)
        self._baby_steps: dict[int, int] = {}
        self._stride = self._stride_back = group.identity  # base^±len(baby_steps)
        self._max_steps = MAX_BABY_STEPS
        self._giant_steps = 0
        self._lock = Lock()

    def expect(self, count: int, bound: int) -> None:
        """Size the table for `count` values spread up to `bound`."""
        with self._lock:
            self._grow(min(bound, math.isqrt(count * bound)))

    def find(self, target: Element, bound: int) -> int:
        """The x with base^x = target. It may pass `bound` by one table; the caller checks."""
        group, limit = self._group, min(bound, 1 << WINDOW_BITS)
        above = below = target  # target * base^-high and target * base^low
        high = low = 0
        with self._lock:
            while high <= limit or low < limit:
                if self._giant_steps >= len(self._baby_steps):
                    self._grow(max(_MIN_BABY_STEPS, 2 * len(self._baby_steps)))
                if (step := self._look_up(above)) is not None:
                    return high + step
                below, low = group.mul(below, self._stride), low + len(self._baby_steps)
                if (step := self._look_up(below)) is not None:
                    return step - low
                above, high = group.mul(above, self._stride_back), high + len(self._baby_steps)
                self._giant_steps += 2
        if bound <= limit:
            raise CapacityError("the ciphertext holds no value within its bound; it is damaged")
        raise CapacityError(
            f"the result, counted in its smallest unit, is outside the search window of "
            f"±2^{WINDOW_BITS}; use fewer decimals, or Paillier"
        )

    def _look_up(self, element: Element) -> int | None:
        group = self._group
        step = self._baby_steps.get(group.digest(element))
        if step is None or group.digest_is_exact:
            return step
        # A short digest makes a hit only a candidate.
        return step if group.canonical(self._powers.pow(step)) == group.canonical(element) else None

    def _grow(self, size: int) -> None:
        group, steps, element = self._group, self._baby_steps, self._stride
        self._giant_steps = 0
        added: dict[int, int] = {}
        for step in range(len(steps), min(size, self._max_steps)):
            digest = group.digest(element)
            if digest in steps or digest in added:  # keep every step findable
                self._max_steps = step
                break
            added[digest] = step
            element = group.mul(element, self._base)
        # Changed together at the end, so that an interrupt leaves the table usable.
        back = group.inv(element)
        self._baby_steps, self._stride, self._stride_back = steps | added, element, back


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
