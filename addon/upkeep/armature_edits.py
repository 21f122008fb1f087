"""Moving a built armature moves its rig, and moving one of its bones moves that joint."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Scene

from ..actions import bone_drivers
from ..data import fcurves, last_transforms, matrix_math
from ..data.matrix_math import Array
from ..data.stored import armature_data, bone_data, is_editable
from ..data.transaction import Transaction
from ..objects import transforms
from ..read.reading import Reading, read
from ..sync import store_growth, write_records
from . import stretch


def carry_rig(changes: Transaction, scene: Scene, armature: Any) -> None:
    """Pass the move of an armature on to its parent, the root part.

    The armature keeps its own basis, which a drag that is still under way goes on writing.
    """
    seen, root = last_transforms.last(armature), armature.parent
    is_keyed = fcurves.animated_paths(armature) & fcurves.TRANSFORM_PATHS
    if seen is None or root is None or armature_data(armature).link != root or is_keyed:
        return
    basis = np.array(armature.matrix_basis)
    if matrix_math.same(basis, seen.basis) or not matrix_math.is_sound(basis):
        return
    frame = np.array(armature.matrix_parent_inverse)
    step = matrix_math.EYE
    if last_transforms.is_helper(root):
        step, root = np.array(root.matrix_local), root.parent
    if root is None or not is_editable(root):
        return
    frame, before = step @ frame, np.array(root.matrix_basis)
    motion = frame @ basis @ matrix_math.inverse(seen.basis) @ matrix_math.inverse(frame)
    transforms.set_basis(changes, root, before @ motion)
    undone = matrix_math.inverse(np.array(root.matrix_basis) @ step) @ before
    transforms.set_parent_inverse(changes, armature, undone @ frame)
    if not matrix_math.is_even(matrix_math.inverse(seen.basis) @ basis):
        stretch.even_out_pivots(changes, scene, [root])


def copied_data(armature: Any) -> list[tuple[Any, dict[str, Any]]]:
    """Each bone that Paste Pose or Duplicate has given another's stored data, with its own."""
    bones = armature.pose.bones if armature.pose else {}
    known = {
        record.name: last_transforms.fields_of(record)
        for record in armature_data(armature).built_bones
    }
    known = {name: fields for name, fields in known.items() if name in bones}
    copies = []
    for bone in bones if known else ():
        fields, expected = last_transforms.fields_of(bone_data(bone)), known.get(bone.name)
        if expected is None:
            is_copied = fields in known.values()
        else:
            # Bones that have swapped names still stand where their data says.
            is_swapped = _is_at(bone, bone_data(bone).rest) and not _is_at(bone, expected["rest"])
            is_copied = fields != expected and not is_swapped
        if is_copied:
            copies.append((bone, expected or {}))
    return copies


def moved_bones(armature: Any) -> dict[str, Array]:
    """How the rest position of each built bone has moved, in the armature's space."""
    return {
        bone.name: np.array(bone.bone.matrix_local) @ matrix_math.inverse(np.reshape(rest, (4, 4)))
        for bone in (armature.pose.bones if armature.pose else ())
        if any(rest := bone_data(bone).rest[:]) and not _is_at(bone, rest)
    }


def _is_at(bone: Any, rest: Any) -> bool:
    # Blender works a bone's roll out again whenever it leaves Edit Mode.
    return np.allclose(rest[:], np.ravel(bone.bone.matrix_local), rtol=1e-5, atol=2e-4)


def carry_joints(changes: Transaction, scene: Scene, armature: Any) -> None:
    """Move the pivot or Bone of each bone that was moved.

    After Edit Mode no part moves at rest. After Apply Pose as Rest Pose, parts stay as posed.
    """
    if not (moved := moved_bones(armature)):
        return
    reading = read(scene, at_rest=True)
    part_index, hierarchy = reading.part_index, reading.part_index.hierarchy
    if armature not in hierarchy.nodes:
        return
    world = hierarchy.world[hierarchy.nodes[armature]]
    motions = {name: world @ motion @ matrix_math.inverse(world) for name, motion in moved.items()}
    bones = {
        node: bone_drivers.bone_of(hierarchy.objects[node]) for node in part_index.pivot_frames
    }
    of_pivots = {
        node: motions.get(bone.name, matrix_math.EYE)
        for node, bone in bones.items()
        if bone and bone.id_data == armature
    }
    if armature.mode == "POSE" and not armature_data(armature).is_edited:
        transforms.move(changes, hierarchy, of_pivots)
    else:
        frames = {node: motion @ hierarchy.frame[node] for node, motion in of_pivots.items()}
        transforms.set_rest_frames(changes, hierarchy, frames)
    stands_for = {
        (data.part, data.roblox_name): motion
        for name, motion in motions.items()
        if (data := bone_data(armature.pose.bones[name])).part
    }
    if stands_for:
        _carry_bones(changes, reading, stands_for)


def _carry_bones(changes: Transaction, before: Reading, motions: dict[Any, Array]) -> None:
    """``motions`` are in the world, by the part and the name of a Bone."""
    reading = read(before.part_index.hierarchy.scene, at_rest=True)
    store_growth.settle(changes, reading)
    part_index = reading.part_index
    for point, holder in zip(reading.model.attachments, reading.attachment_holders, strict=False):
        motion = motions.get((part_index.objects[point.part], point.name))
        if point.is_bone and motion is not None:
            place = (
                part_index.units.cframe(motion)
                @ before.model.parts[point.part].cframe
                @ point.cframe
            )
            write_records.move_attachment(
                changes, part_index, holder, part_index.parts[point.part].cframe.inverse() @ place
            )
