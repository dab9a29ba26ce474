"""The project's tasks, on any system. Each first installs what it needs into .venv.

This file creates that environment, so it uses the standard library alone.
"""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Task(NamedTuple):
    summary: str
    extras: str
    commands: tuple[str, ...] = ()  # programs of the environment


TASKS = {
    "reproduce": Task(
        "measure this machine and write results/index.html",
        "lightphe",
        ("phe-carbon run --profile quick --out results",),
    ),
    "test": Task(
        "run every test that can run here",
        "lightphe meters lab test",
        ("python -m pytest -n 2 --dist worksteal",),
    ),
    "lab": Task(
        "open the notebooks in JupyterLab", "lightphe lab", ("phe-carbon lab results/notebooks",)
    ),
    "survey": Task(
        "measure this machine into a file to contribute", "lightphe", ("phe-carbon survey",)
    ),
    "lint": Task(
        "run ruff, mypy and the check of the layers",
        "dev",
        ("ruff check", "ruff format --check", "mypy", "lint-imports"),
    ),
    "envs": Task(
        "create what the companion studies and the peers need",
        "post-quantum lattice ml",
        (
            "phe-carbon env servers openfhe lightphe python-paillier heu ipcl pypaillier"
            " codecarbon electionguard",
        ),
    ),
    "fhe-ml": Task(
        "measure Concrete ML, in a 3 GB environment",
        "ml",
        (
            "phe-carbon env concrete",
            "phe-carbon bench --study fhe-ml --profile full --budget 3 --timeout 150"
            " --out results/runs/fhe-ml.csv",
        ),
    ),
    "notebooks": Task(
        "execute the notebooks in place, with static images",
        "figures dev",
        ("python tools/refresh_notebooks.py",),
    ),
    "docs": Task(
        "write docs/api.md from the docstrings", "dev", ("python tools/api_reference.py",)
    ),
    "install": Task("only install the extras that follow", "lightphe"),
}


def run(venv: Path, program: str, *arguments: str) -> None:
    folder = venv / ("Scripts" if os.name == "nt" else "bin")
    # Windows would otherwise read the project's text files as cp1252.
    variables = {"PYTHONUTF8": "1", **os.environ}
    subprocess.run([str(folder / program), *arguments], cwd=ROOT, env=variables, check=True)


def install(venv: Path, extras: list[str]) -> None:
    """An empty file in `venv` stands for each extra, until pyproject.toml changes."""
    import tomllib  # here, so that an older Python gets as far as the message in `main`

    project = ROOT / "pyproject.toml"
    known = tomllib.loads(project.read_text("utf-8"))["project"]["optional-dependencies"]
    if unknown := [extra for extra in extras if extra not in known]:
        sys.exit(f"There is no extra {unknown[0]}; choose from {', '.join(known)}")
    stamps = {extra: venv / f"has-{extra}" for extra in extras}
    missing = [
        extra
        for extra, stamp in stamps.items()
        if not stamp.exists() or stamp.stat().st_mtime < project.stat().st_mtime
    ]
    if not missing:
        return
    if sys.version_info >= (3, 15) and {"lattice", "ml"} & set(missing):
        sys.exit(f"TenSEAL has no build for Python 3.15. Delete {venv}, and run this with 3.14.")
    print(f"Installing the kit with {', '.join(missing)}; this can take minutes.", flush=True)
    if not any(venv.glob("*/pip*")):  # also where an earlier attempt broke off
        subprocess.run([sys.executable, "-m", "venv", str(venv)], check=True)
    # An older wheel is better than a newer release that would need a compiler.
    pip = ["-m", "pip", "install", "--quiet", "--prefer-binary", "--editable"]
    run(venv, "python", *pip, f".[{','.join(missing)}]")
    for extra in missing:
        stamps[extra].touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 13):  # noqa: UP036
        sys.exit(f"phe-carbon needs Python 3.13 or later, and this is {sys.version.split()[0]}")
    parser = argparse.ArgumentParser(
        description=__doc__.splitlines()[0],
        epilog="\n".join(f"  {name:10} {task.summary}" for name, task in TASKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--venv", type=Path, default=ROOT / ".venv", metavar="DIR")
    parser.add_argument("task", choices=TASKS, metavar="TASK", help="one of those below")
    parser.add_argument(
        "rest", nargs=argparse.REMAINDER, metavar="...", help="passed on to its last command"
    )
    options = parser.parse_args(arguments)
    task, venv = TASKS[options.task], options.venv.resolve()
    extras, commands = task.extras.split(), [command.split() for command in task.commands]
    (commands[-1] if commands else extras).extend(options.rest)
    try:
        install(venv, extras)
        for command in commands:
            run(venv, *command)
    except subprocess.CalledProcessError as error:  # the program has said why
        return error.returncode
    except FileNotFoundError as error:
        sys.exit(f"{error}. Delete {venv}, and run this again to create it anew.")
    return 0


if __name__ == "__main__":
    # Ctrl-C reaches the running program too, which then gets the time to stop its servers.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(main(sys.argv[1:]))
