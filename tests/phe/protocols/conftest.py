from functools import cache

import pytest

import phe

KEYS = {
    "secp256k1": ("ec-elgamal", {}),
    "residues": ("exponential-elgamal", {"bits": 1024}),
    "paillier": ("paillier", {"bits": 512}),
    "damgard-jurik": ("damgard-jurik", {"bits": 512}),
    "cofactor-8": ("ec-elgamal", {"curve": "Ed25519"}),
    "compressed": ("ec-elgamal", {"curve": "P-256"}),
    "uncompressed": ("ec-elgamal", {"curve": "P-224"}),
}


@cache
def _dealt(name):
    scheme, options = KEYS[name]
    return phe.generate_shared_key(scheme, trustees=4, threshold=3, **options)


@pytest.fixture
def dealt():
    """The public key and shares of that name, for three of four trustees."""
    return _dealt


@pytest.fixture(params=list(KEYS)[:3])
def shared(request):
    return _dealt(request.param)


@pytest.fixture(params=KEYS)
def any_shared(request):
    return _dealt(request.param)


@pytest.fixture
def opened():
    def decrypt(public, shares, encrypted):
        values = public.combine(encrypted, [share.decrypt(encrypted) for share in shares[-3:]])
        return values.tolist() if encrypted.shape else values

    return decrypt
