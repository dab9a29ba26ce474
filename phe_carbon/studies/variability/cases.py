"""Table 18's cycle of key generation, encryption and decryption, and Table 6's calibration."""

from collections.abc import Iterator
from typing import Any

from phe.math.strength import modulus_security
from phe_carbon.bench.cases import Case
from phe_carbon.studies.common.building import OURS, case_maker, fixture

CONFIGURATIONS: list[dict[str, Any]] = [
    *({"scheme": "rsa", "bits": bits} for bits in (512, 1024, 2048, 4096)),
    {"scheme": "paillier", "bits": 4096},
    *({"scheme": "ec-elgamal", "curve": curve} for curve in ("Ed25519", "secp256k1")),
]
IDLE_SECONDS = 3
_TARGETS = {OURS: "common.ours:Ours", "lightphe": "common.light_phe:LightPhe"}


def _cycle(study: str, implementation: str, arguments: dict[str, Any], **options: Any) -> Case:
    return case_maker(
        fixture(_TARGETS[implementation], extra="lightphe", **arguments),
        study=study,
        implementation=implementation,
        scheme=arguments["scheme"],
        variant=str(arguments.get("curve") or arguments["bits"]),
        security=modulus_security(arguments["bits"]) if "bits" in arguments else 128,
    )("cycle", options=options)


def cases(full: bool) -> Iterator[Case]:
    for arguments in CONFIGURATIONS:
        yield _cycle("variability", OURS, arguments)
        # LightPHE takes many seconds for each larger key.
        if arguments.get("bits", 0) <= (2048 if full else 1024):
            yield _cycle("variability", "lightphe", arguments)


def calibration_cases(implementation: str, window_seconds: float) -> Iterator[Case]:
    idle = case_maker(
        fixture("common.idle:Idle"), study="calibration", implementation="none", scheme="idle"
    )
    rest = {
        "set_up": "rest",
        "options": {"seconds": max(IDLE_SECONDS, window_seconds)},
        "repetitions": 5,
        "loops": 1,
    }
    yield idle("idle_before", **rest)
    for arguments in CONFIGURATIONS[1:]:
        yield _cycle("calibration", implementation, arguments, repeatable=True)
    yield idle("idle_after", **rest)
