"""`track` in Python: its clocks, counts, energy and grams."""

import asyncio
import json
import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carbon_model as cm
import phe
from phe import observing, tasks
from phe_carbon import Meter, Workload, advise, read_results, track
from phe_carbon.results.machine import cpu_name
from phe_carbon.results.writing import ResultsFile

BURN = "import time\nwhile time.process_time() < 0.2: pass"


def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def column(bill, name="count"):
    return dict(bill.operations.groupby("operation")[name].sum())


class Steady(Meter):
    """Draws 40 W, and like a real meter holds one window at a time."""

    source, shortest_window_seconds, running = "steady", 0.01, False

    def start(self, label, loops):
        assert not self.running
        self.running = True

    def stop(self):
        assert self.running
        self.running = False
        return {"package_w": 40.0}


@pytest.fixture(scope="module")
def curve():
    return phe.generate_key("ec-elgamal")


def test_work_on_phes_own_threads_is_billed_to_the_call_that_started_them(monkeypatch, need):
    need("numba")
    monkeypatch.setenv("PHE_BACKEND", "portable")
    monkeypatch.setenv("PHE_THREADS", "2")
    key, threads, encrypt = phe.generate_key("paillier", bits=2048), [], tasks.encrypt

    def slow(*arguments, **options):
        threads.append(threading.current_thread())
        burn(0.3)
        return encrypt(*arguments, **options)

    key.decrypt(key.encrypt([1] * 16, bound=1))  # starts the engine
    monkeypatch.setattr(tasks, "encrypt", slow)
    with track() as bill:
        assert key.decrypt(key.encrypt([1] * 256, bound=1).sum()) == 256
    assert len(threads) == 2
    assert threading.current_thread() not in threads
    seconds = column(bill, "cpu_seconds")
    assert seconds["encrypt"] >= 0.6 > seconds["sum"] + seconds["decrypt"]


def test_a_payroll_is_counted_in_values_and_its_lines_add_up():
    with track("payroll", place="France") as bill:
        key = phe.generate_key("paillier", bits=2048)
        assert key.decrypt(key.encrypt(list(range(40)), bound=1023).sum()) == 780
        burn(0.02)
    assert column(bill) == {"keygen": 1, "encrypt": 40, "sum": 40, "decrypt": 1, "other": 0}
    assert column(bill, "bytes")["encrypt"] == 40 * 512
    assert column(bill, "cpu_seconds")["other"] >= 0.02
    assert bill.operations["cpu_seconds"].sum() == pytest.approx(bill.cpu_seconds)
    assert bill.workload == Workload(1, 40, 39, 1, value_bits=10, batched=True)
    assert observing.observer is None


def test_sleep_is_wall_time_and_a_child_is_cpu_time():
    script = "with track() as bill: time.sleep(0.4)\nprint(bill.cpu_seconds / bill.seconds)"
    # In a process of its own: other tests leave threads and children here, which a bill counts.
    busy_share = subprocess.check_output(
        [sys.executable, "-c", f"import time\nfrom phe_carbon import track\n{script}"]
    )
    with track() as parent:
        subprocess.run([sys.executable, "-c", BURN], check=True)
    assert float(busy_share) < 0.5
    assert parent.cpu_seconds >= 0.2


@pytest.mark.parametrize("method", ["threads", "fork", "spawn"])
def test_a_pools_time_belongs_to_the_operation_that_used_it(method, curve):
    pool = ThreadPoolExecutor(2)
    if method != "threads":
        pool = ProcessPoolExecutor(2, multiprocessing.get_context(method))
    with pool, track() as bill:
        own_start = time.thread_time()
        curve.encrypt(np.arange(4000), executor=pool)
        own_seconds = time.thread_time() - own_start
    assert column(bill) == {"encrypt": 4000, "other": 0}
    assert column(bill, "cpu_seconds")["encrypt"] > max(0.9 * bill.cpu_seconds, own_seconds)


def test_threads_are_all_counted_and_none_is_billed_anothers_time(curve):
    with track() as bill, ThreadPoolExecutor(4) as pool:
        burning = pool.submit(burn, 0.1)
        list(pool.map(lambda _: [curve.encrypt(1) for _ in range(200)], range(6)))
        burning.result()
    assert column(bill)["encrypt"] == 1200
    assert column(bill, "cpu_seconds")["other"] >= 0.1


@given(st.lists(st.integers(0, 3), min_size=4, max_size=4), st.permutations(range(4)))
def test_bills_may_overlap_in_any_order(curve, counts, closing_order):
    trackers, bills, meter = [], [], Steady()
    for count in counts:
        trackers.append(track(meters=[meter]))
        bills.append(trackers[-1].__enter__())
        curve.encrypt([1] * count)
    for at in closing_order:
        trackers[at].__exit__(None, None, None)
    assert [bill.workload.encryptions for bill in bills] == np.cumsum(counts[::-1])[::-1].tolist()
    assert (observing.observer, meter.running) == (None, False)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_error_passes_through_and_leaves_the_bill_and_its_row(error, curve, tmp_path):
    def job():
        curve.encrypt([1, 2])
        raise error("a salary")

    tracked = track(out=tmp_path / "bills.csv")(job)
    for _ in range(2):
        with pytest.raises(error, match="a salary"):
            tracked()
    assert (column(tracked.bill)["encrypt"], tracked.bill.failure) == (2, error.__name__)
    rows = read_results(tmp_path / "bills.csv")
    assert rows[["operation", "repetition", "status", "detail"]].to_numpy().tolist() == [
        ["job", repetition, "failed", error.__name__] for repetition in (1, 2)
    ]


def test_a_recursive_function_has_one_bill_for_each_outer_call(curve, tmp_path):
    @track("countdown", out=tmp_path / "bills.csv")
    def countdown(n):
        return curve.encrypt(n) + countdown(n - 1) if n else 0

    assert countdown.bill is None
    countdown(5)
    assert curve.decrypt(countdown(3)) == 6
    assert column(countdown.bill)["encrypt"] == 3
    assert len(read_results(tmp_path / "bills.csv")) == 2


def test_a_coroutine_is_billed_until_it_returns_and_a_generator_is_refused(curve):
    @track
    async def later():
        await asyncio.sleep(0)
        return curve.encrypt(7)

    assert curve.decrypt(asyncio.run(later())) == 7
    assert (later.bill.name, column(later.bill)["encrypt"]) == ("later", 1)
    with pytest.raises(TypeError, match="around the loop"):
        track(lambda: (yield))


def test_grams_by_hand():
    with track(place=360, watts=10, pue=2) as bill:
        burn(0.01)
    # A joule is 1/3,600,000 kWh. The host embodies 1,888.46 kg over 128 vCPUs and four years.
    per_second = 10 * 2 * 360 / 3.6e6 + 1_888_460 / 128 / (4 * 365 * 86_400)
    assert bill.grams == pytest.approx(bill.cpu_seconds * per_second)
    assert (bill.joules, bill.energy_source) == (pytest.approx(10 * bill.cpu_seconds), "modelled")
    assert bill.interval_95_g[0] < bill.grams < bill.interval_95_g[1]


def test_the_default_is_this_processors_watts_and_every_form_says_so():
    with track("<b>x", meters=[]) as bill, pytest.raises(RuntimeError, match="still open"):
        _ = bill.grams
    scenario = cm.Scenario(cm.find_place("World").site, cpu=cpu_name())
    assert bill.joules == pytest.approx(bill.cpu_seconds * scenario.power_w)
    assert json.loads(json.dumps(bill.as_dict()))["model"] == scenario.description
    assert scenario.description in " ".join(repr(bill).split())
    assert "<b>&lt;b&gt;x: " in bill._repr_html_()


def test_nested_bills_share_a_meter_and_a_short_one_says_that_it_is_modelled():
    meter = Steady()
    with track(place=360, pue=1, meters=[meter]) as outer:
        with track(meters=[meter]) as inner:
            time.sleep(0.05)
        time.sleep(0.05)
    for bill in (outer, inner):
        assert (bill.joules, bill.energy_source) == (
            pytest.approx(40 * bill.seconds),
            "steady-package",
        )
    assert outer.grams == pytest.approx(outer.joules / 10_000, rel=0.01)
    meter.shortest_window_seconds = 100
    with track(meters=[meter]) as short:
        pass
    assert (short.energy_source, "steady" in short.energy_note) == ("modelled", True)


def test_a_meter_that_fails_costs_neither_the_job_nor_the_bill(caplog):
    meter = Steady()
    with track(meters=[meter]) as bill:
        time.sleep(0.02)
        meter.running = False
    assert (bill.energy_source, "steady meter failed" in caplog.text) == ("modelled", True)


def test_a_grid_prices_the_jobs_own_hour():
    hour = pd.Timestamp.now("UTC") - pd.Timedelta(minutes=90)
    grid = pd.Series([900.0, 100.0, 500.0], pd.date_range(hour, periods=3, freq="h"))
    for start, intensity in ((None, 100), (hour, 900)):
        with track(grid=grid, start=start, watts=5) as bill:
            burn(0.001)
        scenario = cm.Scenario(cm.find_place(intensity).site, watts=5)
        assert bill.grams == pytest.approx(scenario.grams(bill.cpu_seconds))
    with track(grid=grid, start=hour + pd.Timedelta(hours=3, seconds=-1)) as late:
        time.sleep(1.05)
    assert "not priced" in repr(late)
    with pytest.raises(ValueError, match="give start"):
        track(grid=grid.shift(-1, "D"))


def test_a_calibration_of_this_processor_gives_the_watts(tmp_path):
    for cpu in (cpu_name(), "Another"):
        file = ResultsFile(tmp_path / f"{cpu == 'Another'}.csv")
        for scheme, watts in (("idle", 8.0), ("paillier", 20.0)):
            file.append(
                {"study": "calibration", "scheme": scheme, "operation": scheme, "status": "ok"}
                | dict.fromkeys(("security", "size", "repetition", "seconds", "cpu_seconds"), 1)
                | {"package_w": watts, "cpu": cpu, "cores": 4}
            )
    with track(calibration=tmp_path / "False.csv") as bill:
        burn(0.001)
    assert bill.joules == pytest.approx((12 + 8 / 4) * bill.cpu_seconds)
    with pytest.raises(ValueError, match="calibrates Another"):
        track(calibration=tmp_path / "True.csv")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"place": "Frnace"}, "unknown place 'Frnace'"),
        ({"watts": -1}, "watts must be"),
        ({"pue": 0.5}, "pue must be"),
        ({"model": "guess"}, "model must be"),
        ({"start": "2027-01-01 00:00Z"}, "give a grid"),
        ({"watts": 1, "calibration": "c.csv"}, "one of the two"),
        ({"out": "notes.csv"}, "holds something else"),
    ],
)
def test_bad_input_is_refused_before_the_job(options, cause, write, monkeypatch):
    monkeypatch.chdir(write("mine", "notes.csv").parent)
    with pytest.raises(ValueError, match=cause):
        track(**options)


def test_entering_and_leaving_import_no_pandas_and_open_no_socket(tmp_path):
    script = f"""
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
import phe_carbon
with phe_carbon.track(place="France", out={str(tmp_path / "bills.csv")!r}) as bill: pass
print("pandas" in sys.modules, "CO2e" in repr(bill))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.replace("socket.gethostname\n", "") == "False True\n"


def test_the_advice_is_the_advisors_ratio_and_not_this_runs():
    key = phe.generate_key("paillier", security=112)
    with track() as bill:
        key.decrypt(sum(key.encrypt(vote, bound=1) for vote in [1, 0] * 10))
        burn(0.05)
    assert bill.workload == Workload(0, 20, 20, 1, value_bits=1)
    grams = advise(bill.workload, "World", 112)["grams"]
    assert f"at {100 * grams.iloc[0] / grams['paillier']:.3g}% of" in bill.advice


@pytest.mark.parametrize("verdict", ["dearer", "too close to call"])
def test_the_advice_says_when_the_gap_is_too_close_to_call(monkeypatch, verdict):
    ranking = {"objection": "", "grams": [9, 10], "verdict": verdict}
    table = pd.DataFrame(ranking, ["ec-elgamal", "paillier"])
    monkeypatch.setattr("phe_carbon.tracking.advice.advise", lambda *_: table)
    key = phe.generate_key("paillier", security=112)
    with track() as bill:
        key.encrypt(1, bound=1)
    assert "at 90% of the carbon of Paillier" in bill.advice
    assert ("too close to call" in bill.advice) == (verdict != "dearer")


def test_an_alternative_must_hold_the_scaled_result():
    key = phe.generate_key("paillier", security=112)
    with track() as bill:
        key.decrypt((key.encrypt([1, 0], bound=1) * 2**50).sum())
    assert bill.workload.result_bits >= 51
    assert "EC ElGamal" not in bill.advice


def test_a_weak_key_is_never_called_the_safe_choice(key_for):
    key = key_for("paillier")
    with track() as bill:
        key.encrypt(1, bound=1)
    assert "128-bit security" in bill.advice
    assert "its key gives 80 bits" in bill.advice


def test_packed_values_are_never_compared_as_if_each_had_a_ciphertext():
    key = phe.generate_key("paillier", security=112)
    with track() as bill:
        updates = [key.encrypt([1, 2, 3], bound=3, packed=True) for _ in range(2)]
        key.decrypt(updates[0] + updates[1])
    assert not bill.workload.batched
    assert ("packs" in bill.advice, "%" in bill.advice) == (True, False)
