"""What `track` costs, beside CodeCarbon's offline tracker: `bench --study benchmarks/tracking.py`.

CodeCarbon's worker loads this file too, in an environment without `phe`.
"""

import ast
import inspect
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, permutations
from operator import truediv
from pathlib import Path
from statistics import median
from typing import Any

from phe_carbon.bench.cases import Case, Fixture
from phe_carbon.bench.trial import Trial

Work = Callable[[], Any]

_VALUE, _BOUND = 200_000, 1 << 18
# Nothing is written or sent. With its intensity given, it asks no service for one, even if a
# configuration file holds a token.
_OFFLINE = {
    "country_iso_code": "FRA",
    "force_carbon_intensity_g_co2e_kwh": 44,
    "output_methods": [],
    "emissions_endpoint": None,
    "live_output_file": None,
    "electricitymaps_api_token": None,
    "use_national_grid_eso_api": False,
    "tracking_mode": "process",
    "log_level": "error",
}
# Its quickest setting: a given power spares it from finding the processor and sampling its load.
_GIVEN_POWER = {"force_cpu_power": 5, "force_ram_power": 1, "force_mode_constant": True}


def _in_new_process(script: str) -> Trial:
    return Trial(
        lambda: subprocess.run([sys.executable, "-c", script], capture_output=True),
        lambda done: done.returncode == 0 and float(done.stdout) > 0,
    )


def _warm(run: Callable[[], Any], check: Callable[[Any], Any]) -> Trial:
    run()
    return Trial(run, check)


class CodeCarbon:
    libraries = ("codecarbon",)

    def __init__(self) -> None:
        from codecarbon import OfflineEmissionsTracker

        self._make = OfflineEmissionsTracker

    def enter_and_leave(self, given_power: bool, task: bool) -> Trial:
        """Leaving gives the carbon too. Tasks share one tracker, which is made beforehand."""
        settings = _OFFLINE | (_GIVEN_POWER if given_power else {})
        shared = self._make(**settings)

        def one_task() -> float:
            shared.start_task()
            return shared.stop_task().emissions

        def own_tracker() -> float:
            with self._make(**settings) as tracker:
                pass
            return tracker.final_emissions

        return _warm(one_task if task else own_tracker, lambda kilograms: kilograms > 0)

    def first_bill(self) -> Trial:
        return _in_new_process(
            "from codecarbon import OfflineEmissionsTracker\n"
            f"with OfflineEmissionsTracker(**{_OFFLINE | _GIVEN_POWER}) as tracker: pass\n"
            "print(tracker.final_emissions)"
        )


def _without_first_statement(function: Callable[..., Any]) -> Callable[..., Any]:
    tree: Any = ast.parse(textwrap.dedent(inspect.getsource(function)))
    assert "observer" in ast.unparse(tree.body[0].body.pop(0))
    names = dict(function.__globals__)
    exec(compile(tree, "<without the hook>", "exec"), names)
    return names[function.__name__]


class Ours:
    def __init__(self, scheme: str = "") -> None:
        import phe
        from phe_carbon.tracking.tracker import track

        self._track = track
        if scheme:
            self._key = phe.generate_key(scheme)
            self._key.public_key.precompute(200_000)

    def enter_and_leave(self, priced: bool) -> Trial:
        def run() -> Any:
            with self._track("job", place="France") as bill:
                pass
            return bill.grams if priced else bill.seconds

        return _warm(run, lambda figure: figure > 0)

    def first_bill(self) -> Trial:
        return _in_new_process(
            "import phe_carbon\n"
            "with phe_carbon.track(place='France') as bill: pass\n"
            "print(bill.grams)"
        )

    def _compared(self, size: int, work: Work, bare: Work, total: int) -> Trial:
        """The loop without the hook, with it idle, and inside a bill. They take turns within the
        trial, since a machine's speed drifts by more than the differences."""

        def tracked() -> Any:
            with self._track() as self._bill:
                return work()

        loops = {"bare": bare, "idle": work, "tracked": tracked}
        seconds: dict[str, list[float]] = {name: [] for name in loops}

        def run() -> list[Any]:
            results = []
            for name in chain.from_iterable(permutations(loops)):
                start = time.perf_counter()
                results.append(loops[name]())
                seconds[name].append(time.perf_counter() - start)
            return results

        def check(results: list[Any]) -> bool:
            counted = self._bill.operations["count"].sum() == size
            return counted and all(self._key.decrypt(each) == total for each in results)

        def facts(_: Any) -> dict[str, float]:
            return {"bare_seconds": median(seconds["bare"]) / size} | {
                f"{name}_percent": 100 * median(map(truediv, seconds[name], seconds["bare"])) - 100
                for name in ("idle", "tracked")
            }

        return Trial(run, check, repeatable=False, facts=facts)

    def encrypt(self, size: int) -> Trial:
        """One call for each value, which is the most that a bill can add."""
        public = self._key.public_key

        def loop(encrypt: Any) -> Any:
            for _ in range(size):
                result = encrypt(public, _VALUE, bound=_BOUND)
            return result

        hooked = type(public).encrypt
        return self._compared(
            size, partial(loop, hooked), partial(loop, inspect.unwrap(hooked)), _VALUE
        )

    def encrypt_array(self, size: int) -> Trial:
        public, values = self._key.public_key, [_VALUE] * size

        def once(encrypt: Any) -> Any:
            return encrypt(public, values, bound=_BOUND)[-1]

        hooked = type(public).encrypt
        return self._compared(
            size, partial(once, hooked), partial(once, inspect.unwrap(hooked)), _VALUE
        )

    def operation(self, size: int) -> Trial:
        a, b = (self._key.encrypt(value, bound=_BOUND) for value in (2, 3))

        def loop(add: Any) -> Any:
            for _ in range(size):
                result = add(a, b)
            return result

        hooked = type(a).__add__
        bare = _without_first_statement(hooked)
        return self._compared(size, partial(loop, hooked), partial(loop, bare), 5)


def cases(full: bool) -> Iterator[Case]:
    here = Path(__file__).resolve()

    def case(
        fixture: Fixture, operation: str, variant: str, repetitions: int, **options: Any
    ) -> Case:
        scheme = fixture.arguments.get("scheme")
        return Case(
            scheme or "tracker",
            operation,
            operation,
            fixture,
            options,
            study="tracking",
            implementation=fixture.environment or "phe-carbon",
            variant=variant,
            security=128 if scheme else 0,
            size=options.get("size", 1),
            repetitions=repetitions,
        )

    ours, theirs = Fixture(f"{here}:Ours"), Fixture(f"{here}:CodeCarbon", environment="codecarbon")
    yield case(ours, "enter_and_leave", "", 15, priced=False)
    yield case(ours, "enter_and_leave", "and read grams", 15, priced=True)
    for task in (False, True):
        for given_power in (False, True):
            variant = ("task" if task else "tracker") + ", given power" * given_power
            yield case(theirs, "enter_and_leave", variant, 15, given_power=given_power, task=task)
    yield from (case(each, "first_bill", "", 7) for each in (ours, theirs))

    loops = {
        "ec-elgamal": {"encrypt": 400, "encrypt_array": 400, "operation": 4000},
        "paillier": {"encrypt": 40},
    }
    for scheme, sizes in loops.items():
        keyed = Fixture(f"{here}:Ours", {"scheme": scheme})
        for operation, size in sizes.items():
            yield case(keyed, operation, "three ways", 15, size=size if full else 10)
