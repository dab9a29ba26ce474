"""Saving and loading. A save either completes or changes nothing."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

from phe.documents import MAGIC, MAX_BYTES, kind_of
from phe.errors import Error, require
from phe.serialize import AnyKey, Template, dumps, loads, read, write_binary

FilePath = str | os.PathLike[str]

# Ours, LightPHE's and PEM.
_PRIVATE_KEY = re.compile(rb"private[-_ ]key", re.IGNORECASE)


def save(item: Any, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a key or anything encrypted: in binary if the path ends in .phe, and else as JSON.

    A file that holds a private key is replaced only with `overwrite`.
    """
    with replacing(path, secret=kind_of(item).secret, overwrite=overwrite) as file:
        if Path(path).suffix.lower() == ".phe":
            write_binary(item, file)
        else:
            file.write(dumps(item).encode())


@contextmanager
def replacing(path: FilePath, *, secret: bool, overwrite: bool) -> Iterator[BinaryIO]:
    """A new file, which takes the path once it is whole."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    draft = target.parent / f".{secrets.token_hex(8)}.tmp" / "draft"
    mode = 0o600 if secret else 0o666
    try:
        if target.exists():
            require(target.is_file(), f"cannot save to {path}: it is not a regular file")
            with target.open("rb") as old:
                require(
                    overwrite or not _PRIVATE_KEY.search(old.read(1 << 18)),
                    f"{path} holds a private key; pass overwrite=True to replace it",
                )
        # Windows ignores a file's mode. The file takes this folder's, and keeps it when it moves.
        draft.parent.mkdir(0o700 if secret else 0o777)
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
            draft.parent.rmdir()
    except OSError as error:
        raise Error(f"cannot save to {path}: {error.strerror}") from error


def load(path: FilePath, key: AnyKey | None = None, *, like: Template | None = None) -> Any:
    """What `save` wrote, whatever the file is now called. `key` and `like` are as for `loads`."""
    with opened(path) as file:
        if file.seekable() and file.peek().startswith(MAGIC):
            return read(file, os.fstat(file.fileno()).st_size, key, like)
        return loads(read_whole(file), key, like=like)


@contextmanager
def opened(path: FilePath) -> Iterator[BufferedReader]:
    try:
        with Path(path).expanduser().open("rb") as file:
            yield file
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from error


def read_whole(file: BufferedReader) -> bytes:
    size_bytes = os.fstat(file.fileno()).st_size
    require(size_bytes <= MAX_BYTES, f"{file.name} is over JSON's limit of {MAX_BYTES:,} bytes")
    return file.read(size_bytes or MAX_BYTES + 1)  # a pipe has no size
