"""Whether a results file's last row, which lacks its line end, is whole."""

import csv
import logging
from os import PathLike

_SAME_SOURCE = ("study", "implementation", "status")


def without_cut_row(content: bytes, path: str | PathLike[str]) -> bytes:
    """A kill or a full disk cuts a row short, while an editor may only drop the line end."""
    ended, line_end, last = content.rpartition(b"\n")
    if not (line_end and last.strip()) or _is_whole(last, ended):
        return content
    logging.getLogger("phe_carbon").warning(
        "The last row of %s was cut short while it was written, and is left out.", path
    )
    return ended + line_end


def _is_whole(last: bytes, ended: bytes) -> bool:
    earlier = csv.reader(line.decode(errors="replace") for line in ended.splitlines())
    header = next(earlier)
    try:
        (cells,) = csv.reader([last.decode()], strict=True)
    except (csv.Error, UnicodeDecodeError):  # inside a quoted cell, or inside a character
        return False
    if len(cells) < len(header):
        return False
    if last.rstrip().endswith(b'"'):
        return True
    # An unquoted last cell can only be compared with those of the same kind of row.
    source = [header.index(name) for name in _SAME_SOURCE]
    alike = {
        row[-1]
        for row in earlier
        if len(row) == len(header) and all(row[at] == cells[at] for at in source)
    }
    if not cells[-1] and header[-1] == "window_seconds":  # which every row has
        return False
    return cells[-1] in alike or not any(whole.startswith(cells[-1]) for whole in alike)
