"""ElectionGuard's Python library, at its lowest level: no manifest, no files and no logging."""

from typing import Any

from electionguard import logs
from electionguard.chaum_pedersen import make_disjunctive_chaum_pedersen
from electionguard.constants import get_large_prime, get_small_prime
from electionguard.elgamal import elgamal_add, elgamal_encrypt, elgamal_keypair_random
from electionguard.group import rand_q

from phe_carbon.bench.trial import Trial

_BITS = int(get_large_prime()).bit_length()
# A ciphertext and four commitments; three challenges and two responses.
_SELECTION_BYTES = (6 * _BITS + 5 * int(get_small_prime()).bit_length()) // 8


class Selections:
    libraries = ("electionguard", "gmpy2")

    def __init__(self) -> None:
        # At any level, each line of its log inspects the stack, which would slow it by a third.
        logs.LOG.info = lambda *_: None
        self._keys, self._election = elgamal_keypair_random(), rand_q()

    def _cast(self, size: int) -> list[tuple[Any, Any]]:
        selections, key = [], self._keys.public_key
        for at in range(size):
            nonce = rand_q()
            text = elgamal_encrypt(at % 2, nonce, key)
            proof = make_disjunctive_chaum_pedersen(
                text, nonce, key, self._election, rand_q(), at % 2
            )
            selections.append((text, proof))
        return selections

    def _total(self, selections: list[tuple[Any, Any]]) -> Any:
        key, election = self._keys.public_key, self._election
        valid = [text for text, proof in selections if proof.is_valid(text, key, election)]
        return len(valid), elgamal_add(*valid)

    def _counts(self, tally: Any, size: int) -> bool:
        return (tally[0], tally[1].decrypt(self._keys.secret_key)) == (size, size // 2)

    def prove(self, size: int) -> Trial:
        return Trial(
            lambda: self._cast(size),
            lambda selections: self._counts(self._total(selections), size),
            facts=lambda _: {"bits": _BITS, "bytes": size * _SELECTION_BYTES},
        )

    def verify(self, size: int) -> Trial:
        selections = self._cast(size)
        return Trial(
            lambda: self._total(selections),
            lambda tally: self._counts(tally, size),
            facts=lambda _: {"bits": _BITS},
        )
