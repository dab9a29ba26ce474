import json

import pytest

import phe
from phe_carbon import Workload, advise
from phe_carbon.advisor.cost import Timing, value_by_value_cost
from phe_carbon.advisor.ranking import _obstacle


def safe(job, **options):
    return advise(job, **options).query("objection == ''").index.tolist()


def test_only_safe_schemes_are_ranked():
    assert safe(Workload(1, 10, 9, 1, "multiplication")) == ["elgamal"]
    assert safe(Workload(1, 1000, 999, 1, "multiplication")) == []
    assert safe(Workload(1, 10, 9, 1, "xor")) == ["goldwasser-micali"]
    assert safe(Workload(1, 10, 9, 1), security=80) == []
    assert "ec-elgamal" in safe(Workload(1, 50_000, 50_000, 1))
    assert "ec-elgamal" not in safe(Workload(1, 50_000, 50_000, 1, value_bits=25))


def test_lattice_schemes_win_large_batches_only():
    assert safe(Workload(1, 10**6, 10**6, 1, batched=True))[0] == "bfv"
    assert safe(Workload(1, 3, 2, 1, batched=True))[0] != "bfv"
    assert not {"bfv", "ckks"} & set(safe(Workload(1, 10**6, 10**6, 1)))
    assert "ckks" in safe(Workload(1, 10**6, 10**6, 1, batched=True, approximate=True))


@pytest.mark.parametrize(
    "scheme", ["paillier", "damgard-jurik", "okamoto-uchiyama", "benaloh", "naccache-stern"]
)
def test_the_advisor_promises_no_more_room_than_a_real_key_has(scheme):
    bits = phe.generate_key(scheme, 112).public_key.mathematics.capacity.bit_length()
    assert _obstacle(scheme, Workload(value_bits=bits + 1), 112)
    assert not _obstacle(scheme, Workload(value_bits=bits - 10), 112)


def test_tables_are_counted_once_they_pay():
    seconds = {
        "keygen": 1,
        "tables": 100,
        "first_encrypt": 10,
        "encrypt": 1,
        "first_decrypt": 5,
        "decrypt": 5,
        "operation": 0.5,
    }
    timings = {(name, 1): Timing(mean, 0, 30) for name, mean in seconds.items()}
    assert value_by_value_cost("paillier", timings, Workload(1, 2, 2, 1)).seconds == 1 + 20 + 1 + 5
    assert (
        value_by_value_cost("paillier", timings, Workload(2, 1000, 0, 0)).seconds == 2 + 200 + 1000
    )


def test_estimate(command):
    job = ["estimate", "--encryptions", "5e4", "--operations", "5e4", "--decryptions", 1]
    answer = json.loads(command(*job, "--place", "gcp:europe-west3", "--json")[1])
    hours, (low, high) = answer["cpu_seconds"] / 3600, answer["interval_95_g"]
    assert answer["model"] == "sci"
    assert answer["grams"] == pytest.approx(
        hours * (3.76e-3 * 1.1 * 275.82 + 1_888_460 / 35_040 / 128)
    )
    assert low < answer["grams"] < high
    assert all(other["grams"] < answer["grams"] for other in answer["cheaper_safe_choices"])
    assert all(other["place"].startswith("gcp") for other in answer["cleaner_places"])
    assert json.loads(command(*job, "--place", "DC1", "--json")[1])["model"] == "sci"
    assert "NOT SAFE" in command("estimate", "--scheme", "RSA", "--encryptions", 1)[1]
    for bad, cause in (
        (["--place", "Frnace"], "France"),
        (["--pue", 0.5], "pue"),
        (["--keys", -1], "keys"),
        (["--security", 256], "no timings"),
    ):
        status, printed = command(*job, *bad)
        assert (status, cause in printed) == (2, True)


def test_chances_add_up():
    table = advise(Workload(1, 5, 4, 1), "France")
    assert table["chance_cheapest"].sum() == pytest.approx(1)
    assert set(table["model"]) == {"sci"}
