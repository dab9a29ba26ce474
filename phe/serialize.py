"""Keys, ciphertexts and arrays as versioned JSON text. docs/file-format.md has the layout."""

import copyreg
import hashlib
import json
import math
import re
from typing import Any

from gmpy2 import mpz

from phe import cells as arithmetic
from phe import uses
from phe.array import EncryptedArray, PackedArray
from phe.ciphertext import Ciphertext
from phe.encrypted import Encrypted, wrap
from phe.errors import Error, KeyMismatchError, require
from phe.export import exported
from phe.header import MAX_SCALE_BITS, Encoding
from phe.keys import PrivateKey, PublicKey, checked_keys
from phe.math.columns import Cells
from phe.observing import observed
from phe.origin import FOREIGN, NOTE_BOUND, Origin, SealedLabels
from phe.packing import slots_per_cell
from phe.plain import MAX_VALUES, Shape
from phe.schemes import SCHEMES
from phe.schemes.base import Fields, Operation, Scheme
from phe.tasks import Key

VERSIONS = (1, 2)  # a document has the lowest that can hold it
MAX_BYTES = 1 << 30
_MAX_SEPARATORS = 200  # a real document has under 50, and JSON costs memory by the item
_MAX_KEY_FIELD_BITS = 150_000
_MAX_EMPTY_LENGTH = 10_000  # of an array without data, whose sums would still cost by the length
_HEADER_FIELDS = ("scale", "bound", "fractional", "modular", "level", "slot_bits")
_FORMAT_2_HEADER_FIELDS = ("denominator_bits", "denominators_vary")
_HEX = re.compile("[0-9a-f]+")


@observed(uses.saving)
def dumps(item: PublicKey | PrivateKey | Encrypted) -> str:
    """The text of a key, ciphertext or array. A private key's text is the secret itself."""
    key: Key
    body: dict[str, Any]
    if isinstance(item, PublicKey):
        key, body = item, {"kind": "public-key", "public": _hex_fields(item.fields)}
    elif isinstance(item, PrivateKey):
        key = item.public_key
        body = {
            "kind": "private-key",
            "public": _hex_fields(item.public_key.fields),
            "private": _hex_fields(item.fields),
        }
    elif isinstance(item, Encrypted):
        key, body = item.public_key, _encrypted_body(item)
    else:
        raise Error(f"cannot store a {type(item).__name__}; pass a key, a ciphertext or an array")
    document = {
        "format": "phe",
        "version": 1,
        "kind": body["kind"],
        "scheme": key.scheme,
        "fingerprint": key.fingerprint,
    } | body
    return json.dumps(document | {"checksum": checksum(document)}, indent=1)


def checksum(document: dict[str, Any]) -> str:
    """Catches accidents. It is no signature: whoever edits a file can recompute it."""
    header = {name: value for name, value in document.items() if name not in ("checksum", "data")}
    digest = hashlib.sha256(json.dumps(header, sort_keys=True, separators=(",", ":")).encode())
    digest.update(str(document.get("data", "")).encode(errors="replace"))
    return digest.hexdigest()


def _hex_fields(fields: Fields) -> dict[str, str]:
    return {name: f"{value:x}" for name, value in fields.items()}


def _hex_cells(cells: Cells, scheme: Scheme) -> str:
    return arithmetic.to_bytes(cells, scheme).hex()


def _encrypted_body(item: Encrypted) -> dict[str, Any]:
    group = item.scheme.group
    digits = 2 * len(item.cells) * item.scheme.parts(item.encoding.bound) * group.element_bytes
    require(
        digits < MAX_BYTES - (1 << 20),
        f"the array would pass the file limit of {MAX_BYTES:,} bytes; pack it or store slices",
    )
    item = exported(item)
    encoding, origin = item.encoding, item.origin
    header = {name: getattr(encoding, name) for name in _HEADER_FIELDS}
    header |= {"scale": f"{encoding.scale:x}", "bound": f"{encoding.bound:x}"}
    body: dict[str, Any] = {
        "kind": "array" if item.shape else "ciphertext",
        "encoding": header,
        "shape": list(item.shape),
        "data": _hex_cells(item.cells, item.scheme),
    }
    notes = {"mismatch": origin.mismatch, "divisor": origin.divisor}
    notes |= {
        f"labels_{at}": axis.cell for at, axis in enumerate(origin.labels) if axis is not None
    }
    first_level = item.public_key.mathematics
    sealed = {name: _hex_cells([cell], first_level) for name, cell in notes.items() if cell}
    if sealed or encoding.denominator_bits or (encoding.scale > 1 and not encoding.fractional):
        header |= {name: getattr(encoding, name) for name in _FORMAT_2_HEADER_FIELDS}
        body |= {"version": 2, "sealed": sealed}
    return body


@observed(uses.loading)
def loads(
    text: str | bytes, key: PublicKey | PrivateKey | None = None, *, like: Encrypted | None = None
) -> Any:
    """What `dumps` wrote, fully checked. A ciphertext or array needs its key.

    `like` is a template, such as an encryption of zeros: any other shape or declaration is refused.
    """
    require(key is None or isinstance(key, PublicKey | PrivateKey), "the second argument is a key")
    require(like is None or isinstance(like, Encrypted), "like= takes a ciphertext or an array")
    document = _parse(text)
    kind = _field(document, "kind", str)
    if kind in ("ciphertext", "array"):
        if key is None:
            raise Error(f"this is an encrypted {kind}; pass its public key as the second argument")
        return _read_encrypted(
            document, key if isinstance(key, PublicKey) else key.public_key, like
        )
    require(kind in ("public-key", "private-key"), "the document is of an unknown kind")
    require(like is None, "the document is a key, and like= asks for encrypted values")
    return _read_key(document)


def _parse(text: str | bytes) -> dict[str, Any]:
    require(isinstance(text, str | bytes), "loads takes text; use phe.load for a path")
    require(len(text) <= MAX_BYTES, f"the input is over the limit of {MAX_BYTES:,} bytes")
    marks: Any = ",[{" if isinstance(text, str) else b",[{"
    require(sum(map(text.count, marks)) <= _MAX_SEPARATORS, "this is not a phe document")
    try:
        document = json.loads(text)
    except ValueError:
        raise Error("this is not a phe document: it is not JSON, or it is cut short") from None
    require(
        isinstance(document, dict) and document.get("format") == "phe",
        "this is not a phe document; for LightPHE's keys use phe.compat",
    )
    version = _field(document, "version", int)
    require(version in VERSIONS, f"format {version} is not readable here; upgrade phe-carbon")
    require(document.get("checksum") == checksum(document), "the document is damaged: bad checksum")
    return dict(document)


def _field(document: dict[str, Any], name: str, kind: type) -> Any:
    require(type(document.get(name)) is kind, f"the field {name!r} is missing or of the wrong type")
    return document[name]


def _integer(document: dict[str, Any], name: str, max_bits: int) -> mpz:
    digits = _field(document, name, str)
    require(
        4 * len(digits) <= max_bits + 3 and _HEX.fullmatch(digits),
        f"the field {name!r} is not a hexadecimal number of at most {max_bits:,} bits",
    )
    return mpz(digits, 16)


def _read_fields(
    document: dict[str, Any], half: str, names: tuple[str, ...], optional: tuple[str, ...] = ()
) -> Fields:
    fields = _field(document, half, dict)
    require(set(names) <= set(fields) <= {*names, *optional}, f"{half} fields must be {names}")
    return {name: _integer(fields, name, _MAX_KEY_FIELD_BITS) for name in fields}


def _read_key(document: dict[str, Any]) -> PublicKey | PrivateKey:
    name = _field(document, "scheme", str)
    require(name in SCHEMES, "the key is of an unknown scheme")
    scheme, secret = SCHEMES[name], document["kind"] == "private-key"
    key = checked_keys(
        name,
        _read_fields(document, "public", scheme.public_names, scheme.optional_names),
        _read_fields(document, "private", scheme.private_names) if secret else None,
    )
    require(
        key.fingerprint == document.get("fingerprint"), "the key does not match its fingerprint"
    )
    return key


def _read_encoding(document: dict[str, Any], key: PublicKey) -> Encoding:
    scheme, header = key.mathematics, _field(document, "encoding", dict)
    encoding = Encoding(
        scale=int(_integer(header, "scale", MAX_SCALE_BITS)),
        bound=int(_integer(header, "bound", _MAX_KEY_FIELD_BITS)),
        fractional=_field(header, "fractional", bool),
        modular=_field(header, "modular", bool),
        level=_field(header, "level", int),
        slot_bits=_field(header, "slot_bits", int),
    )
    if document["version"] > 1:
        encoding = encoding._replace(
            denominator_bits=_field(header, "denominator_bits", int),
            denominators_vary=_field(header, "denominators_vary", bool),
            sealed_divisor="divisor" in _field(document, "sealed", dict),
        )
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
        slots_per_cell(scheme, encoding.slot_bits)
    return encoding.checked(scheme)


def _read_shape(document: dict[str, Any]) -> Shape:
    shape = tuple(_field(document, "shape", list))
    require(
        len(shape) in ((1, 2) if document["kind"] == "array" else (0,))
        and all(type(length) is int and length >= 0 for length in shape)
        and math.prod(max(1, length) for length in shape) <= MAX_VALUES,
        f"the shape is invalid, or over the limit of {MAX_VALUES:,} values",
    )
    require(
        all(shape) or max(shape) <= _MAX_EMPTY_LENGTH,
        f"an empty array's other length is over the limit of {_MAX_EMPTY_LENGTH:,}",
    )
    return shape


def _read_encrypted(document: dict[str, Any], key: PublicKey, like: Encrypted | None) -> Any:
    if (document.get("scheme"), document.get("fingerprint")) != (key.scheme, key.fingerprint):
        raise KeyMismatchError(f"wrong key: this was not encrypted under key {key.fingerprint[:8]}")
    encoding, shape = _read_encoding(document, key), _read_shape(document)
    if like is not None:
        _require_like(like, key, encoding, shape)
    count = math.prod(shape)
    if encoding.slot_bits:
        count = -(-count // slots_per_cell(key.mathematics, encoding.slot_bits))
    cells = _cells(document, "data", key, count, encoding.bound, encoding.level)
    origin = _read_origin(document, key, shape) if document["version"] > 1 else FOREIGN
    if like is not None and like.origin.labels:
        origin = origin.joined(Origin(labels=like.origin.labels), key.mathematics)
    return wrap(key, encoding, shape, cells, origin, fresh=True)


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


def _read_origin(document: dict[str, Any], key: PublicKey, shape: Shape) -> Origin:
    sealed, axes = document["sealed"], [f"labels_{at}" for at in range(len(shape))]
    require(
        set(sealed) <= {"mismatch", "divisor", *axes}, "the field 'sealed' has an unknown entry"
    )
    notes = {name: _cells(sealed, name, key, 1, NOTE_BOUND, 1)[0] for name in sealed}
    labels = tuple(
        SealedLabels(notes[name], length) if name in notes else None
        for name, length in zip(axes, shape, strict=True)
    )
    return Origin(True, (), notes.get("mismatch"), notes.get("divisor")).labelled(labels, shape)


def _cells(
    holder: dict[str, Any], name: str, key: PublicKey, count: int, bound: int, level: int
) -> Cells:
    scheme, digits = key.mathematics.at_level(level), _field(holder, name, str)
    cell_bytes = scheme.parts(bound) * scheme.group.element_bytes
    try:
        data = bytes.fromhex(digits)
    except ValueError:
        raise Error(f"the field {name!r} is not hexadecimal") from None
    require(len(data) == count * cell_bytes, f"the length of {name!r} does not fit its shape")
    return arithmetic.from_bytes(key, level, scheme.parts(bound), data)


def pickled(item: Encrypted) -> tuple[Any, ...]:
    """A pickle leaves the process too, so it shows no more than a file."""
    return loads, (dumps(item), item.public_key)


for _kind in (Ciphertext, EncryptedArray, PackedArray):
    copyreg.pickle(_kind, pickled)
