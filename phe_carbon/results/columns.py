"""The columns of a results file, which docs/measuring.md describes."""

import re
from typing import Any

FORMAT_VERSION = 1
LABELS = ("study", "implementation", "scheme", "variant", "security", "operation", "size")
STATUSES = ("ok", "timeout", "unavailable", "failed")
COLUMNS: dict[str, type] = {
    "format_version": int,
    **dict.fromkeys(("study", "environment", "implementation", "scheme", "variant"), str),
    **dict.fromkeys(("security", "bits"), int),
    "operation": str,
    **dict.fromkeys(("size", "repetition"), int),
    "status": str,
    **dict.fromkeys(("seconds", "cpu_seconds", "joules"), float),
    "energy_source": str,
    **dict.fromkeys(("package_w", "system_w", "dram_w", "gpu_w", "peak_memory_mb"), float),
    **dict.fromkeys(("bytes", "loops"), int),
    **dict.fromkeys(("started_at", "order", "metrics", "detail"), str),
    **dict.fromkeys(("budget_seconds", "timeout_seconds"), float),
    **dict.fromkeys(("cores", "memory_gb"), int),
    **dict.fromkeys(("cpu", "os", "python", "kit", "libraries", "process", "meters"), str),
    "window_seconds": float,
}
HEADER = f"{','.join(COLUMNS)}\n".encode()
# Rows that differ in any of these were timed on different machines.
MACHINE = ("environment", "cpu", "cores", "memory_gb", "os")
VERSIONS = ("kit", "python", "libraries")
CASE = (*MACHINE, "order", *LABELS)
_FORMULA = re.compile(r"\s*[=+\-@']")


def as_text(value: Any) -> Any:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def own_columns(first_line: bytes) -> list[str] | None:
    """The columns of a file as some release writes it. Not all write the last three."""
    names = first_line.decode(errors="replace").rstrip("\r\n").split(",")
    *first, process, meters, window = COLUMNS
    endings: tuple[list[str], ...] = ([], [meters, window], [process, meters, window])
    return names if any(names == first + ending for ending in endings) else None
