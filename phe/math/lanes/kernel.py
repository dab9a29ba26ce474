"""Runs a list of modular products, sums and choices on several numbers at once.

A residue modulo m^k is k digits in base -m, each of `size` limbs and below 2m. It stands for itself
divided by R = 2^(size * limb_bits), as in Montgomery's method. For k = 2 a product takes five
short multiplications where the plain form takes eight. No step branches on a number's value.
"""

from typing import Any

from numba import njit

from phe.math.lanes.paths import (
    ADD,
    ADDING,
    INVERSE,
    LOAD,
    MULTIPLY,
    STORE,
    SUBTRACT,
    SUBTRACTING,
    TEST,
    TILE,
)
from phe.math.lanes.vectors import (
    add_high,
    add_low,
    ahead,
    carry,
    lane_count,
    limb,
    limbs_at,
    scratch,
    vectors_at,
    where_equal,
    words,
    zero,
)

Vectors = Any  # a pointer to one vector for each limb
# With no wrapper for Python, which would double the time to compile.
_inlined: Any = njit(
    forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)


@_inlined
def _add_tile(total: Vectors, a: Vectors, size: int, tile: Vectors) -> None:
    """total += a * tile[:TILE], with the columns that are still open kept in registers."""
    factors, columns = scratch(a), scratch(a)
    for i in range(TILE):
        factors[i], columns[i] = tile[i], zero(a)
    for j in range(size):
        x = a[j]
        total[j] = total[j] + add_low(columns[0], x, factors[0])
        for i in range(1, TILE):
            columns[i - 1] = add_high(add_low(columns[i], x, factors[i]), x, factors[i - 1])
        columns[TILE - 1] = add_high(zero(a), x, factors[TILE - 1])
    for i in range(TILE):
        total[size + i] = total[size + i] + columns[i]


@_inlined
def _reduce(out: Vectors, total: Vectors, quotient: Vectors, constants: Vectors, size: int) -> None:
    """out = (total + quotient * m) / R, with the quotient that makes the division exact."""
    m, inverse, columns = constants, constants[INVERSE * size], scratch(out)
    for tile in range(size // TILE):
        at = tile * TILE
        for i in range(2 * TILE):
            columns[i] = total[at + i]
        for i in range(TILE):
            quotient[at + i] = q = limb(add_low(zero(m), columns[i], inverse))
            for j in range(TILE):
                columns[i + j] = add_low(columns[i + j], q, m[j])
                columns[i + j + 1] = add_high(columns[i + j + 1], q, m[j])
            columns[i + 1] = columns[i + 1] + carry(columns[i])
        for i in range(TILE, 2 * TILE):
            total[at + i] = columns[i]
        _add_tile(ahead(total, at + TILE), ahead(m, TILE), size - TILE, ahead(quotient, at))
    column = zero(m)
    for j in range(size):
        column = carry(column) + total[size + j]
        out[j] = limb(column)


@_inlined
def _multiply(
    out: Vectors, a: Vectors, b: Vectors, square: bool, constants: Vectors, total: Vectors,
    size: int, digits: int,
) -> None:  # fmt: skip
    quotient = ahead(total, 2 * size)
    for j in range(size):
        quotient[j] = zero(a)
    for digit in range(digits):
        for j in range(2 * size):
            total[j] = zero(a)
        # A square takes each pair of tiles once, doubles them, and adds each tile's own square.
        for i in range(digit // 2 + 1 if square else digit + 1):
            x, y = ahead(a, i * size), ahead(b, (digit - i) * size)
            for tile in range(size // TILE):
                at = tile * TILE
                skip = at + TILE if square and 2 * i == digit else 0
                _add_tile(ahead(total, at + skip), ahead(x, skip), size - skip, ahead(y, at))
        if square:
            for j in range(2 * size):
                total[j] = total[j] + total[j]
            for tile in range(0 if digit % 2 else size // TILE):
                x = ahead(a, digit // 2 * size + tile * TILE)
                _add_tile(ahead(total, 2 * tile * TILE), x, TILE, x)
        # In base -m, the multiple of m that one digit gained is added to the next.
        for j in range(size):
            total[j] = total[j] + quotient[j]
        _reduce(ahead(out, digit * size), total, quotient, constants, size)


@_inlined
def _add(out: Vectors, a: Vectors, b: Vectors, rows: Vectors, other: Vectors, size: int) -> None:
    """a + (b ^ rows[0]), plus rows[1] if that passes R, and else plus rows[2]."""
    first = second = zero(a)
    for j in range(size):
        both = a[j] + (b[j] ^ rows[0])
        first = carry(first) + (both + rows[size + j])
        second = carry(second) + (both + rows[2 * size + j])
        out[j], other[j] = limb(first), limb(second)
    for j in range(size):
        out[j] = where_equal(carry(first), 0, other[j], out[j])


@_inlined
def _calculate(
    step: Any, registers: Vectors, constants: Vectors, spare: Vectors, size: int, digits: int,
    halve_squares: bool,
) -> None:  # fmt: skip
    width = size * digits
    code, out = step[0], ahead(registers, step[1] * width)
    a, b = ahead(registers, step[2] * width), ahead(registers, step[3] * width)
    if code == MULTIPLY:
        square = halve_squares and step[2] == step[3]
        _multiply(out, a, b, square, constants, spare, size, digits)
    elif code <= SUBTRACT:
        rows = ahead(constants, (ADDING if code == ADD else SUBTRACTING) * size)
        for digit in range(digits):
            at = digit * size
            _add(ahead(out, at), ahead(a, at), ahead(b, at), rows, spare, size)
    elif code == TEST:  # the first limb becomes zero if the number is 0 or m
        from_zero = from_m = zero(a)
        for j in range(size):
            from_zero, from_m = from_zero | a[j], from_m | (a[j] ^ constants[j])
        out[0] = where_equal(from_zero, 0, from_zero, from_m)
    else:
        selector, wanted = registers[step[4] * width], step[5]
        for j in range(width):
            out[j] = where_equal(selector, wanted, a[j], b[j])


@njit(nogil=True, cache=True, error_model="numpy")
def run(
    program: Any, inputs: Any, out: Any, registers_address: int, constants_address: int, size: int,
    digits: int,
) -> None:  # fmt: skip
    """Fill each row of `out`. An input is its address, its bytes a row and its places' address."""
    registers, constants = vectors_at(registers_address, out), vectors_at(constants_address, out)
    count, lanes, width = len(out), lane_count(registers), size * digits
    spare, local = ahead(registers, -3 * size), scratch(registers)
    for block in range((count + lanes - 1) // lanes):
        first = block * lanes
        for at in range(len(program)):
            step = limbs_at(program.ctypes.data + at * program.strides[0], program)
            if step[0] == LOAD:
                register, source = ahead(registers, step[1] * width), step[2]
                for lane in range(lanes):
                    place = min(first + lane, count - 1)
                    if inputs[source, 2]:
                        place = limbs_at(inputs[source, 2], inputs)[place]
                    row = limbs_at(inputs[source, 0] + place * inputs[source, 1], out)
                    for j in range(step[4]):
                        words(register)[j * lanes + lane] = row[step[3] + j]
                for j in range(step[4], width):
                    register[j] = zero(registers)
            elif step[0] == STORE:
                register = ahead(registers, step[2] * width)
                for lane in range(min(lanes, count - first)):
                    row = limbs_at(out.ctypes.data + (first + lane) * out.strides[0], out)
                    for j in range(width):
                        row[step[3] + j] = words(register)[j * lanes + lane]
            elif width == TILE:  # a curve's field: with a constant size, all loops unroll
                _calculate(step, registers, constants, local, TILE, 1, False)
            else:
                _calculate(step, registers, constants, spare, size, digits, size > 2 * TILE)
