"""Trying a scheme out: a toy key on random messages, and a real key on each operation."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

import phe
from phe_carbon.results.sources import published
from phe_carbon.views.theme import display_name

_TRIALS = 1000
# Each of Table 3's operations on encryptions of 6 and 3, and its right result.
_ATTEMPTS: dict[str, tuple[Callable[[Any, Any], Any], int]] = {
    "multiplication": (lambda a, b: a * b, 18),
    "addition": (lambda a, b: a + b, 9),
    "scalar_multiplication": (lambda a, b: 5 * a, 30),
    "xor": (lambda a, b: a ^ b, 5),
    "regeneration": (lambda a, b: a.rerandomize(), 6),
}
_HEADINGS = {
    "multiplication": "Multiplies",
    "addition": "Adds",
    "scalar_multiplication": "Scales",
    "xor": "XOR",
    "regeneration": "Regenerates",
    "randomised": "Randomised",
}


def try_toy(
    encrypt: Callable[[int, int], Any],
    decrypt: Callable[[Any], int],
    combine: Callable[[Any, Any], Any],
    expected: Callable[[int, int], int],
    messages: Sequence[int],
    noise_modulus: int,
) -> None:
    """Checks that combining two ciphertexts gives `expected` of their messages.

    `encrypt` takes a message and its noise, which is a unit modulo `noise_modulus`.
    """
    draw = random.Random(0)

    def noise() -> int:
        while math.gcd(r := draw.randrange(1, noise_modulus), noise_modulus) > 1:
            pass
        return r

    for _ in range(_TRIALS):
        first, second = draw.choice(messages), draw.choice(messages)
        result = decrypt(combine(encrypt(first, noise()), encrypt(second, noise())))
        if result != expected(first, second):
            raise ValueError(
                f"with this toy key, {first} and {second} combine to {result}, and not to "
                f"{expected(first, second)}. Check the key against the conditions in the text"
            )
    print(f"{_TRIALS:,} random pairs also come out right.")


def _works(key: phe.PrivateKey, attempt: Callable[[Any, Any], Any], expected: int) -> bool:
    try:
        return bool(key.decrypt(attempt(key.encrypt(6), key.encrypt(3))) == expected)
    except phe.UnsupportedOperationError:
        return False


def tried_capabilities(keys: Mapping[str, phe.PrivateKey]) -> pd.DataFrame:
    """Tables 3 and 4 by trial: an operation counts only if it decrypts to the right value."""
    rows = {
        scheme: {name: _works(key, *attempt) for name, attempt in _ATTEMPTS.items()}
        | {"randomised": key.encrypt(6).value != key.encrypt(6).value}
        | {"Ciphertext": type(key.encrypt(6).value).__name__}
        for scheme, key in keys.items()
    }
    return (
        pd.DataFrame.from_dict(rows, orient="index").rename(columns=_HEADINGS).rename_axis("Scheme")
    )


def differences_from_paper(tried: pd.DataFrame) -> tuple[int, list[str]]:
    """How many cells of `tried_capabilities` the paper has, and those that it has otherwise."""
    paper = published("table03-capabilities").merge(published("table04-ciphertexts"))
    paper = paper.set_index("scheme")[list(_HEADINGS)].rename(columns=_HEADINGS)
    differs = (paper != tried.loc[paper.index, paper.columns]).stack()
    cells = differs[differs].index
    return len(differs), [f'"{column}" for {display_name(scheme)}' for scheme, column in cells]
