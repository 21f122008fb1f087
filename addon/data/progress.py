"""Progress at the mouse cursor. Work reports it from anywhere, and quick work never shows it."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

_PATIENCE_SECONDS = 0.3

#: When each operator that is running started.
_starts: list[float] = []


def report(share: float) -> None:
    """Say what share of the present stage is done."""
    if _starts and time.monotonic() - _starts[0] > _PATIENCE_SECONDS:
        manager: Any = bpy.context.window_manager
        manager.progress_begin(0, 100)
        manager.progress_update(100 * share)


@contextmanager
def shown() -> Iterator[None]:
    _starts.append(time.monotonic())
    try:
        yield
    finally:
        if time.monotonic() - _starts.pop() > _PATIENCE_SECONDS:
            manager: Any = bpy.context.window_manager
            manager.progress_end()
