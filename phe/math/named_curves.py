"""Curves by name: our own constants, then ecpy's, then lightecc's where it is installed."""

import operator
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

from phe.errors import Error
from phe.math.curve_constants import CURVES
from phe.math.curves import Curve
from phe.spelling import simplify, suggest

CURVE_FOR_SECURITY = {80: "MNT3-1", 112: "P-224", 128: "secp256k1", 192: "P-384", 256: "P-521"}

_ALIASES = {
    **{f"{prefix}p{n}": f"secp{n}r1" for n in (192, 224, 256, 384, 521) for prefix in ("", "nist")},
    **{f"sect{m}k1": f"k{m}" for m in (163, 233, 283, 409, 571)},
    "prime256v1": "secp256r1",
}


def find_curve(curve: str | Curve) -> Curve:
    if isinstance(curve, Curve):
        return _reduced(curve)
    if not isinstance(curve, str):
        raise Error("curve must be a name or a phe.Curve")
    name = _ALIASES.get(simplify(curve), simplify(curve))
    known = CURVES | _ecpy_curves()
    if name not in known:
        known |= dict(_lightecc_curves())
    if name in known:
        return _reduced(known[name])
    if name in ("curve25519", "curve448"):
        raise Error(f"{curve} is a Montgomery curve; use its Edwards twin, Ed{name[5:]}")
    raise Error(f"unknown curve {curve[:100]!r}{suggest(name, [*known, *_ALIASES])}")


def standard_name(curve: Curve) -> str | None:
    """ecpy's name for a curve with this equation."""
    named = _ecpy_curves().items()
    return next((name for name, known in named if _reduced(known)[:4] == curve[:4]), None)


def _reduced(curve: Curve) -> Curve:
    """The curve in plain integers, with coefficients such as -3 brought into the field."""
    try:
        numbers = (*curve[1:4], *curve.generator, curve.order)
        modulus, a, b, x, y, order = map(operator.index, numbers)
    except (TypeError, ValueError):
        raise Error("a curve's parameters must be integers, and its generator a pair") from None
    if curve.form != "binary" and modulus > 0:
        a, b = a % modulus, b % modulus
    return Curve(str(curve.form), modulus, a, b, (x, y), order)


@cache
def _ecpy_curves() -> dict[str, Curve]:
    from ecpy.curve_defs import curves

    forms = {"weierstrass": ("weierstrass", "b"), "twistededward": ("edwards", "d")}
    found = {}
    for entry in curves:
        if entry["type"] in forms:
            form, b = forms[entry["type"]]
            found[simplify(entry["name"])] = Curve(
                form, entry["field"], entry["a"], entry[b], entry["generator"], entry["order"]
            )
    return found


def _lightecc_curves() -> Iterator[tuple[str, Curve]]:
    if not find_spec("lightecc"):
        return
    from lightecc.curves import inventory

    for form in ("weierstrass", "edwards", "koblitz"):
        for name in inventory.list_curves(form):
            if name.startswith("custom"):  # templates without parameters
                continue
            entry = inventory.build_curve(form, name)
            if form == "koblitz":
                polynomial = sum(1 << term for term in entry.coefficients)
                curve = Curve("binary", polynomial, entry.a, entry.b, entry.G, entry.n)
            else:
                b = entry.d if form == "edwards" else entry.b
                curve = Curve(form, entry.p, entry.a, b, entry.G, entry.n)
            yield simplify(name), curve
