"""Where a worker lives: in a process of its own, which a timeout can stop, or in this one."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from phe_carbon.bench.cases import Fixture
from phe_carbon.bench.environments import launch_settings
from phe_carbon.bench.worker import Message, Worker

# Makes the kit's modules importable in any environment, without its `phe` or its dependencies.
_BOOTSTRAP = (
    "import sys, types; kit = sys.modules['phe_carbon'] = types.ModuleType('phe_carbon'); "
    "kit.__path__ = [sys.argv[1]]; from phe_carbon.bench.worker import serve; serve()"
)
# Idle threads that spin would be billed as work.
_QUIET = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}


def _process_name() -> str:
    """Unique across files, unlike a process id. The letter keeps a spreadsheet from parsing it."""
    return f"p{secrets.token_hex(4)}"


class LocalHost:
    name = _process_name()  # all of them are this one process

    def __init__(self) -> None:
        self._worker = Worker()

    def ask(self, step: str, timeout_seconds: float, **request: Any) -> Message:
        return self._worker.handle(step, **request)

    def close(self) -> None:
        pass


class ProcessHost:
    """The worker leads its own process group and works in a scratch folder. Both go at `close`."""

    def __init__(self, fixture: Fixture) -> None:
        self.name = _process_name()
        self._scratch = tempfile.TemporaryDirectory(
            prefix="phe-carbon-", ignore_cleanup_errors=True
        )
        self._log = Path(self._scratch.name, "worker.log")
        python, variables = launch_settings(fixture.environment)
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [python, "-c", _BOOTSTRAP, str(Path(__file__).parents[1])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=self._scratch.name,
                env=variables | _QUIET,
                start_new_session=True,
            )
        self._replies: SimpleQueue[str] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._replies.put(line)
        self._replies.put("")

    def ask(self, step: str, timeout_seconds: float, **request: Any) -> Message:
        with suppress(BrokenPipeError):  # the empty reply below reports it
            print(json.dumps({"step": step} | request), file=self._process.stdin, flush=True)
        try:
            reply = self._replies.get(timeout=timeout_seconds)
        except Empty:
            return {"status": "timeout", "detail": f"stopped during {step}"}
        if not reply:
            last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            return {"status": "failed", "detail": f"the worker died during {step}: {last_words}"}
        return json.loads(reply)

    def close(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, 9)
        self._process.wait()
        with suppress(BrokenPipeError):
            assert self._process.stdin
            self._process.stdin.close()
        self._scratch.cleanup()
