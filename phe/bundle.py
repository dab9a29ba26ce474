"""Several arrays that are encrypted, added and saved as one, such as a model's layers."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from phe.dispatch import Ufuncs
from phe.encrypted import Encrypted
from phe.errors import Error, KeyMismatchError, PositionError, require
from phe.plain import read_plain
from phe.shapes import as_one_object

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_PARTS, MAX_DEPTH = 4096, 32
Names = list[str | int] | None  # None for a list


def _operator(function: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: "EncryptedBundle", other: Any) -> "EncryptedBundle":
        operands = self.values(), self._beside(other)
        return EncryptedBundle(
            list(map(function, *operands[:: -1 if reflected else 1])), self.names
        )

    return method


class EncryptedBundle(Ufuncs):
    """What `encrypt` gives for a dictionary of arrays, or a list of arrays of different shapes.

    It is indexed and iterated as that dictionary or list. `+`, `-`, `*` and `/` work part by
    part, with one number or with a bundle, dictionary or list that has the same parts.
    """

    def __init__(self, parts: Sequence[Any] | Mapping[Any, Any], names: Names = None) -> None:
        if isinstance(parts, Mapping):
            parts, names = list(parts.values()), list(parts)
        self.check_names(names, len(parts))
        require(
            all(isinstance(part, Encrypted | EncryptedBundle) for part in parts),
            "a bundle's parts must be encrypted; pass plain values to encrypt",
        )
        self._depth: int = 1 + max(getattr(part, "_depth", 0) for part in parts)
        require(self._depth <= MAX_DEPTH, f"bundles are nested too deeply: over {MAX_DEPTH} levels")
        self._parts = dict(zip(names or range(len(parts)), parts, strict=True))
        self.names, self.public_key = names, parts[0].public_key
        if any(part.public_key != self.public_key for part in parts):
            raise KeyMismatchError("a bundle's parts must be under one key")

    @staticmethod
    def check_names(names: Names, count: int) -> None:
        require(0 < count <= MAX_PARTS, f"a bundle has between 1 and {MAX_PARTS:,} parts")
        require(
            names is None
            or (set(map(type, names)) <= {str, int} and len(set(names)) == len(names) == count),
            "a bundle's names must be texts or integers, one for each part",
        )

    def keys(self) -> list[str | int]:
        """The names, or for a list the positions."""
        return list(self._parts)

    def values(self) -> list[Any]:
        """The encrypted parts."""
        return list(self._parts.values())

    def items(self) -> list[tuple[str | int, Any]]:
        """Each name with its part."""
        return list(self._parts.items())

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.names or self.values())

    def __getitem__(self, name: Any) -> Any:
        try:
            return self._parts[name] if self.names else self.values()[name]
        except (LookupError, TypeError):
            raise PositionError(f"the bundle has no part {name!r}") from None

    def __array__(self, dtype: None = None, copy: None = None) -> Any:
        return as_one_object(self)  # so that np.mean(bundles, axis=0) adds bundles

    def __repr__(self) -> str:
        key = self.public_key
        return (
            f"<EncryptedBundle of {len(self)} parts under {key.scheme} key {key.fingerprint[:8]}>"
        )

    def __deepcopy__(self, memo: object = None) -> "EncryptedBundle":
        return self

    __copy__ = __deepcopy__
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = Encrypted._compared
    __add__, __radd__ = _operator(operator.add), _operator(operator.add)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, reflected=True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul)
    __xor__, __rxor__ = _operator(operator.xor), _operator(operator.xor)
    __truediv__ = _operator(operator.truediv)
    __rtruediv__ = _operator(operator.truediv, reflected=True)

    def __neg__(self) -> "EncryptedBundle":
        return EncryptedBundle([-part for part in self.values()], self.names)

    def rerandomize(self, *, executor: "Executor | None" = None) -> "EncryptedBundle":
        """New ciphertexts of the same values, which cannot be linked to these."""
        parts = [part.rerandomize(executor=executor) for part in self.values()]
        return EncryptedBundle(parts, self.names)

    def pack(self, headroom_bits: int | None = None) -> "EncryptedBundle":
        """With each array packed, as by `EncryptedArray.pack`."""
        parts = [p.pack(headroom_bits) if hasattr(p, "pack") else p for p in self.values()]
        return EncryptedBundle(parts, self.names)

    def in_order(self, names: Names, count: int) -> list[Any]:
        """The parts that answer to those of another dictionary or list."""
        return _matched(self, names, count)

    def _beside(self, other: Any) -> list[Any]:
        """The operand for each part."""
        if not isinstance(other, EncryptedBundle | Mapping | list | tuple):
            require(
                not _shape(other),
                "a bundle combines with one number, or with a bundle, dictionary or list",
            )
            return [other] * len(self)
        operands = _matched(other, self.names, len(self))
        for (name, mine), theirs in zip(self.items(), operands, strict=True):
            if isinstance(mine, Encrypted) and (shape := _shape(theirs)) not in ((), mine.shape):
                raise Error(f"the part {name!r} has the shapes {mine.shape} and {shape}")
        return operands


def _shape(values: Any) -> tuple[int, ...]:
    return tuple(values.shape) if hasattr(values, "shape") else read_plain(values).shape


def _matched(parts: Any, names: Names, count: int) -> list[Any]:
    own = list(parts) if isinstance(parts, Mapping) else getattr(parts, "names", None)
    require((own is None) == (names is None), "one side is a dictionary, and the other a list")
    if lonely := sorted(map(repr, set(own or ()) ^ set(names or ()))):
        raise Error(f"only one side has a part named {', '.join(lonely[:5])}")
    require(len(parts) == count, f"one side has {len(parts)} parts, and the other {count}")
    return [parts[name] for name in names or range(count)]


def is_bundle(values: Any) -> bool:
    """Whether plain values are several arrays. Arrays of one shape are the rows of one."""
    if isinstance(values, Mapping):
        return True
    if not isinstance(values, list | tuple) or len(values) > MAX_PARTS:
        return False
    typed = [part for part in values if not isinstance(part, list | tuple | range)]
    shapes = {getattr(part, "shape", ()) for part in typed}
    return len(shapes) > 1 or any(isinstance(part, Mapping) for part in values)


def encrypt_parts(values: Any, encrypt: Callable[[Any], Any]) -> EncryptedBundle:
    names = list(values) if isinstance(values, Mapping) else None
    EncryptedBundle.check_names(names, len(values))
    parts = []
    for name in names or range(len(values)):
        part = values[name]
        try:
            parts.append(encrypt_parts(part, encrypt) if is_bundle(part) else encrypt(part))
        except Error as error:
            raise type(error)(f"in the part {name!r}: {error}") from None
    require(
        any(getattr(part, "shape", True) for part in parts),
        "a dictionary's keys are not encrypted, and those of single numbers are often data; "
        "encrypt pandas.Series(values), whose labels stay hidden",
    )
    return EncryptedBundle(parts, names)
