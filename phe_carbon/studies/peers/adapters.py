"""Other Paillier libraries, each by its fastest documented calls."""

from importlib import import_module
from typing import Any

from phe_carbon.studies.common.library import Library


class PythonPaillier(Library):
    libraries = ("phe", "gmpy2")

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._paillier = import_module("phe.paillier")  # theirs, in its own environment

    def new_key(self) -> Any:
        return self._paillier.generate_paillier_keypair(n_length=self.bits)

    def encrypt_value(self, key: Any, value: int) -> Any:
        return key[0].encrypt(value)

    def decrypt_value(self, key: Any, ciphertext: Any) -> int:
        return key[1].decrypt(ciphertext)


class PyPaillier(Library):
    libraries = ("pypaillier",)

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._rust = import_module("paillier")

    def new_key(self) -> Any:
        return self._rust.generate_keypair(self.bits)

    def encrypt_value(self, key: Any, value: int) -> Any:
        return self.encrypt_values(key, [value])[0]

    def decrypt_value(self, key: Any, ciphertext: Any) -> int:
        return self.decrypt_values(key, [bytes(ciphertext)])[0]

    def combine(self, key: Any, first: Any, second: Any) -> Any:
        return self._rust.add_many(key[0], [first, second])

    def encrypt_values(self, key: Any, values: list[int]) -> Any:
        return self._rust.encrypt_integers(key[0], values)

    def decrypt_values(self, key: Any, ciphertexts: Any) -> list[int]:
        return [value for value, _ in self._rust.decrypt_exact_many(key[1], ciphertexts)]

    def weighted_sum(self, key: Any, ciphertexts: Any, weights: list[int]) -> Any:
        products = self._rust.multiply_integers_public(key[0], ciphertexts, weights)
        return self._rust.add_many(key[0], products)


class _HeuKit:
    """Its accessors are fetched once, outside the timing."""

    def __init__(self, kit: Any) -> None:
        self.kit, self.arrays = kit, kit.evaluator()
        self.encryptor, self.decryptor = kit.encryptor(), kit.decryptor()
        self.encrypt, self.decrypt = self.encryptor.phe.encrypt_raw, self.decryptor.phe.decrypt_raw
        self.add = self.arrays.phe.add


class Heu(Library):
    libraries = ("sf-heu",)

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._heu, self._arrays = import_module("heu.phe"), import_module("heu.numpy")
        self._numpy = import_module("numpy")

    def new_key(self) -> _HeuKit:
        if self.curve:
            return _HeuKit(self._arrays.setup(self._heu.SchemaType.ElGamal, 256))
        return _HeuKit(self._arrays.setup(self._heu.SchemaType.ZPaillier, self.bits))

    def describe(self, key: _HeuKit) -> dict[str, Any]:
        if not self.curve:
            return super().describe(key)
        # Its Python interface offers no choice of curve, so record the one that it took.
        return {"bits": 256, "curve": str(key.kit.public_key()).split("Curve ")[1].split()[0]}

    def encrypt_value(self, key: _HeuKit, value: int) -> Any:
        return key.encrypt(value)

    def decrypt_value(self, key: _HeuKit, ciphertext: Any) -> int:
        return key.decrypt(ciphertext)

    def combine(self, key: _HeuKit, first: Any, second: Any) -> Any:
        return key.add(first, second)

    def _plain(self, key: _HeuKit, values: list[int]) -> Any:
        return key.kit.array(self._numpy.array(values), self._heu.IntegerEncoderParams(1))

    def encrypt_values(self, key: _HeuKit, values: list[int]) -> Any:
        return key.encryptor.encrypt(self._plain(key, values))

    def decrypt_values(self, key: _HeuKit, ciphertexts: Any) -> list[int]:
        return key.decryptor.decrypt(ciphertexts).to_numpy(key.kit.integer_encoder(1)).tolist()

    def weighted_sum(self, key: _HeuKit, ciphertexts: Any, weights: list[int]) -> Any:
        product = key.arrays.matmul(ciphertexts, self._plain(key, weights))
        return key.arrays.sum(product)

    def packed_total(self, key: _HeuKit, values: list[int]) -> int:
        pairs = self._numpy.array(values).reshape(-1, 2)
        encrypted = key.encryptor.encrypt(
            key.kit.array(pairs, self._heu.BatchIntegerEncoderParams())
        )
        total = key.decryptor.decrypt(key.arrays.sum(encrypted))
        return sum(key.kit.batch_integer_encoder().decode(total))
