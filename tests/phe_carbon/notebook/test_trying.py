import operator

import pytest

import phe
from phe_carbon.notebook.trying import differences_from_paper, tried_capabilities, try_toy


def goldwasser_micali(p, q):
    """The arguments of `try_toy`. The scheme needs primes that leave 3 on division by 4."""
    n = p * q
    return (
        lambda bit, r: (-1) ** bit * r * r % n,
        lambda c: int(pow(c, (p - 1) // 2, p) != 1),
        lambda c, d: c * d % n,
        operator.xor,
        [0, 1],
        n,
    )


def test_a_sound_toy_passes_with_only_units_as_noise(capsys):
    try_toy(*goldwasser_micali(3, 7))
    assert "1,000 random pairs" in capsys.readouterr().out


def test_a_toy_key_that_breaks_a_condition_gets_a_counterexample():
    with pytest.raises(ValueError, match=r"(0 and 1|1 and 0) combine to 0, and not to 1"):
        try_toy(*goldwasser_micali(5, 7))


@pytest.mark.filterwarnings("ignore:this .* key")
def test_capabilities_are_tried_and_set_against_the_paper():
    schemes = [scheme for scheme in phe.SCHEMES if scheme != "boneh-goh-nissim"]
    tried = tried_capabilities({name: phe.generate_key(name, security=80) for name in schemes})
    assert tried.loc["paillier"].tolist() == [False, True, True, False, True, True, "int"]
    assert tried.loc["rsa"].tolist() == [True, False, False, False, False, False, "int"]
    assert differences_from_paper(tried) == (
        60,
        [f'"Regenerates" for {name}' for name in ("Goldwasser–Micali", "ElGamal", "EC ElGamal")],
    )
