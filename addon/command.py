"""`blender -c rootpart ...`: the console script, for people who have Blender but no Python."""

from __future__ import annotations

from typing import Any

import bpy

_handles: list[Any] = []


def _run(arguments: list[str]) -> int:
    from ..cli.commands import main

    return main(arguments, worker_command=[bpy.app.binary_path, "--command", "rootpart"])


def register() -> None:
    # The bpy module has no command line, and 4.5 crashes on exit if a command is left registered.
    if bpy.app.binary_path:
        _handles.append(bpy.utils.register_cli_command("rootpart", _run))


def unregister() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())
