"""Keys and encrypted values as documents. docs/file-format.md describes each field."""

import copyreg
import io
import math
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO

from phe import cells as arithmetic
from phe import documents, packing, uses
from phe.array import EncryptedArray
from phe.bundle import EncryptedBundle
from phe.ciphertext import Ciphertext
from phe.documents import Document, Header, Kind, Source, field, hex_fields, integer, read_fields
from phe.encrypted import Encrypted, wrap
from phe.errors import Error, KeyMismatchError, require
from phe.export import exported
from phe.header import MAX_SCALE_BITS, Encoding
from phe.keys import PrivateKey, PublicKey, checked_keys
from phe.math.columns import Cells, gathered
from phe.observing import observed
from phe.origin import FOREIGN, NOTE_BOUND, Origin, SealedLabels
from phe.packed import PackedArray
from phe.plain import MAX_AXES, MAX_VALUES, Shape
from phe.schemes import SCHEMES
from phe.schemes.base import Operation

AnyKey = PublicKey | PrivateKey
Template = Encrypted | EncryptedBundle

_CHUNK_BYTES = 1 << 23
_MAX_EMPTY_LENGTH = 10_000  # of an array without data, whose sums would still cost by the length
_ENCODING_FIELDS = (  # that each format adds
    ("scale", "bound", "fractional", "modular", "level", "slot_bits"),
    ("denominator_bits", "denominators_vary"),
    ("runs", "fold"),
)


@observed(uses.saving)
def dumps(item: Any) -> str:
    """The JSON text of a key or of anything encrypted. A private key's is the secret itself."""
    return documents.to_json(item)


def dumpb(item: Any) -> bytes:
    """As `dumps`, in the binary format, which takes half the space."""
    file = io.BytesIO()
    write_binary(item, file)
    return file.getvalue()


@observed(uses.saving)
def write_binary(item: Any, file: BinaryIO) -> int:
    return sum(map(file.write, documents.to_binary(item)))


def loads(text: str | bytes, key: AnyKey | None = None, *, like: Template | None = None) -> Any:
    """What `dumps` or `dumpb` wrote, fully checked. Anything encrypted needs its key.

    `like` is a template, such as an encryption of zeros: any other shape or declaration is refused.
    """
    if isinstance(text, bytearray | memoryview):
        text = bytes(text)
    require(isinstance(text, str | bytes), "pass a document's text or bytes; phe.load takes a path")
    binary = isinstance(text, bytes) and text.startswith(documents.MAGIC[:4])
    return read(io.BytesIO(text) if binary else text, len(text), key, like)  # type: ignore[arg-type]


def loadb(data: bytes, key: AnyKey | None = None, *, like: Template | None = None) -> Any:
    """What `dumpb` wrote. The arguments and the checks are those of `loads`."""
    return loads(data, key, like=like)


@observed(uses.loading)
def read(
    source: str | bytes | BinaryIO, size_bytes: int, key: AnyKey | None, like: Template | None
) -> Any:
    """From JSON text, or from a file in the binary format."""
    require(key is None or isinstance(key, AnyKey), "the second argument is a key")
    require(like is None or isinstance(like, Template), "like= takes something encrypted")
    try:
        if isinstance(source, str | bytes):
            header, data = documents.from_json(source)
        else:
            header, data = documents.from_binary(source, size_bytes)
        kind = _kind(header)
        public = _owner(header, kind, key) if kind.needs_key else None
        item = _read_item(header, data, public, like)
    except RecursionError:
        raise Error("this is not a phe document: it is nested too deeply") from None
    require(not data.remaining, documents.WRONG_LENGTH)
    return item


def _kind(header: Header) -> Kind:
    require(field(header, "kind", str) in documents.KINDS, "the document is of an unknown kind")
    return documents.KINDS[header["kind"]]


def _owner(header: Header, kind: Kind, key: AnyKey | None) -> PublicKey:
    if key is None:
        raise Error(f"this is an encrypted {kind.name}; pass its public key as the second argument")
    if (header.get("scheme"), header.get("fingerprint")) != (key.scheme, key.fingerprint):
        raise KeyMismatchError(f"wrong key: this was not encrypted under key {key.fingerprint[:8]}")
    return key if isinstance(key, PublicKey) else key.public_key


def _read_item(header: Header, data: Source, key: Any, like: Template | None) -> Any:
    kind = _kind(header)
    if like is None:
        return kind.read(header, data, key)
    found, expected = "key" if kind.name.endswith("-key") else kind.name, documents.kind_of(like)
    require(
        kind.read is expected.read,
        f"the document is a {found}, and like= asks for an encrypted {expected.name}",
    )
    return kind.read(header, data, key, like)  # type: ignore[call-arg]


def _write_key(key: AnyKey) -> Document:
    public = key if isinstance(key, PublicKey) else key.public_key
    fields = {"version": 1, "public": hex_fields(public.fields)}
    return Document(key, fields if key is public else fields | {"private": hex_fields(key.fields)})


def _read_key(header: Header, data: Source, _: None) -> AnyKey:
    name = field(header, "scheme", str)
    require(name in SCHEMES, "the key is of an unknown scheme")
    scheme, secret = SCHEMES[name], header["kind"] == "private-key"
    key = checked_keys(
        name,
        read_fields(header, "public", scheme.public_names, scheme.optional_names),
        read_fields(header, "private", scheme.private_names) if secret else None,
    )
    require(key.fingerprint == header.get("fingerprint"), "the key does not match its fingerprint")
    return key


def write_encrypted(item: Encrypted) -> Document:
    """Its fields are all that `read_encrypted` needs, so another document can hold them."""
    item = exported(item)
    encoding, origin, scheme = item.encoding, item.origin, item.scheme
    notes = {"mismatch": origin.mismatch, "divisor": origin.divisor}
    notes |= {
        f"labels_{at}": axis.cell for at, axis in enumerate(origin.labels) if axis is not None
    }
    first_level = item.public_key.mathematics
    sealed = {
        name: arithmetic.to_bytes([cell], first_level).hex() for name, cell in notes.items() if cell
    }
    version = 1
    if sealed or encoding.denominator_bits or (encoding.scale > 1 and not encoding.fractional):
        version = 2
    if len(item.shape) > 2 or encoding.runs or encoding.fold:
        version = 3
    declared = {name: getattr(encoding, name) for name in chain(*_ENCODING_FIELDS[:version])}
    fields = {
        "version": version,
        "kind": "array" if item.shape else "ciphertext",
        "encoding": declared | hex_fields({"scale": encoding.scale, "bound": encoding.bound}),
        "shape": list(item.shape),
    } | ({"sealed": sealed} if version > 1 else {})
    cell_bytes = scheme.parts(encoding.bound) * scheme.group.element_bytes
    chunks = (
        arithmetic.to_bytes(item.cells[start:stop], scheme)
        for start, stop in _chunks(len(item.cells), cell_bytes)
    )
    return Document(item.public_key, fields, chunks, len(item.cells) * cell_bytes)


def _chunks(count: int, cell_bytes: int) -> Iterator[tuple[int, int]]:
    step = max(1, _CHUNK_BYTES // cell_bytes)
    return ((start, min(count, start + step)) for start in range(0, count, step))


def read_encrypted(
    header: Header, data: Source, key: PublicKey, like: Encrypted | None = None
) -> Any:
    require(field(header, "version", int) in documents.VERSIONS, "a part's format is unknown")
    encoding, shape = _read_encoding(header, key), _read_shape(header)
    count = packing.checked_count(key.mathematics, encoding, shape)
    if like is not None:
        _require_like(like, key, encoding, shape)
    cells = _read_cells(data, key, count, encoding.bound, encoding.level)
    origin = _read_origin(header, key, shape) if header["version"] > 1 else FOREIGN
    if like is not None and like.origin.labels:
        origin = origin.joined(Origin(labels=like.origin.labels), key.mathematics)
    return wrap(key, encoding, shape, cells, origin, fresh=True)


def _read_encoding(header: Header, key: PublicKey) -> Encoding:
    scheme, declared = key.mathematics, field(header, "encoding", dict)
    encoding = Encoding(
        scale=int(integer(declared, "scale", MAX_SCALE_BITS)),
        bound=int(integer(declared, "bound")),
        fractional=field(declared, "fractional", bool),
        modular=field(declared, "modular", bool),
        level=field(declared, "level", int),
        slot_bits=field(declared, "slot_bits", int),
    )
    if header["version"] > 1:
        encoding = encoding._replace(
            denominator_bits=field(declared, "denominator_bits", int),
            denominators_vary=field(declared, "denominators_vary", bool),
            sealed_divisor="divisor" in field(header, "sealed", dict),
        )
    if header["version"] > 2:
        runs = tuple(field(declared, "runs", list))
        encoding = encoding._replace(runs=runs, fold=field(declared, "fold", int))
    divided = encoding.denominator_bits or encoding.sealed_divisor
    may_divide = scheme.divides and not encoding.slot_bits
    require(
        encoding.scale >= 1
        and 1 <= encoding.level <= scheme.levels
        and encoding.slot_bits >= 0
        and 0 <= encoding.denominator_bits <= may_divide * scheme.capacity.bit_length()
        and not (divided and not (encoding.fractional and scheme.operation is Operation.ADDITION))
        and not (encoding.modular and (encoding.slot_bits or not scheme.plaintext_modulus))
        and not (encoding.scale > 1 and (encoding.modular or scheme.operation is Operation.XOR))
        and not (encoding.fractional and scheme.operation is Operation.XOR),
        f"the header is impossible for {scheme.title}",
    )
    if encoding.slot_bits:
        packing.slots_per_cell(scheme, encoding.slot_bits)
    return encoding.checked(scheme)


def _read_shape(header: Header) -> Shape:
    shape = tuple(field(header, "shape", list))
    require(
        bool(shape) == (header.get("kind") == "array")
        and len(shape) <= MAX_AXES
        and all(type(length) is int and 0 <= length <= MAX_VALUES for length in shape)
        and math.prod(filter(None, shape)) <= MAX_VALUES,
        f"the shape is invalid, or over the limit of {MAX_VALUES:,} values",
    )
    require(
        all(shape) or math.prod(filter(None, shape)) <= _MAX_EMPTY_LENGTH,
        f"an empty array's other lengths multiply to more than {_MAX_EMPTY_LENGTH:,}",
    )
    return shape


def _require_like(like: Encrypted, key: PublicKey, encoding: Encoding, shape: Shape) -> None:
    if like.public_key != key:
        raise KeyMismatchError("the template in like= is under another key")
    require(shape == like.shape, f"the document has the shape {shape}, and like= has {like.shape}")
    pairs = zip(Encoding._fields, encoding, exported(like).encoding, strict=True)
    if differing := [name for name, found, expected in pairs if found != expected]:
        raise Error(
            f"the document's header differs from that of like= in: {', '.join(differing)}; the "
            "sender must encrypt with the same bound=, decimals= and packing, and compute nothing"
        )


def _read_origin(header: Header, key: PublicKey, shape: Shape) -> Origin:
    sealed, axes = header["sealed"], [f"labels_{at}" for at in range(len(shape))]
    require(
        set(sealed) <= {"mismatch", "divisor", *axes}, "the field 'sealed' has an unknown entry"
    )
    notes = {}
    for name in sealed:
        data = documents.hex_source(sealed, name)
        notes[name] = _read_cells(data, key, 1, NOTE_BOUND, 1)[0]
        require(not data.remaining, documents.WRONG_LENGTH)
    labels = tuple(
        SealedLabels(notes[name], length) if name in notes else None
        for name, length in zip(axes, shape, strict=True)
    )
    return Origin(True, (), notes.get("mismatch"), notes.get("divisor")).labelled(labels, shape)


def _read_cells(data: Source, key: PublicKey, count: int, bound: int, level: int) -> Cells:
    scheme = key.mathematics.at_level(level)
    parts = scheme.parts(bound)
    cell_bytes = parts * scheme.group.element_bytes
    require(count * cell_bytes <= data.remaining, documents.WRONG_LENGTH)
    chunks = (
        arithmetic.from_bytes(key, level, parts, data.read((stop - start) * cell_bytes))
        for start, stop in _chunks(count, cell_bytes)
    )
    return gathered(chunks, count)


def _write_bundle(bundle: EncryptedBundle) -> Document:
    parts = [documents.kind_of(part).write(part) for part in bundle.values()]
    fields = {"kind": "bundle", "names": bundle.names, "parts": [part.fields for part in parts]}
    chunks = chain.from_iterable(part.chunks or () for part in parts)
    return Document(bundle.public_key, fields, chunks, sum(part.size_bytes for part in parts))


def _read_bundle(
    header: Header, data: Source, key: PublicKey, like: EncryptedBundle | None = None
) -> EncryptedBundle:
    parts = field(header, "parts", list)
    names = None if header.get("names") is None else field(header, "names", list)
    require(
        all(type(p) is dict and p.get("kind") in ("ciphertext", "array", "bundle") for p in parts),
        "a bundle holds only ciphertexts, arrays and bundles",
    )
    EncryptedBundle.check_names(names, len(parts))
    templates = [None] * len(parts) if like is None else like.in_order(names, len(parts))
    pairs = zip(parts, templates, strict=True)
    return EncryptedBundle([_read_item(part, data, key, each) for part, each in pairs], names)


def pickled(item: Any) -> tuple[Any, ...]:
    """A pickle leaves the process too, so it shows no more than a file."""
    return loadb, (dumpb(item), item.public_key)


for _each in (
    Kind("public-key", PublicKey, _write_key, _read_key),
    Kind("private-key", PrivateKey, _write_key, _read_key, secret=True),
    Kind("ciphertext", Ciphertext, write_encrypted, read_encrypted, needs_key=True),
    Kind("array", EncryptedArray, write_encrypted, read_encrypted, needs_key=True),
    Kind("bundle", EncryptedBundle, _write_bundle, _read_bundle, needs_key=True),
):
    documents.register(_each)
for _type in (Ciphertext, EncryptedArray, PackedArray, EncryptedBundle):
    copyreg.pickle(_type, pickled)
