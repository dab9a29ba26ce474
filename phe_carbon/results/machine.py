"""Describes the machine, and says nothing of who owns it."""

import os
import platform
import re
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

BATCH_VARIABLE, _COLAB_VARIABLE = "PHE_CARBON_BATCH", "COLAB_RELEASE_TAG"


@cache
def cpu_name() -> str:
    facts: dict[str, str] = {}
    with suppress(OSError):
        facts = dict(re.findall(r"(?m)^(.+?)\s*: (.+)", Path("/proc/cpuinfo").read_text()))
    if platform.system() == "Darwin":  # where Python calls every processor "arm" or "i386"
        command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
        facts["model name"] = subprocess.run(command, capture_output=True, text=True).stdout
    name = facts.get("model name") or facts.get("Model") or platform.processor()
    # A virtual machine may give no model number, and then only these tell its generation.
    if "cpu family" in facts and not re.search(r"\d{3}|\d[A-Z]\d\d", name):
        return f"{name.strip()} (family {facts['cpu family']}, model {facts.get('model')})"
    return name.strip() or platform.machine()


def in_colab() -> bool:
    """Whether Colab's own page shows what is displayed. A batch on its machine writes a report."""
    return _COLAB_VARIABLE in os.environ and BATCH_VARIABLE not in os.environ


def runtime_name() -> str:
    """One of the paper's Table 14 labels, or 'local'."""
    if _COLAB_VARIABLE not in os.environ:
        return "local"
    if os.environ.get("TPU_ACCELERATOR_TYPE") or os.environ.get("COLAB_TPU_ADDR"):
        return "Colab-TPU"
    if shutil.which("nvidia-smi"):
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
        if listing.startswith("GPU"):
            model = re.search(r"\b([A-Z]\d{1,3})\b", listing.partition("(")[0])
            return f"Colab-{model[1] if model else 'GPU'}"
    return "Colab-CPU"


def describe_machine(environment: str | None = None) -> dict[str, Any]:
    return {
        "environment": environment or runtime_name(),
        "cpu": cpu_name(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "os": f"{platform.system()} {platform.machine()}",
        "kit": metadata.version("phe-carbon"),
    }


def without_paths(text: str) -> str:
    """An error message fit for a shared file."""
    one_line = " ".join(text.split())
    return re.sub(r"(?<![\w.])(?:[A-Za-z]:\\|~?/)[^'\"\n:)]+", "<path>", one_line)[:300]
