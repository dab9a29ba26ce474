"""Each trial starts from a newly loaded key and rule, so that precomputing is counted."""

import phe
from phe_carbon.bench.trial import Trial


class Selections:
    libraries = ("gmpy2",)

    def __init__(self, scheme: str) -> None:
        self._key = phe.generate_key(scheme)
        self._sent: dict[int, dict[str, bytes]] = {}

    def _rule(self) -> phe.Rule:
        public = phe.PublicKey(self._key.scheme, self._key.public_key.fields)
        return phe.Rule(public, low=0, high=1, context="study")

    def _cast(self, size: int) -> dict[str, bytes]:
        rule = self._rule()
        ballots = {str(at): rule.encrypt(at % 2, sender=str(at)) for at in range(size)}
        self._sent[size] = {sender: phe.dumpb(ballot) for sender, ballot in ballots.items()}
        return self._sent[size]

    def _counts(self, tally: phe.Tally, size: int) -> bool:
        return len(tally.accepted) == size and self._key.decrypt(tally.total) == size // 2

    def prove(self, size: int) -> Trial:
        def facts(sent: dict[str, bytes]) -> dict[str, object]:
            numbers = len(phe.loadb(sent["0"], self._key).proof)  # as ElectionGuard's are counted
            return {"bits": self._key.bits, "bytes": size * numbers, "backend": backend}

        backend = self._key.public_key.backend
        return Trial(
            lambda: self._cast(size),
            lambda sent: self._counts(self._rule().tally(sent), size),
            facts=facts,
        )

    def verify(self, size: int) -> Trial:
        sent = self._sent.get(size) or self._cast(size)
        return Trial(
            lambda: self._rule().tally(sent),
            lambda tally: self._counts(tally, size),
            facts=lambda _: {"bits": self._key.bits},
        )
