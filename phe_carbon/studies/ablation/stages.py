"""The stages in their order, and what each changes. A stage keeps all those before it."""

LIGHTPHE, TRUE_SIZES, GMP, CRT = "LightPHE", "true key sizes", "GMP", "CRT"
SHORT, PRECOMPUTED, SEARCH = "shorter exponents", "precomputation", "better search"
WARM, VECTORS = "the rest of phe", "vectors"
STAGES = (LIGHTPHE, TRUE_SIZES, GMP, CRT, SHORT, PRECOMPUTED, SEARCH, WARM, VECTORS)
COLD = "phe, first use"  # no stage of the waterfall: a key that has precomputed nothing

OPERATIONS = ("encrypt", "decrypt")
SEARCHING = ("exponential-elgamal", "ec-elgamal")
# LightPHE's scan takes a minute or two for one 18-bit value, too long to repeat at each stage.
MESSAGE, SEARCHED_MESSAGE = 200_000, 3000

_ELGAMALS, _PAILLIERS = ("elgamal", "exponential-elgamal"), ("paillier", "damgard-jurik")
_MISSIZED = (*_ELGAMALS, "okamoto-uchiyama")
# The schemes whose encryption, and whose decryption, a stage changes. The others change all.
_CHANGED = {
    TRUE_SIZES: (_MISSIZED, _MISSIZED),
    CRT: ((), ("rsa", *_PAILLIERS)),
    SHORT: (("rsa", *_ELGAMALS, *_PAILLIERS), _ELGAMALS),
    PRECOMPUTED: ((*_MISSIZED, *_PAILLIERS, "ec-elgamal"), ("okamoto-uchiyama",)),
    SEARCH: ((), SEARCHING),
}


def changes(stage: str, scheme: str, operation: str) -> bool:
    """Where a stage changes nothing it is not timed again, so that noise never reads as a gain."""
    return stage not in _CHANGED or scheme in _CHANGED[stage][OPERATIONS.index(operation)]
