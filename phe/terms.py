"""Plain matrices and groups, as the terms of the sums that they ask for."""

import math
from typing import Any, NamedTuple

from phe.encoding import whole_number
from phe.errors import require
from phe.origin import Axis, plain_origin
from phe.plain import MAX_VALUES, Integers, Shape, is_sparse, read_plain
from phe.shapes import Positions, positions


class Terms(NamedTuple):
    """Term i is the value at sources[i] times weights[i], and it goes to the sum targets[i]."""

    sources: Positions
    targets: Positions
    weights: Any  # a flat ndarray of integers, or None for ones
    length: int  # of the axis that is summed
    shape: Shape  # of the sums: () for one alone
    labels: tuple[Axis, ...]  # of the summed axis, and of the sums' axis if there is one


def group_terms(groups: Any, minlength: int) -> Terms:
    import numpy as np

    plain = read_plain(groups)
    require(len(plain.shape) == 1, "groups is a vector, with one group's number for each row")
    numbers = plain.as_integers().values
    require(
        not plain.fractional
        and 0 <= min(numbers, default=0) <= max(numbers, default=0) < MAX_VALUES,
        f"groups are integers from 0 to {MAX_VALUES - 1:,}; pandas.factorize numbers other labels",
    )
    bins = np.asarray(numbers, np.intp)
    count = max(int(bins.max(initial=-1)) + 1, whole_number(minlength, "minlength", 0, MAX_VALUES))
    order, labels = bins.argsort(kind="stable"), (*plain_origin(plain).axes(1), None)
    return Terms(order, bins[order], None, len(bins), (count,), labels)


def matrix_terms(weights: Any, inner: int) -> tuple[list[Terms], Shape, Integers, bool]:
    """Each matrix's terms, the shape of their stack, all weights, and whether any is fractional.

    The sums run over a matrix's rows if `inner` is 0, and over its columns if it is 1.
    """
    import numpy as np

    if is_sparse(weights):
        require(weights.ndim <= 2, "a sparse operand of @ has one or two dimensions")
        sparse = weights.tocoo(copy=True)
        sparse.sum_duplicates()
        plain = read_plain(sparse.data)._replace(shape=sparse.shape)
    else:
        plain = read_plain(weights)
        require(plain.shape, "@ takes a vector or a matrix; multiply by one number with *")
    batch, shape = plain.shape[:-2], plain.shape[-2:]
    require(all(batch), "the stack of matrices is empty")
    turned = -1 if inner else 1
    length, *others = shape[::turned]
    labels = plain_origin(plain).axes(len(plain.shape))[-2:][::turned]

    if is_sparse(weights):
        sources, *rest = sparse.coords[::turned]
        targets = rest[0] if rest else np.zeros_like(sources)
        order = targets.argsort(kind="stable")
        sources, targets = sources[order], targets[order]
    else:
        order = (positions(shape) if inner else positions(shape).T).ravel()
        targets, sources = np.indices((math.prod(others), length)).reshape(2, -1)
    integers = plain.as_integers()
    factors = np.asarray(integers.values, object if type(integers.values) is list else np.int64)
    matrices = [
        Terms(sources, targets, each[order], length, tuple(others), labels)
        for each in factors.reshape(math.prod(batch), len(order))
    ]
    return matrices, batch, integers, plain.fractional
