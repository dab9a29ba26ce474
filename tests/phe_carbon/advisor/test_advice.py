import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phe_carbon import Workload, advise, estimate
from phe_carbon.advisor.ranking import choices, committed_advisor
from phe_carbon.results.sources import committed_run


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
    ("choice", "job", "objection"),
    [
        ("ec-elgamal", Workload(1, 2, 1, 1, value_bits=39), ""),
        ("ec-elgamal", Workload(1, 3, 2, 1, value_bits=39), "could need 41 bits"),
        ("elgamal", Workload(1, 6, 4, 2, "multiplication", 1024), "could need 3,072 bits"),
        ("goldwasser-micali", Workload(1, 99, 98, 1, "xor", 4096), ""),
        ("paillier-packed", Workload(1, 2**48, 0, 1, batched=True), ""),
        ("paillier-packed", Workload(1, 2**49, 0, 1, batched=True), "room for only 66"),
        ("benaloh-packed", Workload(1, 9, 0, 1, value_bits=8, batched=True), ""),
        ("benaloh-packed", Workload(1, 9, 0, 1, batched=True), "no room for two"),
        ("bfv", Workload(1, 9, 8, 1, "xor", batched=True), "only for batched sums"),
    ],
)
def test_room(choice, job, objection):
    found = committed_advisor().option(choice, job, 128).objection
    assert objection in found if objection else not found


@given(
    st.lists(st.sampled_from([0, 0.5, 1, 2, 7, 1e4, 1e15]), min_size=7, max_size=7), st.booleans()
)
def test_any_job_has_a_finite_cost_and_size(counts, batched):
    *four, senders, transfers, days = counts
    job = Workload(*four, "addition", 1, batched, True, min(senders, four[1]), transfers, days)
    for _, priced, _ in committed_advisor().options(job, 128):
        if priced:
            assert all(
                0 <= n < float("inf") for n in (*priced.cost.steps.values(), *priced.size[:2])
            )


def test_the_committed_run_times_every_choice():
    for security in (80, 112, 128, 192):
        for need in ("addition", "multiplication", "xor"):
            job = Workload(1, 4, 2, 2, need, 1, True, True, senders=2, transfers=1)
            options = committed_advisor().options(job, security)
            untimed = {option.scheme for option in options if "no timings" in option.objection}
            untimed -= {"boneh-goh-nissim"} if security > 128 else set()
            assert untimed == ({"bfv", "ckks"} if security != 128 and need == "addition" else set())
    assert len(choices()) == 11 + 5 + 2


def test_estimate(command):
    job = ["estimate", "--encryptions", "5e4", "--operations", "5e4", "--decryptions", 1]
    answer = json.loads(command(*job, "--place", "gcp:europe-west3", "--json")[1])
    hours, (low, high) = answer["cpu_seconds"] / 3600, answer["interval_95_g"]
    watts = answer["watts"] + 0.392 * answer["memory_bytes"] / 1e9
    assert answer["grams"] == pytest.approx(
        hours * (watts / 1000 * 1.1 * answer["place"]["grid_g_per_kwh"] + 1_888_460 / 35_040 / 128)
    )
    assert ("EPYC" in answer["model_description"], answer["model"]) == (True, "sci")
    assert low < answer["grams"] < high
    assert (answer["lines_g"]["network"], answer["lines_g"]["storage"]) == (0, 0)
    cheaper = answer["cheaper_safe_choices"]
    assert [other["scheme"] for other in cheaper] == answer["safe_choices"][: len(cheaper)]
    assert answer["safe_choices"][len(cheaper)] == "paillier"
    assert cheaper[0]["probability_cheaper"] > 0.99
    assert [other["place"][:3] for other in answer["cleaner_places"]] == ["gcp"] * 3
    assert json.loads(command(*job, "--place", "DC1", "--json")[1])["model"] == "sci"
    assert "paper's model at 150 W" in command(*job, "--model", "paper")[1]
    assert "NOT SAFE" in command("estimate", "--scheme", "RSA", "--encryptions", 1)[1]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (["--place", "Frnace"], "France"),
        (["--pue", 0.5], "pue"),
        (["--keys", -1], "keys"),
        (["--senders", -1], "senders must be between 0"),
        (["--transfers", "nan"], "transfers must be between 0"),
        (["--stored-days", -1], "stored_days must be between 0"),
        (["--senders", 101], "more senders (101) than values to encrypt (100)"),
        (["--value-bits", 0], "value_bits"),
        (["--security", 256], "no timings"),
        (["--security", 100], "security must be one of"),
        (["--decryptions", 101, "--check"], "raise encryptions"),
    ],
    ids=str,
)
def test_bad_input_gets_one_line(command, bad, cause):
    status, printed = command("estimate", "--encryptions", 100, *bad)
    assert (status, cause in printed, len(printed.splitlines())) == (2, True, 1)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ([], ["--transfers", "--stored-days", "--senders"]),
        (["--transfers", 1], ["--stored-days"]),
        (["--stored-days", 1], ["--transfers"]),
        (["--transfers", 1, "--stored-days", 1], []),
    ],
    ids=str,
)
def test_an_answer_names_the_options_for_what_it_leaves_out(command, given, named):
    printed = command("estimate", "--encryptions", 100, *given)[1]
    assert [
        name for name in ("--transfers", "--stored-days", "--senders") if name in printed
    ] == named


def test_an_elections_carbon_is_mostly_its_bytes():
    job = Workload(1, 3e5, 3e5, 3, value_bits=1, senders=1e5, transfers=1, stored_days=365)
    answer = estimate("paillier", job, "World")
    assert answer["largest_line"] == "network"
    best = answer["cheaper_safe_choices"][0]
    assert (best["scheme"], best["decided_by"]) == ("ec-elgamal", "network")


def test_a_calibration_gives_the_watts(command, tmp_path):
    base = committed_run("phe").head(1).assign(study="calibration", cores=4, cpu="Abacus")
    rows = base.loc[base.index.repeat(4)].assign(
        scheme=["idle", "idle", "paillier", "paillier"],
        operation=["idle", "idle", "cycle", "cycle"],
        repetition=[1, 2, 1, 2],
        package_w=[8, 8, 20, 20],
    )
    rows.to_csv(tmp_path / "watts.csv", index=False)
    answer = json.loads(command("estimate", "--calibration", tmp_path / "watts.csv", "--json")[1])
    assert answer["watts"] == 12 + 8 / 4
    assert "another processor's" in answer["notes"][-1]


def test_chances_add_up():
    table = advise(Workload(1, 5, 4, 1), "France")
    assert table["chance_cheapest"].sum() == pytest.approx(1)
    assert table["chance_cheapest"].idxmax() == table.index[0]
    assert set(table["model"]) == {"sci"}
    paper = advise(Workload(1, 5, 4, 1), "France", model="paper")
    assert set(paper["model_description"].str[:26]) == {"the paper's model at 150 W"}


def test_two_choices_that_take_as_long_are_equally_likely():
    rows = committed_run("costs").query("scheme == 'benaloh' and security == 128")
    both = rows.loc[rows.index.repeat(2)].assign(scheme=["benaloh", "naccache-stern"] * len(rows))
    table = advise(Workload(0, 1000, 999, 1), results=both)
    assert list(table["chance_cheapest"].head(2)) == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize(
    ("gap", "verdicts"), [(1.025, ["too close to call"] * 2), (3, ["cheapest", "dearer"])]
)
def test_only_a_clear_gap_names_a_winner(gap, verdicts):
    rows = committed_run("costs").query("scheme == 'benaloh' and security == 128")
    both = rows.loc[rows.index.repeat(2)].assign(scheme=["benaloh", "naccache-stern"] * len(rows))
    both["cpu_seconds"] *= [1, gap] * len(rows)
    job = Workload(0, 10, 9, 1)  # too short for the engine, which would narrow the gap
    assert advise(job, results=both)["verdict"].tolist()[:3] == [*verdicts, ""]
    (cheaper,) = estimate("naccache-stern", job, "World", results=both)["cheaper_safe_choices"]
    assert cheaper["verdict"] == verdicts[0].replace("cheapest", "cheaper")


def test_an_estimate_suggests_no_unsafe_scheme_and_no_other_country():
    answer = estimate("elgamal", Workload(0, 1000, 0, 0), "Poland")
    assert (answer["safe_choices"], answer["cheaper_safe_choices"]) == (["elgamal"], [])
    assert answer["cleaner_places"] == []
