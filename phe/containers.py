"""Decrypts what holds ciphertexts, and gives back the same kind of holder."""

from collections.abc import Callable, Mapping
from typing import Any

from phe.bundle import EncryptedBundle
from phe.encrypted import Encrypted
from phe.errors import Error
from phe.shapes import to_ndarray


def mapped(holder: Any, function: Callable[[Encrypted], Any]) -> Any:
    """The holder with `function` of each encrypted thing in it, in order."""
    if isinstance(holder, Encrypted):
        return function(holder)
    if isinstance(holder, Mapping) or (isinstance(holder, EncryptedBundle) and holder.names):
        return {name: mapped(part, function) for name, part in holder.items()}
    if isinstance(holder, list | tuple | EncryptedBundle):
        parts = [mapped(part, function) for part in holder]
        return tuple(parts) if isinstance(holder, tuple) else parts
    if hasattr(holder, "iloc"):
        import pandas as pd

        values = mapped(holder.to_numpy(object), function)
        if holder.ndim == 1:
            return pd.Series(values, holder.index, name=holder.name)
        return pd.DataFrame(values, holder.index, holder.columns)
    if getattr(holder, "dtype", None) == "object":
        return _to_ndarray(mapped(list(holder.flat), function), holder.shape)
    raise Error(f"cannot decrypt a {type(holder).__name__}; it is not a ciphertext")


def _to_ndarray(values: list[Any], shape: tuple[int, ...]) -> Any:
    kinds = set(map(type, values))
    if kinds == {int, float} and all(abs(v) <= 2**53 for v in values if type(v) is int):
        kinds = {float}
    return to_ndarray(values, shape, kinds.pop() if len(kinds) == 1 else object)
