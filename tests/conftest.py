import functools
import importlib.util
import os
import warnings

import pytest
from hypothesis import HealthCheck, settings

import phe

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@functools.cache
def _key(scheme, twin):
    with warnings.catch_warnings(action="ignore"):
        if scheme == "boneh-goh-nissim":
            return phe.generate_key(scheme, bits=640)
        # 80 bits of security leave Benaloh and Naccache-Stern too little room for decimals.
        return phe.generate_key(scheme, security=112 if scheme[0] in "bn" else 80)


@pytest.fixture(scope="session")
def key_for():
    """Small keys, made once. `twin=True` gives another key of the same scheme."""
    return lambda scheme, twin=False: _key(scheme, twin)


@pytest.fixture(scope="session")
def need():
    """Skip where something optional is missing. CI installs everything, so there it fails."""

    def need(what, found=None):
        if not (importlib.util.find_spec(what) if found is None else found):
            stop = pytest.fail if os.environ.get("PHE_CARBON_SKIP_NOTHING") else pytest.skip
            stop(f"missing: {what}")

    return need


@pytest.fixture
def write(tmp_path):
    def write(text, name="input.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def command(capsys):
    """Runs `phe-carbon`, and gives its exit status and all that it printed."""
    from phe_carbon.cli import main

    def command(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return command
