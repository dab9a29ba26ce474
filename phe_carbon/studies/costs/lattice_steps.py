"""The steps of a batched sum in BFV and CKKS."""

from typing import Any

import tenseal

from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.jobs import job_inputs
from phe_carbon.studies.common.seal import Vectors


class LatticeSteps(Vectors):
    def __init__(self, scheme: str) -> None:
        super().__init__(scheme)
        self._kept: list[Any] = []  # as in a job, each new ciphertext then takes new memory

    def public_bytes(self, context: Any, rotations: bool = False) -> bytes:
        """A sender needs only the public key. Whoever sums a vector needs the rotation keys too."""
        return bytes(context.serialize(save_galois_keys=rotations, save_relin_keys=False))

    def vector_from(self, context: Any, data: bytes) -> Any:
        return (tenseal.bfv_vector_from if self._exact else tenseal.ckks_vector_from)(context, data)

    def _sample(self, size: int) -> tuple[list[int], Any]:
        values, _ = job_inputs(size)
        return values, self._vector(self.context, values)

    def _holds(self, vector: Any, value: float) -> bool:
        return self._agrees(vector.decrypt(self.context.secret_key())[0], value)

    def load_key(self) -> Trial:
        data = self.public_bytes(self.context)
        return Trial(
            lambda: tenseal.context_from(data, n_threads=1),
            lambda public: self._holds(self._vector(public, [7]), 7),
            facts=lambda _: {"bytes": len(data)},
        )

    def send_rotation_keys(self) -> Trial:
        context = self.context

        def run() -> tuple[int, Any]:
            data = self.public_bytes(context, rotations=True)
            return len(data), tenseal.context_from(data, n_threads=1)

        return Trial(
            run,
            lambda out: self._holds(self._vector(out[1], [3, 4]).sum(), 7),
            facts=lambda out: {"bytes": out[0]},
        )

    def encrypt(self, size: int) -> Trial:
        values, _ = self._sample(size)

        def run() -> Any:
            self._kept.append(self._vector(self.context, values))
            return self._kept[-1]

        return Trial(run, lambda v: self._holds(v, values[0]))

    def save(self) -> Trial:
        values, vector = self._sample(2)
        return Trial(
            vector.serialize,
            lambda data: self._holds(self.vector_from(self.context, data), values[0]),
            facts=lambda data: {"bytes": len(data)},
        )

    def load(self) -> Trial:
        values, vector = self._sample(2)
        data = vector.serialize()
        return Trial(
            lambda: self.vector_from(self.context, data), lambda v: self._holds(v, values[0])
        )

    def add(self) -> Trial:
        values, vector = self._sample(2)
        return Trial(lambda: vector + vector, lambda v: self._holds(v, 2 * values[0]))

    def sum(self, size: int) -> Trial:
        values, vector = self._sample(size)
        return Trial(vector.sum, lambda v: self._holds(v, sum(values)))

    def decrypt(self, size: int) -> Trial:
        values, vector = self._sample(size)
        return Trial(vector.decrypt, lambda found: self._agrees(found[-1], values[-1]))
