"""What a tracked job cost. Anything beyond the clocks is worked out when it is first read."""

from __future__ import annotations

import json
import platform
from dataclasses import asdict
from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from phe_carbon.bench.cpu_tick import coarse_estimate, cpu_tick_seconds
from phe_carbon.meters.interface import Meter, metering_columns
from phe_carbon.results.energy import Watts, measured_energy, modelled_energy
from phe_carbon.results.machine import cpu_name, describe_machine
from phe_carbon.tracking.ledger import Line
from phe_carbon.tracking.pricing import STUDY, Price, Tariff

if TYPE_CHECKING:
    import pandas as pd

    from carbon_model import Scenario
    from phe_carbon.advisor.workload import Workload

OTHER = "other"
_cpu_name, _tick_seconds = cache(cpu_name), cache(cpu_tick_seconds)


class Usage(NamedTuple):
    """What was read while the job ran."""

    started_at: datetime
    seconds: float
    cpu_seconds: float
    lines: list[Line]
    readings: list[tuple[Meter, Watts]]


class Bill:
    """The time, energy and carbon of a job that `track` watched. Read it once the job has ended.

    Print it, or show it in a notebook, to see it whole.
    """

    name: str
    failure: str  # the exception or exit status that ended the job; empty if it ended well

    def __init__(self, name: str, tariff: Tariff) -> None:
        self.name, self.failure, self._tariff = name, "", tariff
        self._closed: Usage | None = None

    def close(self, usage: Usage) -> None:
        self._closed = usage

    @property
    def is_open(self) -> bool:
        return self._closed is None

    @property
    def _usage(self) -> Usage:
        if self._closed is None:
            raise RuntimeError(f"the bill {self.name!r} is still open; read it once the job ends")
        return self._closed

    @property
    def seconds(self) -> float:
        """The measured time from start to end, waiting included."""
        return self._usage.seconds

    @cached_property
    def _estimate(self) -> dict[str, Any]:
        return coarse_estimate(self.seconds, self._usage.cpu_seconds, 1, _tick_seconds())

    @property
    def cpu_seconds(self) -> float:
        """The measured CPU time of this process, with its threads and its child processes."""
        return self._estimate.get("cpu_seconds", self._usage.cpu_seconds)

    @cached_property
    def _energy(self) -> dict[str, Any]:
        for meter, watts in self._usage.readings:
            energy = measured_energy(meter.source, watts, self.seconds)
            if meter.gives_joules and energy["joules"]:
                return energy
        energy = modelled_energy(self.cpu_seconds, _cpu_name(), bool(self._estimate))
        if self._tariff.own_figures:
            energy["joules"] = self.cpu_seconds * self._tariff.scenario(_cpu_name()).power_w
        return energy

    @property
    def joules(self) -> float:
        """A meter's reading, or else CPU seconds × watts. The site's overhead is left out."""
        return self._energy["joules"]

    @property
    def energy_source(self) -> str:
        """Where the joules come from: `modelled`, or a meter and scope such as `rapl-package`."""
        return self._energy["energy_source"]

    @property
    def _measured(self) -> bool:
        return not self.energy_source.startswith("modelled")

    @property
    def energy_note(self) -> str:
        """Whether the joules are measured or modelled, and why, in words."""
        if self._measured:
            return f"measured by {self.energy_source}, with whatever else the machine was doing"
        silent = [meter.source for meter, _ in self._usage.readings if meter.gives_joules]
        reason = f"{' and '.join(silent)} failed, or cannot resolve so short a job"
        return f"{self.energy_source} from CPU time; {reason if silent else 'no meter was read'}"

    @cached_property
    def _setting(self) -> tuple[Scenario, str]:
        return self._tariff.during(_cpu_name(), self._usage.started_at, self.seconds)

    @cached_property
    def _price(self) -> Price:
        return Price(self._setting[0], self.cpu_seconds, self.joules if self._measured else None)

    @property
    def grams(self) -> float:
        """Modelled CO₂e: the electricity at the place, and a share of making the hardware."""
        return self._price.grams

    @property
    def interval_95_g(self) -> tuple[float, float]:
        """The 95% interval of `grams`, from the doubt in the watts, the grid and the site."""
        return self._price.interval_95_g

    @property
    def model(self) -> str:
        """The carbon model, its watts and their source."""
        return self._price.model

    @property
    def place(self) -> str:
        """The grid's intensity, its source and the PUE."""
        return self._setting[1]

    def _operations(self) -> list[dict[str, Any]]:
        totals: dict[tuple[str, str], tuple[int, float, int]] = {}
        for line in self._usage.lines:
            count, seconds, size = totals.get(key := (line.scheme, line.operation), (0, 0.0, 0))
            totals[key] = count + line.values, seconds + line.cpu_seconds, size + line.bytes
        rest_seconds = self.cpu_seconds - sum(line.cpu_seconds for line in self._usage.lines)
        totals["", OTHER] = 0, max(0.0, rest_seconds), 0
        names = ("scheme", "operation", "count", "cpu_seconds", "bytes")
        return [dict(zip(names, key + sums, strict=True)) for key, sums in totals.items()]

    @property
    def operations(self) -> pd.DataFrame:
        """Where the CPU time went, with a row for each `scheme` and `operation`.

        Each has a `count` of values, `cpu_seconds` and `bytes`. The last row, `other`, is the time
        spent outside `phe`.
        """
        import pandas as pd

        return pd.DataFrame(self._operations())

    @property
    def workload(self) -> Workload:
        """The job as counts of operations, which `advise` can price under other schemes."""
        from phe_carbon.tracking.advice import workload_of

        return workload_of(self._usage.lines)

    @cached_property
    def advice(self) -> str:
        """A sentence that names the cheapest scheme that could do this job safely."""
        from phe_carbon.tracking.advice import advice_on

        return advice_on(self._usage.lines, self._tariff.place)

    def as_dict(self) -> dict[str, Any]:
        """The whole bill as plain data, ready for JSON. `errors` explains any None."""
        names = ["name", "failure", "seconds", "cpu_seconds", "joules", "energy_source", "grams"]
        names += ["interval_95_g", "model", "place", "workload", "advice"]
        facts: dict[str, Any] = dict.fromkeys(names)
        errors = {}
        for name in names:
            try:
                facts[name] = getattr(self, name)
            except ValueError as error:  # as when the job outlasts its grid: the rest still holds
                errors[name] = str(error)
        return facts | {
            "workload": facts["workload"] and asdict(facts["workload"]),
            "started_at": self._usage.started_at.isoformat(timespec="microseconds"),
            "cpu": _cpu_name(),
            "operations": self._operations(),
            "errors": errors,
        }

    def row(self) -> dict[str, Any]:
        usage = self._usage
        return (
            describe_machine()
            | label_of(self.name)
            | metering_columns([meter for meter, _ in usage.readings], 0)
            | {column: value for _, watts in usage.readings for column, value in watts.items()}
            | self._energy
            | {
                "scheme": " ".join(sorted({line.scheme for line in usage.lines})),
                "security": min((line.security for line in usage.lines), default=0),
                "status": "failed" if self.failure else "ok",
                "detail": self.failure or self._estimate.get("detail"),
                "seconds": self.seconds,
                "cpu_seconds": self.cpu_seconds,
                "loops": 1,
                "started_at": usage.started_at.isoformat(timespec="microseconds"),
                "order": "sequential",
                "metrics": json.dumps(
                    self._tariff.own_figures | {"operations": self._operations()}, default=float
                ),
                "python": platform.python_version(),
            }
        )

    def __repr__(self) -> str:
        if self.is_open:
            return f"<Bill {self.name!r}, still open>"
        from phe_carbon.tracking.statement import as_text

        return as_text(self)

    def _repr_html_(self) -> str | None:
        from phe_carbon.tracking.statement import as_html

        return None if self.is_open else as_html(self)


def label_of(name: str) -> dict[str, Any]:
    """The columns that name a bill's row."""
    return {"study": STUDY, "implementation": "custom", "operation": name, "size": 1}
