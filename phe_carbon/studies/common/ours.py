"""`phe`, through its public calls."""

import warnings
from typing import Any

import phe
from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.library import PLAINTEXT_BITS, Library

BOUND = (1 << PLAINTEXT_BITS) - 1


class Ours(Library):
    """A warm key has the precomputed powers that `warm_uses` messages would repay."""

    libraries: tuple[str, ...] = ("gmpy2",)

    def __init__(self, warm_uses: int = 10_000, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._warm_uses = warm_uses
        if self.curve:
            self.new_key()  # the first loads the curve's library, which no repetition should time

    def new_key(self) -> phe.PrivateKey:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", phe.InsecureKeyWarning)
            return phe.generate_key(self.scheme, bits=self.bits, curve=self.curve)

    def describe(self, key: phe.PrivateKey) -> dict[str, Any]:
        return {"bits": key.bits, "backend": key.public_key.backend}

    def warm_up(self, key: phe.PrivateKey) -> None:
        key.public_key.precompute(self._warm_uses)
        key.precompute(self._warm_uses, bound=BOUND)

    def encrypt_value(self, key: phe.PrivateKey, value: Any) -> Any:
        return key.public_key.encrypt(value, bound=BOUND)

    def decrypt_value(self, key: phe.PrivateKey, ciphertext: Any) -> Any:
        return key.decrypt(ciphertext)

    def encrypt_values(self, key: phe.PrivateKey, values: list[int]) -> Any:
        return self.encrypt_value(key, values)

    def decrypt_values(self, key: phe.PrivateKey, ciphertexts: Any) -> list[int]:
        return key.decrypt(ciphertexts).tolist()

    def combine_values(self, key: phe.PrivateKey, first: Any, second: Any) -> Any:
        return self.operator(first, second)

    def multiply_values(self, key: phe.PrivateKey, ciphertexts: Any, weights: list[int]) -> Any:
        return ciphertexts * weights

    def total(self, key: phe.PrivateKey, ciphertexts: Any) -> Any:
        return ciphertexts.sum()

    def weighted_sum(self, key: phe.PrivateKey, ciphertexts: Any, weights: list[int]) -> Any:
        return ciphertexts @ weights

    def cold_key(self) -> phe.PrivateKey:
        """The fixture's key again, without precomputed powers."""
        public = phe.PublicKey(self.key.scheme, self.key.public_key.fields)
        return phe.PrivateKey(public, self.key.fields, trusted=True)

    def tables(self) -> Trial:
        key, (value,) = self.cold_key() if "key" in vars(self) else self.new_key(), self.draw(1)

        def check(_: None) -> bool:
            vars(self).setdefault("key", key)  # so that no later case precomputes them again
            return self.holds(key, self.encrypt_value(key, value), value)

        return self.trial(lambda: self.warm_up(key), check, repeatable=False)

    def first_encrypt(self) -> Trial:
        key, (value,) = self.cold_key(), self.draw(1)
        return self.trial(
            lambda: self.encrypt_value(key, value),
            lambda c: self.holds(self.key, c, value),
            repeatable=False,
        )

    def first_decrypt(self) -> Trial:
        key, (value,) = self.cold_key(), self.draw(1)
        ciphertext = self.encrypt_value(self.key, value)
        return self.trial(
            lambda: key.decrypt(ciphertext), lambda got: got == value, repeatable=False
        )
