"""Every notebook parameter, and how to read it. papermill passes many values on as text."""

import glob
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

Reader = Callable[[Any], Any]


def _number(low: float = 0, high: float = 1e15, kind: type = float) -> Reader:
    def read(value: Any) -> Any:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not low <= number <= high or (kind is int and number % 1):
            raise ValueError(f"a {'whole ' * (kind is int)}number between {low:g} and {high:g}")
        return kind(number)

    return read


def _choice(*options: Any) -> Reader:
    def read(value: Any) -> Any:
        for option in options:
            if str(value).strip().lower() == str(option):
                return option
        raise ValueError(f"one of {', '.join(map(str, options))}")

    return read


def _flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on", "1")


def _text(value: Any) -> str:
    if not isinstance(value, str | Path):
        raise ValueError("text")
    return str(value).strip()


def _optional(read: Reader) -> Reader:
    return lambda value: (
        None if value is None or str(value).lower() in ("", "none", "null") else read(value)
    )


def _file(value: Any) -> str:
    path = Path(_text(value)).expanduser()
    if not path.is_file():
        raise ValueError("a file that exists")
    return str(path)


def _files(value: Any) -> list[str]:
    """A list, a list spelt as text, a folder, or a pattern such as runs/*.csv."""
    if isinstance(value, str | Path):
        text = _text(value)
        try:
            value = [text] if Path(text).exists() and text else json.loads(text)
        except (ValueError, OSError):
            value = [part.strip(" '\"") for part in text.strip("[]").split(",") if part.strip()]
    if not isinstance(value, list | tuple):
        raise ValueError("a list of files")
    found: list[str] = []
    for name in map(_text, value):
        path = Path(name).expanduser()
        matches = (
            sorted(path.glob("*.csv"))
            if path.is_dir()
            else [path]
            if path.exists()
            else sorted(glob.glob(str(path)))
        )
        if not matches:
            raise ValueError("files that exist")
        found += map(str, matches)
    return found


def _power(value: Any) -> str | float:
    """A scope's name, which the page looks up, or watts."""
    is_name = isinstance(value, str) and value.strip()[:1].isalpha()
    return value.strip().lower() if is_name else _number(0, 1e6)(value)


READERS: dict[str, Reader] = {
    "measure": _flag,
    "profile": _choice("quick", "full"),
    "results": _files,
    "runs_dir": _text,
    "export_dir": _text,
    "figure_format": _choice("html", "png", "svg", "pdf"),
    "pue": _optional(_number(1, 10)),
    "grid_g_per_kwh": _optional(_number(0, 3000)),
    "renewable_share": _optional(_number(0, 1)),
    "scope3_ratio": _number(0, 10),
    "power": _optional(_power),
    "calibration": _optional(_file),
    "place": _text,
    "model": _optional(_choice("sci", "paper")),
    "security": _choice(80, 112, 128, 192),
    "timings": _choice("published", "lightphe", "phe-carbon"),
    "include_published": _flag,
    **dict.fromkeys(("keys", "encryptions", "operations", "decryptions"), _number(kind=int)),
    "need": _choice("addition", "multiplication", "xor"),
    "value_bits": _number(1, 4096, int),
    "batched": _flag,
    "approximate": _flag,
    "employees": _number(2, 100_000, int),
    "seconds": _number(1e-9, 1e9),
    "grid_file": _optional(_file),
    "timezone": _optional(_text),
    "job_hours": _number(0.001, 10_000),
    "deadline_hours": _number(0.001, 100_000),
    "summary_file": _optional(_file),
    "keys_per_year": _number(),
}


def read_parameter(name: str, value: Any) -> Any:
    try:
        return READERS[name](value)
    except ValueError as error:
        raise ValueError(f"the parameter {name} must be {error}, not {str(value)[:80]!r}") from None
