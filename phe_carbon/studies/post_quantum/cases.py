"""Patterson, Buchanan and Turino (2025): key generation, in their way and in process."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from carbon_model.reading.files import open_text
from carbon_model.reading.sheets import report_left_out
from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import case_maker, fixture

# Their Table 1: equivalent symmetric bits.
ALGORITHMS = {
    "RSA-1024": 80,
    "RSA-1536": 96,
    "RSA-2048": 112,
    "RSA-3072": 128,
    "RSA-4096": 140,
    "secp160r1": 80,
    "secp224r1": 112,
    "P-256": 128,
    "P-384": 192,
    "P-521": 256,
    "ML-KEM-512": 128,
    "ML-KEM-768": 192,
    "ML-KEM-1024": 256,
    "ML-DSA-44": 128,
    "ML-DSA-65": 192,
    "ML-DSA-87": 256,
}
NULL_SECONDS = 0.005
MAX_ITERATIONS, MAX_BATCH_BYTES = 10_000_000, 1 << 20
_EXCHANGE, _SIGN = ("encapsulate", "decapsulate"), ("sign", "verify")
_LINE = re.compile(
    r'"?([a-z][\w-]*(?: +-pkeyopt +\w+:[\w-]+)*) *"? *[,;\t] *("[^"]+"|[^,;\t]+)[,;\t ]*',
    re.I | re.A,
)
_WHOLE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,' ]\d{3})+")


def genpkey_arguments(name: str) -> list[str]:
    if name.startswith("RSA"):
        return ["RSA", "-pkeyopt", f"rsa_keygen_bits:{name[4:]}"]
    return [name] if name.startswith("ML") else ["EC", "-pkeyopt", f"ec_paramgen_curve:{name}"]


def _iterations(text: str) -> float:
    """NaN if it is no number. A spreadsheet may write 10,000, 10000.0 or 1E+04."""
    try:
        return float(re.sub(r"\D", "", text) if _WHOLE_THOUSANDS.fullmatch(text) else text)
    except ValueError:
        return math.nan


def read_batch(path: Path) -> list[tuple[list[str], int]]:
    """Lines of `genpkey arguments,iterations`. Only an algorithm and its -pkeyopt pairs pass."""
    batch = []
    with open_text(path, MAX_BATCH_BYTES) as file:
        for number, text in enumerate(file, start=1):
            line = unicodedata.normalize("NFKC", text).strip()
            if not line.strip(',;\t"') or line.startswith(("#", "sep=")):
                continue
            if re.match(r'"?(totals?|sum)\b(?!-)', line, re.I):
                report_left_out(path, [number], "of totals")
                continue
            found = _LINE.fullmatch(line)
            count = _iterations(found[2].strip('" ')) if found else math.nan
            if not (found and count.is_integer() and 1 <= count <= MAX_ITERATIONS):
                raise ValueError(
                    f"{path}, line {number}: expected 'ALGORITHM [-pkeyopt name:value],iterations' "
                    f"with 1 to {MAX_ITERATIONS:,} iterations, not {line[:60]!r}"
                )
            batch.append((found[1].split(), int(count)))
    if not batch:
        raise ValueError(f"{path} has no lines to run")
    return batch


def cases(full: bool, source: Path | None = None) -> Iterator[Case]:
    label = {"study": "post-quantum", "variant": "process"}
    process = case_maker(
        fixture("post_quantum.algorithms:Genpkey", "servers"), implementation="openssl", **label
    )
    idle = case_maker(fixture("common.idle:Idle"), implementation="none", set_up="rest", **label)
    if source:
        names = {" ".join(genpkey_arguments(name)).lower(): name for name in ALGORITHMS}
        seen: Counter[str] = Counter()
        for arguments, iterations in read_batch(source):
            name = names.get(" ".join(arguments).lower(), " ".join(arguments))
            seen[name] += 1
            once = {
                "scheme": name,
                "variant": f"batch of {iterations}, run {seen[name]}",
                "repetitions": 1,
            }
            if name.upper() == "NULL":
                yield idle("baseline", options={"seconds": NULL_SECONDS}, loops=iterations, **once)
            elif name.upper() == "NULLNOLOOP":
                seconds = NULL_SECONDS * iterations
                yield idle(
                    "baseline", options={"seconds": seconds}, loops=1, patience=1 + seconds, **once
                )
            else:
                security = ALGORITHMS.get(name, 0)
                yield process(
                    "keygen",
                    options={"arguments": arguments},
                    loops=iterations,
                    security=security,
                    **once,
                )
        return

    yield idle("baseline", scheme="NULL", options={"seconds": NULL_SECONDS})
    yield process("start_up", scheme="openssl")
    for name, security in ALGORITHMS.items():
        yield process(
            "keygen", scheme=name, security=security, options={"arguments": genpkey_arguments(name)}
        )
    for name, security in ALGORITHMS.items():
        for kind, library, operations in _in_process(name):
            case = case_maker(
                fixture(f"post_quantum.algorithms:{kind}", extra="post-quantum", name=name),
                study="post-quantum",
                implementation=library,
                scheme=name,
                security=security,
                variant="in-process",
            )
            for operation in operations:
                uses = {} if operation == "keygen" else {"repetitions": 10 if full else 2}
                yield case(operation, **uses)


def _in_process(name: str) -> list[tuple[str, str, tuple[str, ...]]]:
    """Each library's fixture, name and operations."""
    if name.startswith("ML-KEM"):
        return [("MlKem", "pqcrypto", ("keygen", *_EXCHANGE))]
    if name.startswith("ML-DSA"):  # pqcrypto signs far more slowly than the algorithm needs
        return [("MlDsa", "pqcrypto", ("keygen",)), ("MlDsaInOpenSsl", "cryptography", _SIGN)]
    if name == "secp160r1":
        return [("RetiredCurve", "ecpy", ("keygen",))]
    kind = "Rsa" if name.startswith("RSA") else "NistCurve"
    return [(kind, "cryptography", ("keygen", *_EXCHANGE, *_SIGN))]
