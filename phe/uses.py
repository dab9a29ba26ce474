"""Describes finished calls to an observer, by the operations' names in results files."""

import math
from typing import Any

from phe.observing import Describe, Use

Arguments = tuple[Any, ...]
Options = dict[str, Any]


def _of_values(operation: str, item: Any, count: int | None = None) -> Use:
    key, encoding, cells = item.public_key, item.encoding, item.cells
    bits = (key.plaintext_modulus if encoding.modular else encoding.bound).bit_length()
    group = (key.mathematics if encoding.level == 1 else item.scheme).group
    return (
        (
            key.scheme,
            key.security,
            operation,
            bits + encoding.denominator_bits,
            encoding.slot_bits > 0,
        ),
        math.prod(item.shape) if count is None else count,
        len(cells) * key.mathematics.parts(encoding.bound) * group.element_bytes,
    )


def _of_key(operation: str, key: Any, count: int, size_bytes: int) -> Use:
    return (key.scheme, key.security, operation, 0, False), count, size_bytes


def _is_encrypted(item: Any) -> bool:
    return hasattr(type(item), "cells")


def _argument(arguments: Arguments, options: Options, position: int, name: str) -> Any:
    return arguments[position] if position < len(arguments) else options[name]


def _of_document(operation: str, item: Any, size_bytes: int) -> Use:
    if leaves := _leaves(item):
        count = sum(math.prod(leaf.shape) for leaf in leaves)
        return _of_values(operation, leaves[0])[0], count, size_bytes
    return _of_key(
        operation, getattr(item, "public_key", item), 0, size_bytes
    )  # it holds no values


def _leaves(item: Any) -> list[Any]:
    if hasattr(type(item), "in_order"):  # a bundle
        return [leaf for part in item.values() for leaf in _leaves(part)]
    return [item] if _is_encrypted(item) else []


def each_value(operation: str) -> Describe:
    """For a call that works once on each value of its result."""
    return lambda result, arguments, options: _of_values(operation, result)


def keygen(key: Any, arguments: Arguments, options: Options) -> Use:
    public_bytes = sum(-(-field.bit_length() // 8) for field in key.public_key.fields.values())
    return _of_key("keygen", key, 1, public_bytes)


def precomputation(result: None, arguments: Arguments, options: Options) -> Use:
    return _of_key("tables", arguments[0], 0, 0)


def decryption(values: Any, arguments: Arguments, options: Options) -> Use:
    return _of_values("decrypt", _argument(arguments, options, 1, "encrypted"))


def product(result: Any, arguments: Arguments, options: Options) -> Use:
    both_encrypted = _is_encrypted(_argument(arguments, options, 1, "other"))
    return _of_values("operation" if both_encrypted else "scale", result)


def reduction(result: Any, arguments: Arguments, options: Options) -> Use:
    return _of_values("sum", result, arguments[0].size)


def weighting(inner_axis: int) -> Describe:
    """Each value of the result has one term for each weight along that axis."""

    def describe(result: Any, arguments: Arguments, options: Options) -> Use:
        shape, weights = arguments[0].shape, _argument(arguments, options, 1, "weights")
        terms = math.prod(result.shape) * shape[max(inner_axis, -len(shape))]
        if terms and hasattr(weights, "nnz"):
            terms = terms * weights.nnz // math.prod(weights.shape)
        return _of_values("dot", result, terms)

    return describe


def saving(written: str | int, arguments: Arguments, options: Options) -> Use:
    size_bytes = written if isinstance(written, int) else len(written)
    return _of_document("save", _argument(arguments, options, 0, "item"), size_bytes)


def loading(item: Any, arguments: Arguments, options: Options) -> Use:
    return _of_document("load", item, arguments[1])
