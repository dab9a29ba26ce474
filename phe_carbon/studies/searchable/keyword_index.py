"""A keyword index on a key-value store, in the clear and encrypted. See docs/studies.md."""

import hmac
import os
import secrets
from array import array
from collections.abc import Iterable
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

Postings = dict[str, list[int]]
Name = str | int  # a keyword, or a document's number

BUCKET_KEYWORDS = 50
_NO_DOCUMENT = -1
_random = secrets.SystemRandom()


def _pack(numbers: Iterable[int]) -> bytes:
    return array("i", numbers).tobytes()


class PlainIndex:
    def __init__(self, store: Any, documents: list[bytes], postings: Postings) -> None:
        self._store = store
        store.mset({f"d:{number}": text for number, text in enumerate(documents)})
        store.mset({f"k:{keyword}": _pack(numbers) for keyword, numbers in postings.items()})

    def search(self, keyword: str) -> list[bytes]:
        numbers = array("i", self._store.get(f"k:{keyword}") or b"")
        return self._store.mget([f"d:{number}" for number in numbers]) if numbers else []


class EncryptedIndex:
    """Records live at HMAC addresses under AES-GCM, and move to a fresh address after every read.

    Keywords of similar frequency share a bucket, and all fetch as many documents as its largest.
    What was read waits in the client's stash, of which a random half is written back each query.
    """

    def __init__(self, store: Any, documents: list[bytes], postings: Postings) -> None:
        self._store, self._document_count = store, len(documents)
        self._address_key, self._cipher = os.urandom(32), AESGCM(AESGCM.generate_key(256))
        self._stash: dict[Name, bytes] = dict(enumerate(map(_pad, documents)))
        ranked = sorted(postings, key=lambda keyword: -len(postings[keyword]))
        for rank, keyword in enumerate(ranked):
            length = len(postings[ranked[rank - rank % BUCKET_KEYWORDS]])
            self._stash[keyword] = _pack((postings[keyword] + [_NO_DOCUMENT] * length)[:length])
        self._versions = dict.fromkeys(self._stash, 0)
        self._write_back(len(self._stash), [])

    def search(self, keyword: str) -> list[bytes]:
        if keyword not in self._versions:
            return []
        # A keyword that waits in the stash is covered by reading its own record afresh.
        if keyword in self._stash:
            self._store.mset(self._seal([keyword]))
        read = self._read([keyword])
        padded = array("i", self._stash[keyword])
        numbers = [number for number in padded if number != _NO_DOCUMENT]
        wanted: set[Name] = {number for number in numbers if number not in self._stash}
        stored = self._document_count - sum(type(name) is int for name in self._stash)
        while len(wanted) < min(len(padded), stored):
            if (decoy := _random.randrange(self._document_count)) not in self._stash:
                wanted.add(decoy)
        read += self._read(wanted)
        found = [_unpad(self._stash[number]) for number in numbers]
        self._write_back(len(self._stash) // 2, read)
        return found

    def _address(self, name: Name) -> bytes:
        return hmac.digest(self._address_key, f"{self._versions[name]}:{name!r}".encode(), "sha256")

    def _read(self, names: Iterable[Name]) -> list[bytes]:
        # Sorted by address, so that the order says nothing.
        located = dict(sorted((self._address(name), name) for name in names))
        records = self._store.mget(list(located)) if located else []
        for (address, name), record in zip(located.items(), records, strict=True):
            self._stash[name] = self._cipher.decrypt(record[:12], record[12:], address)
        return list(located)

    def _seal(self, names: Iterable[Name]) -> dict[bytes, bytes]:
        records = {}
        for name in names:
            self._versions[name] += 1
            address, nonce = self._address(name), os.urandom(12)
            records[address] = nonce + self._cipher.encrypt(nonce, self._stash.pop(name), address)
        return dict(sorted(records.items()))

    def _write_back(self, count: int, stale: list[bytes]) -> None:
        commands = self._store.pipeline(transaction=False)
        if stale:
            commands.delete(*stale)
        if count:
            commands.mset(self._seal(_random.sample(list(self._stash), count)))
        commands.execute()


def _pad(document: bytes) -> bytes:
    """To a power of two, so that a record's length shows only its size class."""
    return (document + b"\x01").ljust(1 << max(8, len(document).bit_length()), b"\0")


def _unpad(record: bytes) -> bytes:
    return record[: record.rindex(b"\x01")]
