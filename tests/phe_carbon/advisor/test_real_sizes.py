"""Bytes and capacities, against what the libraries really write and hold."""

import pytest

import phe
from phe.packing import slots_per_cell
from phe.schemes.okamoto_uchiyama import OkamotoUchiyama
from phe_carbon import Workload, estimate
from phe_carbon.advisor.ranking import committed_advisor, slots_of
from phe_carbon.results.sources import committed_run
from phe_carbon.studies.costs.steps import reduced


@pytest.mark.parametrize("scheme", phe.SCHEMES)
@pytest.mark.parametrize("each", [1, 5])
def test_senders_documents(scheme, each):
    public = phe.generate_key(scheme, 80).public_key
    values = [7] * each if each > 1 else 7
    sent = [phe.dumps(public.encrypt(values, bound=2**12 - 1)) for _ in range(3)]
    total = phe.dumps(reduced(public.encrypt([values] * 3, bound=2**12 - 1), 0))
    job = Workload(1, 3 * each, 2 * each, each, value_bits=12, senders=3, transfers=2)
    answer = estimate(scheme, job, "France", security=80)
    ciphertexts, key = sum(map(len, sent)) + len(total), len(phe.dumps(public))
    assert answer["bytes"] == pytest.approx(ciphertexts + key, rel=0.04)
    assert answer["network_bytes"] == pytest.approx(2 * ciphertexts + 4 * key, rel=0.04)


@pytest.mark.parametrize("scheme", ["ec-elgamal", "exponential-elgamal", "paillier"])
def test_ballots_parts_and_a_shared_key(scheme):
    public, shares = phe.generate_shared_key(scheme, 80, trustees=7, threshold=4)
    rule = phe.Rule(public, 2, high=2**5 - 1, context="")
    sent = {name: phe.dumps(rule.encrypt([7, 7], sender=name)) for name in "abc"}
    total = rule.tally(sent).total
    results = [total, *(share.decrypt(total) for share in shares[:4])]
    ballots, key = sum(map(len, sent.values())), len(phe.dumps(public))
    ciphertexts = ballots + sum(len(phe.dumps(item)) for item in results)
    job = Workload(1, 6, 4, 2, value_bits=5, senders=3, transfers=2, verified=True, trustees=7)
    answer = estimate(scheme, job, "France", security=80)
    assert answer["bytes"] == pytest.approx(ciphertexts + key, rel=0.01)
    sent_in_all = 2 * ciphertexts + 4 * key + 4 * ballots  # four trustees fetch them to recount
    assert answer["network_bytes"] == pytest.approx(sent_in_all, rel=0.01)


@pytest.mark.parametrize("scheme", ["paillier", "damgard-jurik", "okamoto-uchiyama"])
def test_a_packed_array(scheme):
    public = phe.generate_key(scheme, 112).public_key
    array = public.encrypt([1] * 500, bound=2**25 - 1, packed=True)
    job = Workload(1, 500, 500, 1, value_bits=25, batched=True)
    answer = estimate(scheme, job, "France", security=112)
    assert answer["priced_as"] == f"{scheme}-packed"
    real = sum(len(phe.dumps(item)) for item in (public, array, array.sum()))
    assert answer["bytes"] == pytest.approx(real, rel=0.005)
    assert slots_of(answer["priced_as"], 112, 25) == slots_per_cell(public.mathematics, 74)


@pytest.mark.parametrize("scheme", ["bfv", "ckks"])
def test_lattice_vectors_and_keys(need, scheme):
    need("tenseal")
    from phe_carbon.studies.common.seal import Vectors

    seal = Vectors(scheme)
    vector = len(seal._vector(seal.context, [1] * 4096).serialize())
    for job, vectors, rotations in (
        (Workload(1, 8192, 8192, 1, approximate=True), 3, True),
        (Workload(1, 3000, 2000, 1000, approximate=True, senders=3), 4, False),
    ):
        key = len(seal.context.serialize(save_galois_keys=rotations, save_relin_keys=False))
        answer = estimate(scheme, job, "France")
        assert answer["key_bytes"] == pytest.approx(key, rel=0.01)
        assert answer["ciphertext_bytes"] == pytest.approx(vectors * vector, rel=0.01)


@pytest.mark.parametrize(
    "scheme", ["paillier", "damgard-jurik", "okamoto-uchiyama", "benaloh", "naccache-stern"]
)
def test_the_advisor_promises_no_more_room_than_a_real_key_has(scheme):
    bits = phe.generate_key(scheme, 112).public_key.mathematics.capacity.bit_length()
    option = committed_advisor().option
    assert "has room for only" in option(scheme, Workload(value_bits=bits + 1), 112).objection
    assert not option(scheme, Workload(value_bits=bits - 3), 112).objection


@pytest.mark.parametrize("study", ["costs", "phe"])
def test_a_new_scheme_needs_no_edit_in_the_advisor(monkeypatch, study):
    monkeypatch.setitem(phe.SCHEMES, "twin", type("Twin", (OkamotoUchiyama,), {"title": "Twin"}))
    rows = committed_run(study).query("scheme == 'okamoto-uchiyama'")
    job = Workload(1, 5000, 5000, 1, batched=True)
    old, new = (
        estimate(name, job, "France", security=112, results=rows.assign(scheme=name))
        for name in ("okamoto-uchiyama", "twin")
    )
    assert (new["priced_as"], new["cpu_seconds"]) == ("twin-packed", old["cpu_seconds"])
    assert new["bytes"] == pytest.approx(old["bytes"], rel=0.005)
