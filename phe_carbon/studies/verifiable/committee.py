"""Trustees in processes of their own, who exchange nothing but files in a public folder."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import phe
from phe.protocols.sharing import checked_counts

_secrets: dict[str, Any] = {}  # of the one trustee in this process


class Board:
    """A folder that everyone can read. A kind of document is a subfolder, with a file a name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def post(self, kind: str, name: object, item: Any) -> None:
        (self.folder / kind).mkdir(exist_ok=True)
        (self.folder / kind / f"{name}.phe").write_bytes(phe.dumpb(item))

    def files(self, kind: str) -> Iterator[tuple[str, bytes]]:
        """Names and contents, which are not checked yet."""
        return ((path.stem, path.read_bytes()) for path in sorted(self.folder.glob(f"{kind}/*")))

    def read(self, kind: str, key: phe.PublicKey | None = None) -> list[Any]:
        return [phe.loadb(data, key) for _, data in self.files(kind)]

    @property
    def size_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("*/*"))


def _offer(board: Board, number: int, scheme: str, terms: dict[str, Any]) -> None:
    _secrets["trustee"] = trustee = phe.Trustee(scheme, number=number, **terms)
    board.post("offers", number, trustee.offer)


def _deal(board: Board, number: int) -> None:
    board.post("deals", number, _secrets["trustee"].deal(board.read("offers")))


def _finish(board: Board, number: int) -> str:
    _secrets["share"] = _secrets.pop("trustee").finish(board.read("offers"), board.read("deals"))
    return _secrets["share"].public_key.fingerprint


def _decrypt(board: Board, number: int, min_senders: int) -> float:
    share, start = _secrets["share"], time.process_time()
    (rule,) = board.read("rule", share.public_key)
    part = share.decrypt_tally(rule, board.files("ballots"), min_senders=min_senders)
    board.post("parts", number, part)
    return time.process_time() - start


class Committee:
    """Starts the trustees, who make a key without a dealer. `close` ends them and their `board`."""

    def __init__(self, scheme: str, *, trustees: int, threshold: int, context: str) -> None:
        checked_counts(trustees, threshold)  # before any process starts
        self._folder = tempfile.TemporaryDirectory()
        self.board, everyone = Board(Path(self._folder.name)), range(1, trustees + 1)
        self._processes = {n: ProcessPoolExecutor(1, get_context("spawn")) for n in everyone}
        terms = {"trustees": trustees, "threshold": threshold, "context": context}
        self._ask(everyone, _offer, scheme, terms)
        self._ask(everyone, _deal)
        self.fingerprints = self._ask(everyone, _finish)

    def _ask(self, numbers: Sequence[int], step: Callable[..., Any], *arguments: Any) -> list[Any]:
        asked = [self._processes[n].submit(step, self.board, n, *arguments) for n in numbers]
        return [answer.result() for answer in asked]

    def recount_and_decrypt(self, numbers: Sequence[int], *, min_senders: int) -> float:
        """These trustees each post their part. It returns their CPU seconds together."""
        return sum(self._ask(numbers, _decrypt, min_senders))

    def close(self) -> None:
        for process in self._processes.values():
            process.shutdown()
        self._folder.cleanup()
