"""Running the jobs of one command, here or in workers, with a progress bar on a terminal."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.errors import RootPartError
from . import jobs

_BAR = 30


@dataclass(frozen=True)
class Runner:
    #: How to start a worker. None for this interpreter.
    command: Sequence[str] | None = None
    count: int = os.cpu_count() or 1
    timeout: float = 300.0

    def one(self, job: Callable[..., Any], file: str, *arguments: object) -> Any:
        (result,) = self.each(job, [(file, *arguments)])
        if isinstance(result, RootPartError):
            raise result
        return result

    def each(self, job: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """The result of each call, whose first argument is a file, or its `RootPartError`."""
        if len(calls) == 1 and not jobs.needs_blender(calls[0][0]):
            # There is no other file to protect, and a worker would double the time taken.
            try:
                return [job(*calls[0])]
            except RootPartError as error:
                return [error]
        from . import workers

        done = itertools.count(1)
        shows_bar = sys.stderr.isatty() and len(calls) > 1
        try:
            return workers.run_all(
                [(job.__name__, *call) for call in calls],
                self.command or workers.python_command(),
                count=self.count,
                timeout=self.timeout,
                on_done=lambda: _draw_bar(next(done), len(calls)) if shows_bar else None,
            )
        finally:
            if shows_bar:
                print("\r\x1b[K", end="", file=sys.stderr)


def _draw_bar(done: int, total: int) -> None:
    bar = "#" * (_BAR * done // total)
    print(f"\r[{bar:{_BAR}}] {done}/{total} files", end="", file=sys.stderr, flush=True)
