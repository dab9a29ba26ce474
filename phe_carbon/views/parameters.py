"""Every notebook parameter, and how to read it. papermill passes many values on as text."""

import glob
import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from carbon_model.reference import look_up
from phe.protocols.sharing import MAX_TRUSTEES

Reader = Callable[[Any], Any]

MODEL_LABELS = {"sci": "SCI (ISO/IEC 21031)", "paper": "the paper's"}
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?")
_SCOPE_LABEL = re.compile(r"(\d[\d.,]*)\s*w\s+(\w.*)")


@dataclass(frozen=True)
class NumberRule:
    """Reads a number as the screen spells it: 50,000 is fifty thousand, and 1,5 is refused."""

    low: float = 0
    high: float = 1e15
    kind: type = float
    unit: str = ""

    @property
    def wanted(self) -> str:
        whole = "whole " * (self.kind is int)
        return f"a {whole}number between {self.low:,.10g} and {self.high:,.10g}"

    def __call__(self, value: Any) -> Any:
        text = str(value).strip().lower().removesuffix(self.unit.lower()).strip()
        try:
            number = float(re.sub(r"[,\s]", "", text) if GROUPED_NUMBER.fullmatch(text) else text)
        except ValueError:
            number = math.nan
        if not self.low <= number <= self.high or (self.kind is int and number % 1):
            hint = " (with a point before any decimals)" * ("," in text and math.isnan(number))
            raise ValueError(self.wanted + hint)
        return self.kind(number)


_number = NumberRule

# The numbers of a `Scenario`. A page without Python takes any value for these, as a notebook does.
SCENARIO_NUMBERS = {
    "pue": _number(1, 10),
    "grid_g_per_kwh": _number(0, 3000, unit="g/kWh"),
    "watts": _number(0, 1e6, unit="W"),
    "renewable_share": _number(0, 1),
    "scope3_ratio": _number(0, 10),
}


def _choice(*options: Any, labels: Mapping[Any, str] | None = None) -> Reader:
    def read(value: Any) -> Any:
        for option in options:
            if str(value).strip().lower() in (
                str(option),
                (labels or {}).get(option, "").lower() or None,
            ):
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
    """Watts, or a scope's name or label, which `watts_of` looks up."""
    text = str(value).strip().lower()
    is_name = isinstance(value, str) and (text[:1].isalpha() or _SCOPE_LABEL.fullmatch(text))
    return value.strip() if is_name else SCENARIO_NUMBERS["watts"](value)


def power_label(watts: float, scopes: Mapping[str, float]) -> str:
    name = next((name for name, known in scopes.items() if known == watts), None)
    return f"{watts:.4g} W {name}" if name else f"{watts:,.15g} W"


def watts_of(power: Any, scopes: Mapping[str, float]) -> float:
    """From 100, '100 W', 'cpu-package' or '34.7 W cpu-package'."""
    power = read_parameter("power", power)
    if power is None:
        raise ValueError("give watts, or the name of a power scope")
    if not isinstance(power, str):
        return power
    label = _SCOPE_LABEL.fullmatch(power.lower())
    watts = look_up("power scope", label[2] if label else power, scopes)
    if label and not math.isclose(read_parameter("power", label[1]), watts, rel_tol=0.005):
        raise ValueError(f"{label[2]} is {watts:.4g} W, not {label[1]}; give the name or the watts")
    return watts


READERS: dict[str, Reader] = {
    "measure": _flag,
    "profile": _choice("quick", "full"),
    "results": _files,
    "runs_dir": _text,
    "export_dir": _text,
    "figure_format": _choice("html", "png", "svg", "pdf"),
    **{n: _optional(SCENARIO_NUMBERS[n]) for n in ("pue", "grid_g_per_kwh", "renewable_share")},
    "scope3_ratio": SCENARIO_NUMBERS["scope3_ratio"],
    "power": _optional(_power),
    "calibration": _optional(_file),
    "place": _text,
    "model": _optional(_choice(*MODEL_LABELS, labels=MODEL_LABELS)),
    "security": _choice(80, 112, 128, 192),
    "timings": _optional(_choice("published", "lightphe", "phe-carbon")),
    "include_published": _flag,
    **dict.fromkeys(("keys", "encryptions", "operations", "decryptions"), _number(kind=int)),
    "senders": _number(kind=int),
    **dict.fromkeys(("transfers", "stored_days"), _number()),
    **dict.fromkeys(("messages", "values", "voters"), _number(1, kind=int)),
    "candidates": _number(2, 1000, int),
    "trustees": _number(0, MAX_TRUSTEES, int),
    "verified": _flag,
    "need": _choice("addition", "multiplication", "xor"),
    "value_bits": _number(1, 4096, int),
    "batched": _flag,
    "approximate": _flag,
    "employees": _number(2, 100_000, int),
    "seconds": _number(1e-9, 1e9),
    "grid_file": _optional(_file),
    **dict.fromkeys(("timezone", "time_column", "value_column", "unit", "basis"), _optional(_text)),
    "forecast": _flag,
    "day_first": _optional(_flag),
    "decimal": _optional(_choice(".", ",")),
    "job_hours": _number(0.001, 10_000),
    "deadline_hours": _number(0.001, 100_000),
    "summary_file": _optional(_file),
    "keys_per_year": _number(kind=int),
}


CHANGE_NO_NUMBER = ("export_dir", "figure_format", "runs_dir")
# What goes to `read_grid` with a `grid_file`.
GRID_OPTIONS = (
    "time_column",
    "value_column",
    "unit",
    "basis",
    "forecast",
    "timezone",
    "day_first",
    "decimal",
)


def refuse_idle(settings: Mapping[str, Any]) -> None:
    """Refuses a parameter that could have no effect beside the others."""
    given = {name for name, value in settings.items() if value not in (None, "", [])}
    given -= {name for name in ("measure", "forecast") if not settings.get(name)}
    given -= {"profile"} if settings.get("profile") == "quick" else set()
    given -= {"figure_format"} if settings.get("figure_format") == "html" else set()
    needs = {"profile": "measure", "figure_format": "export_dir"}
    for name, needed in (needs | dict.fromkeys(GRID_OPTIONS, "grid_file")).items():
        if name in given and needed not in given:
            raise ValueError(f"the parameter {name} has no effect without {needed}; set that too")
    if settings.get("timings") == "published" and (clash := given & {"measure", "results"}):
        raise ValueError(f"published timings leave no use for {min(clash)}; leave one of them out")


def read_parameter(name: str, value: Any) -> Any:
    try:
        return READERS[name](value)
    except ValueError as error:
        raise ValueError(f"the parameter {name} must be {error}, not {str(value)[:80]!r}") from None
