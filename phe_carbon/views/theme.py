"""One colour-blind-safe theme, and one colour and name for each scheme."""

import html
from collections.abc import Iterable
from itertools import count
from typing import Any

import plotly.graph_objects as go

INK, MUTED, RULE = "#222222", "#6b6b6b", "#e4e4e4"
# Okabe and Ito's palette, for series that are not schemes.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "star", "cross")
SCALE = "Cividis"

# Paul Tol's muted palette, extended. Schemes are also named on an axis or in a legend.
SCHEMES = {
    "rsa": ("RSA", "#CC6677"),
    "elgamal": ("ElGamal", "#882255"),
    "exponential-elgamal": ("Exponential ElGamal", "#AA4499"),
    "ec-elgamal": ("EC ElGamal", "#117733"),
    "paillier": ("Paillier", "#332288"),
    "paillier-packed": ("Paillier, packed", "#0077BB"),
    "damgard-jurik": ("Damgård–Jurik", "#88CCEE"),
    "okamoto-uchiyama": ("Okamoto–Uchiyama", "#44AA99"),
    "goldwasser-micali": ("Goldwasser–Micali", "#999933"),
    "benaloh": ("Benaloh", "#DDCC77"),
    "naccache-stern": ("Naccache–Stern", "#997700"),
    "boneh-goh-nissim": ("Boneh–Goh–Nissim", "#555555"),
    "bfv": ("BFV", "#EE7733"),
    "ckks": ("CKKS", "#CC3311"),
    "plaintext": ("Plaintext", "#999999"),
}
# Series that recur keep one shape and colour in every figure.
_RECURRING = ("published", "lightphe", "phe-carbon")
_OPERATIONS = {"keygen": "key generation", "operation": "homomorphic operation"}


def display_name(label: Any) -> str:
    """'ec-elgamal Ed25519' is 'EC ElGamal Ed25519'. Other text is left alone."""
    first, space, rest = str(label).partition(" ")
    if first in SCHEMES:
        return SCHEMES[first][0] + space + rest
    if (unpacked := first.removesuffix("-packed")) in SCHEMES:
        return f"{SCHEMES[unpacked][0]}, packed{space}{rest}"
    return _OPERATIONS.get(str(label), str(label))


def chart_text(label: Any) -> str:
    """plotly reads tags in labels, so a user's text is escaped."""
    return html.escape(display_name(label), quote=False)


def series_styles(names: Iterable[Any]) -> dict[Any, tuple[str, str]]:
    """Each series' marker and colour."""
    names, places = list(names), {}
    for place, word in enumerate(_RECURRING):
        if own := [name for name in names if word in str(name).lower() and name not in places]:
            places[own[0]] = place
    free = (place for place in count() if place not in places.values())
    places |= {name: next(free) % len(SYMBOLS) for name in names if name not in places}
    return {name: (SYMBOLS[places[name]], PALETTE[places[name]]) for name in names}


def scheme_colour(label: Any) -> str | None:
    first = str(label).partition(" ")[0]
    return SCHEMES.get(first, SCHEMES.get(first.removesuffix("-packed"), (None, None)))[1]


_AXIS = {"gridcolor": RULE, "zerolinecolor": RULE, "automargin": True, "title": {"standoff": 8}}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "title": {
            "x": 0.01,
            "xanchor": "left",
            "yref": "container",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 14},
            "font": {"size": 16},
        },
        "colorway": PALETTE,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 20, "r": 30, "t": 70, "b": 50},
        "xaxis": _AXIS,
        "yaxis": _AXIS | {"ticklabelstandoff": 4},
        "legend": {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom"},
    }
)
