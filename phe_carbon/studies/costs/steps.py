"""The steps of a job in `phe`. `Ours` supplies the key, and the time to generate one."""

import copy
import copyreg
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import reduce
from typing import Any

import phe
from phe import packing
from phe.encoding import encode
from phe.math.discrete_log import search_steps
from phe.math.paillier_log import join_slots
from phe.origin import FOREIGN
from phe.plain import read_plain
from phe.schemes.base import Operation
from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.library import PLAINTEXT_BITS
from phe_carbon.studies.common.ours import BOUND, Ours

SMALL = 37  # a value that a search finds at once
_SENDER = f"import phe; phe.dumps(phe.loads(input()).encrypt([1, 2, 3], bound={BOUND}))"
_REDUCERS = {Operation.ADDITION: "sum", Operation.MULTIPLICATION: "prod", Operation.XOR: "xor"}


def reduced(array: Any, axis: int | None = None) -> Any:
    """The sum, or whatever the scheme has in its place."""
    return getattr(array, _REDUCERS[array.scheme.operation])(axis)


class Steps(Ours):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(warm_uses=0, **arguments)
        # So that `_new_public` can copy a key, whose fixed bases hold locks.
        copyreg.pickle(type(threading.Lock()), lambda _: (threading.Lock, ()))
        self._precomputed: dict[tuple[str, int], phe.PublicKey] = {}
        self._key_text = phe.dumps(self.key.public_key)
        self._unused = phe.loads(self._key_text)
        self._loaded = self.encrypt_values(self.key, [SMALL] * 4)
        self._loaded.origin = FOREIGN
        # Imports, and what a process or a key works out once, are no part of any step.
        self.key.decrypt(self._received(2))
        self.key.trapdoor.extract(self._loaded.cells[:1], self._loaded.scheme.capacity)

    def _new_public(self) -> phe.PublicKey:
        """Without precomputed powers, and without the wait for a loaded key's checks."""
        public, group = object.__new__(phe.PublicKey), self._unused.mathematics.group
        # All keys on a curve share its group, whose forms in lanes do not survive copying.
        shared = {id(group): group} if group.forms else {}
        vars(public).update(copy.deepcopy(vars(self._unused), shared))
        return public

    def _received(self, size: int, public: phe.PublicKey | None = None) -> Any:
        """Results of work on ciphertexts from outside. A size of 1 gives a single number."""
        item = self._loaded[[at % 4 for at in range(size)] if size > 1 else 0]
        item.public_key = public or item.public_key
        return item

    def _starts_with(self, item: Any, value: int = SMALL) -> bool:
        return bool(self.key.decrypt(item[0] if item.shape else item) == value)

    def _on_new_keys(
        self, keys: int, prepare: Callable[[Any], Any], step: Callable[[Any], Any], value: int
    ) -> Trial:
        ready = [prepare(self._new_public()) for _ in range(keys)]
        return self.trial(
            lambda: step(ready.pop()), lambda c: self._starts_with(c, value), repeatable=False
        )

    def _with_bytes(self, trial: Trial, text: str) -> Trial:
        return trial._replace(facts=lambda _: self.describe(self.key) | {"bytes": len(text)})

    def load_key(self) -> Trial:
        text = self._key_text
        trial = self.trial(lambda: phe.loads(text), lambda key: key == self.key.public_key)
        return self._with_bytes(trial, text)

    def start_sender(self) -> Trial:
        """A new interpreter that imports `phe`, loads the key, and encrypts and saves 3 values."""
        command = [sys.executable, "-c", _SENDER]
        line = " ".join(self._key_text.split())
        return self.trial(
            lambda: subprocess.run(command, input=line, text=True, capture_output=True),
            lambda done: done.returncode == 0,
        )

    def first_encrypt(self, size: int, keys: int) -> Trial:  # type: ignore[override]
        values = self.draw(size)
        plain = values if size > 1 else values[0]
        return self._on_new_keys(
            keys, lambda key: key, lambda key: key.encrypt(plain, bound=BOUND), values[0]
        )

    def save_single(self, keys: int) -> Trial:
        """A single integer is first given a float's decimals, which takes new noise."""
        ready = [self._new_public().encrypt(SMALL, bound=BOUND) for _ in range(keys)]
        trial = self.trial(
            lambda: phe.dumps(ready.pop()),
            lambda text: self._starts_with(phe.loads(text, self.key)),
            repeatable=False,
        )
        return trial._replace(facts=lambda text: self.describe(self.key) | {"bytes": len(text)})

    def first_export(self, size: int, keys: int) -> Trial:
        return self._on_new_keys(
            keys, lambda key: self._received(size, key), lambda c: c.rerandomize(), SMALL
        )

    def _precompute(self, public: phe.PublicKey, use: str, count: int) -> phe.PublicKey:
        if use == "encrypt":
            public.precompute(count)
        else:
            scheme = public.mathematics
            next(scheme.hiding_noise(scheme.parts(BOUND), count, foreign=True))
        self._precomputed = {(use, count): public}
        return public

    def precompute(self, use: str, size: int) -> Trial:
        public = self._new_public()
        self._precomputed.clear()  # freeing the last powers takes time
        return self.trial(
            lambda: self._precompute(public, use, size),
            lambda key: key == self.key.public_key,  # `use` checks what it then computes
            repeatable=False,
        )

    def use(self, use: str, count: int, size: int) -> Trial:
        public = self._precomputed.get((use, count))
        if public is None or count < 16 * size:  # more use would make it precompute further
            public = self._precompute(self._new_public(), use, count)
        if use == "export":
            item = self._received(size, public)
            return self.trial(item.rerandomize, self._starts_with, repeatable=False)
        values = self.draw(size)
        return self.trial(
            lambda: public.encrypt(values, bound=BOUND),
            lambda c: self._starts_with(c, values[0]),
            repeatable=False,
        )

    def _text(self, size: int) -> str:
        item = self._received(size)
        item.fresh = True  # re-randomising is a step of its own
        return phe.dumps(item)

    def save(self, size: int) -> Trial:
        text = self._text(size)
        item = self._received(size)
        item.fresh = True

        def run() -> str:
            item.exported = None
            return phe.dumps(item)

        return self._with_bytes(self.trial(run, lambda saved: saved == text), text)

    def load(self, size: int) -> Trial:
        """Of different ciphertexts: the processor would learn the branches that check a few."""
        if size > 1:
            text = phe.dumps(self.encrypt_values(self.key, [SMALL] * size))
        else:
            text = self._text(size)
        return self.trial(lambda: phe.loads(text, self.key), self._starts_with)

    def add(self, size: int) -> Trial:
        first, second = self._received(size), self._received(size)
        expected = self.operator(SMALL, SMALL)
        return self.trial(
            lambda: self.operator(first, second), lambda c: self._starts_with(c, expected)
        )

    def sum(self, size: int) -> Trial:
        item, expected = self._received(size), reduce(self.operator, [SMALL] * size)
        return self.trial(lambda: reduced(item), lambda c: self._starts_with(c, expected))

    def decrypt(self, size: int, bits: int = PLAINTEXT_BITS) -> Trial:  # type: ignore[override]
        item = self._received(size)
        item.encoding = item.encoding._replace(bound=(1 << bits) - 1)
        return self.trial(
            lambda: self.key.decrypt(item),
            lambda found: set(found) == {SMALL} if size > 1 else found == SMALL,
        )

    def search(self, bits: int) -> Trial:
        """One large result, under a key that has not searched before."""
        key, value = self.cold_key(), 1 << bits
        item = self.key.encrypt(value, bound=value)
        signed = item.scheme.group.digest_is_signed
        facts = self.describe(key) | {"steps": search_steps(1, value, signed), "signed": signed}
        return Trial(lambda: key.decrypt(item), lambda got: got == value, False, lambda _: facts)

    def embed(self, bits: int) -> Trial:
        """The part of an encryption that depends on the value's length."""
        scheme, value = self.key.public_key.mathematics, self._random.getrandbits(bits)
        return self.trial(
            lambda: scheme.embed(value, 1),
            lambda cell: self.key.trapdoor.extract([cell], scheme.capacity) == [value],
        )

    def pack(self, size: int) -> Trial:
        """The work on each value of a packed array, before any encryption."""
        scheme, values = self.key.public_key.mathematics, self.draw(size)
        width = packing.slot_width(PLAINTEXT_BITS)

        def run() -> list[int]:
            _, messages = encode(scheme, read_plain(values), BOUND, None)
            return [join_slots(messages[at : at + 32], width) for at in range(0, size, 32)]

        return self.trial(run, lambda joined: joined[0] % (1 << width) == values[0])
