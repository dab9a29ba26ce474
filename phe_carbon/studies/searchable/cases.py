"""Damie, Pop and Posthuma, section 3.3: a plaintext keyword index against an encrypted one."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import case_maker, fixture
from phe_carbon.studies.searchable.corpus import mail_messages


def cases(full: bool, source: Path | None = None) -> Iterator[Case]:
    counts = [1000, 2000, 3000, 4000, 5000] if full else [1000, 2000]
    if source:
        available = sum(1 for _ in islice(mail_messages(source), counts[-1]))
        if not available:
            raise ValueError(f"{source} is not a folder with mail in it")
        counts = sorted({min(count, available) for count in counts})
    for documents in counts:
        for encrypted in (False, True):
            case = case_maker(
                fixture(
                    "searchable.store:Store",
                    "servers",
                    documents=documents,
                    encrypted=encrypted,
                    folder=source and str(source),
                ),
                study="searchable",
                implementation="key-value store",
                scheme="encrypted" if encrypted else "plaintext",
                variant=f"{documents} {'own ' if source else ''}documents",
                security=128 if encrypted else 0,
                repetitions=5,
                patience=6,
            )
            yield case("query", 1000 if full else 100)
            if documents == counts[0]:
                yield case("store_and_fetch", min(documents, 1000))
