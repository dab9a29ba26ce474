"""Separate environments for libraries that need another Python, or that clash with ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path


class Environment(NamedTuple):
    python: str | None = None  # None: any
    pip: tuple[str, ...] = ()
    conda: tuple[str, ...] = ()
    pip_without_dependencies: tuple[str, ...] = ()

    @property
    def contents(self) -> str:
        return " ".join([self.python or "", *self.conda, *self.pip, *self.pip_without_dependencies])


ENVIRONMENTS = {
    "servers": Environment(
        "3.14",
        conda=(
            "openssl>=3.5",
            "nginx",
            "valkey-server",
            "requests",
            "redis-py",
            "cryptography",
            "psutil",
        ),
    ),
    "openfhe": Environment("3.10", pip=("openfhe==1.6.1.0.22.4",)),
    # Concrete ML's own pin would swap conda-forge's CPU PyTorch for 5 GB of CUDA libraries.
    "concrete": Environment(
        "3.11",
        conda=("pytorch=2.3.1=cpu*", "numpy=1.26.4"),
        pip=(
            "brevitas==0.10.2",
            "concrete-ml-extensions==0.1.9",
            "concrete-python==2.10.0",
            "hummingbird-ml[onnx]==0.4.11",
            "numpy==1.26.4",
            "onnx==1.17.0",
            "onnxoptimizer==0.3.13",
            "onnxruntime==1.18",
            "pandas==2.0.3",
            "protobuf>=5.28.3,<6",
            "scikit-learn==1.5.0",
            "setuptools==75.3.0",
            "skops==0.5.0",
            "skorch==0.11.0",
            "xgboost==1.6.2",
        ),
        pip_without_dependencies=("concrete-ml==1.9.0",),
    ),
    "lightphe": Environment(pip=("lightphe==0.0.27", "gmpy2")),
    "python-paillier": Environment(pip=("phe==1.5.0", "gmpy2")),
    "heu": Environment("3.11", pip=("sf-heu==0.5.2b0",)),
    "ipcl": Environment(
        "3.8",
        pip=("numpy", "gmpy2", "cachetools", "ruamel.yaml"),
        pip_without_dependencies=("ipcl-python==2.0.0",),
    ),
    "pypaillier": Environment("3.13", pip=("pypaillier==0.8.0",)),
    "codecarbon": Environment(pip=("codecarbon==3.3.3",)),
    "electionguard": Environment("3.10", pip=("electionguard==1.4.0",)),
}
_BIN = "Scripts" if sys.platform == "win32" else "bin"


def folder(name: str) -> Path:
    return (
        Path(os.environ.get("PHE_CARBON_ENVS") or user_cache_path("phe-carbon")).absolute() / name
    )


def is_ready(name: str | None) -> bool:
    stamp = folder(name) / "phe-carbon-ready" if name else None
    return bool(
        name and stamp and stamp.exists() and stamp.read_text() == ENVIRONMENTS[name].contents
    )


def launch_settings(name: str | None) -> tuple[str, dict[str, str]]:
    """That environment's Python and variables. Until it exists, ours, which may serve as well."""
    ready = name and is_ready(name)
    own = [folder(name) / _BIN, folder(name)] if name and ready else []
    path = os.pathsep.join([*map(str, own), str(Path(sys.executable).parent), *os.get_exec_path()])
    if not ready:
        return sys.executable, os.environ | {"PATH": path}
    isolated = {"PATH": path, "PYTHONPATH": "", "PYTHONNOUSERSITE": "1"}
    return str(shutil.which("python", path=path)), os.environ | isolated


def _find_python(version: str | None) -> str | None:
    if version in (None, "{}.{}".format(*sys.version_info)):
        return sys.executable
    found = shutil.which(f"python{version}")
    works = found and subprocess.run([found, "-V"], capture_output=True).returncode == 0
    return found if works else None


def create(name: str) -> None:
    if name not in ENVIRONMENTS:
        raise ValueError(f"unknown environment {name!r}; choose from {', '.join(ENVIRONMENTS)}")
    if is_ready(name):
        return
    wanted, target = ENVIRONMENTS[name], folder(name)
    python = None if wanted.conda else _find_python(wanted.python)
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if python:
        command = [python, "-m", "venv", str(target)]
    elif conda:
        command = [
            conda,
            "create",
            "-yq",
            "-p",
            str(target),
            "--override-channels",
            "-c",
            "conda-forge",
        ]
        command += [f"python={wanted.python}", "pip", *wanted.conda]
    else:
        alternative = "" if wanted.conda else f", or python{wanted.python},"
        raise ValueError(
            f"the {name} environment needs micromamba or conda{alternative} on the PATH"
        )

    # The marker beside it tells our own half-made folder from somebody else's.
    claim = target.with_name(f".{name}.phe-carbon")
    if target.exists() and not claim.exists():
        raise ValueError(f"{target} exists and was not made by phe-carbon; move it away")
    shutil.rmtree(target, ignore_errors=True)
    target.parent.mkdir(parents=True, exist_ok=True)
    claim.touch()
    subprocess.run(command, check=True)
    own = shutil.which("python", path=os.pathsep.join(map(str, (target / _BIN, target))))
    for flags, packages in (((), wanted.pip), (("--no-deps",), wanted.pip_without_dependencies)):
        if packages:
            subprocess.run([str(own), "-m", "pip", "install", "-q", *flags, *packages], check=True)
    (target / "phe-carbon-ready").write_text(wanted.contents)
