"""Runs a command as a shell would, and brings its calls to `phe` into the open bills."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from phe.observing import OBSERVER_VARIABLE
from phe_carbon.tracking.ledger import LEDGER, REPORTS_VARIABLE

_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_PASSED_ON = (*_FROM_KEYBOARD, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")


def run_command(command: Sequence[str]) -> int:
    """Its exit status, or minus the signal that ended it."""
    with tempfile.TemporaryDirectory(prefix="phe-carbon-", ignore_cleanup_errors=True) as folder:
        variables = {OBSERVER_VARIABLE: f"{__package__}.reporter", REPORTS_VARIABLE: folder}
        # Descriptors stay open for `<(...)` and `3>file`.
        process = subprocess.Popen(command, env=os.environ | variables, close_fds=False)
        with _signals_passed_to(process):
            status = process.wait()
        for report in sorted(Path(folder).glob("*.json"), key=os.path.getmtime):
            for line in json.loads(report.read_text()):
                LEDGER.add(tuple(line[:5]), *line[5:])
    return status


def _shares_our_keyboard() -> bool:
    if os.name == "nt":
        return True
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


@contextmanager
def _signals_passed_to(process: subprocess.Popen[bytes]) -> Iterator[None]:
    def pass_on(number: int, frame: Any) -> None:
        # A terminal sends Ctrl-C to both of us, and a second one would cut its clean-up short.
        if not (signal.Signals(number).name in _FROM_KEYBOARD and _shares_our_keyboard()):
            process.send_signal(number)

    with ExitStack() as restoring:
        for number in (getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)):
            restoring.callback(signal.signal, number, signal.signal(number, pass_on))
        yield
