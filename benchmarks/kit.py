"""The kit's own speed, through the calls that users make: `bench --study benchmarks/kit.py`."""

import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import carbon_model as cm
from phe_carbon.advisor.ranking import committed_advisor
from phe_carbon.advisor.workload import Workload
from phe_carbon.bench.cases import Case, Fixture
from phe_carbon.bench.trial import Trial
from phe_carbon.meters import rapl
from phe_carbon.meters.join import join_power_log
from phe_carbon.meters.power_log import read_power_log
from phe_carbon.paths import DATA
from phe_carbon.results.columns import COLUMNS
from phe_carbon.studies.common.building import OURS, case_maker
from phe_carbon.views.what_if import what_if_panel

_LOG_COLUMNS = 400


def _python(*arguments: str) -> Trial:
    return Trial(
        lambda: subprocess.run([sys.executable, *arguments], capture_output=True),
        lambda done: done.returncode == 0,
    )


class Kit:
    libraries = ("numpy", "pandas", "plotly")

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def paper_scenarios(self, size: int) -> Trial:
        seconds, watts, grid, pue = self._rng.uniform(1, 2, (4, size))
        return Trial(
            lambda: cm.footprint(seconds, watts, site=cm.Site(grid, pue)).total_mg,
            lambda mg: np.allclose(mg, seconds * watts * pue * grid * 1.4 / 3600),
        )

    def sci_scenarios(self, size: int) -> Trial:
        seconds, grid, pue = self._rng.uniform(1, 2, (3, size))
        return Trial(
            lambda: cm.cloud_footprint(seconds, cm.Site(grid, pue)).total_g,
            lambda g: np.isclose(
                g[7], cm.cloud_footprint(seconds[7], cm.Site(grid[7], pue[7])).total_g
            ),
        )

    def _grid(self, size: int) -> pd.Series:
        times = pd.date_range("2025-01-01", periods=size, freq="5min", tz="UTC", name="time")
        return pd.Series(self._rng.uniform(50, 600, size).round(1), times, name="intensity")

    def schedule(self, size: int, from_file: bool = False) -> Trial:
        grid = self._grid(size)
        grid.to_csv("grid.csv")
        return Trial(
            lambda: cm.best_start(
                cm.read_grid("grid.csv") if from_file else grid, hours=6, watts=100
            ),
            lambda job: np.isclose(job.mean_g_per_kwh, grid.rolling(72).mean().min()),
        )

    def read_and_schedule(self, size: int) -> Trial:
        return self.schedule(size, from_file=True)

    def join_log(self, size: int) -> Trial:
        """A log in HWiNFO's layout, sampled every 500 ms, against a window every 10 s."""
        times = pd.date_range("2026-03-14", periods=size, freq="500ms", tz="UTC")
        if not Path("log.csv").exists():
            others = ",".join(f'"Sensor {number} [V]"' for number in range(_LOG_COLUMNS - 3))
            filler = ",".join(["1.234"] * (_LOG_COLUMNS - 3))
            with open("log.csv", "w") as file:
                file.write(f'Date,Time,{others},"CPU Package Power [W]",\n')
                file.writelines(
                    f"{stamp},{filler},20.000,\n"
                    for stamp in times.strftime("%d.%m.%Y,%H:%M:%S.%f")
                )
        started = times[:-20:20].map(pd.Timestamp.isoformat)
        rows = pd.DataFrame(
            {
                "started_at": started,
                "status": "ok",
                "seconds": 2.0,
                "loops": 2,
                "energy_source": "modelled",
            }
        )
        rows = rows.reindex(columns=list(COLUMNS))
        return Trial(
            lambda: join_power_log(rows, read_power_log("log.csv", timezone="UTC")),
            lambda joined: np.allclose(joined["joules"], 40),
        )

    def rapl_start_and_stop(self) -> Trial:
        """On ordinary files that stand in for the counters."""
        zone = Path("powercap/intel-rapl:0")
        zone.mkdir(parents=True, exist_ok=True)
        for name, text in {
            "name": "package-0",
            "energy_uj": "1",
            "max_energy_range_uj": "9",
        }.items():
            (zone / name).write_text(f"{text}\n")
        with patch.object(rapl, "POWERCAP", "powercap"):
            meter = rapl.Rapl()

        def run() -> dict[str, float]:
            meter.start({}, 1)
            return meter.stop()

        return Trial(run, lambda watts: watts == {})

    def move(self, control: str) -> Trial:
        """The kernel's share of a move: new table, new chart and their messages."""
        place, job = cm.find_place("DC1"), Workload(1, 50_000, 50_000, 1, batched=True)
        panel = what_if_panel(
            committed_advisor(),
            job,
            place,
            cm.Scenario(place.site, "paper"),
            128,
            cm.POWER_SCOPES_W,
        )
        values = cycle(
            {
                "pue": (1.5, 1.7),
                "grid_g_per_kwh": (100, 200),
                "watts": (34.7, 48.4),
                "encryptions": (1000, 2000),
                "place": (cm.find_place("France"), cm.find_place("DC7")),
            }[control]
        )

        def run() -> bool:
            before = panel.text.value
            panel.controls[control].value = next(values)
            return panel.text.value != before

        return Trial(run, bool)

    def import_phe(self) -> Trial:
        """With the interpreter's own start."""
        return _python("-c", "import phe")

    def command(self, line: str) -> Trial:
        return _python("-m", "phe_carbon", *shlex.split(line))


def cases(full: bool) -> Iterator[Case]:
    def maker(scheme: str) -> Callable[..., Case]:
        return case_maker(
            Fixture(f"{Path(__file__).resolve()}:Kit"),
            study="kit",
            implementation=OURS,
            scheme=scheme,
            repetitions=10,
            patience=10,
        )

    model = maker("carbon model")
    yield model("paper_scenarios", 10**6 if full else 10**4)
    yield model("sci_scenarios", 10**6 if full else 10**4)
    yield model("schedule", 365 * 288 if full else 1000)
    yield model("read_and_schedule", 365 * 288 if full else 1000)
    yield maker("meters")("join_log", 24 * 7200 if full else 2000, repetitions=5)
    yield maker("meters")("rapl_start_and_stop")
    sliders = maker("sliders")
    for control in ("pue", "grid_g_per_kwh", "watts", "encryptions", "place"):
        yield sliders("move", variant=control, options={"control": control})
    commands = maker("commands")
    yield commands("import_phe")
    lines = {"help": "--help", "estimate": "estimate --encryptions 50000 --place France"}
    if full:
        lines |= {
            "estimate, a billion verified values": "estimate --scheme ec-elgamal --value-bits 1 "
            "--senders 1e8 --encryptions 1e9 --operations 1e9 --decryptions 10 --verified",
            "places": "places France",
            "show": shlex.join(["show", str(DATA / "runs/peers.csv"), "--against", OURS]),
            "track": shlex.join(["track", "--", sys.executable, "-c", "pass"]),
            "one notebook": "run emissions --out report",
            "one notebook with the advisor's sliders": "run what-if --out report",
        }
    for name, line in lines.items():
        yield commands("command", variant=name, options={"line": line}, repetitions=5)
