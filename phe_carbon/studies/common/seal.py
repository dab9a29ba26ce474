"""BFV and CKKS on Microsoft SEAL, through TenSEAL."""

import math
import operator
import os
import random
from functools import cached_property, reduce
from typing import Any

import tenseal
from tenseal import sealapi

from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.jobs import job_inputs, job_total, variance_inputs

_CHAIN_STEPS = 20


class Bfv:
    """SEAL's default 128-bit modulus for a ring size, with every slot in use."""

    libraries = ("tenseal",)

    def __init__(self, ring: int, plain_bits: int = 20) -> None:
        level = sealapi.SEC_LEVEL_TYPE.TC128
        parameters = sealapi.EncryptionParameters(sealapi.SCHEME_TYPE.BFV)
        parameters.set_poly_modulus_degree(ring)
        parameters.set_coeff_modulus(sealapi.CoeffModulus.BFVDefault(ring, level))
        parameters.set_plain_modulus(sealapi.PlainModulus.Batching(ring, plain_bits))
        context = sealapi.SEALContext(parameters, True, level)
        generator, public = sealapi.KeyGenerator(context), sealapi.PublicKey()
        generator.create_public_key(public)
        self._relinearization = sealapi.RelinKeys()
        generator.create_relin_keys(self._relinearization)
        self._generator = generator
        self._ring, self._modulus = ring, parameters.plain_modulus().value()
        self._encryptor = sealapi.Encryptor(context, public)
        self._decryptor = sealapi.Decryptor(context, generator.secret_key())
        self._encoder, self._evaluator = sealapi.BatchEncoder(context), sealapi.Evaluator(context)

    def _encrypt(self, values: list[int]) -> list[Any]:
        ciphertexts = []
        for start in range(0, len(values), self._ring):
            plain, ciphertext = sealapi.Plaintext(), sealapi.Ciphertext()
            self._encoder.encode(values[start : start + self._ring], plain)
            self._encryptor.encrypt(plain, ciphertext)
            ciphertexts.append(ciphertext)
        return ciphertexts

    def _decrypt(self, ciphertexts: list[Any], count: int) -> list[int]:
        values = []
        for ciphertext in ciphertexts:
            plain = sealapi.Plaintext()
            self._decryptor.decrypt(ciphertext, plain)
            values += self._encoder.decode_uint64(plain)
        return values[:count]

    def _combine(self, kind: str, first: Any, second: Any) -> Any:
        result = sealapi.Ciphertext()
        getattr(self._evaluator, kind)(first, second, result)
        if kind == "multiply":
            self._evaluator.relinearize_inplace(result, self._relinearization)
        return result

    def _facts(self, ciphertexts: list[Any]) -> dict[str, Any]:
        ciphertexts[0].save("ciphertext")
        return {
            "bits": self._ring,
            "bytes": os.path.getsize("ciphertext") * len(ciphertexts),
            "noise_budget_bits": self._decryptor.invariant_noise_budget(ciphertexts[0]),
        }

    @staticmethod
    def _draw(count: int) -> list[int]:
        return random.Random(count).choices(range(1, 700), k=count)

    def encrypt_array(self, size: int) -> Trial:
        values = self._draw(size)
        return Trial(
            lambda: self._encrypt(values),
            lambda c: self._decrypt(c, size) == values,
            facts=self._facts,
        )

    def decrypt_array(self, size: int) -> Trial:
        values = self._draw(size)
        ciphertexts = self._encrypt(values)
        return Trial(lambda: self._decrypt(ciphertexts, size), lambda found: found == values)

    @cached_property
    def _rotation_keys(self) -> Any:
        keys = sealapi.GaloisKeys()
        self._generator.create_galois_keys(keys)
        return keys

    def job(self, size: int, weighted: bool = False) -> Trial:
        """Encrypt, sum and decrypt. The slots are two rows, and TenSEAL's own sum fills one."""
        (values, weights), keys = job_inputs(size), self._rotation_keys

        def run() -> tuple[list[Any], int]:
            total, turned = sealapi.Ciphertext(), sealapi.Ciphertext()
            ciphertexts = self._encrypt(values)
            terms = self._weighted(ciphertexts, weights) if weighted else ciphertexts
            self._evaluator.add_many(terms, total)
            for power in range(self._ring.bit_length() - 2):
                self._evaluator.rotate_rows(total, 1 << power, keys, turned)
                self._evaluator.add_inplace(total, turned)
            self._evaluator.rotate_columns(total, keys, turned)
            return ciphertexts, self._decrypt([self._combine("add", total, turned)], 1)[0]

        expected = job_total(values, weights, weighted)
        return Trial(run, lambda out: out[1] == expected, facts=lambda out: self._facts(out[0]))

    packed_sum = job

    def _weighted(self, ciphertexts: list[Any], weights: list[int]) -> list[Any]:
        products = [sealapi.Ciphertext() for _ in ciphertexts]
        for at, pair in enumerate(zip(ciphertexts, products, strict=True)):
            plain = sealapi.Plaintext()
            self._encoder.encode(weights[at * self._ring : (at + 1) * self._ring], plain)
            self._evaluator.multiply_plain(pair[0], plain, pair[1])
        return products

    def combine(self, kind: str, size: int) -> Trial:
        values = self._draw(size)
        (first,), (second,) = self._encrypt(values), self._encrypt(values)
        expected = [value * value if kind == "multiply" else 2 * value for value in values]
        return Trial(
            lambda: [self._combine(kind, first, second)],
            lambda c: self._decrypt(c, size) == expected,
            facts=self._facts,
        )

    def chain(self, kind: str, size: int) -> Trial:
        """The noise budget after each step. Every step that has some left is checked."""
        values = self._draw(size)
        (fresh,), apply = (
            self._encrypt(values),
            operator.mul if kind == "multiply" else operator.add,
        )

        def run() -> tuple[list[int], list[Any]]:
            steps, budgets = [fresh], [self._decryptor.invariant_noise_budget(fresh)]
            while budgets[-1] and len(budgets) <= _CHAIN_STEPS:
                steps.append(self._combine(kind, steps[-1], fresh))
                budgets.append(self._decryptor.invariant_noise_budget(steps[-1]))
            return budgets, steps

        def check(outcome: tuple[list[int], list[Any]]) -> bool:
            return all(
                self._decrypt([step], size)
                == [reduce(apply, [value] * (at + 1)) % self._modulus for value in values]
                for at, (budget, step) in enumerate(zip(*outcome, strict=True))
                if budget
            )

        return Trial(
            run, check, False, lambda out: {"bits": self._ring, "noise_budget_bits": out[0]}
        )


class Vectors:
    """Whole jobs at 128 bits, in a ring of 8192. BFV is exact; CKKS is checked to 1 in 100,000."""

    libraries = ("tenseal",)
    RING = 8192

    def __init__(self, scheme: str) -> None:
        self._exact = scheme == "bfv"
        self._vector = tenseal.bfv_vector if self._exact else tenseal.ckks_vector

    def new_context(self) -> Any:
        if self._exact:
            # 45 bits hold the largest dot product, so nothing wraps.
            modulus = sealapi.PlainModulus.Batching(self.RING, 45).value()
            context = tenseal.context(tenseal.SCHEME_TYPE.BFV, self.RING, modulus, n_threads=1)
        else:
            sizes = [60, 40, 40, 60]
            context = tenseal.context(tenseal.SCHEME_TYPE.CKKS, self.RING, -1, sizes, n_threads=1)
            context.global_scale = 2**40
        context.generate_galois_keys()
        return context

    @cached_property
    def context(self) -> Any:
        return self.new_context()

    def _agrees(self, found: float, expected: float) -> bool:
        return found == expected if self._exact else math.isclose(found, expected, rel_tol=1e-5)

    def keygen(self) -> Trial:
        return Trial(
            self.new_context,
            lambda context: self._agrees(self._vector(context, [3, 4]).sum().decrypt()[0], 7),
            repeatable=False,
            facts=lambda context: {"bits": self.RING, "bytes": len(context.serialize())},
        )

    def _rows(self, values: list[int]) -> list[list[int]]:
        """Rows of one length, a power of two, which is the cheapest to sum by rotation."""
        length = min(self.RING // 2, 1 << (len(values) - 1).bit_length())
        padded = values + [0] * (-len(values) % length)
        return [padded[start : start + length] for start in range(0, len(padded), length)]

    def job(self, size: int, weighted: bool) -> Trial:
        context, (values, weights) = self.context, job_inputs(size)

        def run() -> tuple[list[Any], float]:
            rows = [self._vector(context, row) for row in self._rows(values)]
            terms = map(operator.mul, rows, self._rows(weights)) if weighted else iter(rows)
            return rows, reduce(operator.add, terms).sum().decrypt()[0]

        expected = job_total(values, weights, weighted)
        return Trial(
            run,
            lambda out: self._agrees(out[1], expected),
            facts=lambda out: {"bits": self.RING, "bytes": sum(len(r.serialize()) for r in out[0])},
        )

    def variance(self) -> Trial:
        """The server returns the sum and the sum of squares; the owner divides."""
        context, (values, expected) = self.context, variance_inputs()

        def run() -> float:
            v = self._vector(context, self._rows(values)[0])
            total, squares = (term.sum().decrypt()[0] for term in (v, v * v))
            return squares / len(values) - (total / len(values)) ** 2

        return Trial(run, lambda found: math.isclose(found, expected, rel_tol=1e-9))
