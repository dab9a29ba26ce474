"""The kit's own files, as 0.2.0 wrote them. The power log that was joined was a made-up 10 W."""

from pathlib import Path

import pytest

from phe_carbon import read_results
from phe_carbon.cli.batch.manifest import read_manifest

FOLDER = Path(__file__).parents[1] / "fixtures/kit-0.2"


def test_results_open_with_their_processes_and_logged_power():
    rows = read_results(FOLDER / "joined.csv")
    assert (len(rows), rows["process"].str.len().min(), set(rows["window_seconds"])) == (2, 9, {1})
    assert set(rows["energy_source"]) == {"log-system"}
    assert list(rows["joules"]) == pytest.approx(list(10 * rows["seconds"]))


def test_a_manifest_opens():
    (run,) = read_manifest(FOLDER / "manifest.json")
    assert (run.notebook.path.stem, run.parameters) == ("09-sensitivity", {"pue": 1.4})
