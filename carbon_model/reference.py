"""The coefficient tables in data/reference."""

import csv
import difflib
import unicodedata
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the data inside the package; a checkout has it beside.
FOLDER = (
    _PACKAGE / "shipped" if (_PACKAGE / "shipped").exists() else _PACKAGE.parent
) / "data/reference"


@cache
def reference_table(name: str) -> dict[str, dict[str, str]]:
    """Rows by their `name`."""
    with (FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def simplified(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:100]).lower()))


def near_misses(wanted: str, spellings: Collection[str]) -> list[str]:
    """The spellings that contain `wanted`, then those that resemble it."""
    containing = [spelling for spelling in spellings if len(wanted) > 3 and wanted in spelling]
    alike = difflib.get_close_matches(wanted, spellings, n=3, cutoff=0.7)
    return list(dict.fromkeys(sorted(containing, key=len) + alike))


def look_up[Entry](kind: str, name: str, entries: Mapping[str, Entry]) -> Entry:
    """By name in any case or punctuation. A near miss gets suggestions."""
    if name in entries:
        return entries[name]
    spellings = {simplified(known): known for known in entries}
    wanted = simplified(str(name))
    if wanted in spellings:
        return entries[spellings[wanted]]
    options = [spellings[spelling] for spelling in near_misses(wanted, spellings)][:5]
    hint = f"; did you mean {' or '.join(options)}?" if options else ""
    hint = hint or (f"; choose from {', '.join(entries)}" if len(entries) < 15 else "")
    raise ValueError(f"unknown {kind} {str(name)[:100]!r}{hint}")
