"""tools/make.py, with the programs that it would start written down instead."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from phe_carbon.cli import parse

ROOT = Path(__file__).parents[1]


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Gives the exit status and the commands. `failing` is a word of those that fail."""
    root = tmp_path / "a folder"
    (root / "tools").mkdir(parents=True)
    for name in ("tools/make.py", "pyproject.toml"):
        shutil.copyfile(ROOT / name, root / name)

    def make(*arguments, failing=None):
        started = []

        def run(command, **options):
            started.append(" ".join([Path(command[0]).name, *command[1:]]))
            if failing in command:
                raise subprocess.CalledProcessError(3, command)
            if command[1:3] == ["-m", "venv"]:
                Path(command[3], "bin/pip").mkdir(parents=True)

        monkeypatch.setattr(subprocess, "run", run)
        return runpy.run_path(str(root / "tools/make.py"))["main"](list(arguments)), started

    make.root = root
    return make


def test_only_what_is_missing_is_installed(make):
    status, (create, install, report) = make("reproduce")
    assert (status, report) == (0, "phe-carbon run --profile quick --out results")
    assert create.endswith(f"-m venv {make.root / '.venv'}")
    assert install.endswith(" .[lightphe]")
    assert make("reproduce") == (0, [report])
    assert make("test")[1][0].endswith(" .[meters,lab,test]")

    os.utime(make.root / ".venv/has-lightphe", (0, 0))  # older than pyproject.toml
    assert make("reproduce") == (0, [install, report])


def test_a_failure_stops_the_task_and_is_tried_again(make):
    status, (_, install) = make("lint", failing="pip")
    assert status == 3
    assert make("lint", failing="check") == (3, [install, "ruff check"])


def test_tenseal_is_refused_where_it_has_no_build(make, monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 15, 1))
    assert make("install", "spark")[0] == 0
    with pytest.raises(SystemExit, match=r"run this with 3\.14"):
        make("envs")


def test_further_arguments_reach_the_command(make):
    report = make("reproduce", "--profile", "full")[1][-1]
    assert parse(report.split()[1:]).profile == "full"
    assert make("install", "spark")[1][0].endswith(" .[spark]")
    with pytest.raises(SystemExit, match="no extra sparc"):
        make("install", "sparc")


def test_the_tasks_name_real_extras_commands_and_targets():
    tasks = runpy.run_path(str(ROOT / "tools/make.py"))["TASKS"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for task in tasks.values():
        assert set(task.extras.split()) <= set(project["optional-dependencies"])
        for program, *arguments in map(str.split, task.commands):
            assert program != "phe-carbon" or parse(arguments)
    targets = re.search(r"\.PHONY:(.*)", (ROOT / "Makefile").read_text())[1].split()
    assert set(targets) ^ set(tasks) == {"stamp", "install"}


def test_it_needs_the_standard_library_alone():
    command = [sys.executable, "-I", "-S", ROOT / "tools/make.py", "--help"]
    assert "results/index.html" in subprocess.check_output(command).decode("ascii")
