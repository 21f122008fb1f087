"""Storing what a part's object does not say: its Size, offset space, order and original parent."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Scene

from ..data import matrix_math, uids
from ..data.block_records import SceneData
from ..data.object_records import ObjectData, PartData
from ..data.stored import (
    FORMAT_VERSION,
    is_editable,
    part_data,
    scene_data,
)
from ..data.transaction import Transaction
from ..meshes import offset_space
from ..read import eligibility
from ..read.part_index import PartIndex


def update(changes: Transaction, part_index: PartIndex, parts: Collection[int]) -> None:
    """Fix the Size and the offset space of these parts, and the creation order and ids of all."""
    if not parts:
        return
    # A part without a number sorts last, so numbering only some would reorder them.
    stored = [part_index.hierarchy.data[node] for node in part_index.nodes]
    for obj, data, order in zip(part_index.objects, stored, part_index.orders, strict=True):
        if not data.order and is_editable(obj):
            changes.store(data, PartData.order, order)
    uids.give(changes, part_index.objects)
    present = part_index.boxes.present(part_index.units)
    has_space = part_index.boxes.offset_spaces[:, :3, :3].any(axis=(1, 2)).tolist()
    for part in parts:
        obj, data, size = part_index.objects[part], stored[part], part_index.parts[part].size
        if part in part_index.linked:
            continue
        if data.version != FORMAT_VERSION:
            changes.store(data, ObjectData.version, FORMAT_VERSION)
        if not data.is_jointed:
            changes.store(data, PartData.is_jointed, True)
        if data.known_size[:] != size:
            changes.store(data, PartData.known_size, size)
        if not has_space[part]:
            offset_space.store(changes, obj, present[part])
    scene = part_index.hierarchy.scene
    if max(part_index.orders, default=0) > scene_data(scene).last_order and is_editable(scene):
        changes.store(scene_data(scene), SceneData.last_order, max(part_index.orders))


def reserve_orders(changes: Transaction, scene: Scene, count: int) -> int:
    """The first of ``count`` creation numbers that come after every part in the scene."""
    meshes = [obj for obj in scene.objects if obj.type in eligibility.TYPES]
    orders = [part_data(obj).order for obj in meshes]
    last: int = max([scene_data(scene).last_order, *orders])
    for obj, order in zip(meshes, orders, strict=True):
        if not order and is_editable(obj):
            changes.writable(part_data(obj)).order = last = last + 1
    changes.writable(scene_data(scene)).last_order = last + count
    return last + 1


def note_original_parent(changes: Transaction, part_index: PartIndex, part: int) -> None:
    """Store the parent that the user gave a part, for Restore."""
    obj, hierarchy, node = part_index.objects[part], part_index.hierarchy, part_index.nodes[part]
    changes.store(hierarchy.data[node], PartData.is_synced, True)
    if obj.parent is not None and hierarchy.roles[hierarchy.parents[node]] == "NONE":
        data = changes.writable(part_data(obj))
        data.home, data.home_type, data.home_bone = obj.parent, obj.parent_type, obj.parent_bone
        data.home_inverse = np.ravel(matrix_math.for_blender(hierarchy.parent_inverse[node]))
