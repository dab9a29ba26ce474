"""The `phe-carbon` command. Each of its commands is a module with `add_options` and `run`.

They import pandas and the rest only once they run, so that `--help` is quick.
"""

import argparse
import io
import logging
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module

_COMMANDS = (
    "run",
    "bench",
    "survey",
    "show",
    "estimate",
    "track",
    "places",
    "calibrate",
    "collect",
    "lab",
    "env",
)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "phe-carbon",
        description="What computing on encrypted data costs in time, energy and carbon.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    for name, value in vars(options).items():
        # An unset shell variable would otherwise pass for an option that was left out.
        if isinstance(value, str) and not value.strip() and name != "text":
            parser.error(f"--{name.replace('_', '-')} is empty; give it a value, or leave it out")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console in cp1252 lacks some characters
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parse(arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("phe_carbon").setLevel(logging.INFO)
    # As an interrupt, so that workers and servers are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return options.run(options)
    except BrokenPipeError:
        return 1
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        print(f"phe-carbon: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(
            "\nphe-carbon: interrupted. Finished results are saved, and the same command resumes.",
            file=sys.stderr,
        )
        return 130
