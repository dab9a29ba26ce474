"""Keyword queries against a real Valkey or Redis, and plain storage with and without AES."""

import os
import random
import secrets
from pathlib import Path

import redis
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.programs import (
    LOOPBACK,
    find_program,
    free_port,
    program_version,
    start_server,
)
from phe_carbon.studies.searchable.corpus import generated_documents, mail_documents, postings_of
from phe_carbon.studies.searchable.keyword_index import EncryptedIndex, PlainIndex


class Store:
    libraries = ("redis", "cryptography")

    def __init__(self, documents: int, encrypted: bool, folder: str | None = None) -> None:
        program, port = find_program("valkey-server", "redis-server"), free_port()
        self.programs = {Path(program).name: program_version(program, "--version")}
        # The plaintext twin may hold real mail, so other local users are kept out.
        password = secrets.token_hex(16)
        Path("store.conf").write_text(
            f'bind {LOOPBACK}\nport {port}\nsave ""\nrequirepass {password}\n'
        )
        self.server = start_server([program, "./store.conf"], port)
        self.client = redis.Redis(LOOPBACK, port, password=password)
        self.documents = (
            mail_documents(folder, documents) if folder else generated_documents(documents)
        )
        self.postings = postings_of(self.documents)
        if not self.postings:
            raise ValueError("the documents have no words to index")
        self._encrypted = encrypted
        kind = EncryptedIndex if encrypted else PlainIndex
        self.index = kind(self.client, self.documents, self.postings)

    def query(self, size: int) -> Trial:
        keywords = random.Random(0).choices(list(self.postings), k=size)
        expected = [[self.documents[at] for at in self.postings[keyword]] for keyword in keywords]
        return Trial(
            lambda: [self.index.search(keyword) for keyword in keywords],
            lambda found: found == expected,
            facts=lambda _: {"bytes": self.client.info("memory")["used_memory_dataset"]},
            server_pids=(self.server.pid,),
        )

    def store_and_fetch(self, size: int) -> Trial:
        """Whole documents without any search: the cost of AES-GCM alone."""
        cipher, documents = AESGCM(AESGCM.generate_key(256)), self.documents[:size]

        def round_trip(document: bytes) -> bytes:
            if self._encrypted:
                nonce = os.urandom(12)
                document = nonce + cipher.encrypt(nonce, document, None)
            self.client.set("record", document)
            record = self.client.get("record")
            return cipher.decrypt(record[:12], record[12:], None) if self._encrypted else record

        return Trial(
            lambda: list(map(round_trip, documents)),
            lambda found: found == documents,
            server_pids=(self.server.pid,),
        )
