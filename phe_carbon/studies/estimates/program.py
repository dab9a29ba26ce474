"""Runs the program that a workload stands for, and checks it against the same on plain numbers."""

import math
import operator
import random
import warnings
from collections.abc import Iterable
from contextlib import nullcontext
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

import phe
from phe.math.strength import MODULUS_BITS
from phe.schemes.base import FactoringScheme, Operation
from phe_carbon.advisor.lattice import LATTICES, lattice_arrays
from phe_carbon.advisor.layout import Arrays, Layout
from phe_carbon.advisor.protocols import majority
from phe_carbon.advisor.ranking import PACKED_SUFFIX, slots_of
from phe_carbon.advisor.workload import Workload
from phe_carbon.bench.trial import Trial, time_trial
from phe_carbon.studies.costs.engine import Processes, has_engine
from phe_carbon.studies.costs.steps import reduced

PACE_KEY = ("elgamal", 128)
_OPERATORS = {"addition": operator.add, "multiplication": operator.mul, "xor": operator.xor}


class Plain:
    """The program, on numbers in the clear. A subclass puts a library's calls in their place."""

    def __init__(self, layout: Layout, arrays: Arrays) -> None:
        self.layout, self.arrays = layout, arrays
        self.combine, self.processes = _OPERATORS[layout.job.need], Processes()

    def new_key(self) -> Any:
        return None

    def publish(self, key: Any, for_server: bool) -> Any:
        return None

    def public_of(self, key: Any) -> Any:
        return None

    def load_key(self, published: Any) -> Any:
        return None

    def encrypt(self, public: Any, values: Any) -> Any:
        return np.array(values, dtype=object)

    def saved(self, item: Any) -> Any:
        return item

    def loaded(self, saved: Any, receiver: Any) -> Any:
        return saved

    def summed(self, array: Any) -> Any:
        return reduce(self.combine, array)

    def finished(self, total: Any) -> Any:
        return total

    def decrypt(self, key: Any, total: Any) -> Any:
        return total

    def run(self, key: Any, blocks: list[list[Any]]) -> list[Any]:
        """One key's share of the job. Each block is one party's arrays."""
        layout, job, received = self.layout, self.layout.job, []
        server = self.load_key(self.publish(key, True)) if layout.travels else self.public_of(key)
        published = self.publish(key, False) if job.senders else None
        for block in blocks:
            with self.processes.new() if job.senders else nullcontext():
                public = self.load_key(published) if job.senders else self.public_of(key)
                arrays = [self.encrypt(public, values) for values in block]
                arrays = list(map(self.saved, arrays)) if layout.saves_values else arrays
            received += [self.loaded(a, server) for a in arrays] if layout.saves_values else arrays

        count, passes = round(layout.results / self.arrays.total_values), round(layout.passes)
        totals: list[Any] = []
        for at, array in enumerate(received * passes):
            part = self.summed(array) if self.arrays.reduced else array
            if at < count:
                totals.append(part)
            else:
                totals[at % count] = self.combine(totals[at % count], part)
        if not passes:
            totals = [array[0] if self.arrays.reduced else array for array in received[:count]]
        totals = list(map(self.finished, totals))
        if not job.decryptions:
            return []
        if layout.travels and layout.combines:
            totals = [self.loaded(self.saved(total), key) for total in totals]
        return [self.decrypt(key, total) for total in totals]


class InPhe(Plain):
    def __init__(self, layout: Layout, choice: str, security: int) -> None:
        job = layout.job
        super().__init__(layout, layout.arrays(slots_of(choice, security, job.value_bits)))
        self._scheme, self._security = choice.removesuffix(PACKED_SUFFIX), security
        self._declared = {
            "bound": (1 << job.value_bits) - 1,
            "packed": choice.endswith(PACKED_SUFFIX),
        }
        if phe.SCHEMES[self._scheme].operation is Operation.MULTIPLICATION:
            self._declared["decimals"] = 0  # or each factor's 18 would fill the key

    def new_key(self) -> Any:
        return phe.generate_key(self._scheme, self._security)

    def publish(self, key: phe.PrivateKey, for_server: bool) -> str:
        return phe.dumps(key.public_key)

    def public_of(self, key: phe.PrivateKey) -> phe.PublicKey:
        return key.public_key

    def load_key(self, published: str) -> Any:
        return phe.loads(published)

    def encrypt(self, public: Any, values: Any) -> Any:
        return public.encrypt(values, **self._declared)

    def saved(self, item: Any) -> Any:
        return phe.dumps(item)

    def loaded(self, saved: Any, receiver: Any) -> Any:
        return phe.loads(saved, receiver)

    def summed(self, array: Any) -> Any:
        return reduced(array, 0)

    def decrypt(self, key: phe.PrivateKey, total: Any) -> Any:
        return key.decrypt(total)


class _Trustees(NamedTuple):
    public_key: phe.SharedKey
    shares: list[phe.KeyShare]  # of those who decrypt

    def combine(self, total: Any, parts: Iterable[phe.PartialDecryption]) -> Any:
        public = self.public_key
        return public.combine(total, [phe.loads(phe.dumps(part), public) for part in parts])

    def decrypt(self, total: Any) -> Any:
        return self.combine(total, [share.decrypt(total) for share in self.shares])


class WithProtocols(InPhe):
    """With trustees, or proofs, or both."""

    def new_key(self) -> Any:
        if not (trustees := int(self.layout.job.trustees)):
            return super().new_key()
        counts: Any = {"trustees": trustees, "threshold": majority(trustees)}
        public, shares = phe.generate_shared_key(self._scheme, self._security, **counts)
        return _Trustees(public, shares[: public.threshold])

    def loaded(self, saved: Any, receiver: Any) -> Any:
        return super().loaded(saved, getattr(receiver, "public_key", receiver))

    def run(self, key: Any, blocks: list[list[Any]]) -> list[Any]:
        layout, job = self.layout, self.layout.job
        if not job.verified:
            return super().run(key, blocks)
        columns, published = round(layout.columns), self.publish(key, False)

        def new_rule(public: phe.PublicKey) -> phe.Rule:
            return phe.Rule(public, columns, high=(1 << job.value_bits) - 1, context="check")

        groups: list[dict[str, str]] = [{} for _ in range(round(layout.groups))]
        for party, (values,) in enumerate(blocks):
            rule = new_rule(self.load_key(published) if job.senders else key.public_key)
            for at, row in enumerate(np.array(values, dtype=object).reshape(-1, columns).tolist()):
                ballot = rule.encrypt(row, sender=(sender := f"{party}.{at}"))
                groups[party % len(groups)][sender] = phe.dumps(ballot)
        rule, results = new_rule(key.public_key), []
        for ballots in groups:
            total = rule.tally(ballots).total
            if job.decryptions and job.trustees:
                parts = [share.decrypt_tally(rule, ballots, min_senders=1) for share in key.shares]
                results.append(key.combine(total, parts))
            elif job.decryptions:
                results.append(key.decrypt(total))
        return results


class Jobs:
    libraries = ("gmpy2",)

    def job(self, choice: str, security: int, workload: dict[str, Any]) -> Trial:
        warnings.simplefilter("ignore", phe.InsecureKeyWarning)
        _rehearse(choice.removesuffix(PACKED_SUFFIX), security, workload["need"])
        trial = _trial(choice, security, Workload(**workload))
        if choice not in LATTICES:
            has_engine()  # each process of the job pays for a start of its own, elsewhere
        own, before = trial.facts, _pace_seconds()
        assert own
        return trial._replace(
            facts=lambda found: (
                own(found) | {"workload": workload, "pace_seconds": [before, _pace_seconds()]}
            )
        )


def _pace_seconds() -> float:
    """One decryption, as the `costs` study times it. A shared machine's speed comes and goes."""
    key, seconds = phe.generate_key(*PACE_KEY), 0.0
    ciphertext = key.encrypt(37)
    trial, loops = Trial(lambda: key.decrypt(ciphertext), bool), 10
    while not seconds:  # a coarse clock needs longer
        seconds, loops = time_trial(trial, loops)[1]["cpu_seconds"], 2 * loops
    return seconds


def _rehearse(scheme: str, security: int, need: str) -> None:
    """What a process does only once, such as importing, is no part of a job."""
    if scheme in phe.SCHEMES and issubclass(phe.SCHEMES[scheme], FactoringScheme):
        security = min(MODULUS_BITS)  # a long key would only add the wait for its primes
    _trial(scheme, security, Workload(1, 4, 2, 2, need, value_bits=8, senders=2)).run()


def _library(choice: str, security: int, layout: Layout) -> Plain:
    if choice not in LATTICES:
        program = WithProtocols if layout.job.verified or layout.job.trustees else InPhe
        return program(layout, choice, security)
    from phe_carbon.studies.estimates.lattice_program import InSeal

    return InSeal(layout, lattice_arrays(choice, layout), choice)


def _trial(choice: str, security: int, job: Workload) -> Trial:
    layout, draw = Layout.of(job), random.Random(0)
    library = _library(choice, security, layout)
    packed, arrays = choice not in phe.SCHEMES, library.arrays
    sides = [round(side) for side in (layout.rows, layout.columns) if round(side) > 1]
    shape = [round(arrays.values)] if packed else sides

    def values() -> Any:
        drawn = [draw.getrandbits(job.value_bits) for _ in range(math.prod(shape))]
        smallest = int(job.need == "multiplication")
        return np.array([max(smallest, v) for v in drawn], dtype=object).reshape(shape).tolist()

    parties = round(layout.parties) * bool(job.encryptions)
    blocks = [[values() for _ in range(round(arrays.count))] for _ in range(parties)]
    existing = None if job.keys else library.new_key()

    def run() -> list[list[Any]]:
        keys = (library.new_key() for _ in range(round(job.keys))) if job.keys else [existing]
        with library.processes.new():
            return [library.run(key, blocks) for key in keys]

    def check(found: list[list[Any]]) -> bool:
        expected = _flat(Plain(layout, arrays).run(None, blocks))
        if choice in LATTICES and not LATTICES[choice].exact:
            return all(np.allclose(_flat(each), expected, rtol=1e-5, atol=0.1) for each in found)
        return all(_flat(each) == expected for each in found)

    return Trial(run, check, False, lambda _: {"import_seconds": library.processes.import_seconds})


def _flat(totals: list[Any]) -> list[Any]:
    return [value for total in totals for value in np.array(total, dtype=object).flat]
