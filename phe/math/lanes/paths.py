"""The two forms of the kernel, and the steps of the programs that it runs."""

from typing import NamedTuple


class Path(NamedTuple):
    name: str
    lanes: int
    limb_bits: int
    stored_as: str  # numpy's type for a limb
    max_column_limbs: int  # how many limb products a column of 64 bits can add up


IFMA = Path("ifma", 8, 52, "uint64", 2040)
PORTABLE = Path("portable", 4, 27, "uint32", 1020)
PATHS = {path.name: path for path in (IFMA, PORTABLE)}

TILE = 5  # limbs multiplied in one pass; a number has a multiple of this many

LOAD, STORE, MULTIPLY, ADD, SUBTRACT, TEST, CHOOSE = range(7)
# The rows of constants after the modulus. A sum or difference uses three, from its own row on.
INVERSE, ADDING, SUBTRACTING = 1, 2, 5


def limb_count(root: int, power: int, path: Path) -> int:
    """For one digit of a residue modulo root^power, with room for unreduced sums above it."""
    bits = root.bit_length() + (4 if power == 1 else 12)
    return TILE * -(-bits // (TILE * path.limb_bits))


def serves(path: Path, root: int, power: int) -> bool:
    return root % 2 == 1 and (power + 1) * limb_count(root, power, path) <= path.max_column_limbs
