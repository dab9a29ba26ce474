"""Adds rows to a results file, one run at a time. A finished row is never changed."""

from __future__ import annotations

import csv
import io
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from phe_carbon.results.columns import COLUMNS, FORMAT_VERSION, HEADER, as_text, own_columns
from phe_carbon.results.last_row import without_cut_row

if TYPE_CHECKING:  # a bill is appended without pandas
    import pandas as pd

    from carbon_model.reading.files import FilePath


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Waits for any other run or join. The system frees the lock of one that is killed."""
    target = Path(path).resolve()
    if target.is_dir():
        raise ValueError(f"{path} is a folder; name a file, such as results.csv")
    if target.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip", ".tar"):
        raise ValueError(f"rows cannot be added to a compressed file; name {target.stem} instead")
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        logging.getLogger("phe_carbon").warning(
            "Another run is writing %s. Waiting for it to finish; Ctrl-C stops.", path
        )
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _cell(value: Any) -> Any:
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, float):
        return int(value) if value.is_integer() else f"{value:.6g}"
    return as_text(" ".join(value.splitlines())) if isinstance(value, str) else value


def _line(cells: Iterable[Any]) -> bytes:
    """The last cell is always quoted: its closing quote shows that the row was not cut short."""
    *others, last = cells
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(others)
    text.write(",")
    csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow([last])
    return text.getvalue().encode()


class ResultsFile:
    """Appends rows as they come, so that whatever stops a run, the finished ones are kept.

    Use it inside `locked`.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        with self.path.open("a+b") as file:
            file.seek(0)
            first_line = file.readline(2 * len(HEADER))
            if not (columns := own_columns(first_line)):
                if not HEADER.startswith(first_line):
                    raise ValueError(
                        f"{path} holds something else, or was re-saved; choose a new file"
                    )
                file.write(HEADER.removeprefix(first_line))
                columns = list(COLUMNS)
            self._columns = columns
            file.seek(0)
            content = without_cut_row(file.read(), path)
            file.truncate(len(content))
            if not content.endswith(b"\n"):
                file.write(b"\n")

    def append(self, row: dict[str, Any]) -> None:
        row = row | {"format_version": FORMAT_VERSION}
        with self.path.open("ab") as file:
            file.write(_line(_cell(row.get(name)) for name in self._columns))

    def count(self, label: dict[str, Any]) -> int:
        """How many rows have these cells."""
        wanted = {name: str(_cell(value)) for name, value in label.items()}.items()
        with self.path.open(encoding="utf-8", errors="replace", newline="") as file:
            return sum(wanted <= row.items() for row in csv.DictReader(file))

    def read(self) -> pd.DataFrame:
        import pandas as pd

        from phe_carbon.results.reading import read_results

        if not self.path.read_bytes().partition(b"\n")[2].strip():
            return pd.DataFrame(columns=list(COLUMNS))
        return read_results(self.path)
