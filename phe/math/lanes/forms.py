"""Groups as formulas without branches, so that every lane can take the same steps.

An element is a tuple of recorded values. At rest it is a row of limbs: a residue, or a point's
affine coordinates as a file has them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from phe.math.groups import Element, Group
from phe.math.lanes.paths import Path
from phe.math.lanes.programs import Recorder
from phe.math.lanes.ring import Input, Ring, Rows

Algorithm = Callable[..., Element]  # of a Form, a Recorder and settings


class Form(Group):
    """Residues. It is a `Group`, so that the algorithms for one element can be recorded."""

    identity: Element = (1,)

    def __init__(self, group: Any, path: Path) -> None:
        root, power = group.modulus_as_power
        self.group, self.ring = group, Ring(root, power, path)
        self.identity_row = self.to_rows([group.identity])

    def to_rows(self, elements: Sequence[Element]) -> Rows:
        integers = [number for element in elements for number in self.group.to_integers(element)]
        return self.ring.from_integers(integers).reshape(
            -1, self.group.coordinates * self.ring.width
        )

    def to_elements(self, rows: Rows) -> list[Element]:
        integers = iter(self.ring.to_integers(rows.reshape(-1, self.ring.width)))
        return list(
            map(self.group.assembled, zip(*[integers] * self.group.coordinates, strict=True))
        )

    def read(self, recorder: Recorder, source: int) -> Element:
        return (recorder.load(source),)

    def mul(self, a: Element, b: Element) -> Element:
        return (a[0] * b[0],)

    def inv(self, a: Element) -> Element:
        raise NotImplementedError("residues are inverted all together")

    def contains(self, a: Element) -> bool:
        raise NotImplementedError("a recorded value has no digits yet")

    def inverses(self, rows: Rows) -> Rows:
        return self.ring.inverses(rows)

    def run(self, algorithm: Algorithm, inputs: Sequence[Input], *settings: Any) -> Rows:
        return self.ring.evaluate(self._recorded, inputs, algorithm, *settings)

    def _recorded(self, recorder: Recorder, algorithm: Algorithm, *settings: Any) -> Element:
        return algorithm(self, recorder, *settings)


class _Projective(Form):
    """Points (X : Y : Z) while a program runs. All results then share one inversion of Z."""

    def inverses(self, rows: Rows) -> Rows:
        return self.ring.evaluate(self._negated, [rows])

    def _coordinates(self, recorder: Recorder, source: int) -> Element:
        return recorder.load(source), recorder.load(source, recorder.width)

    def _negated(self, recorder: Recorder) -> Element:
        return self.inv(self._coordinates(recorder, 0))

    def run(self, algorithm: Algorithm, inputs: Sequence[Input], *settings: Any) -> Rows:
        points = super().run(algorithm, inputs, *settings)
        inverses = self.ring.inverses(np.ascontiguousarray(points[:, 2 * self.ring.width :]))
        return self.ring.evaluate(self._affine, [points, inverses])

    def _recorded(self, recorder: Recorder, algorithm: Algorithm, *settings: Any) -> Element:
        point = algorithm(self, recorder, *settings)
        infinite = recorder.test(point[2])
        return [recorder.choose(infinite, 0, *pair) for pair in zip((0, 0, 1), point, strict=True)]

    def _affine(self, recorder: Recorder) -> Element:
        inverse = recorder.load(1)
        return [coordinate * inverse for coordinate in self._coordinates(recorder, 0)]


class _Weierstrass(_Projective):
    """Renes, Costello and Batina's law (2016), which has no exception in a group of odd order."""

    identity = (0, 1, 0)

    def read(self, recorder: Recorder, source: int) -> Element:
        x, y = self._coordinates(recorder, source)
        infinite = recorder.test(y)
        return x, recorder.choose(infinite, 0, 1, y), recorder.choose(infinite, 0, 0, 1)

    def inv(self, a: Element) -> Element:
        return a[0], 0 - a[1], *a[2:]

    def mul(self, first: Element, second: Element) -> Element:
        if first is self.identity or second is self.identity:
            return second if first is self.identity else first
        (x1, y1, z1), (x2, y2, z2), a, b3 = first, second, self.group.a, 3 * self.group.b
        if first is second and not a:
            return self._doubled(x1, y1, z1, b3)
        xx, yy, zz = x1 * x2, y1 * y2, z1 * z2
        xy = (x1 + y1) * (x2 + y2) - (xx + yy)
        xz = (x1 + z1) * (x2 + z2) - (xx + zz)
        yz = (y1 + z1) * (y2 + z2) - (yy + zz)
        azz, shift = zz * a, xz * a + zz * b3
        below, above = yy - shift, yy + shift
        v, w = xz * b3 + ((xx - azz) * a if a else 0), xx + xx + xx + azz
        return xy * below - yz * v, above * below + w * v, yz * above + xy * w

    def endomorphism(self, recorder: Recorder) -> Element:
        x, y = self._coordinates(recorder, 0)
        return x * self.group.cube_root, y

    def _doubled(self, x: Any, y: Any, z: Any, b3: int) -> Element:
        yy, shift = y * y, z * z * b3
        below, eight_yy = yy - (shift + shift + shift), yy * 8
        return (x + x) * y * below, below * (yy + shift) + eight_yy * shift, eight_yy * (y * z)


class _Edwards(_Projective):
    """Bernstein, Birkner, Joye, Lange and Peters's law (2008)."""

    identity = (0, 1, 1)

    def read(self, recorder: Recorder, source: int) -> Element:
        return *self._coordinates(recorder, source), 1

    def inv(self, a: Element) -> Element:
        return 0 - a[0], *a[1:]

    def mul(self, first: Element, second: Element) -> Element:
        if first is self.identity or second is self.identity:
            return second if first is self.identity else first
        (x1, y1, z1), (x2, y2, z2) = first, second
        xx, yy, zz = x1 * x2, y1 * y2, z1 * z2
        twist, square = xx * yy * self.group.b, zz * zz
        below, above = square - twist, square + twist
        xy = (x1 + y1) * (x2 + y2) - (xx + yy)
        return zz * below * xy, zz * above * (yy - xx * self.group.a), below * above


_FORMS = {"residues": Form, "weierstrass": _Weierstrass, "edwards": _Edwards}


def form_of(group: Group, path: Path) -> Any:
    """Kept with the group, and so no longer than a secret modulus is."""
    if path not in group.forms:
        group.forms[path] = _FORMS[group.lane_form](group, path)
    return group.forms[path]
