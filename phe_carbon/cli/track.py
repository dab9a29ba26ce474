"""Run a command, and print its carbon bill on the error stream."""

import json
import os
import shutil
import signal
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from phe_carbon.tracking.options import add_tracking_options, tracker_for

_NOT_EXECUTABLE, _NOT_FOUND, _SIGNALLED = 126, 127, 128  # as in a shell


def add_options(parser: ArgumentParser) -> None:
    parser.usage = "phe-carbon track [--place PLACE] [--json] [options] -- COMMAND ..."
    add_tracking_options(parser)
    parser.add_argument("--name", help="the bill's name (default: the program's name)")
    parser.add_argument(
        "--json",
        action="store_true",
        help="print the bill as one line of JSON, which comes last on the error stream",
    )
    parser.add_argument(
        "--bill",
        type=Path,
        metavar="FILE",
        help="write the bill to this file, not to the error stream",
    )
    parser.add_argument(
        "words", nargs=REMAINDER, metavar="COMMAND", help="the program to run, with its arguments"
    )


def run(options: Namespace) -> int:
    from phe_carbon.tracking.command import run_command

    words = options.words[options.words[:1] == ["--"] :]
    if not words:
        raise ValueError("name the command to run, as in: phe-carbon track -- python job.py")
    if not shutil.which(words[0]):
        exists = Path(words[0]).is_file()
        problem = "command not found"
        if exists:
            problem = "not a command; put its interpreter first, or make it executable and add ./"
        print(f"phe-carbon: {words[0]!r}: {problem}", file=sys.stderr)
        return _NOT_EXECUTABLE if exists else _NOT_FOUND
    if options.bill:
        _refuse_overwriting(options, words)
    # Only the program is named: its arguments may hold paths and secrets.
    tracker = tracker_for(options.name or Path(words[0]).name, options)
    with options.bill.open("w", encoding="utf-8") if options.bill else nullcontext() as file:
        with tracker as bill:
            if (status := run_command(words)) < 0:
                bill.failure = f"signal {-status} ({signal.strsignal(-status)})"
                status = _SIGNALLED - status
            elif status:
                bill.failure = f"exit status {status}"
        text = json.dumps(bill.as_dict() | {"exit_status": status}) if options.json else repr(bill)
        # The command may have left its last line unfinished.
        print(text if file else f"\n{text}", file=file or sys.stderr)
    return status


def _refuse_overwriting(options: Namespace, words: list[str]) -> None:
    for other in filter(None, (options.out, options.grid, options.calibration, *words)):
        if os.path.realpath(other) == os.path.realpath(options.bill):
            raise ValueError(
                f"--bill would overwrite {other}, which this run uses; name another file"
            )
