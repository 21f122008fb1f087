"""What a part was in the file that it came from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from bpy.types import Object

from ...core.convert.mesh_children import parts_with_meshes
from ...core.convert.read_model import extract
from ...core.model.instances import Part
from ...core.model.legal import made_legal
from . import packed_files
from .stored import document_in, part_data, source_in


class Saved(NamedTuple):
    part: Part
    #: A SpecialMesh or a CharacterMesh is drawn in its place.
    is_special: bool


def saved_parts(objects: Iterable[Object]) -> dict[Object, Saved]:
    """For those of the objects whose file is still in the .blend."""
    by_file: dict[int | None, list[Object]] = {}
    for obj in objects:
        by_file.setdefault(document_in(part_data(obj)), []).append(obj)
    saved = {}
    for number, (document, numbers) in packed_files.unpacked(by_file).items():
        parts = {part.source: part for part in made_legal(extract(document)).parts}
        special = parts_with_meshes(document)
        for obj in by_file[number]:
            source = source_in(part_data(obj))
            source = source if numbers is None else numbers.get(source)
            if source in parts:
                saved[obj] = Saved(parts[source], source in special)
    return saved
