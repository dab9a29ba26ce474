"""Other people's machines. Each is one file, data/runs/machine-NAME.csv."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from carbon_model.reference import look_up
from phe_carbon.paths import DATA
from phe_carbon.results.reading import read_results
from phe_carbon.results.sources import one_machine

FOLDER, _PREFIX = DATA / "runs", "machine-"


def file_name(machine: Mapping[str, Any]) -> str:
    """Named for the hardware alone, such as machine-apple-m2-8-cores-darwin.csv."""
    runtime = "" if machine["environment"] == "local" else machine["environment"]
    words = f"{runtime} {machine['cpu']} {machine['cores']} cores {machine['os'].split()[0]}"
    words = re.sub(r"\((r|tm)\)|\b(\d+-core|cpu|processor)\b", " ", words.lower())
    return f"{_PREFIX}{'-'.join(re.findall('[a-z0-9]+', words))}.csv"


def contributed_files() -> dict[str, Path]:
    paths = sorted(FOLDER.glob(f"{_PREFIX}*.csv"))
    return {path.stem.removeprefix(_PREFIX): path for path in paths}


def contributed_run(name: str) -> pd.DataFrame:
    """Its rows take the file's name as their `environment`, so they pool with no other file's."""
    if not (files := contributed_files()):
        raise ValueError(f"{FOLDER} has no contributed machine; `phe-carbon survey` measures one")
    path = look_up("machine", name, files)
    rows = read_results(path)
    try:
        return one_machine(rows).assign(environment=path.stem.removeprefix(_PREFIX))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
