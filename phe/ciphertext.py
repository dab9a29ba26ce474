"""One encrypted number."""

from typing import Any

from phe.encoding import Encoding
from phe.encrypted import Encrypted
from phe.errors import require
from phe.schemes.base import Operation

_new_tuple = tuple.__new__
_ADDITION = Operation.ADDITION


class Ciphertext(Encrypted, kind="number"):
    """One encrypted number."""

    __slots__ = ()

    def __add__(self, other: Any) -> Any:
        # The commonest case skips alignment, which would cost as much as the addition.
        if type(other) is Ciphertext and other.public_key is self.public_key:
            scale, bound, fractional, modular, _, _ = mine = self.encoding
            theirs, scheme = other.encoding, self.public_key.mathematics
            bound += theirs.bound
            if (
                scale == theirs.scale
                and mine[2:] == theirs[2:] == (fractional, modular, 1, 0)
                and bound <= scheme.capacity
                and scheme.operation is _ADDITION
            ):
                encoding = _new_tuple(Encoding, (scale, bound, fractional, modular, 1, 0))
                cell = tuple(map(scheme.group.mul, self.cells[0], other.cells[0]))
                return Ciphertext(self.public_key, encoding, (), [cell], False)
        return super().__add__(other)

    @property
    def value(self) -> Any:
        """The bare integers, without the header, in the shapes of the paper's Table 4."""
        encoding = self.encoding
        require(
            encoding.scale == 1,
            "a bare .value would drop this ciphertext's decimal scale; send phe.dumps(c) instead",
        )
        require(
            encoding.level == 1 and not encoding.slot_bits and not encoding.modular,
            "a bare .value would drop this ciphertext's header; send phe.dumps(c) instead",
        )
        group = self.scheme.group
        elements = [tuple(map(int, group.to_integers(part))) for part in self.exported_cells()[0]]
        bare = [element if len(element) > 1 else element[0] for element in elements]
        if self.scheme.operation is Operation.XOR:
            return bare
        return bare[0] if len(bare) == 1 else tuple(bare)
