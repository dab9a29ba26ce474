"""One scheme at every stage: LightPHE's code, then the textbook's, then `phe`'s public calls."""

from functools import cached_property
from typing import Any

from gmpy2 import mpz

from phe_carbon.bench.trial import Trial
from phe_carbon.studies.ablation import stages, textbook
from phe_carbon.studies.ablation.textbook import Cipher
from phe_carbon.studies.common.light_phe import LightPhe
from phe_carbon.studies.common.our_arrays import LargeArrays

# What LightPHE must be asked for, to make a modulus of the stated length.
_ASKED_OVER_TRUE = {"elgamal": 2, "exponential-elgamal": 2, "okamoto-uchiyama": 2 / 3}


class Ladder:
    libraries = (*LightPhe.libraries, *LargeArrays.libraries)

    def __init__(self, scheme: str, bits: int | None = None, curve: str | None = None) -> None:
        self._ours = LargeArrays(scheme=scheme, bits=bits, curve=curve, cold=False)
        self._theirs = LightPhe(scheme, bits, curve)
        self._message = stages.SEARCHED_MESSAGE if scheme in stages.SEARCHING else stages.MESSAGE
        self._built: dict[str, tuple[Cipher, dict[str, Any]]] = {}

    @cached_property
    def _true_size(self) -> LightPhe:
        scheme, bits = self._theirs.scheme, self._theirs.bits
        if not bits or scheme not in _ASKED_OVER_TRUE:
            return self._theirs
        return LightPhe(scheme, round(bits * _ASKED_OVER_TRUE[scheme]))

    @cached_property
    def _on_gmp(self) -> Any:
        """The same key in GMP's integers, which carry LightPHE's unchanged code with them."""
        library = self._true_size
        if library.curve:
            key = library.new_key(library.key.cs.keys)
            key.cs.ecc.curve.modulo = mpz(key.cs.ecc.curve.modulo)
            return key
        halves = library.key.cs.keys.items()
        key = library.new_key({half: {k: mpz(n) for k, n in ns.items()} for half, ns in halves})
        key.cs.plaintext_modulo = int(key.cs.plaintext_modulo)  # it insists on an int here
        return key

    def _textbook(self, reached: tuple[str, ...]) -> Cipher:
        key = self._ours.key
        numbers = {**key.public_key.fields, **key.fields}
        if key.scheme == "ec-elgamal":
            return textbook.curve_elgamal(self._on_gmp.cs.ecc.curve, reached)
        if key.scheme.endswith("elgamal"):
            return textbook.field_elgamal(numbers, reached, key.scheme in stages.SEARCHING)
        others = {"rsa": textbook.rsa, "okamoto-uchiyama": textbook.okamoto_uchiyama}
        return others.get(key.scheme, textbook.paillier)(numbers, reached)

    def _build(self, stage: str) -> tuple[Cipher, dict[str, Any]]:
        if stage in (stages.LIGHTPHE, stages.TRUE_SIZES, stages.GMP):
            library = self._theirs if stage == stages.LIGHTPHE else self._true_size
            key = self._on_gmp if stage == stages.GMP else library.key
            return Cipher(key.encrypt, key.decrypt), library.describe(key)
        reached = stages.STAGES[: stages.STAGES.index(stage) + 1]
        return self._textbook(reached), {"bits": self._ours.key.bits}

    def _phe(self, cold: bool) -> tuple[Cipher, dict[str, Any]]:
        ours = self._ours
        sender, receiver = (ours.cold_key() if cold else ours.key for _ in range(2))
        cipher = Cipher(lambda m: ours.encrypt_value(sender, m), receiver.decrypt)
        return cipher, ours.describe(sender)

    def one_value(self, stage: str, operation: str) -> Trial:
        if stage in (stages.COLD, stages.WARM):
            cipher, facts = self._phe(cold=stage == stages.COLD)
        else:
            if stage not in self._built:
                self._built[stage] = self._build(stage)
            cipher, facts = self._built[stage]
        (encrypt, decrypt), m, repeatable = cipher, self._message, stage != stages.COLD
        if operation == "encrypt":
            return Trial(lambda: encrypt(m), lambda c: decrypt(c) == m, repeatable, lambda _: facts)
        c = encrypt(m)
        return Trial(lambda: decrypt(c), lambda found: found == m, repeatable, lambda _: facts)

    def vector(self, operation: str, size: int) -> Trial:
        return getattr(self._ours, f"{operation}_array")(size)
