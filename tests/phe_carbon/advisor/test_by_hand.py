"""Made-up timings in round numbers, and the answers that they give on paper."""

import json
import math

import pandas as pd
import pytest

import carbon_model as cm
from phe.math.discrete_log import search_steps
from phe_carbon import Workload, estimate
from phe_carbon.advisor.layout import Layout
from phe_carbon.advisor.ranking import Advisor
from phe_carbon.advisor.sizes import Sizes, job_bytes
from phe_carbon.advisor.timings import Steps, Timing, timings_of
from phe_carbon.results.columns import COLUMNS

approx = pytest.approx

# By operation, size and variant. A list is several repetitions.
PHE = {
    ("keygen", 1, ""): [8, 12],
    ("load_key", 1, ""): 2,
    ("start_sender", 1, ""): 126,
    ("first_encrypt", 1, ""): 9,
    ("first_encrypt", 3, ""): 24,
    ("precompute_encrypt", 300, ""): 600,
    ("encrypt", 10, "precomputed for 300"): 20,
    ("first_export", 3, ""): 60,
    ("precompute_export", 300, ""): 0,
    ("export", 4, "precomputed for 300"): 80,
    ("save_single", 1, ""): 5,
    **{("save", n, ""): 2 + n / 2 for n in (2, 10)},
    **{("load", n, ""): 1 + n for n in (1, 10)},
    **{("add", n, ""): 0.2 + n / 10 for n in (1, 10)},
    **{("sum", n, ""): n / 10 for n in (2, 12)},
    ("decrypt", 1, ""): 4,
    **{("decrypt", n, ""): 7.5 + n / 2 for n in (3, 103)},
}
PACKING = {
    ("decrypt", 43, "128 bits"): 29 + 43 * 110 / 100,  # 0.01 more for each bit of each value
    ("decrypt", 1, "3070 bits"): 8,
    ("embed", 1, "18 bits"): 0.1,
    ("embed", 1, "3070 bits"): 0.1 + 3052 / 1000,  # 0.001 for each bit
    ("pack", 1000, ""): 10,
}
SEAL = {
    **{(step, 1, ""): s for step, s in {"keygen": 50, "load_key": 7, "add": 0.5}.items()},
    **{(step, 1, ""): s for step, s in {"send_rotation_keys": 90, "save": 1, "load": 2}.items()},
    **{("encrypt", n, ""): 10 + n / 4096 for n in (2, 4096)},
    **{("decrypt", n, ""): 3 + n / 4096 for n in (2, 4096)},
    ("sum", 2, ""): 4,
    ("sum", 4096, ""): 48,
}


def rows_of(scheme, seconds, study="costs", **columns):
    blank = {name: "" if kind is str else math.nan for name, kind in COLUMNS.items()}
    label = {"study": study, "scheme": scheme, "security": 128, "status": "ok", "cpu": "Abacus"}
    label["implementation"] = "seal" if scheme in ("bfv", "ckks") else "phe-carbon"
    return pd.DataFrame(
        blank | label | {"operation": op, "size": n, "variant": v, "cpu_seconds": s} | columns
        for (op, n, v), times in seconds.items()
        for s in (times if isinstance(times, list) else [times])
    )


SEARCH = json.dumps({"steps": 1000, "signed": True})
ROWS = pd.concat(
    [
        rows_of("paillier", PHE | PACKING),
        rows_of("ec-elgamal", PHE),
        rows_of("ec-elgamal", {("search", 1, ""): 5}, metrics=SEARCH),
        rows_of("goldwasser-micali", PHE),
        rows_of("rsa", PHE),
        rows_of("bfv", SEAL),
        rows_of("ckks", SEAL),
    ]
)
ADVISOR = Advisor(ROWS)
PAILLIER = timings_of(ROWS)["paillier", 128]


def cost(choice, *counts, advisor=ADVISOR, **job):
    return advisor.option(choice, Workload(*counts, **job), 128).priced.cost


def steps(*arguments, **job):
    """Making keys, encrypting, saving and loading, combining, re-randomising, decrypting."""
    return approx(list(cost(*arguments, **job).steps.values()))


@pytest.mark.parametrize(
    ("size", "seconds"), [(0.5, 2), (1, 4), (2, 6.5), (53, 34), (103, 59), (1003, 509)]
)
def test_a_step_is_interpolated_and_goes_on_past_the_largest_size(size, seconds):
    assert PAILLIER.at("decrypt", size) == approx(seconds)


def test_noise_never_makes_a_larger_size_cheaper_still():
    assert Steps(Timing(0, 0, 1), {"add": {0: {1: 5, 2: 4}}}).at("add", 100) == 4


@pytest.mark.parametrize(
    ("batch", "total", "seconds"),
    [
        (2, 2, 2 * 8),
        (30, 30, 48 + 30 * 3.2),  # half way: the mean speed, and half the share for precomputing
        (300, 300, 600 + 300 * 2),
        (10**6, 10**6, 600 + 10**6 * 2),
        (300, 1000, 600 + 1000 * 2),
        # The best powers save 1.2 a use and cost 600, so they come after 960 uses, not after 480.
        (30, 2000, 48 + 960 * 3.2 + 600 + 1040 * 2),
    ],
)
def test_precomputed_powers_grow_with_use(batch, total, seconds):
    assert PAILLIER.with_powers("encrypt", batch, total) == approx(seconds)


def test_an_owners_sums():
    assert steps("paillier", 1, 300, 299, 1) == [10, 1200, 0, 30, 0, 4]
    assert steps("paillier", 2, 600, 598, 2) == [20, 2400, 0, 60, 0, 8]
    assert steps("paillier", 0, 300) == [0, 1200, 0, 0, 0, 0]
    # Ten totals of 30 terms: each has log2(30) bits more than the timed ones.
    assert [10, 1200, 0, 29.1, 0, 12.5 + math.log2(30) / 10] == steps("paillier", 1, 300, 290, 10)


def test_operations_and_decryptions_count_as_given():
    assert cost("paillier", 1, 301, 150, 1).steps["combining"] == approx(30.1 / 2)
    assert cost("paillier", 1, 300, 899, 1).steps["combining"] == approx(3 * 30 + 2 * 0.3)
    assert steps("paillier", 0, 0, 1000) == [0, 0, 0, 1000 * 0.3, 0, 0]
    assert steps("paillier", 0, 0, 0, 100) == [0, 0, 0, 0, 0, 57.5]


def test_long_values():
    assert steps("paillier", 1, 300, 0, 300, value_bits=118) == [
        10,
        1200 + 300 * 0.1,
        0,
        0,
        0,
        157.5 + 300,
    ]
    assert cost("paillier", 1, 300, 0, 300, value_bits=2000).steps["decrypting"] == 300 * 8
    assert cost("paillier", 1, 2, 0, 2, value_bits=118).steps["decrypting"] == 6.5
    assert cost("paillier", 1, 3, 0, 3, value_bits=118).steps["decrypting"] == approx(12)


def test_senders_start_cold():
    assert steps("paillier", 1, 100, 99, 1, senders=100) == [
        10,
        900,
        100 * (2 + 5 + 2),
        99 * 0.3,
        0,
        4,
    ]
    files = 100 * (2 + 3.5 + 4)
    decrypting = 9 + 3 * math.log2(100) / 100
    assert [10, 2400, files, 99 * 0.5, 0, decrypting] == steps(
        "paillier", 1, 300, 297, 3, senders=100
    )
    # Each sender adds to only one of the four totals.
    assert steps("paillier", 1, 100, 96, 4, senders=100) == [10, 900, 900, 96 * 0.3, 0, 16]


@pytest.mark.parametrize("leaving", [{"transfers": 1}, {"transfers": 3}, {"stored_days": 9}])
def test_a_result_that_leaves_is_re_randomised_saved_and_loaded_once(leaving):
    found = cost("paillier", 2, 600, 580, 20, **leaving).steps
    assert found["saving and loading"] == approx(2 * (152 + 301 + 2 + 7 + 11))
    assert found["re-randomising"] == approx(2 * 10 * 20)
    unchanged = cost("paillier", 1, 300, 0, 300, **leaving).steps
    assert (unchanged["saving and loading"], unchanged["re-randomising"]) == (152 + 301 + 2, 0)
    assert not cost("rsa", 1, 10, 9, 1, "multiplication", **leaving).steps["re-randomising"]


def test_packing_along_each_result_or_across_them():
    # 43 slots of 67 bits. Two totals of 12,900 values fill 300 ciphertexts each.
    each = 12_900 / 100 + (12_900 * 67 - 300 * 18) / 1000
    assert [10, 1800 + 2 * each, 0, 2 * 30, 0, 2 * 8] == steps(
        "paillier-packed", 1, 25_800, 0, 2, batched=True
    )
    # Five senders' vectors of that length are added to each other.
    files = 5 * (2 + 152 + 301) + 2 + 152 + 301
    assert [10, 5 * (1200 + each), files, 4 * 30.2, 300 * 20, 300 * 8] == steps(
        "paillier-packed", 1, 64_500, 0, 12_900, batched=True, senders=5, transfers=1
    )


def test_a_square_block_is_packed_along_each_result():
    assert Layout.of(Workload(1, 25, 20, 5, batched=True)).arrays(43).total_values == 1


def test_one_operation_makes_a_result_of_its_own():
    assert cost("paillier", 1, 2, 1, 1, transfers=1).steps["re-randomising"] == approx(20)


def test_exclusive_or_is_priced_bit_by_bit():
    files = 302 + 601 + 2 + 3 + 3
    assert [10, 2 * 1200, files, 60, 2 * 20, 6.5] == steps(
        "goldwasser-micali", 1, 300, 299, 1, "xor", 36, transfers=1
    )


def test_the_search_for_a_large_result():
    # 64 and 128 babies cover 64 x 96 and 128 x 192; the rest of 2^16 goes in strides of 384.
    assert search_steps(1, 2**16, True) == approx(64 + 128 + 256 + (65_536 - 6144 - 24_576) / 384)
    assert search_steps(10**6, 60, False) == 64
    assert search_steps(100, 2**40, False) == approx(100 * 2**21 / 0.75, rel=0.01)  # a full table
    searching = search_steps(3, 2**16, True) / 1000
    found = cost("ec-elgamal", 2, 6, 0, 6, value_bits=17).steps["decrypting"]
    assert found == approx(2 * (9 + searching))
    assert cost("ec-elgamal", 1, 6).steps["decrypting"] == 0


def lane_rows(timed, **facts):
    """`timed` has each step's seconds, and those that `phe` counts for it."""
    return pd.concat(
        rows_of(
            "paillier",
            {("lanes_" + step, size, variant): seconds},
            metrics=json.dumps({"backend": "ifma", "counted_seconds": counted} | facts),
        )
        for (step, size, variant), (seconds, counted) in timed.items()
    )


LANES = lane_rows(
    {
        ("precompute_encrypt", 300, ""): (60, 0),
        ("encrypt", 100, "precomputed for 300"): (20, 0.1),
        ("save", 100, ""): (70, 0),
        ("load", 100, ""): (10, 0.01),
        ("add", 100, ""): (2, 0),
        ("sum", 100, ""): (1, 0),
        ("decrypt", 100, ""): (5, 0.03),
    }
)
WITH_ENGINE = pd.concat([ROWS, LANES, lane_rows({("start", 1, ""): (8, 0)}, import_seconds=1)])


@pytest.mark.parametrize(
    ("job", "encrypting", "files", "combining", "decrypting", "starts"),
    [
        # `phe` counts 0.4 s for this one, and starts the engine at 0.5.
        (Workload(0, 400, 399, 1), 600 + 800, 0, 40, 4, 0),
        (Workload(0, 600, 599, 1), 60 + 120, 0, 6, 4, 1),
        # Decrypting tips it over. In the next, the second key's encrypting does.
        (Workload(0, 400, 0, 400), 1400, 0, 0, 20, 1),
        (Workload(2, 800, 798, 2), 1400 + 140, 0, 40 + 4, 8, 1),
        # Each sender starts its own. The server counts 0.12 s, and does not.
        (Workload(0, 1200, 1199, 1, senders=2), 360, 2 * (2 + 420 + 601), 120.3, 4, 2),
        # No sender does, and the server loads 12 arrays before it has counted enough.
        (
            Workload(0, 8000, 7999, 1, senders=20),
            20 * 1400,
            20 * (2 + 202) + 12 * 401 + 8 * 40,
            12 * 40 + 8 * 4 + 19 * 0.3,
            4,
            1,
        ),
        (Workload(0, 10**4, 10**4 - 1, 1, senders=10**4), 9e4, 9e4, 9999 * 0.3, 4, 0),
    ],
)
def test_each_process_starts_the_engine_once_its_arrays_repay_it(
    job, encrypting, files, combining, decrypting, starts
):
    answer = estimate("paillier", job, "France", results=WITH_ENGINE)
    found = answer["steps_seconds"]
    assert found.pop("starting the engine", 0) == 7 * starts
    assert list(found.values())[1:] == approx([encrypting, files, combining, 0, decrypting])
    assert answer["engine"] == ("ifma" if starts else "")
    assert "vector engine" not in str(answer["notes"])
    assert ("AVX-512 IFMA" in str(answer["notes"])) == bool(starts)


@pytest.mark.parametrize("rows", [ROWS, pd.concat([ROWS, LANES])], ids=["none", "interrupted"])
def test_an_answer_without_the_engines_timings_says_so(rows):
    answer = estimate("paillier", Workload(0, 600, 599, 1), "France", results=rows)
    assert (answer["cpu_seconds"], answer["engine"]) == (approx(1800 + 60 + 4), "")
    assert "no timings of the vector engine" in answer["notes"][-1]


def test_lattice_sums():
    one = 3 + 2 / 4096
    assert [50, 1100, 0, 99 * 0.5 + 48, 0, one] == steps("bfv", 1, 409_600, 0, 1, batched=True)
    # 100 values are summed as 128, in 7 rotations.
    files = 2 * 7 + 6 * 3 + 90 + 3 * 3
    assert [50, 6 * (10 + 100 / 4096), files, 1.5 + 3 * 28, 0, 3 * one] == steps(
        "bfv", 1, 600, 0, 3, batched=True, senders=2, transfers=1
    )
    # Adding whole vectors takes no rotation, and BFV then fills all 8,192 slots.
    job = {"batched": True, "approximate": True, "senders": 4, "stored_days": 1}
    assert steps("bfv", 1, 32_768, 0, 8192, **job) == [50, 4 * 12, 28 + 12 + 7 + 3, 1.5, 0, 5]
    assert steps("ckks", 1, 32_768, 0, 8192, **job) == [50, 8 * 11, 28 + 24 + 7 + 6, 3, 0, 8]
    assert steps("bfv", 2, batched=True) == [100, 0, 0, 0, 0, 0]


def test_the_doubt_in_a_cost():
    # Each key varies by sqrt(8), and so does each of the two that gave the mean.
    # No other step was repeated, so 30% is assumed, beside the model's 11% and drift's 18%.
    doubt = math.hypot(0.11, 0.18, 0.3)
    assert cost("paillier", 4).std_seconds == approx(math.hypot(96**0.5, 40 * doubt))
    assert cost("paillier", 0, 300).std_seconds == approx(doubt * 1200)
    assert cost("paillier", 0, 300).interval_95 == approx((562, 2258), rel=0.03)
    assert cost("bfv", 1, batched=True).std_seconds == approx(math.hypot(25, 25, 50 * doubt))
    noisy = {
        step: [0.9 * s, s, 1.1 * s] for step, s in (PHE | PACKING).items() if step[0][0] != "k"
    }
    advisor = Advisor(rows_of("paillier", PHE | noisy))
    assert cost("paillier", 0, 300, advisor=advisor).std_seconds == approx(
        120 * math.sqrt(1 + 1.21 + 3.24)
    )


def test_utilization_is_weighted_by_time():
    found = cost("paillier", 1, 300, 299, 1)
    assert (found.seconds, found.utilization) == approx((1244, (9.5 + 1204 * 0.85 + 22.5) / 1244))
    assert cost("paillier", 0).utilization == 1


SINGLES = {"keygen": 10, "tables": 5000, "first_encrypt": 8, "encrypt": 1, "operation": 0.1}
SINGLES |= {"decrypt": 4, "first_decrypt": 6}
COARSE = Advisor(
    pd.concat(
        [
            *(
                rows_of(scheme, {(step, 1, ""): s for step, s in SINGLES.items()}, "phe")
                for scheme in ("paillier", "okamoto-uchiyama", "benaloh", "ec-elgamal")
            ),
            rows_of(
                "bfv",
                {("keygen", 1, ""): 50}
                | {("sum_job", n, ""): s for n, s in {1: 5, 1000: 44, 10**4: 60}.items()}
                | {("sum_job", 10**5, ""): 60 + 90_000 / 1024},
                "lattice",
            ),
        ]
    )
)


def test_single_values_give_a_coarser_answer():
    def coarse(*arguments, **job):
        return cost(*arguments, advisor=COARSE, **job).steps

    assert steps("benaloh", 1, 20_000, 19_999, 1, advisor=COARSE, transfers=1) == [
        10,
        25_000,
        0,
        2000,
        0,
        4,
    ]
    assert coarse("paillier", 1, 10, 9, 1, senders=10)["encrypting"] == 80
    assert coarse("paillier", 1, 10, 9, 1, senders=10)["combining"] == approx(0.9)
    assert coarse("benaloh", 1, 1000, 0, 1000)["decrypting"] == 4000
    # One exponentiation decrypts 1,406 bits.
    for bits in (18, 64):
        found = coarse("paillier", 1, 1000, 0, 1000, value_bits=bits)["decrypting"]
        assert found == approx(8 + 1000 * 8 * (bits + 1) / 1406, rel=0.01)
    packed = coarse("paillier-packed", 1, 43, 0, 1, batched=True)
    assert (packed["encrypting"], packed["decrypting"]) == approx((8, 4 * 3070 / 1406), rel=0.01)
    by_power = coarse("okamoto-uchiyama-packed", 1, 10, 0, 1, batched=True)["encrypting"]
    assert by_power == approx(8 + (670 - 18) * 0.1)
    assert coarse("ec-elgamal", 1, 3, 2, 1, value_bits=17)["decrypting"] == approx(4 + 2)
    assert steps("bfv", 1, 4_096_000, 0, 1, batched=True, advisor=COARSE) == [50, 4000, 0, 40, 0, 0]
    assert coarse("bfv", 1, 2, 0, 1, batched=True)["combining"] == approx(1 + 39 / math.log2(1000))
    doubt = math.hypot(0.3, 0.18, 0.3)
    assert cost("benaloh", 0, 1, advisor=COARSE).std_seconds == approx(doubt * 8)


def test_the_steps_own_timings_come_before_coarse_ones():
    singles = {(step, 1, ""): s for step, s in SINGLES.items()}
    rows = pd.concat([ROWS, *(rows_of(name, singles, "phe") for name in ("paillier", "benaloh"))])
    answer = estimate("paillier", Workload(1, 300, 299, 1), "France", results=rows)
    assert answer["cpu_seconds"] == approx(1244)
    assert answer["notes"][-1].startswith("For benaloh: These results time single values only")
    answer = estimate("benaloh", Workload(1, 300, 299, 1), "France", results=rows)
    assert answer["notes"][-1].startswith("These results time single values only")


def test_bytes():
    def found(*counts, rotations=False, **job):
        layout = Layout.of(Workload(*counts, **job))
        sizes = Sizes(public_key=70, cell=100, header=30, single_header=50, with_rotation_keys=900)
        size = job_bytes(sizes, layout, layout.arrays(1), 2, rotations)
        return size.total, *vars(size.data).values()

    assert found(1, 10, 9, 1) == (2030 + 230 + 70, 0, 0, 2030)
    assert found(1, 10, 0, 10, transfers=3) == (2030 + 70, 3 * 2030 + 70, 0, 2030)
    assert found(2, 20, 18, 2, senders=20, transfers=2, stored_days=5, rotations=True) == (
        22 * 250 + 1800,
        2 * 22 * 250 + 1800 + 20 * 70,
        5 * (22 * 250 + 1800),
        250,
    )
    assert found(0, 0, 0, 10)[0] == 2030 + 70
    assert found(1, 10**9)[3] == 2**30


def test_the_ranking_follows_the_total():
    scenario = cm.Scenario(cm.Site(500, 1), watts=1)
    quick = ROWS.assign(cpu_seconds=ROWS["cpu_seconds"] / 1000)
    quick.loc[(quick["scheme"] == "paillier").to_numpy(), "cpu_seconds"] /= 2

    def ranked(**job):
        table = Advisor(quick).advise(Workload(1, 10**6, 10**6, 1, value_bits=1, **job), scenario)
        return list(table["decided_by"].head(2).items())

    assert ranked() == [("paillier", "computing"), ("ec-elgamal", "computing")]
    assert ranked(transfers=1) == [("ec-elgamal", "network"), ("paillier", "network")]
    assert ranked(stored_days=365) == [("ec-elgamal", "storage"), ("paillier", "storage")]


def test_the_deciding_line_is_the_one_that_differs_and_not_the_largest():
    quick = rows_of("benaloh", PHE | PACKING)
    slow = rows_of("naccache-stern", PHE | PACKING | {("keygen", 1, ""): 20})
    job = Workload(1, 100, 99, 1, transfers=1000)
    table = Advisor(pd.concat([quick, slow])).advise(job, cm.Scenario(cm.Site(500, 1)))
    assert list(table["decided_by"].head(2)) == ["computing", "computing"]


@pytest.mark.parametrize(
    ("choice", "security", "remedy"),
    [
        ("benaloh", 128, "add the results of `phe-carbon bench --study costs`"),
        ("benaloh", 192, "--study costs --profile full --security 192`"),
        ("benaloh", 256, "the studies stop at 192 bits"),
        ("ckks", 128, "`lattice` extra and add the results of `phe-carbon bench --study costs`"),
        ("ckks", 112, "timed at 128 bits only"),
    ],
)
def test_a_missing_timing_names_its_remedy(choice, security, remedy):
    job = Workload(1, 2, 1, 1, batched=True, approximate=True)
    advisor = Advisor(rows_of("rsa", PHE))
    assert advisor.option(choice, job, security).objection.endswith(remedy)


def test_only_a_batch_sums_values_that_no_operation_counts():
    assert Workload(1, 1024, 0, 1).result_bits == 18
    assert Workload(1, 1024, 0, 1, batched=True).result_bits == 28


def test_an_answers_figures_agree():
    job = Workload(1, 100, 99, 1, senders=100, transfers=1, stored_days=365)
    answer = estimate("paillier", job, "500", results=ROWS, watts=36, pue=1)
    seconds = 10 + 900 + (900 + 2 + 1.5 + 2) + 29.7 + 20 + 4
    assert answer["cpu_seconds"] == approx(seconds)
    lines = answer["lines_g"]
    assert lines["scope2_location_based"] == approx(seconds / 100 / 2)
    assert lines["network"] == approx(answer["network_bytes"] / 1e9 * (29.5 + 6.175))
    assert answer["grams"] == approx(sum(lines.values()) - lines["scope2_location_based"])
    assert answer["energy_wh"] == approx(seconds / 100 + answer["network_bytes"] * 59e-9, rel=5e-4)
    assert answer["interval_95_g"][0] < 0.8 * answer["grams"] < answer["interval_95_g"][1] / 1.4
    assert answer["largest_line"] == "computing"
    assert answer["bytes"] == answer["ciphertext_bytes"] + answer["key_bytes"]
    assert answer["notes"] == [
        "Each sender loads the key, but starting Python is not counted. "
        "A new process for each would add about 10,000.0 s in all."
    ]

    row = ADVISOR.advise(job, cm.Scenario(cm.Site(500, 1), watts=36)).loc["paillier"]
    for name in ("cpu_seconds", "bytes", "grams", "energy_wh", "model_description"):
        assert row[name] == answer[name]
    assert [row["low_g"], row["high_g"]] == answer["interval_95_g"]


@pytest.mark.parametrize(
    ("job", "whole"),
    [
        ((1, 300, 300, 3), (1, 300, 297, 3)),
        ((2.2, 2200, 4400, 22), (2, 2000, 3980, 20)),
        ((0, 100, 0, 0), (0, 100, 0, 0)),
        ((3, 0, 0, 0), (3, 0, 0, 0)),
        ((1, 100, 0, 100), (1, 100, 0, 100)),
    ],
)
def test_the_nearest_job_that_can_be_run(job, whole):
    assert Layout.of(Workload(*job)).whole() == Workload(*whole)


def test_halving_keeps_a_jobs_shape():
    def halved(*counts, senders):
        job = Layout.of(Workload(*counts, senders=senders)).halved().whole()
        return job.keys, job.encryptions, job.operations, job.decryptions, job.senders

    assert halved(1, 300, 300, 3, senders=100) == (1, 150, 147, 3, 50)
    assert halved(1, 4000, 3000, 1000, senders=4) == (1, 2000, 1500, 500, 4)
    assert halved(8, 32, 24, 8, senders=0) == (4, 16, 12, 4, 0)
    assert halved(1, 100, 0, 100, senders=100) == (1, 50, 0, 50, 50)
    for job in (Workload(1, 0, 5), Workload(1, 5, 0, 6)):
        with pytest.raises(ValueError, match="raise encryptions"):
            Layout.of(job).whole()


PROTOCOLS = {
    ("share_key", 1, ""): [90, 110],
    **{("load_shared_key", n, ""): 2 + n for n in (1, 5)},
    **{("prove", n, ""): 30 + 10 * n for n in (3, 30)},
    **{("verify", n, ""): 3 + n for n in (3, 30)},
    **{("decrypt_part", n, ""): 5 + 5 * n for n in (1, 3)},
    **{("combine_parts", n, ""): 3 + 3 * n for n in (1, 3)},
}
SAFE_ADVISOR = Advisor(pd.concat([ROWS, rows_of("paillier", PROTOCOLS)]))
TEN_BALLOTS = {"senders": 10, "value_bits": 2, "transfers": 1, "advisor": SAFE_ADVISOR}


def test_proofs_and_trustees():
    plain = cost("paillier", 1, 30, 27, 3, **TEN_BALLOTS).steps
    assert cost("paillier", 1, 30, 27, 3, verified=True, trustees=3, **TEN_BALLOTS).steps == approx(
        {
            "making keys": 100,
            "encrypting": plain["encrypting"],
            "proving": 10 * (30 + 10 * 6) - plain["encrypting"],
            "saving and loading": 11 * 5,  # the key, by each sender and the server
            "combining": 9 * 0.5,
            "verifying": (1 + 2) * (3 + 60),  # the server, and two of the three trustees
            "re-randomising": 0,
            "decrypting": 2 * 20 + 2 / 3 * 12,
        }
    )


def test_proofs_or_trustees_alone():
    plain = cost("paillier", 1, 30, 27, 3, **TEN_BALLOTS).steps
    shared = cost("paillier", 1, 30, 27, 3, trustees=5, **TEN_BALLOTS).steps
    loading = plain["saving and loading"] + 11 * (7 - 2)
    changed = {"making keys": 100, "saving and loading": loading, "decrypting": 3 * 20 + 12}
    assert shared == approx(plain | changed)
    proved = cost("paillier", 1, 30, 27, 3, verified=True, **TEN_BALLOTS).steps
    assert (proved["verifying"], proved["making keys"]) == (63, 10)
    assert proved["decrypting"] == plain["decrypting"]


@pytest.mark.parametrize(
    ("choice", "job", "objection"),
    [
        ("paillier-packed", {"verified": True}, "packed values have no proofs"),
        ("paillier-packed", {"trustees": 3}, ""),
        ("bfv", {"trustees": 3}, "has no shared key here"),
        ("okamoto-uchiyama", {"verified": True}, "has no proofs here"),
        ("ec-elgamal", {"verified": True}, "no timings at 128 bits"),
    ],
)
def test_what_proofs_and_trustees_rule_out(choice, job, objection):
    option = SAFE_ADVISOR.option(choice, Workload(1, 30, 29, 1, batched=True, **job), 128)
    assert option.objection.startswith(objection)
    assert bool(option.priced) == (not objection)
