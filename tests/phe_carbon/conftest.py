import math

import pandas as pd
import pytest

from phe_carbon.results.columns import COLUMNS


@pytest.fixture(scope="session")
def made_up():
    """Makes results from a header and cases: each case's labels, and then its times.

    A time of None is a repetition that was stopped after 10 s. The times go into the column
    `clock`; the other clock reads 99 s, so that an analysis of the wrong one shows.
    """

    def made_up(header, *cases, clock="cpu_seconds", **shared):
        names = header.split()
        blank = {name: "" if kind is str else math.nan for name, kind in COLUMNS.items()}
        blank |= {"status": "ok", "security": 128, "size": 1, "order": "sequential"}
        blank |= {"seconds": 99.0, "cpu_seconds": 99.0, "timeout_seconds": 10}
        stopped = {"status": "timeout", "detail": "stopped during run"}
        return pd.DataFrame(
            blank
            | shared
            | dict(zip(names, case, strict=False))
            | (stopped if time is None else {clock: float(time)})
            for case in cases
            for time in case[len(names) :]
        )

    return made_up
