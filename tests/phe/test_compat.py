"""The workflow of the main paper's Listings 1-7, and exchange with the real LightPHE."""

import pickle

import pytest

import phe
from phe.compat import LightPHE

NAMES = [kind.title for kind in phe.SCHEMES.values() if kind.levels == 1] + ["Damgard--Jurik"]


@pytest.fixture
def real(need):
    need("lightphe")
    import lightphe

    return lightphe.LightPHE


@pytest.mark.parametrize("name", NAMES)
def test_bare_values_travel_between_owner_and_cloud(name):
    owner = LightPHE(algorithm_name=name, key_size=1024)
    cloud = LightPHE(algorithm_name=name, keys=owner.cs.keys["public_key"])
    a, b = (cloud.create_ciphertext_obj(owner.encrypt(m).value) for m in (17, 5))
    if name in ("RSA", "ElGamal"):
        result, expected = a * b, 85
    else:
        result, expected = (a ^ b, 20) if name == "Goldwasser-Micali" else (a + b, 22)
    assert owner.decrypt(result.value) == expected
    with pytest.raises(ValueError, match="You must have private key"):
        cloud.decrypt(result)


def test_a_raise_of_five_percent():
    cs = LightPHE(algorithm_name="Paillier")
    raised = 1.05 * cs.encrypt(10000)
    assert cs.public_key.security == 128
    assert cs.decrypt(raised) == 1.05 * 10000
    with pytest.raises(phe.Error, match="decimal scale"):
        _ = raised.value


@pytest.mark.parametrize("theirs_first", [True, False])
def test_paillier_passes_both_ways(real, theirs_first):
    first, second = (real, LightPHE) if theirs_first else (LightPHE, real)
    maker = first("Paillier", key_size=1024)
    taker = second("Paillier", keys=maker.cs.keys)
    for source, target in ((maker, taker), (taker, maker)):
        received = target.create_ciphertext_obj(source.encrypt(10000).value)
        total = (received + target.encrypt(500)) * 3
        assert target.decrypt(total) == 31500
        assert source.decrypt(source.create_ciphertext_obj(total.value)) == 31500


def test_key_files_pass_both_ways(real, tmp_path):
    theirs = real("Paillier", key_size=1024)
    theirs.export_keys(str(tmp_path / "theirs.json"))
    ours = LightPHE("Paillier", key_file=tmp_path / "theirs.json")
    ours.export_keys(tmp_path / "ours.json")
    again = real("Paillier", key_file=str(tmp_path / "ours.json"))
    assert again.decrypt(again.create_ciphertext_obj(ours.encrypt(7).value)) == 7
    with pytest.raises(phe.Error, match="overwrite"):
        ours.export_keys(tmp_path / "theirs.json", public=True)


@pytest.mark.parametrize(
    ("name", "reason"),
    [("RSA", "exponent"), ("ElGamal", "safe prime"), ("Damgard-Jurik", "noise")],
)
def test_other_foreign_keys_are_refused_with_the_reason(real, name, reason):
    with pytest.raises(phe.Error, match=reason):
        LightPHE(name, keys=real(name, key_size=512).cs.keys)


def test_a_vector_agrees_with_the_real_library(real, monkeypatch, capsys):
    monkeypatch.setattr("phe.work._BAR_DELAY_SECONDS", 0)
    for library in (real, LightPHE):
        system = library("Paillier", key_size=1024, precision=2)
        capsys.readouterr()
        v = system.encrypt([1.254, 2.0], silent=True)
        assert not capsys.readouterr().err
        assert system.decrypt(v) == [1.25, 2]
        assert system.decrypt((v + v) @ [2, 1]) == [9]
    assert system.encrypt(7).value > 0
    assert pickle.loads(pickle.dumps(v + v)).cells != (v + v).cells


def test_no_argument_is_ignored():
    with pytest.raises(phe.Error, match="takes no form"):
        LightPHE("Paillier", curve="ed25519")
    with pytest.raises(phe.Error, match="not both"):
        LightPHE("Paillier", keys={}, key_file="keys.json")


def test_python_pailliers_names_say_what_to_do():
    with pytest.raises(ImportError, match="belongs to python-paillier"):
        from phe import PaillierPublicKey  # noqa: F401
