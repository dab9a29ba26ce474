"""Says where timings come from: in a line under a figure, and in a paragraph for a paper."""

from collections.abc import Iterable
from functools import cache

import pandas as pd

from phe_carbon.paths import DATA
from phe_carbon.results.columns import LABELS, MACHINE
from phe_carbon.results.contributed import contributed_files
from phe_carbon.results.intervals import DRIFT, PROCESS_SPREAD, REPETITION_SPREAD
from phe_carbon.results.machine import describe_machine
from phe_carbon.results.sources import machines

_HARDWARE = [name for name in MACHINE if name != "environment"]
_PROJECTS = "the project's machine"
_INTERVALS = (
    "Unless a median is named, a time is the arithmetic mean of all repetitions, with none "
    "trimmed. Its 95% interval is built on a logarithmic scale from the spread between "
    "repetitions, a bootstrap over processes, and the drift between runs. Each of these is blended "
    f"with an assumed standard deviation ({REPETITION_SPREAD:.0%}, {PROCESS_SPREAD:.0%} and "
    f"{DRIFT:.0%}), which stands alone where there is only one repetition, process or run. "
    "A comparison is too close to call if the interval of its ratio includes 1."
)


def whose(rows: pd.DataFrame) -> str:
    """Whose machine timed these rows of one machine. Each calls itself "local", so ask here."""
    last = rows.sort_values("started_at").iloc[-1]
    if last["environment"] in contributed_files():
        return "a surveyed machine"
    committed = _committed_texts().get(last["study"], "")
    if last["started_at"] and last["started_at"] in committed and last["cpu"] in committed:
        return _PROJECTS
    here = describe_machine()
    is_here = all(rows[name].iloc[0] == here[name] for name in _HARDWARE)
    return "your machine" if is_here else "the machine in your files"


def source_line(rows: pd.DataFrame) -> str:
    """For each machine: whose it is, its processor, the date, the repetitions and the time-outs."""
    return " ".join(
        f"Measured on {whose(own)} ({machines(own)[0]}), {_dates(own)}: {_studies(own)}, "
        f"{_repetitions(own)}, {_time_outs(own)}."
        for own in _by_machine(rows)
    )


def methods(rows: pd.DataFrame) -> str:
    """A paragraph for a paper's methods section, with only what the rows record."""
    described = [sentence for own in _by_machine(rows) for sentence in _method(own)]
    return " ".join([*described, _INTERVALS]) if described else ""


def _method(rows: pd.DataFrame) -> Iterable[str]:
    timed = rows[rows["status"] == "ok"]
    owner = "the phe-carbon project's machine" if whose(rows) == _PROJECTS else "one machine"
    yield f"The {_studies(rows)} ran on {owner} ({machines(rows)[0]}), {_dates(rows)}."
    software = [
        *(f"phe-carbon {version}" for version in _distinct(timed["kit"])),
        *(f"Python {version}" for version in _distinct(timed["python"])),
        *_distinct("; ".join(timed["libraries"].unique()).split("; ")),
    ]
    if software:
        yield f"The software was {_listed(software)}."
    yield f"There were {_repetitions(rows)}, in {_listed(_distinct(rows['order']))} order."
    yield (
        "Each repetition was set up anew and timed in both wall and CPU time, and its result was "
        "checked outside the timing."
    )
    if (loops := timed["loops"] > 1).any():
        window_ms = 1000 * (timed["seconds"] * timed["loops"])[loops].median()
        yield f"Fast operations were looped, for a median of {window_ms:,.0f} ms a repetition."
    if rows[["budget_seconds", "timeout_seconds"]].notna().any().all():
        yield (
            f"A case started no repetition after {_range(rows['budget_seconds'])} s, and a "
            f"repetition was stopped after {_range(rows['timeout_seconds'])} s; "
            f"{_time_outs(rows)}."
        )
    sources = _distinct(timed["energy_source"].str.partition(":")[0]) if len(timed) else []
    kinds = ["modelled from CPU time" if s == "modelled" else f"measured ({s})" for s in sources]
    if kinds:
        yield f"Energy was {_listed(kinds)}."


@cache
def _committed_texts() -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in (DATA / "runs").glob("*.csv")}


def _by_machine(rows: pd.DataFrame) -> list[pd.DataFrame]:
    ran = rows[rows["status"].isin(["ok", "timeout"])]
    return [own for _, own in ran.groupby(list(MACHINE), sort=False, dropna=False)]


def _studies(rows: pd.DataFrame) -> str:
    names = _distinct(rows["study"])
    return f"{_listed(names)} {'studies' if names[1:] else 'study'}"


def _dates(rows: pd.DataFrame) -> str:
    days = sorted(_distinct(rows["started_at"].str[:10]))
    return " to ".join(_distinct([days[0], days[-1]])) if days else "date not recorded"


def _repetitions(rows: pd.DataFrame) -> str:
    cases = rows[rows["status"] == "ok"].groupby(list(LABELS), dropna=False)
    if not cases.ngroups:
        return "no finished repetitions"
    counts, processes = _range(cases.size()), _range(cases["process"].nunique(dropna=False))
    return (
        f"{counts} repetition{'s' * (counts != '1')} a case "
        f"in {processes} process{'es' * (processes != '1')}"
    )


def _time_outs(rows: pd.DataFrame) -> str:
    ended = rows[rows["status"] == "timeout"].drop_duplicates([*LABELS, "detail"])
    stopped = int(ended["detail"].str.startswith("stopped").sum())
    counts = {"timed out": stopped, "ran out of budget": len(ended) - stopped}
    said = [f"{n:,} case{'s' * (n != 1)} {fate}" for fate, n in counts.items() if n]
    return _listed(said) or "no case timed out"


def _range(values: pd.Series) -> str:
    return " to ".join(_distinct(f"{value:,g}" for value in (values.min(), values.max())))


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
