"""Pivots and spacers: the Empties that Sync puts between parts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from bpy.types import Object

from ..data import matrix_math, names
from ..data.nested_collections import collections_in
from ..data.stored import FORMAT_VERSION, is_editable, object_data
from ..data.transaction import Transaction
from ..objects.hierarchy import NONE, nearest_above
from ..read.part_index import PartIndex

PIVOT_SIZE = 0.3
SPACER_SIZE = 0.0001


def make(changes: Transaction, wanted: Sequence[tuple[str, str]]) -> list[Object]:
    """An unlinked Empty for each name and role."""
    labels = [names.HELPER_MARK + name for name, _ in wanted]
    made = names.new_objects(labels, [None] * len(labels)) if labels else []
    changes.made_all(made)
    for empty, (_, role) in zip(made, wanted, strict=True):
        data = object_data(empty)
        data.role, data.version = role, FORMAT_VERSION
        empty.empty_display_size = PIVOT_SIZE if role == "PIVOT" else SPACER_SIZE
    return made


def homes(scene: Any) -> dict[Object, Any]:
    """A collection of each object in the scene. `users_collection` searches the whole file."""
    collections = [*list(collections_in([scene.collection]))[1:], scene.collection]
    return {
        obj: c for c in collections if is_editable(c) or c.is_embedded_data for obj in c.objects
    }


def retire(
    changes: Transaction, part_index: PartIndex, nodes: Collection[int], parked: set[Any]
) -> None:
    """Take Empties out of the scene. Those in ``parked`` stay in the file, for their keys."""
    if not nodes:
        return
    hierarchy = part_index.hierarchy
    leaving = {hierarchy.objects[node] for node in nodes}
    staying = [
        obj not in leaving and hierarchy.is_alive(n) for n, obj in enumerate(hierarchy.objects)
    ]
    heirs = nearest_above(hierarchy.parents, staying)
    for node, obj in enumerate(hierarchy.objects):
        # Whatever else hangs from one of them moves up, and stays where it is.
        if obj.parent in leaving and obj not in leaving and is_editable(obj):
            heir = (
                heirs[node]
                if part_index.part_above[node] == NONE
                else part_index.nodes[part_index.part_above[node]]
            )
            if heir == NONE:
                changes.parent(obj, None)
                changes.set(obj, "matrix_basis", matrix_math.for_blender(hierarchy.world[node]))
            else:
                inverse = matrix_math.inverse(hierarchy.world[heir]) @ hierarchy.frame[node]
                changes.parent(obj, hierarchy.objects[heir], matrix_math.for_blender(inverse))
    for empty in leaving:
        if empty in parked:
            changes.parent(empty, None)
            changes.writable(object_data(empty)).link = None
            changes.unlink(empty)
        else:
            changes.remove(empty)
