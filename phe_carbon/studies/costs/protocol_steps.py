"""The steps that proofs and trustees add to a job."""

import warnings
from functools import cached_property
from typing import Any

import phe
from phe.math import lanes
from phe_carbon.advisor.protocols import TIMED_BALLOT_BITS, TIMED_TRUSTEES, majority
from phe_carbon.bench.trial import Trial

_SMALL = 37  # a value that a search finds at once


class ProtocolSteps:
    libraries = ("gmpy2",)

    def __init__(self, **key_arguments: Any) -> None:
        warnings.simplefilter("ignore", phe.InsecureKeyWarning)
        self._arguments = key_arguments
        self._ballots: dict[str, str] = {}

    def _deal(self) -> tuple[phe.SharedKey, list[phe.KeyShare]]:
        counts: Any = {"trustees": TIMED_TRUSTEES, "threshold": majority(TIMED_TRUSTEES)}
        # Kept for the other steps, since Paillier's safe primes take seconds.
        self._dealt = phe.generate_shared_key(**self._arguments, **counts)
        self._ballots.clear()  # they belong to the key before
        return self._dealt

    _dealt = cached_property(_deal)

    def _trial(self, run: Any, check: Any, size: Any = None) -> Trial:
        """`size` gives the bytes of a result."""

        def facts(result: Any) -> dict[str, Any]:
            return {"bits": self._dealt[0].bits} | ({"bytes": size(result)} if size else {})

        return Trial(run, check, facts=facts)

    def _rule(self, bits: int) -> phe.Rule:
        """A new one, without precomputed powers."""
        return phe.Rule(self._dealt[0], bits, context="costs")

    def _parts(self, total: Any) -> list[str]:
        public, shares = self._dealt
        return [phe.dumps(share.decrypt(total)) for share in shares[: public.threshold]]

    def _combined(self, total: Any, parts: list[str]) -> Any:
        public = self._dealt[0]
        return public.combine(total, [phe.loads(part, public) for part in parts])

    def _total(self, size: int) -> Any:
        return self._dealt[0].encrypt([_SMALL] * size, bound=_SMALL)

    def share_key(self) -> Trial:
        def works(dealt: Any) -> bool:
            total = self._total(1)
            return bool(self._combined(total, self._parts(total)) == _SMALL)

        return self._trial(self._deal, works)._replace(repeatable=False)

    def load_shared_key(self, size: int) -> Trial:
        """Of a key with `size` trustees: the dealt one, less the commitments of the others."""
        public = self._dealt[0]
        count = majority(size) if public.algebra.order else 1 + size
        commitments = public.commitments[: count * public.algebra.element_bytes]
        key = phe.SharedKey(public.scheme, public.fields, size, majority(size), commitments)
        text = phe.dumps(key)
        return self._trial(lambda: phe.loads(text), key.__eq__, lambda _: len(text))

    def prove(self, size: int) -> Trial:
        """One sender makes the rule, and encrypts, proves and saves so many bits."""
        rule = self._rule(size)
        return self._trial(
            lambda: phe.dumps(self._rule(size).encrypt([1] * size, sender="")),
            lambda text: rule.tally({"": text}).accepted == [""],
            len,
        )

    def verify(self, size: int) -> Trial:
        """A tally of saved ballots, with so many bits in all."""
        rule, senders = (
            self._rule(TIMED_BALLOT_BITS),
            [str(at) for at in range(size // TIMED_BALLOT_BITS)],
        )
        for sender in senders[len(self._ballots) :]:
            self._ballots[sender] = phe.dumps(rule.encrypt([1] * TIMED_BALLOT_BITS, sender=sender))
        lanes.engine(self._dealt[0].algebra.group)  # a long tally starts it, once in a process
        ballots = {sender: self._ballots[sender] for sender in senders}
        return self._trial(
            lambda: self._rule(TIMED_BALLOT_BITS).tally(ballots),
            lambda tally: tally.accepted == senders,
        )

    def decrypt_part(self, size: int) -> Trial:
        total, share = self._total(size), self._dealt[1][-1]
        return self._trial(
            lambda: phe.dumps(share.decrypt(total)),
            lambda part: set(self._combined(total, [part, *self._parts(total)[1:]])) == {_SMALL},
            len,
        )

    def combine_parts(self, size: int) -> Trial:
        total = self._total(size)
        parts = self._parts(total)
        return self._trial(lambda: self._combined(total, parts), lambda got: set(got) == {_SMALL})
