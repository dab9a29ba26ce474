"""Many residues as the rows of an array of limbs, and formulas evaluated on all of them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from gmpy2 import invert, mpz

from phe.math.exponents import digits, from_digits, to_matrix
from phe.math.lanes import kernel
from phe.math.lanes.paths import Path, limb_count
from phe.math.lanes.programs import Recorder

Rows = Any  # an ndarray with the limbs of one or more residues in each row
Input = Any  # rows, or rows and the places to read them at
Formula = Callable[..., Sequence[Any]]  # of a Recorder and settings

_SHARING_AN_INVERSE = 16
_DIRECTLY_INVERTED_LIMBS = 320  # gmpy2 inverts so few sooner than the kernel is called twice


class Ring:
    """The residues modulo root^power. Only for a power of 1 do formulas add and subtract freely."""

    def __init__(self, root: int, power: int, path: Path) -> None:
        self.root, self.power, self.path = mpz(root), power, path
        self.size = limb_count(root, power, path)
        self.width, self.modulus = self.size * power, self.root**power
        self._radix = radix = mpz(1) << self.size * path.limb_bits
        adding = 0, (radix - 2 * root) * (power == 1), 0
        subtracting = radix - 1, 1, 2 * root + 1
        rows = root, -invert(root, radix) % radix, *adding, *subtracting
        self._constants = self._spread(self._limbs(rows, self.size))
        self._compiled = lru_cache(maxsize=32)(self._compile)

    def evaluate(self, formula: Formula, inputs: Sequence[Input], *settings: Any) -> Rows:
        """A row of the formula's results for each row of the inputs."""
        steps, constants, registers, results = self._compiled(formula, *settings)
        pairs = [item if isinstance(item, tuple) else (item, None) for item in inputs]
        count = len(pairs[0][pairs[0][1] is not None])
        addresses = np.array([self._addresses(rows, at, count) for rows, at in pairs], np.int64)
        out = np.empty((count, results * self.width), self.path.stored_as)
        spare = 3 * self.size  # the kernel's scratch space lies before the registers
        memory = self._aligned(spare + registers * self.width)[spare:]
        memory[: len(constants)] = constants
        at = memory.ctypes.data, self._constants.ctypes.data
        kernel.run(steps, addresses, out, *at, self.size, self.power)
        return out

    def _addresses(self, rows: Rows, places: Any, count: int) -> tuple[int, int, int]:
        """The kernel checks nothing, so all that could send it outside an array is checked here."""
        fits = rows.dtype == self.path.stored_as and rows.strides[1] == rows.itemsize
        if places is None:
            fits &= len(rows) == count
        else:
            fits &= places.dtype == np.int64 and places.flags.c_contiguous and len(places) == count
            fits &= not count or places.view(np.uint64).max() < len(rows)
        if count and not fits:
            raise IndexError("the rows or places do not fit the kernel")
        return rows.ctypes.data, rows.strides[0], 0 if places is None else places.ctypes.data

    def _compile(self, formula: Formula, *settings: Any) -> tuple[Any, Any, int, int]:
        recorder = Recorder(self.width)
        program = recorder.program(formula(recorder, *settings))
        split = [digit for number in program.constants for digit in self._split(number)]
        constants = self._limbs(split, self.size).reshape(-1, 1)
        return program.steps, constants, program.registers, program.results

    def _split(self, residue: int) -> list[mpz]:
        rest, found = residue * self._radix % self.modulus, []
        for _ in range(self.power):
            found.append(rest % self.root)
            rest = (found[-1] - rest) // self.root
        return found

    def _limbs(self, integers: Sequence[int], count: int) -> Rows:
        bits = self.path.limb_bits
        limbs = digits(to_matrix(integers, -(-count * bits // 8)), bits, count)
        return np.ascontiguousarray(limbs, self.path.stored_as)

    def _aligned(self, vectors: int) -> Any:
        space = np.empty(vectors * self.path.lanes + 8, np.uint64)
        return space[-space.ctypes.data % 64 // 8 :][: len(space) - 8].reshape(vectors, -1)

    def _spread(self, limbs: Rows) -> Any:
        vectors = self._aligned(limbs.size)
        vectors[:] = limbs.reshape(-1, 1)
        return vectors

    def from_integers(self, integers: Sequence[int]) -> Rows:
        limbs = self._limbs(integers, self.width)
        return self.evaluate(self._absorbed, [limbs], self.width, (1,))

    def from_ring(self, other: "Ring", rows: Rows) -> Rows:
        """From a ring whose modulus is a multiple of this one's."""
        unit = invert(other._radix, self.modulus)
        weights = tuple(unit * (-other.root) ** at % self.modulus for at in range(other.power))
        return self.evaluate(self._absorbed, [rows], other.size, weights)

    def _absorbed(self, recorder: Recorder, size: int, weights: tuple[int, ...]) -> list[Any]:
        """The weighted sum of a row's numbers of `size` limbs, a digit's length at a time."""
        total = sum(
            recorder.load(0, number * size + at, min(self.size, size - at))
            * recorder.constant(weight * self._radix << at * self.path.limb_bits)
            for number, weight in enumerate(weights)
            for at in range(0, size, self.size)
            if weight
        )
        return [total if self.power == 1 else total * recorder.constant(1)]  # shortens the digits

    def to_bytes(self, rows: Rows) -> Any:
        """A byte matrix of the residues' digits, out of Montgomery's form."""
        plain = self.evaluate(self._plain, [rows]).reshape(-1, self.size)
        return from_digits(plain, self.path.limb_bits)

    def to_integers(self, rows: Rows) -> list[mpz]:
        matrix = self.to_bytes(rows)
        data, step, read = matrix.tobytes(), matrix.shape[1], mpz.from_bytes
        split = [read(data[at : at + step], "little") for at in range(0, len(data), step)]
        integers, root, modulus = split[self.power - 1 :: self.power], self.root, self.modulus
        for at in reversed(range(self.power - 1)):
            integers = [
                d - root * x for d, x in zip(split[at :: self.power], integers, strict=True)
            ]
        return [integer % modulus for integer in integers]

    def _plain(self, recorder: Recorder) -> list[Any]:
        return [recorder.load(0) * recorder.constant(invert(self._radix, self.modulus))]

    def inverses(self, rows: Rows) -> Rows:
        """By Montgomery's trick: the inverse of a product gives those of its factors."""
        count = len(rows)
        if count <= max(2, _DIRECTLY_INVERTED_LIMBS // self.width):
            return self.from_integers([invert(x, self.modulus) for x in self.to_integers(rows)])
        # The last row is filled up with factors that it has already.
        places = np.minimum(np.arange(count + -count % _SHARING_AN_INVERSE), count - 1)
        sharing = rows[places].reshape(-1, _SHARING_AN_INVERSE * self.width)
        shared = self.inverses(self.evaluate(self._products, [sharing], False))
        each = self.evaluate(self._products, [sharing, shared], True)
        return each.reshape(-1, self.width)[:count]

    def _products(self, recorder: Recorder, inverted: bool) -> list[Any]:
        """A row's product; or, given the inverse of that, the inverse of each factor."""
        factors = [recorder.load(0, at * self.width) for at in range(_SHARING_AN_INVERSE)]
        before: list[Any] = [1]
        for factor in factors[: len(factors) - inverted]:
            before.append(before[-1] * factor)
        if not inverted:
            return before[-1:]
        inverse, found = recorder.load(1), []
        for at in reversed(range(_SHARING_AN_INVERSE)):
            found.append(inverse * before[at])
            inverse = inverse * factors[at] if at else inverse
        return found[::-1]
