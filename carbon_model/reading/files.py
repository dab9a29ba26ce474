"""Opens a text file, compressed or not, within a limit on its size."""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from pandas.io.common import get_handle

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 4 << 30
_NOT_TEXT = {
    (b"\xff\xfe", b"\xfe\xff"): "is UTF-16 text; save it as CSV in UTF-8",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook (Excel or OpenDocument); save it as CSV",
    (b"\x1f\x8b",): "is compressed with gzip; end its name in .gz",
}
_DAMAGE = (OSError, EOFError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


class _Limited(io.RawIOBase):
    """Counts bytes after unpacking, since a small archive can hold any amount."""

    def __init__(self, source: BinaryIO, max_bytes: int, refusal: ValueError) -> None:
        self._source, self._bytes_left, self._refusal = source, max_bytes, refusal

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._source.read(len(buffer))
        self._bytes_left -= len(chunk)
        if self._bytes_left < 0:
            raise self._refusal
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def open_text(path: FilePath, max_bytes: int = MAX_FILE_BYTES) -> Iterator[TextIO]:
    too_large = ValueError(f"{path} is over the limit of {max_bytes:,} bytes; split it")
    if Path(path).stat().st_size > max_bytes:
        raise too_large
    try:
        # An absolute path, which pandas cannot take for an address to fetch.
        with get_handle(Path(path).absolute(), "rb", compression="infer", is_text=False) as opened:
            stream = io.BufferedReader(_Limited(opened.handle, max_bytes, too_large))
            for marks, problem in _NOT_TEXT.items():
                if stream.peek().startswith(marks):
                    raise ValueError(f"{path} {problem}")
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace")
    except (*_DAMAGE, ImportError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # the system's own, such as a missing permission
        raise ValueError(f"{path} cannot be unpacked: {error}") from None
