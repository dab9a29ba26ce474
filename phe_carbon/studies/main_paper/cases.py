"""Tables 10-13 of the main paper: every scheme and level, in `phe` and in LightPHE 0.0.21."""

from collections.abc import Iterator

import phe
from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import (
    OURS,
    PAPER_SCHEMES,
    case_maker,
    fixture,
    key_arguments,
)

OPERATIONS = ("keygen", "encrypt", "operation", "decrypt")
OUR_OPERATIONS = (*OPERATIONS, "tables", "first_encrypt", "first_decrypt")
# The key whose precomputing was timed then serves the other cases.
_OUR_ORDER = dict.fromkeys(("keygen", "tables", *OUR_OPERATIONS))


def _is_long_scan(scheme: str, security: int) -> bool:
    """LightPHE decrypts these by a scan that outlasts the quick profile's timeout."""
    return scheme == "ec-elgamal" or (scheme == "exponential-elgamal" and security > 80)


def cases(full: bool) -> Iterator[Case]:
    for security in (128, 80, 112, 192) if full else (128, 80, 112):
        schemes = [s for s in phe.SCHEMES if full or security == 128 or s in PAPER_SCHEMES]
        keys = [(key_arguments(scheme, security), "") for scheme in schemes]
        if security == 128:
            keys.append(({"scheme": "ec-elgamal", "curve": "Ed25519"}, "Ed25519"))
        for arguments, variant in keys:
            label = {
                "study": "phe",
                "scheme": arguments["scheme"],
                "security": security,
                "variant": variant,
            }
            ours = case_maker(
                fixture("common.ours:Ours", **arguments), implementation=OURS, **label
            )
            for operation in _OUR_ORDER:
                slow = operation == "tables" or arguments["scheme"] == "boneh-goh-nissim"
                yield ours(operation, repetitions=2 if slow and not full else None)
            if arguments["scheme"] in PAPER_SCHEMES and not variant:
                theirs = fixture("common.light_phe:LightPhe", extra="lightphe", **arguments)
                case = case_maker(theirs, implementation="lightphe", **label)
                yield from map(case, OPERATIONS[:-1])
                hopeless = not full and _is_long_scan(arguments["scheme"], security)
                yield case("decrypt", patience=0.2 if hopeless else 1)
