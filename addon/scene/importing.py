"""Bringing a Roblox file into the scene."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Scene

from ...core import formats
from ...core.errors import ReadError, RootPartError
from ...core.files import read_bytes
from ...core.formats import limits
from .building import Built, build


def import_file(scene: Scene, path: str, progress: Callable[[float], None]) -> Built:
    """Build the file's parts, and pack the file itself so that export can keep all else in it."""
    path = bpy.path.abspath(path)
    data = read_bytes(path, limits.FILE_BYTES)
    with formats.blamed_on(path):
        model = formats.extract(formats.parse(data))
    if not model.parts:
        raise ReadError(path, "it has no parts")
    try:
        return build(scene, model, Path(path).name, source=data, progress=progress)
    except RootPartError as error:
        raise ReadError(path, str(error)) from error
