"""Bringing what an earlier release stored up to the present format."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ..data import imported_parts, matrix_math, packed_files, part_values, uids
from ..data.object_records import ObjectData
from ..data.roblox_axes import Units
from ..data.stored import (
    FORMAT_VERSION,
    cframe_in,
    is_editable,
    object_data,
    part_data,
    pivot_data,
    version_data,
)
from ..data.transaction import Transaction, transaction
from ..meshes import bounds, offset_space
from ..objects import transforms
from ..objects.hierarchy import Hierarchy
from ..read import parts
from ..read.reading import read
from ..sync import store_joints
from . import old_meshes


def migrate(scene: Scene) -> None:
    """Update all of the file's own data that is in format 1."""
    objects = [obj for obj in bpy.data.objects if _is_old(obj)]
    packed_files.migrate()
    with transaction() as changes:
        changes.touch(objects)
        old_meshes.migrate(objects)
        for obj, saved in imported_parts.saved_parts(objects).items():
            part_values.store_extras(changes.writable(part_data(obj)), saved.part)
        for obj in objects:
            if object_data(obj).role == "PIVOT":
                _unflatten(changes, obj)
        sized = {obj for obj in objects if obj.type == "MESH" and any(part_data(obj).known_size)}
        for each_scene in (scene, *bpy.data.scenes):
            _give_offset_spaces(
                changes, each_scene, [obj for obj in each_scene.objects if obj in sized]
            )
            sized.difference_update(each_scene.objects)
        _give_offset_spaces(changes, scene, list(sized))
        for block in (*objects, *filter(_is_old, bpy.data.collections)):
            changes.store(version_data(block), ObjectData.version, FORMAT_VERSION)
        uids.give_all(changes)
        for each_scene in filter(is_editable, bpy.data.scenes):
            store_joints.note_waiting(changes, read(each_scene, lean=True), set(objects))


def _is_old(block: Any) -> bool:
    return 0 < version_data(block).version < FORMAT_VERSION and is_editable(block)


def _unflatten(changes: Transaction, pivot: Any) -> None:
    """Format 1 kept the parent inverse that Sync wrote. If Apply has replaced it, undo that."""
    data = changes.writable(pivot_data(pivot))
    by_key: Any = data
    written, inverse = by_key.pop("seat", None), np.array(pivot.matrix_parent_inverse)
    records = part_data(data.owner).joints if data.owner else ()
    record = next((joint for joint in records if joint.pivot == pivot), None)
    if written is None or record is None or np.array_equal(inverse.T.ravel(), written):
        return
    pose = cframe_in(record.pose)
    basis = Units().matrix(pose.inverse() if data.is_reversed else pose)
    rest_inverse = inverse @ np.array(pivot.matrix_basis) @ matrix_math.inverse(basis)
    transforms.set_parent_inverse(changes, pivot, rest_inverse)
    transforms.set_basis(changes, pivot, basis)


def _give_offset_spaces(changes: Transaction, scene: Scene, objects: list[Any]) -> None:
    """Offsets were in studs from the part's centre, at the Size that was stored with them."""
    hierarchy, units = Hierarchy(scene, objects), Units.of(scene)
    nodes = range(len(objects))
    boxes = bounds.boxes(hierarchy, nodes)
    stored = np.reshape([part_data(obj).known_size[:] for obj in objects], (-1, 3))
    ratios = parts.sizes(hierarchy, nodes, boxes, units) / stored
    # An uneven change may as well be Apply Rotation, which format 1 did not follow.
    growths = np.where(np.ptp(ratios, axis=1) <= 1e-4 * ratios[:, 0], ratios[:, 0], 1)
    for obj, space, growth in zip(objects, boxes.present(units), growths, strict=True):
        offset_space.store(changes, obj, space @ matrix_math.scaling([growth] * 3))
