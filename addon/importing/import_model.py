"""Bringing a Roblox file into the scene."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import bpy
from bpy.types import Scene

from ...core.convert.read_model import extract
from ...core.dom import limits, roblox_files
from ...core.errors import ReadError, RootPartError
from ...core.files import read_bytes
from ..data.packed_files import Source
from ..rigging.add_model import Built, build


class Imported(NamedTuple):
    #: None for a file that has animations and nothing else.
    built: Built | None
    clips: int


def import_file(scene: Scene, path: str) -> Imported:
    """Build the file's parts, and pack the file itself so that export can keep all else in it."""
    path = bpy.path.abspath(path)
    data = read_bytes(path, limits.FILE_BYTES)
    with roblox_files.blamed_on(path):
        document = roblox_files.parse(data)
        model = extract(document)
    clips = sum(
        len(table.instances) for table in document.tables_of({"KeyframeSequence", "CurveAnimation"})
    )
    if clips and not model.parts:
        return Imported(None, clips)
    try:
        source = Source(Path(path).name, data, document)
        return Imported(build(scene, model, source.name, source=source), clips)
    except RootPartError as error:
        raise ReadError(path, str(error)) from error
