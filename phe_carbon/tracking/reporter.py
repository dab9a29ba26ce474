"""Imported by `phe` inside a tracked command. It leaves that process's lines in a folder."""

import atexit
import json
import os
from contextlib import suppress
from pathlib import Path

from phe_carbon.tracking.ledger import LEDGER, REPORTS_VARIABLE


def _report(folder: str, pid: int) -> None:
    if os.getpid() == pid:  # a fork would repeat its parent's lines
        with suppress(OSError):  # the command has ended, and this process has outlived its bill
            draft = Path(folder, os.urandom(8).hex())
            draft.write_text(json.dumps(LEDGER.close({})))
            draft.rename(draft.with_suffix(".json"))


if _folder := os.environ.get(REPORTS_VARIABLE):
    LEDGER.open()
    atexit.register(_report, _folder, os.getpid())
