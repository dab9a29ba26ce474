"""The kit's own speed, through the interfaces that users call."""

from collections.abc import Callable, Iterator

from phe_carbon.bench.cases import Case
from phe_carbon.studies.building import OURS, case_maker, fixture


def cases(full: bool) -> Iterator[Case]:
    def maker(scheme: str) -> Callable[..., Case]:
        return case_maker(
            fixture("kit:Kit"),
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
    yield maker("meters")("join_log", 24 * 7200 if full else 2000, repetitions=3)
    yield maker("meters")("rapl_start_and_stop")
    sliders = maker("sliders")
    for control in ("pue", "grid_g_per_kwh", "watts", "encryptions", "place"):
        yield sliders("move", variant=control, options={"control": control})
    commands = maker("commands")
    yield commands("import_phe")
    lines = {"help": "--help", "estimate": "estimate --encryptions 50000 --place France"}
    if full:
        lines["one notebook"] = "run emissions --out report"
    for name, line in lines.items():
        yield commands("command", variant=name, options={"line": line}, repetitions=3)
