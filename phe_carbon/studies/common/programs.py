"""Outside programs. The harness ends them with the worker's process group."""

import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

from phe_carbon.errors import UnavailableError

LOOPBACK = "127.0.0.1"


def find_program(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise UnavailableError(f"{' or '.join(names)} is not installed")


def program_version(program: str, flag: str) -> str:
    printed = subprocess.run([program, flag], capture_output=True, text=True)
    found = re.search(r"\d+\.\d+\.\d+", printed.stdout + printed.stderr)
    return found[0] if found else "unknown"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def start_server(command: list[str], port: int) -> subprocess.Popen[bytes]:
    log = Path(f"server-{port}.log")
    with log.open("w") as output:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    deadline = time.monotonic() + 20
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                return server
        time.sleep(0.02)
    server.kill()
    raise UnavailableError(f"{Path(command[0]).name} did not start: {log.read_text()[-200:]}")
