"""The program's calls in TenSEAL. An array is a list of vectors."""

import operator
from functools import reduce
from typing import Any

import tenseal

from phe_carbon.advisor.lattice import LATTICES, rotates
from phe_carbon.advisor.layout import Arrays, Layout
from phe_carbon.studies.costs.lattice_steps import LatticeSteps
from phe_carbon.studies.estimates.program import Plain


class InSeal(Plain):
    def __init__(self, layout: Layout, arrays: Arrays, scheme: str) -> None:
        super().__init__(layout, arrays)
        self._steps, self._slots = LatticeSteps(scheme), LATTICES[scheme].slots
        self.combine = lambda first, second: list(map(operator.add, first, second))

    def new_key(self) -> Any:
        return self._steps.new_context()

    def publish(self, key: Any, for_server: bool) -> bytes:
        return self._steps.public_bytes(key, rotations=for_server and rotates(self.arrays))

    def public_of(self, key: Any) -> Any:
        return key

    def load_key(self, published: bytes) -> Any:
        return tenseal.context_from(published, n_threads=1)

    def encrypt(self, public: Any, values: list[int]) -> list[Any]:
        starts = range(0, len(values), self._slots)
        pieces = [values[start : start + self._slots] for start in starts]
        pieces = self._steps._rows(values) if self.arrays.reduced else pieces
        return [self._steps._vector(public, piece) for piece in pieces]

    def saved(self, item: list[Any]) -> list[bytes]:
        return [vector.serialize() for vector in item]

    def loaded(self, saved: list[bytes], receiver: Any) -> list[Any]:
        return [self._steps.vector_from(receiver, data) for data in saved]

    def summed(self, array: list[Any]) -> list[Any]:
        return [reduce(operator.add, array)]

    def finished(self, total: list[Any]) -> list[Any]:
        return [total[0].sum()] if rotates(self.arrays) else total

    def decrypt(self, key: Any, total: list[Any]) -> list[Any]:
        return [value for vector in total for value in vector.decrypt(key.secret_key())]
