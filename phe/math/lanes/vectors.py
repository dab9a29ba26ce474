"""The vector instructions that the kernel uses, as a numba type with operators.

A vector holds one limb of several numbers. Limbs stored in 64 bits mean AVX-512 IFMA, which
multiplies eight pairs of 52 bits. Limbs stored in 32 bits mean four pairs of 27 bits, in plain
LLVM, which AVX2 runs. The kernel is the same source for both.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from phe.math.lanes.paths import IFMA, PORTABLE, Path

_WORD = ir.IntType(64)


class Vector(types.Type):
    def __init__(self, path: Path) -> None:
        self.path, self.llvm = path, ir.VectorType(_WORD, path.lanes)
        super().__init__(f"Vector({path.name})")

    def filled(self, value: int) -> Any:
        return self.llvm([value] * self.path.lanes)


register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _emits(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Any]:
    return signature, lambda context, builder, _, values: emit(builder, *values)


@intrinsic
def vectors_at(_: Any, address: Any, limbs: Any) -> Any:
    """A pointer to aligned vectors, of the path that stores its limbs as the array `limbs` does."""
    vector = Vector(IFMA if limbs.dtype.bitwidth == 64 else PORTABLE)
    signature = types.CPointer(vector)(types.intp, limbs)
    return _emits(signature, lambda b, at, _: b.inttoptr(at, vector.llvm.as_pointer()))


@intrinsic
def limbs_at(_: Any, address: Any, limbs: Any) -> Any:
    """A pointer to single items of the type that the array `limbs` has."""
    item = ir.IntType(limbs.dtype.bitwidth)
    signature = types.CPointer(limbs.dtype)(types.intp, limbs)
    return _emits(signature, lambda b, at, _: b.inttoptr(at, item.as_pointer()))


@intrinsic
def words(_: Any, pointer: Any) -> Any:
    """The same memory, lane by lane."""
    signature = types.CPointer(types.uint64)(pointer)
    return _emits(signature, lambda b, at: b.bitcast(at, _WORD.as_pointer()))


@intrinsic
def ahead(_: Any, pointer: Any, count: Any) -> Any:
    return _emits(pointer(pointer, types.intp), lambda b, at, count: b.gep(at, [count]))


@intrinsic
def scratch(_: Any, pointer: Any) -> Any:
    """Twenty-four local vectors, which LLVM keeps in registers once their loops are unrolled."""
    return _emits(pointer(pointer), lambda b, _: cgutils.alloca_once(b, pointer.dtype.llvm, 24))


@intrinsic
def lane_count(_: Any, pointer: Any) -> Any:
    return _emits(types.intp(pointer), lambda b, _: _WORD(pointer.dtype.path.lanes))


@intrinsic
def zero(_: Any, pointer: Any) -> Any:
    return _emits(pointer.dtype(pointer), lambda b, _: pointer.dtype.filled(0))


@intrinsic
def limb(_: Any, x: Any) -> Any:
    return _emits(x(x), lambda b, value: b.and_(value, x.filled((1 << x.path.limb_bits) - 1)))


@intrinsic
def carry(_: Any, x: Any) -> Any:
    return _emits(x(x), lambda b, value: b.lshr(value, x.filled(x.path.limb_bits)))


@intrinsic
def where_equal(_: Any, x: Any, number: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, without a branch."""

    def emit(b: Any, value: Any, word: Any, *choices: Any) -> Any:
        first = b.insert_element(x.filled(0), word, _WORD(0))
        spread = b.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), x.path.lanes)(None))
        return b.select(b.icmp_unsigned("==", value, spread), *choices)

    return _emits(x(x, types.intp, x, x), emit)


def _ifma(b: Any, half: str, *values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [values[0].type] * 3)
    name = f"llvm.x86.avx512.vpmadd52{half}.uq.512"
    return b.call(cgutils.get_or_insert_function(b.module, kind, name), values)


@intrinsic
def add_low(_: Any, total: Any, x: Any, y: Any) -> Any:
    """`total` plus the part of x * y that stays in its column: without IFMA, all of it."""

    def emit(b: Any, so_far: Any, *factors: Any) -> Any:
        if x.path == IFMA:
            return _ifma(b, "l", so_far, *factors)
        # The masks let LLVM choose the 32 by 32 bit multiplication.
        return b.add(so_far, b.mul(*(b.and_(factor, x.filled(2**32 - 1)) for factor in factors)))

    return _emits(x(x, x, x), emit)


@intrinsic
def add_high(_: Any, total: Any, x: Any, y: Any) -> Any:
    """`total` plus the rest of x * y, which belongs one column up."""
    return _emits(x(x, x, x), lambda b, *all: _ifma(b, "h", *all) if x.path == IFMA else all[0])


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def lanewise(_: Any, x: Any, y: Any) -> Any:
        return _emits(x(x, x), lambda b, *values: getattr(b, instruction)(*values))

    overload(operation, strict=False)(
        lambda x, y: (lambda x, y: lanewise(x, y)) if isinstance(x, Vector) else None
    )


for _operation, _instruction in (operator.add, "add"), (operator.xor, "xor"), (operator.or_, "or_"):
    _define(_operation, _instruction)
