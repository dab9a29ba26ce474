"""Saving and loading. A save either completes or changes nothing."""

import os
import re
import secrets
from pathlib import Path
from typing import Any

from phe.encrypted import Encrypted
from phe.errors import Error, require
from phe.keys import PrivateKey, PublicKey
from phe.serialize import MAX_BYTES, dumps, loads

# Ours, LightPHE's and PEM.
_PRIVATE_KEY = re.compile(rb"private[-_ ]key", re.IGNORECASE)


def save(
    item: PublicKey | PrivateKey | Encrypted,
    path: str | os.PathLike[str],
    *,
    overwrite: bool = False,
) -> None:
    """Write a key, ciphertext or array. A file that holds a private key needs `overwrite`."""
    write_text(dumps(item), path, secret=isinstance(item, PrivateKey), overwrite=overwrite)


def write_text(text: str, path: str | os.PathLike[str], *, secret: bool, overwrite: bool) -> None:
    target = Path(os.path.realpath(Path(path).expanduser()))
    draft = target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        if target.exists():
            require(target.is_file(), f"cannot save to {path}: it is not a regular file")
            require(
                overwrite or not _PRIVATE_KEY.search(_head(target, 1 << 17)),
                f"{path} holds a private key; pass overwrite=True to replace it",
            )
        descriptor = os.open(
            draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if secret else 0o666
        )
        try:
            with open(descriptor, "w", encoding="ascii") as file:
                file.write(text)
                file.flush()
                os.fsync(descriptor)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"cannot save to {path}: {error.strerror}") from error


def load(
    path: str | os.PathLike[str],
    key: PublicKey | PrivateKey | None = None,
    *,
    like: Encrypted | None = None,
) -> Any:
    """What `save` wrote. A ciphertext or array needs its key. `like` is as for `loads`."""
    return loads(read_bytes(path), key, like=like)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    source = Path(path).expanduser()
    try:
        size = source.stat().st_size
        require(size <= MAX_BYTES, f"{path} is over the limit of {MAX_BYTES:,} bytes")
        return _head(source, size or MAX_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from error


def _head(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)
