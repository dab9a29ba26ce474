"""A job, as counts of what it does."""

import math
from dataclasses import dataclass

from carbon_model.checks import within
from phe.protocols.sharing import MAX_TRUSTEES
from phe.schemes.base import Operation

NEEDS = {operation.name.lower(): operation for operation in Operation}
MAX_COUNT = 1e15
MEASURED_BITS = 18
COUNTS = ("keys", "encryptions", "operations", "decryptions")
DEPLOYMENT = ("senders", "transfers", "stored_days")


@dataclass(frozen=True)
class Workload:
    """Counts for the whole job. The operations are spread evenly over the decrypted results.

    docs/estimating.md gives the program that it stands for.
    """

    keys: float = 1
    encryptions: float = 0
    operations: float = 0
    decryptions: float = 0
    need: str = "addition"
    value_bits: int = MEASURED_BITS  # in the smallest unit: 25 bits hold 335,000.00 in cents
    batched: bool = False  # each party may pack its values, and only their sums are wanted
    approximate: bool = False  # a relative error of 1e-5 is acceptable
    senders: float = 0  # processes that each load the public key; with 0, the key's owner encrypts
    transfers: float = 0  # trips of each ciphertext over the internet
    stored_days: float = 0  # how long each ciphertext is kept
    verified: bool = False  # senders prove that each value has at most `value_bits`
    trustees: int = 0  # who share each key, a majority of whom decrypt; with 0, one party holds it

    def __post_init__(self) -> None:
        for name in (*COUNTS, *DEPLOYMENT):
            within(name, getattr(self, name), 0, MAX_COUNT)
        if self.senders > self.encryptions:
            raise ValueError(
                f"there are more senders ({self.senders:,.15g}) than values to encrypt "
                f"({self.encryptions:,.15g}); encryptions counts the values of all senders together"
            )
        within("value_bits", self.value_bits, 1, 4096)
        if within("trustees", self.trustees, 0, MAX_TRUSTEES) % 1:
            raise ValueError("trustees must be a whole number")
        if self.need not in NEEDS:
            raise ValueError(f"need must be one of {', '.join(NEEDS)}")

    @property
    def result_bits(self) -> float:
        """How many bits one decrypted result can need."""
        terms = 1 + self.operations / max(1, self.decryptions)
        if self.batched and self.need == "addition":  # every value is in a sum, counted or not
            terms = max(terms, self.encryptions / max(1, self.decryptions))
        if self.need == "addition":
            return self.value_bits + math.log2(terms)
        return self.value_bits * (terms if self.need == "multiplication" else 1)
