import pandas as pd

from phe_carbon.results import provenance
from phe_carbon.results.provenance import methods, source_line, whose
from phe_carbon.results.sources import committed_run

ABACUS = {"environment": "local", "cpu": "Abacus", "cores": 2, "memory_gb": 8, "study": "mine"}


def test_a_source_names_the_machine_date_repetitions_and_time_outs(made_up):
    rows = made_up(
        "scheme process started_at",
        ("a", "p1", "2027-01-02T23:59", 1, 1),
        ("a", "p2", "2027-01-03T00:01", 1),
        ("b", "p1", "2027-01-02T23:59", 1, None),
        ("c", "", "", None),
        **ABACUS,
    )
    rows.loc[4, "detail"] = "the case's time budget is used"
    assert source_line(rows) == (
        "Measured on the machine in your files (Abacus, 2 cores, 8 GB), 2027-01-02 to 2027-01-03: "
        "mine study, 1 to 3 repetitions a case in 1 to 2 processes, "
        "1 case timed out and 1 case ran out of budget."
    )
    assert "date not recorded: mine study, no finished repetitions" in source_line(rows[5:])
    assert "no finished repetitions" in methods(rows[5:])
    assert source_line(rows[:0]) == methods(rows[:0]) == ""


def test_the_projects_run_is_never_the_users_even_on_the_same_hardware(monkeypatch):
    ours = committed_run("tls")
    monkeypatch.setattr(provenance, "describe_machine", ours.iloc[0].to_dict)
    yours = ours.assign(started_at="2030-01-01T00:00:00.000000+00:00")
    assert (whose(ours), whose(yours)) == ("the project's machine", "your machine")
    assert whose(ours.assign(cpu="Abacus")) == "the machine in your files"
    both = source_line(pd.concat([ours, yours.assign(environment="laptop")]))
    assert "project's machine (" in both
    assert "your machine (laptop, " in both


def test_methods_state_only_what_the_rows_record(made_up):
    versions = {"kit": "9.1", "python": "3.12.1", "libraries": "gmpy2 2.2; numpy 2.1"}
    rows = made_up("scheme", ("a", 1, 1), **ABACUS, **versions, budget_seconds=3, loops=1)
    text = methods(rows.assign(energy_source="rapl-package"))
    for fact in (
        "phe-carbon 9.1, Python 3.12.1, gmpy2 2.2 and numpy 2.1.",
        "2 repetitions a case in 1 process, in sequential order",
        "no repetition after 3 s, and a repetition was stopped after 10 s; no case timed out.",
        "Energy was measured (rapl-package).",
    ):
        assert fact in text
    assert "looped" not in text
    assert "median of 50 ms" in methods(rows.assign(loops=5, seconds=0.01))
