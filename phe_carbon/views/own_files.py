"""Writes into a user's folder without ever replacing a file that the kit did not write."""

import hashlib
import os
from pathlib import Path

LEDGER = ".phe-carbon-written"


class OwnFiles:
    """A ledger in `folder` has the digest of each file written, so edits are safe too."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._ledger = folder, folder / LEDGER
        self._digests = set(self._ledger.read_text().split()) if self._ledger.exists() else set()

    def may_write(self, name: str) -> bool:
        path = self.folder / name
        if not os.path.lexists(path):
            return True
        return path.is_file() and _digest(path.read_bytes()) in self._digests

    def check(self, *names: str) -> None:
        if foreign := [name for name in names if not self.may_write(name)]:
            raise ValueError(
                f"{', '.join(foreign)} in {self.folder} would be overwritten, but phe-carbon "
                "did not write it, or it was edited since; move it away, or choose another folder"
            )

    def write(self, name: str, content: str | bytes) -> None:
        content = content.encode() if isinstance(content, str) else content
        path, digest = self.folder / name, _digest(content)
        if path.is_file() and path.read_bytes() == content:
            return
        self.check(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if digest not in self._digests:  # noted first, so that a kill never orphans a file
            with self._ledger.open("a") as ledger:
                print(digest, file=ledger)
            self._digests.add(digest)
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        draft.write_bytes(content)
        draft.replace(path)

    def remove(self, name: str) -> None:
        if self.may_write(name):
            (self.folder / name).unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
