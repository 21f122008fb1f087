"""Running jobs in other processes, so that a file which hangs or crashes costs only itself.

Blender also prints as it pleases, and replaces its whole state on opening a file, so it never runs
in the process that writes the report.
"""

from __future__ import annotations

import base64
import gc
import importlib.util
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ..core.errors import ReadError, RootPartError
from ..core.files import ensure_readable
from . import jobs

#: A job: the name of a function in `jobs`, a file, and any further arguments.
Job = tuple[Any, ...]

_MARK = b"rootpart-result:"


def python_command() -> list[str]:
    """How to start a worker with this interpreter. -P keeps the current folder off its path."""
    return [sys.executable, "-P", "-m", __package__]


def run_all(
    work: Sequence[Job],
    command: Sequence[str],
    *,
    count: int,
    timeout: float,
    on_done: Callable[[], None] = lambda: None,
) -> list[Any]:
    """The result of each job, in order. One that fails gives its `RootPartError`."""
    workers = [_Worker(command, timeout) for _ in range(min(count, len(work)))]
    idle: queue.LifoQueue[_Worker] = queue.LifoQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> Any:
        worker = idle.get()
        try:
            return worker.run(job)
        except RootPartError as error:
            return error
        finally:
            idle.put(worker)
            on_done()

    pool = ThreadPoolExecutor(len(workers))
    try:
        return list(pool.map(run, work))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


def serve() -> NoReturn:
    """A worker's life: one job from each line of standard input, one result to a line of output."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    for line in sys.stdin.buffer:
        name, file, *arguments = pickle.loads(base64.b64decode(line))
        try:
            result = getattr(jobs, name)(file, *arguments)
        except RootPartError as error:
            result = error
        except Exception as error:  # noqa: BLE001 (a bug of ours must not lose the other files)
            result = ReadError(file, f"RootPart failed on it: {error!r}")
        results.write(b"\n" + _MARK + _packed(result))
        results.flush()
        gc.collect(0)
    # Blender 4.5 can hang while the interpreter shuts down, and there is nothing left to save.
    os._exit(0)


def _packed(value: object) -> bytes:
    return base64.b64encode(pickle.dumps(value)) + b"\n"


class _Worker:
    """A process that is started when first needed, and again after it has died."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: Job) -> Any:
        file = job[1]
        ensure_readable(file)
        has_blender = self._command[0] != sys.executable or importlib.util.find_spec("bpy")
        if jobs.needs_blender(file) and not has_blender:
            suffix = Path(file).suffix
            raise ReadError(file, f"reading {suffix} needs Blender: install the extra `blender`")
        process = self._process = self._process or subprocess.Popen(
            [*self._command, "worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdin is not None and process.stdout is not None
        deadline = time.monotonic() + self._timeout
        timer = threading.Timer(self._timeout, process.kill)
        timer.start()
        try:
            with suppress(OSError):
                process.stdin.write(_packed(job))
                process.stdin.flush()
            line = next((line for line in process.stdout if line.startswith(_MARK)), b"")
        finally:
            timer.cancel()
        if not line.endswith(b"\n"):
            self.stop()
            if time.monotonic() >= deadline:
                raise ReadError(file, f"reading it took longer than {self._timeout:g} seconds")
            raise ReadError(file, f"reading it crashed the reader (exit code {process.returncode})")
        result = pickle.loads(base64.b64decode(line.removeprefix(_MARK)))
        if isinstance(result, RootPartError):
            raise result
        return result

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()
