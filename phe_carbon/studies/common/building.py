"""Shorthand that the studies share."""

from collections.abc import Callable
from typing import Any

from phe.math.named_curves import CURVE_FOR_SECURITY
from phe.math.strength import MODULUS_BITS
from phe_carbon.bench.cases import Case, Fixture

OURS = "phe-carbon"
PAPER_SCHEMES = (
    "rsa",
    "elgamal",
    "paillier",
    "damgard-jurik",
    "okamoto-uchiyama",
    "goldwasser-micali",
    "exponential-elgamal",
    "ec-elgamal",
)


def fixture(
    target: str, environment: str | None = None, extra: str | None = None, **arguments: Any
) -> Fixture:
    return Fixture(f"phe_carbon.studies.{target}", arguments, environment, extra)


def key_arguments(scheme: str, security: int) -> dict[str, Any]:
    if scheme == "ec-elgamal":
        return {"scheme": scheme, "curve": CURVE_FOR_SECURITY[security]}
    return {"scheme": scheme, "bits": MODULUS_BITS[security]}


def case_maker(shared: Fixture, **label: Any) -> Callable[..., Case]:
    """Makes the cases of one fixture. A `size` also goes to the set-up, which is `operation`'s."""

    def make(operation: str, size: int | None = None, **changes: Any) -> Case:
        options = changes.pop("options", {}) | ({} if size is None else {"size": size})
        fields: dict[str, Any] = {"set_up": operation, "size": size or 1} | label | changes
        return Case(operation=operation, fixture=shared, options=options, **fields)

    return make
