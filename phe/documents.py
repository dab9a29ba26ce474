"""A document is a small header and a run of bytes, spelt as JSON or in binary.

docs/file-format.md has both layouts. What a document means is up to its `Kind`.
"""

import hashlib
import io
import json
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO, NamedTuple

from gmpy2 import mpz

from phe.errors import Error, require
from phe.schemes.base import Fields

VERSIONS = (1, 2, 3)  # a document has the lowest that can hold it
MAX_BYTES = 1 << 30  # of JSON, which is held whole
MAX_FIELD_BITS = 150_000
MAGIC = b"\x89PHE\r\n\x1a\n"  # as in PNG, a transfer in text mode damages it
_PREFIX = struct.Struct(">8sIIQ")  # the magic, the header's length and CRC-32, the data's length
_DIGEST_BYTES = 32
_MAX_HEADER_BYTES = 1 << 24
_MAX_SEPARATORS = 100_000  # JSON costs memory by the item
_HEX = re.compile("[0-9a-f]+")
_BAD_CHECKSUM = "the document is damaged: bad checksum"
WRONG_LENGTH = "the length of the document's data does not fit its header"

Header = dict[str, Any]


class Document(NamedTuple):
    key: Any  # gives the `scheme` and the `fingerprint`
    fields: Header
    chunks: Iterable[bytes] | None = None
    size_bytes: int = 0


class Source:
    """A document's data, to be read in order."""

    def __init__(self, file: BinaryIO, size_bytes: int, digest: Any = None) -> None:
        self._file, self.remaining, self._digest = file, size_bytes, digest
        self.read(0)

    def read(self, size_bytes: int) -> bytes:
        """A binary document's checksum is tested before its last bytes are handed over."""
        require(0 <= size_bytes <= self.remaining, WRONG_LENGTH)
        data = self._file.read(size_bytes)
        require(len(data) == size_bytes, "the document is cut short")
        self.remaining -= size_bytes
        if digest := self._digest:
            digest.update(data)
            if not self.remaining:
                require(self._file.read(_DIGEST_BYTES) == digest.digest(), _BAD_CHECKSUM)
                self._digest = None
        return data


class Kind(NamedTuple):
    name: str
    type: type
    write: Callable[[Any], Document]
    read: Callable[[Header, Source, Any], Any]  # the last is the public key, if it `needs_key`
    needs_key: bool = False
    secret: bool = False


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> None:
    """From now on, every way to save and load takes this kind."""
    KINDS[kind.name] = kind


def kind_of(item: Any) -> Kind:
    by_type = {kind.type: kind for kind in KINDS.values()}
    for base in type(item).__mro__:
        if base in by_type:
            return by_type[base]
    raise Error(f"cannot store a {type(item).__name__}; pass a key, a ciphertext or an array")


def _described(item: Any) -> tuple[Header, Document]:
    kind = kind_of(item)
    document = kind.write(item)
    header = {
        "format": "phe",
        "version": VERSIONS[-1],
        "kind": kind.name,
        "scheme": document.key.scheme,
        "fingerprint": document.key.fingerprint,
    }
    if kind.secret and kind.name != "private-key":
        header["holds"] = "private-key"  # what `save` looks for before it replaces a file
    header |= document.fields
    text = _compact(header)
    require(
        len(text) <= _MAX_HEADER_BYTES and _separators(text) < _MAX_SEPARATORS,
        "there are too many parts for one document; save them in several",
    )
    return header, document


def _compact(header: Header) -> bytes:
    return json.dumps(header, sort_keys=True, separators=(",", ":")).encode()


def _separators(text: str | bytes) -> int:
    marks: Any = ",[{" if isinstance(text, str) else b",[{"
    return sum(map(text.count, marks))


def checksum(document: Header) -> str:
    """Catches accidents. It is no signature: whoever edits a file can recompute it."""
    header = {name: value for name, value in document.items() if name not in ("checksum", "data")}
    digest = hashlib.sha256(_compact(header))
    digest.update(str(document.get("data", "")).encode(errors="replace"))
    return digest.hexdigest()


def to_json(item: Any) -> str:
    header, document = _described(item)
    require(
        2 * document.size_bytes < MAX_BYTES - 2 * _MAX_HEADER_BYTES,
        f"this would pass JSON's limit of {MAX_BYTES:,} bytes; save it to a path that ends in .phe",
    )
    if document.chunks is not None:
        header["data"] = "".join(chunk.hex() for chunk in document.chunks)
    return json.dumps(header | {"checksum": checksum(header)}, indent=1)


def to_binary(item: Any) -> Iterator[bytes]:
    header, document = _described(item)
    text = _compact(header)
    start = _PREFIX.pack(MAGIC, len(text), zlib.crc32(text), document.size_bytes) + text
    digest = hashlib.sha256(start)
    yield start
    for chunk in document.chunks or ():
        digest.update(chunk)
        yield chunk
    yield digest.digest()


def from_json(text: str | bytes) -> tuple[Header, Source]:
    require(len(text) <= MAX_BYTES, f"the input is over JSON's limit of {MAX_BYTES:,} bytes")
    header = _parsed(text)
    require(header.get("checksum") == checksum(header), _BAD_CHECKSUM)
    return header, hex_source({"data": header.pop("data", "")}, "data")


def from_binary(file: BinaryIO, size_bytes: int) -> tuple[Header, Source]:
    """No length is believed until the file is known to be that long."""
    prefix = file.read(_PREFIX.size)
    require(prefix.startswith(MAGIC), "this is not a binary phe document")
    require(len(prefix) == _PREFIX.size, "the document is cut short")
    _, header_bytes, crc, data_bytes = _PREFIX.unpack(prefix)
    expected = _PREFIX.size + header_bytes + data_bytes + _DIGEST_BYTES
    require(
        size_bytes == expected,
        f"the document is cut short or damaged: it has {size_bytes:,} bytes, not {expected:,}",
    )
    require(header_bytes <= _MAX_HEADER_BYTES, "the document's header is too long")
    text = file.read(header_bytes)
    require(zlib.crc32(text) == crc, _BAD_CHECKSUM)
    return _parsed(text), Source(file, data_bytes, hashlib.sha256(prefix + text))


def _parsed(text: str | bytes) -> Header:
    require(_separators(text) <= _MAX_SEPARATORS + 2, "this is not a phe document")
    try:
        header = json.loads(text)
    except ValueError:
        raise Error("this is not a phe document: it is not JSON, or it is cut short") from None
    require(
        isinstance(header, dict) and header.get("format") == "phe",
        "this is not a phe document; for LightPHE's keys use phe.compat",
    )
    version = field(header, "version", int)
    require(version in VERSIONS, f"format {version} is not readable here; upgrade phe-carbon")
    return dict(header)


def field(header: Header, name: str, kind: type) -> Any:
    require(type(header.get(name)) is kind, f"the field {name!r} is missing or of the wrong type")
    return header[name]


def integer(header: Header, name: str, max_bits: int = MAX_FIELD_BITS) -> mpz:
    digits = field(header, name, str)
    require(
        4 * len(digits) <= max_bits + 3 and _HEX.fullmatch(digits),
        f"the field {name!r} is not a hexadecimal number of at most {max_bits:,} bits",
    )
    return mpz(digits, 16)


def hex_source(header: Header, name: str) -> Source:
    digits = field(header, name, str)
    try:
        data = bytes.fromhex(digits)
    except ValueError:
        raise Error(f"the field {name!r} is not hexadecimal") from None
    return Source(io.BytesIO(data), len(data))


def hex_fields(fields: Fields) -> dict[str, str]:
    return {name: f"{value:x}" for name, value in fields.items()}


def read_fields(
    header: Header, half: str, names: tuple[str, ...], optional: tuple[str, ...] = ()
) -> Fields:
    fields = field(header, half, dict)
    require(set(names) <= set(fields) <= {*names, *optional}, f"{half} fields must be {names}")
    return {name: integer(fields, name) for name in fields}
