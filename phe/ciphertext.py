"""One encrypted number."""

from typing import Any

from phe import observing, uses
from phe.dispatch import Ufuncs
from phe.encrypted import Encrypted
from phe.errors import require
from phe.header import Encoding
from phe.schemes.base import Operation

_new_tuple = tuple.__new__
_ADDITION = Operation.ADDITION


class Ciphertext(Ufuncs, Encrypted, kind="number"):
    """One encrypted number. Use `+`, `-`, `*`, `/` and `^` on it, as far as its scheme allows."""

    __slots__ = ()

    def __add__(self, other: Any) -> Any:
        # Asked here, since even an idle `observed` would add a twentieth to an addition on a curve.
        if observing.observer is not None and not observing.thread.inside:
            return self._observed_add(other)
        # The commonest case skips alignment, which would cost as much as the addition.
        if type(other) is Ciphertext and other.public_key is self.public_key:
            mine, theirs, origin = self.encoding, other.encoding, self.origin
            scheme, bound, rest = self.public_key.mathematics, mine[1] + theirs[1], mine[2:]
            if (
                mine[0] == theirs[0]
                and rest == theirs[2:]
                and rest[2:6] == (1, 0, 0, False)  # first level, not packed, no hidden divisor
                and origin == other.origin
                and bound <= scheme.capacity
                and scheme.operation is _ADDITION
            ):
                encoding = _new_tuple(Encoding, (mine[0], bound) + rest)  # noqa: RUF005 (quicker)
                cell = tuple(map(scheme.group.mul, self.cells[0], other.cells[0]))
                return Ciphertext(self.public_key, encoding, (), [cell], origin, False)
        return super().__add__(other)

    _observed_add = observing.observed(uses.each_value("operation"))(__add__)

    @property
    def value(self) -> Any:
        """The bare integers, without the header, in the shapes of the paper's Table 4."""
        encoding = self.encoding
        require(
            encoding.scale == encoding.divisor == 1
            and not (encoding.denominator_bits or encoding.sealed_divisor),
            "a bare .value would drop this ciphertext's decimal scale; send phe.dumps(c) instead, "
            "or encrypt with decimals=0",
        )
        require(
            encoding.level == 1
            and not (encoding.slot_bits or encoding.modular or self.origin.mismatch),
            "a bare .value would drop this ciphertext's header; send phe.dumps(c) instead",
        )
        group = self.scheme.group
        elements = [tuple(map(int, group.to_integers(part))) for part in self._fresh_cells()[0]]
        bare = [element if len(element) > 1 else element[0] for element in elements]
        if self.scheme.operation is Operation.XOR:
            return bare
        return bare[0] if len(bare) == 1 else tuple(bare)
