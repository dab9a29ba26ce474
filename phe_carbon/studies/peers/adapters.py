"""The other libraries, each by its fastest calls. Keeps to Python 3.8, which IPCL needs."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import Any

from phe_carbon.studies.common.library import Library


class _Peer(Library):
    def holds_all(self, key: Any, ciphertexts: Any, values: list[int]) -> bool:
        """By their total, since decrypting each would take far longer than what was timed."""
        return self.holds(key, self.total(key, ciphertexts), sum(values))


class PythonPaillier(_Peer):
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


class PyPaillier(_Peer):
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

    def combine_values(self, key: Any, first: Any, second: Any) -> Any:
        pairs = [[at, len(first) + at] for at in range(len(first))]
        return self._rust.add_blocks(key[0], [*first, *second], pairs)

    def multiply_values(self, key: Any, ciphertexts: Any, weights: list[int]) -> Any:
        return self._rust.multiply_integers_public(key[0], ciphertexts, weights)

    def total(self, key: Any, ciphertexts: Any) -> Any:
        return self._rust.add_many(key[0], ciphertexts)


class Ipcl(_Peer):
    """Through its bindings, which spares it the fixed-point encoding of each value in Python."""

    libraries = ("ipcl-python",)

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._ipcl = import_module("ipcl_python.ipcl_python")

    def new_key(self) -> Any:
        return self._ipcl.ipclKeypair.generate_keypair(self.bits, True)  # with DJN's noise

    def _plain(self, values: list[int]) -> Any:
        return self._ipcl.ipclPlainText(list(map(self._ipcl.BNUtils.int2BN, values)))

    def encrypt_value(self, key: Any, value: int) -> Any:
        return self.encrypt_values(key, [value])

    def decrypt_value(self, key: Any, ciphertext: Any) -> int:
        return self.decrypt_values(key, ciphertext)[0]

    def encrypt_values(self, key: Any, values: list[int]) -> Any:
        return key[0].encrypt(self._plain(values), True)

    def decrypt_values(self, key: Any, ciphertexts: Any) -> list[int]:
        return list(map(self._ipcl.BNUtils.BN2int, key[1].decrypt(ciphertexts).getTexts()))

    def combine_values(self, key: Any, first: Any, second: Any) -> Any:
        return first + second

    def multiply_values(self, key: Any, ciphertexts: Any, weights: list[int]) -> Any:
        return ciphertexts * self._plain(weights)

    def total(self, key: Any, ciphertexts: Any) -> Any:
        """By halves. Its own sum rotates the whole array, which takes log n times the work."""
        array, terms = partial(self._ipcl.ipclCipherText, key[0]), ciphertexts.getTexts()
        while half := len(terms) // 2:
            sums = array(terms[:half]) + array(terms[half : 2 * half])
            terms = sums.getTexts() + terms[2 * half :]
        return array(terms)


class _HeuKit:
    """Its accessors are fetched once, outside the timing."""

    def __init__(self, kit: Any) -> None:
        self.kit, self.arrays = kit, kit.evaluator()
        self.encryptor, self.decryptor = kit.encryptor(), kit.decryptor()
        self.encrypt, self.decrypt = self.encryptor.phe.encrypt_raw, self.decryptor.phe.decrypt_raw
        self.add = self.arrays.phe.add


class Heu(_Peer):
    libraries = ("sf-heu",)
    _SCHEMAS = {
        "paillier": "ZPaillier",
        "damgard-jurik": "DJ",
        "okamoto-uchiyama": "OU",
        "ec-elgamal": "ElGamal",
    }

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._heu, self._arrays = import_module("heu.phe"), import_module("heu.numpy")
        self._numpy = import_module("numpy")

    def new_key(self) -> _HeuKit:
        schema = getattr(self._heu.SchemaType, self._SCHEMAS[self.scheme])
        return _HeuKit(self._arrays.setup(schema, self.bits or 256))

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
        if values[0] >> 63:  # packed
            return key.kit.array(values)
        return key.kit.array(self._numpy.array(values), self._heu.IntegerEncoderParams(1))

    def encrypt_values(self, key: _HeuKit, values: list[int]) -> Any:
        return key.encryptor.encrypt(self._plain(key, values))

    def decrypt_values(self, key: _HeuKit, ciphertexts: Any) -> list[int]:
        encoder = key.kit.integer_encoder(1) if self.curve else key.kit.bigint_encoder()
        return key.decryptor.decrypt(ciphertexts).to_numpy(encoder).tolist()

    def combine_values(self, key: _HeuKit, first: Any, second: Any) -> Any:
        return key.arrays.add(first, second)

    def multiply_values(self, key: _HeuKit, ciphertexts: Any, weights: list[int]) -> Any:
        return key.arrays.mul(ciphertexts, self._plain(key, weights))

    def total(self, key: _HeuKit, ciphertexts: Any) -> Any:
        return key.arrays.sum(ciphertexts)

    def weighted_sum(self, key: _HeuKit, ciphertexts: Any, weights: list[int]) -> Any:
        product = key.arrays.matmul(ciphertexts, self._plain(key, weights))
        return key.arrays.sum(product)
