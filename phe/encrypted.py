"""The operators, written once for single ciphertexts and for arrays."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from phe import cells as arithmetic
from phe import packing, uses
from phe.errors import CapacityError, Error, KeyMismatchError, UnsupportedOperationError, require
from phe.header import Encoding, size_bits, size_class
from phe.math.columns import Cells
from phe.observing import observed
from phe.origin import LOCAL, Origin, plain_origin
from phe.plain import Integers, Plain, Shape, read_plain
from phe.schemes.base import Operation, Scheme
from phe.shapes import broadcast_places
from phe.tasks import Key

if TYPE_CHECKING:
    from concurrent.futures import Executor

_KINDS: dict[str, type["Encrypted"]] = {}


def wrap(
    key: Key, encoding: Encoding, shape: Shape, cells: Cells, origin: Origin, *, fresh: bool
) -> Any:
    """Cells as the class that their shape and header call for."""
    kind = "number" if not shape else "packed" if encoding.slot_bits else "array"
    return _KINDS[kind](key, encoding, shape, cells, origin, fresh)


class Encrypted:
    """Encrypted numbers under one header. Operations return new objects."""

    __slots__ = ("cells", "encoding", "exported", "fresh", "origin", "public_key", "shape")

    def __init_subclass__(cls, kind: str) -> None:
        _KINDS[kind] = cls

    def __init__(
        self,
        key: Key,
        encoding: Encoding,
        shape: Shape,
        cells: Cells,
        origin: Origin,
        fresh: bool,
    ) -> None:
        self.public_key = key
        self.encoding = encoding
        self.shape = shape
        self.cells = cells
        self.origin = origin
        self.fresh = fresh  # its noise says nothing of how it was computed
        self.exported: Encrypted | None = None  # the twin that others see

    @property
    def scheme(self) -> Scheme:
        """The mathematics behind it. For the scheme's name, use `public_key.scheme`."""
        return self.public_key.mathematics.at_level(self.encoding.level)

    @property
    def backend(self) -> str:
        """What holds it: the key's `backend`, or the vector engine's "ifma" or "portable"."""
        return arithmetic.backend(self, self.cells)

    @observed(uses.each_value("operation"))
    def __add__(self, other: Any) -> Any:
        self._need(Operation.ADDITION)
        first, second = self._levelled(self._operand(other))
        encoding = first.encoding.plus(second.encoding).checked(first.scheme)
        return first._rescaled(encoding)._combined(second._rescaled(encoding), encoding)

    def __radd__(self, other: Any) -> Any:
        return self + other

    @observed(uses.each_value("scale"))
    def __neg__(self) -> Any:
        self._need(Operation.ADDITION)
        return self._derive(self.encoding, arithmetic.powered(self, self.cells, -1))

    def __pos__(self) -> Any:
        return self

    @observed(uses.each_value("operation"))
    def __sub__(self, other: Any) -> Any:
        self._need(Operation.ADDITION)
        return self + -self._operand(other)

    @observed(uses.each_value("operation"))
    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other)

    @observed(uses.product)
    def multiply(self, other: Any, *, executor: "Executor | None" = None) -> Any:
        """The product `self * other`."""
        if isinstance(other, Encrypted):
            return self._times_encrypted(self._operand(other), executor)
        self._need_scalars()
        return self._times_plain(read_plain(other), executor)

    def __rmul__(self, other: Any) -> Any:
        return self * other

    @observed(uses.each_value("scale"))
    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, Encrypted):
            return other.__rtruediv__(self)
        self._need_scalars()
        return self._times_plain(read_plain(other).reciprocals(), None, dividing=True)

    def __rtruediv__(self, other: Any) -> Any:
        raise self.scheme.unsupported("division by a ciphertext")

    @observed(uses.each_value("operation"))
    def __xor__(self, other: Any) -> Any:
        self._need(Operation.XOR)
        second = self._operand(other)
        parts = self.scheme.parts(max(self.encoding.bound, second.encoding.bound))
        encoding = self.encoding._replace(bound=(1 << parts) - 1)
        return self._widened(parts)._combined(second._widened(parts), encoding)

    def __rxor__(self, other: Any) -> Any:
        return self ^ other

    @observed(uses.each_value("rerandomize"))
    def rerandomize(self, *, executor: "Executor | None" = None) -> Any:
        """A new ciphertext of the same value, which cannot be linked to this one."""
        scheme, cells = self.scheme, self.cells
        if self.encoding.slot_bits and not self.shape:
            # Masked last: a mask that had been multiplied would show the factor to a gcd.
            mask = scheme.embed(packing.sum_mask(scheme, self.encoding), 1)
            cells = [scheme.combine(cells[0], mask)]
        cells = arithmetic.rerandomized(self, cells, self.origin.foreign, executor)
        return wrap(self.public_key, self.encoding, self.shape, cells, self.origin, fresh=True)

    def _fresh_cells(self) -> Cells:
        """The cells as others may see them: a derived ciphertext is re-randomised, once."""
        if not self.fresh and self.scheme.randomised:
            self.cells, self.fresh = self.rerandomize().cells, True
        return self.cells

    def __deepcopy__(self, memo: object = None) -> "Encrypted":
        return self

    __copy__ = __deepcopy__

    def __bool__(self) -> bool:
        raise Error("an encrypted value is neither true nor false until it is decrypted")

    def _compared(self, other: object) -> NoReturn:
        raise UnsupportedOperationError(
            "encrypted values cannot be compared or searched; decrypt them first"
        )

    # Python's own == would compare identities, and quietly answer False.
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = _compared
    __hash__ = None  # type: ignore[assignment]  # a set or a Counter would compare identities too

    def __repr__(self) -> str:
        key, shape = self.public_key, f" of shape {self.shape}" if self.shape else ""
        return f"<{type(self).__name__}{shape} under {key.scheme} key {key.fingerprint[:8]}>"

    def _need(self, operation: Operation) -> None:
        if self.scheme.operation is not operation:
            raise self.scheme.unsupported(operation)

    def _need_scalars(self) -> None:
        if self.scheme.operation is not Operation.ADDITION:
            multiplies = self.scheme.operation is Operation.MULTIPLICATION
            hint = "; encrypt the factor and multiply the ciphertexts" if multiplies else ""
            raise self.scheme.unsupported("scalar multiplication", hint)

    def _derive(
        self,
        encoding: Encoding,
        cells: Cells,
        shape: Shape | None = None,
        origin: Origin | None = None,
    ) -> Any:
        shape, origin = self.shape if shape is None else shape, origin or self.origin
        origin = origin.labelled(origin.labels, shape)
        return wrap(self.public_key, encoding, shape, cells, origin, fresh=False)

    def _with(self, other: Origin) -> Origin:
        return self.origin.joined(other, self.public_key.mathematics)

    def _operand(self, other: Any) -> "Encrypted":
        """The other side as something encrypted under the same key."""
        if not isinstance(other, Encrypted):
            return self._embedded(read_plain(other))
        if other.public_key != self.public_key:
            raise KeyMismatchError(
                "cannot combine ciphertexts of different keys "
                f"({self.public_key.fingerprint[:8]} and {other.public_key.fingerprint[:8]})"
            )
        require(
            self.encoding.modular == other.encoding.modular,
            "cannot combine a modular ciphertext with a bounded one",
        )
        widths = self.encoding.slot_bits, other.encoding.slot_bits
        same_layout = self.shape == other.shape and widths[0] == widths[1]
        sum_and_number = 0 in widths and self.shape == other.shape == ()
        if any(widths) and not (same_layout or sum_and_number):
            raise UnsupportedOperationError(
                "packed data combines only with packed data of the same shape and slot width; "
                "encrypt both with the same bound= and decimals=, or without packed=True"
            )
        return other

    def _plain_header(self, plain: Plain) -> tuple[Encoding, list[int]]:
        """At this side's scale already, which spares a power of each cell."""
        mine, (values, scale, divisor) = self.encoding, plain.as_integers()
        bound = size_class(values)
        if self.scheme.operation is Operation.XOR:
            whole = not plain.fractional and min(values, default=0) >= 0
            require(whole, "exclusive or takes integers that are zero or positive")
            bound = (1 << max(values, default=0).bit_length()) - 1
        own = Encoding(scale, bound, plain.fractional, mine.modular, mine.level, divisor=divisor)
        joint = own._replace(
            scale=math.lcm(mine.scale, scale), divisor=math.lcm(mine.divisor, divisor)
        )
        factor = own.factor_to(joint)
        joint = joint._replace(bound=bound * factor, slot_bits=mine.slot_bits)
        return joint.checked(self.scheme), [value * factor for value in values]

    def _embedded(self, plain: Plain) -> "Encrypted":
        if plain.shape and self.encoding.slot_bits:
            raise UnsupportedOperationError(
                "a packed sum combines only with one number; encrypt without packed=True"
            )
        encoding, messages = self._plain_header(plain)
        cells = arithmetic.embedded(self, messages, self.scheme.parts(encoding.bound))
        return self._derive(encoding, cells, plain.shape, plain_origin(plain))

    def _paired(self, items: Sequence[Any], shape: Shape) -> tuple[Any, Any, Shape]:
        """The cells and the items side by side, by numpy's broadcasting rules."""
        if shape == self.shape:
            return self.cells, items, shape
        mine, theirs = broadcast_places(self.shape, shape)
        return arithmetic.Taken(self.cells, mine), arithmetic.Taken(items, theirs), mine.shape

    def _combined(self, other: "Encrypted", encoding: Encoding) -> Any:
        origin = self._with(other.origin)
        mine, theirs, shape = self._paired(other.cells, other.shape)
        return self._derive(encoding, arithmetic.combined(self, mine, theirs), shape, origin)

    def _times_plain(
        self, plain: Plain, executor: "Executor | None", dividing: bool = False
    ) -> Any:
        scheme, origin = self.scheme, self._with(plain_origin(plain))
        if plain.shape and self.encoding.slot_bits:
            raise UnsupportedOperationError(
                "packed data is multiplied only by one number; encrypt without packed=True"
            )
        try:
            factors = plain.as_integers(dividing=dividing)
            encoding = self.encoding.scaled(factors, plain.fractional).checked(scheme)
        except CapacityError:
            if not (plain.shape and scheme.divides):
                raise
            factors, encoding = self._over_own_denominators(plain)
        return self._powered(factors.values, encoding, plain.shape, origin, executor)

    def _over_own_denominators(self, plain: Plain) -> tuple[Integers, Encoding]:
        """Where no common denominator fits, each factor is a fraction modulo the key's modulus."""
        numerators, denominators = ([ratio[at] for ratio in plain.ratios] for at in (0, 1))
        encoding = self.encoding.scaled(Integers(numerators), plain.fractional)
        bits = encoding.denominator_bits + size_bits(denominators)
        encoding = encoding._replace(denominator_bits=bits, denominators_vary=True)
        modulus = self.scheme.plaintext_modulus or 1
        inverses = (pow(denominator, -1, modulus) for denominator in denominators)
        factors = (a * inverse % modulus for a, inverse in zip(numerators, inverses, strict=True))
        return Integers(list(factors)), encoding.checked(self.scheme)

    def _powered(
        self,
        exponents: Sequence[int],
        encoding: Encoding,
        shape: Shape = (),
        origin: Origin | None = None,
        executor: "Executor | None" = None,
    ) -> Any:
        """The cells raised to `exponents` of that `shape`, under a header of the caller's."""
        if shape:
            cells, each, shape = self._paired(exponents, shape)
            cells = arithmetic.powers(self, cells, each, executor)
        else:
            cells, shape = (
                arithmetic.powered(self, self.cells, int(exponents[0]), executor),
                self.shape,
            )
        return self._derive(encoding, cells, shape, origin)

    def _rescaled(self, joint: Encoding) -> "Encrypted":
        factor = self.encoding.factor_to(joint)
        return self if factor == 1 else self._powered([factor], self.encoding)

    def _widened(self, parts: int) -> "Encrypted":
        padding = (self.scheme.group.identity,) * (parts - self.scheme.parts(self.encoding.bound))
        return self._derive(self.encoding, [cell + padding for cell in self.cells])

    def _levelled(self, other: "Encrypted") -> tuple["Encrypted", "Encrypted"]:
        """Lifts the side that has not been multiplied yet, by multiplying it by one."""
        if self.encoding.level == other.encoding.level:
            return self, other
        low, high = sorted((self, other), key=lambda side: side.encoding.level)
        return low * low._derive(Encoding(1, 1, False), [low.scheme.embed(1, 1)], (), LOCAL), high

    def _times_encrypted(self, other: "Encrypted", executor: "Executor | None") -> Any:
        scheme, mine, theirs = self.scheme, self.encoding, other.encoding
        if scheme.operation is not Operation.MULTIPLICATION and scheme.levels == 1:
            raise scheme.unsupported(Operation.MULTIPLICATION)
        encoding = mine.times(theirs).checked(scheme)
        if scheme.operation is Operation.MULTIPLICATION:
            return self._combined(other, encoding)
        if mine.level + theirs.level > scheme.levels:
            raise UnsupportedOperationError(f"{scheme.title} allows only one multiplication")
        firsts, seconds, shape = self._paired(other.cells, other.shape)
        cells = arithmetic.paired(self, firsts, seconds, executor)
        return self._derive(encoding._replace(level=2), cells, shape, self._with(other.origin))
