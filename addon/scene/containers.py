"""Collections that stand for Models, Tools, Accessories, Folders and services."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Collection, Object

from ...core.model import Container
from . import names
from .stored import cframe_in, data_of, document_in, source_in


class Containers(NamedTuple):
    found: list[Container]
    collections: list[Collection]
    #: The container of each object that is in one.
    of_object: dict[Object, int]


def read(tops: Sequence[Collection], part_of: dict[Object, int]) -> Containers:
    """The collections in ``tops`` that have a Roblox class. The others are only Blender's order."""
    result = Containers([], [], {})
    seen = set()
    pending: list[tuple[Collection, int | None]] = [(top, None) for top in reversed(tops)]
    while pending:
        collection, index = pending.pop()
        if collection in seen:
            continue
        seen.add(collection)
        data = data_of(collection)
        if data.class_name:
            result.found.append(
                Container(
                    data.roblox_name or names.stem(collection.name),
                    data.class_name,
                    index,
                    part_of.get(data.primary_part),
                    None if data.rig == "NONE" else data.rig,
                    data.hip_height,
                    cframe_in(data.grip),
                    data.scale,
                    source_in(data),
                    document_in(data),
                )
            )
            result.collections.append(collection)
            index = len(result.found) - 1
        if index is not None:
            for obj in collection.objects:
                result.of_object.setdefault(obj, index)
        pending.extend((child, index) for child in reversed(list(collection.children)))
    return result
