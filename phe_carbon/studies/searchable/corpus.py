"""Documents and their keywords: generated, or from a mail folder."""

import email
import mailbox
import random
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

_VOCABULARY = 20_000
_STOP_WORDS = 100  # the commonest words are not indexed
_MAX_MESSAGE_BYTES = 1 << 20


def generated_documents(count: int) -> list[bytes]:
    """Word frequencies follow Zipf's law."""
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(_VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
    return [
        " ".join(draw.choices(words, cum_weights=weights, k=draw.randint(30, 300))).encode()
        for _ in range(count)
    ]


def mail_documents(folder: str, count: int) -> list[bytes]:
    """The text of the first messages: one a file (maildir, .eml), or many (mbox)."""
    documents = [
        b"\n".join(
            payload
            for part in message.walk()
            if part.get_content_maintype() == "text"
            and isinstance(payload := part.get_payload(decode=True), bytes)
        )
        for message in islice(mail_messages(Path(folder)), count)
    ]
    if len(documents) < count:
        raise ValueError(f"the mail folder has {len(documents)} messages, fewer than {count}")
    return documents


def mail_messages(folder: Path) -> Iterator[email.message.Message]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.name.startswith("."):
            with path.open("rb") as file:
                start = file.read(_MAX_MESSAGE_BYTES)
            if start.startswith(b"From "):
                yield from mailbox.mbox(path, create=False)
            else:
                yield email.message_from_bytes(start)


def postings_of(documents: list[bytes]) -> dict[str, list[int]]:
    postings: dict[str, list[int]] = {}
    for number, document in enumerate(documents):
        for word in set(re.findall(r"\w{3,30}", document.decode(errors="replace").lower())):
            postings.setdefault(word, []).append(number)
    ranked = sorted(postings, key=lambda word: (-len(postings[word]), word))
    return {word: postings[word] for word in ranked[min(_STOP_WORDS, len(ranked) // 10) :]}
