"""Many integers as the rows of a byte matrix, lowest byte first, and their digits."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

Matrix = Any  # an ndarray with a row for each integer


def to_matrix(integers: Sequence[int], size_bytes: int) -> Matrix:
    data = b"".join([integer.to_bytes(size_bytes, "little") for integer in integers])
    return np.frombuffer(data, np.uint8).reshape(-1, size_bytes)


def magnitudes(integers: Any) -> tuple[Matrix, Any]:
    """The absolute values, and which integers are negative."""
    try:
        words = np.asarray(integers, np.int64)
    except OverflowError:
        sizes = [abs(int(integer)) for integer in integers]
        negative = np.array([integer < 0 for integer in integers])
        return to_matrix(sizes, -(-max(sizes).bit_length() // 8)), negative
    return np.abs(words).astype("<u8").view(np.uint8).reshape(-1, 8), words < 0


def bit_length(matrix: Matrix) -> int:
    """Of the largest integer."""
    return int.from_bytes(matrix.max(axis=0, initial=0).tobytes(), "little").bit_length()


def random_below(limit: int, count: int) -> Matrix:
    """Secret integers, uniform from 1 to `limit` - 1."""
    bits = (limit - 1).bit_length()
    size = -(-bits // 8)
    largest, drawn = np.bytes_(int(limit - 1).to_bytes(size)), np.empty((0, size), np.uint8)
    while missing := count - len(drawn):
        rows = np.frombuffer(bytearray(secrets.token_bytes(missing * size)), np.uint8)
        rows[::size] >>= -bits % 8
        texts = rows.view(f"S{size}")  # highest byte first, so that they sort as the numbers do
        drawn = np.concatenate([drawn, rows.reshape(-1, size)[(texts <= largest) & (texts != b"")]])
    return drawn[:, ::-1]


def _words(matrix: Matrix) -> Matrix:
    """A view with the eight bytes that start at each byte."""
    rows, size = matrix.shape
    return np.ndarray((rows, size - 7), "<u8", matrix, strides=(size, 1))


def digits(matrix: Matrix, digit_bits: int, count: int) -> Matrix:
    """The lowest `count` digits in base 2^digit_bits, which is at most 2^56."""
    starts = np.arange(count, dtype=np.uint64) * np.uint64(digit_bits)
    padded = np.zeros((len(matrix), max(matrix.shape[1], count * digit_bits // 8) + 8), np.uint8)
    padded[:, : matrix.shape[1]] = matrix
    return _words(padded).T[starts >> 3].T >> (starts & 7) & (1 << digit_bits) - 1


def from_digits(digit_rows: Matrix, digit_bits: int) -> Matrix:
    """The inverse of `digits`, for digits of 8 bits or more."""
    matrix = np.zeros((len(digit_rows), digit_rows.shape[1] * digit_bits // 8 + 8), np.uint8)
    words = _words(matrix)
    for at in range(min(8, digit_rows.shape[1])):  # eight digits on, the shift is the same again
        (start, shift), columns = divmod(at * digit_bits, 8), digit_rows[:, at::8]
        words[:, start::digit_bits][:, : columns.shape[1]] |= columns.astype(np.uint64) << shift
    return matrix


def comb_digits(matrix: Matrix, teeth: int, blocks: int, rounds: int) -> Matrix:
    """By block, round and integer: the bits that stand `rounds` apart in a block, as a digit."""
    bits = np.unpackbits(matrix.T.copy(), 0, teeth * blocks * rounds, bitorder="little")
    by_tooth = bits.reshape(blocks, teeth, rounds, -1).swapaxes(0, 1)
    return sum(tooth.astype(np.uint16) << at for at, tooth in enumerate(by_tooth))
