"""The schemes by name."""

from phe.errors import Error
from phe.schemes.base import Scheme
from phe.schemes.bgn import BonehGohNissim
from phe.schemes.elgamal import ElGamal, EllipticCurveElGamal, ExponentialElGamal
from phe.schemes.goldwasser_micali import GoldwasserMicali
from phe.schemes.higher_residue import Benaloh, NaccacheStern
from phe.schemes.okamoto_uchiyama import OkamotoUchiyama
from phe.schemes.paillier import DamgardJurik, Paillier
from phe.schemes.rsa import RSA
from phe.spelling import simplify, suggest

SCHEMES: dict[str, type[Scheme]] = {
    "rsa": RSA,
    "elgamal": ElGamal,
    "exponential-elgamal": ExponentialElGamal,
    "ec-elgamal": EllipticCurveElGamal,
    "paillier": Paillier,
    "damgard-jurik": DamgardJurik,
    "okamoto-uchiyama": OkamotoUchiyama,
    "goldwasser-micali": GoldwasserMicali,
    "benaloh": Benaloh,
    "naccache-stern": NaccacheStern,
    "boneh-goh-nissim": BonehGohNissim,
}
_ABBREVIATIONS = {"expelgamal": "exponential-elgamal", "bgn": "boneh-goh-nissim"}


def scheme_name(spelling: str) -> str:
    """The key in `SCHEMES` for any of the papers' spellings."""
    if not isinstance(spelling, str):
        raise Error(f"a scheme is named by text, one of {', '.join(SCHEMES)}")
    wanted = simplify(_ABBREVIATIONS.get(simplify(spelling), spelling))
    for name, scheme in SCHEMES.items():
        if wanted in (simplify(name), simplify(scheme.title)):
            return name
    hint = suggest(spelling, SCHEMES) or f"; choose from {', '.join(SCHEMES)}"
    raise Error(f"unknown scheme {spelling[:100]!r}{hint}")
