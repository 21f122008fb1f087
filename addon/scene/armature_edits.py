"""Moving a built armature moves its rig, and moving one of its bones moves that joint."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Scene

from . import attachments, curves, driving, placing, sightings, space, stretch, takeover
from .reading import Reading, read
from .space import Array
from .stored import data_of, is_editable
from .transaction import Transaction


def carry_rig(changes: Transaction, scene: Scene, armature: Any) -> None:
    """Hand the move of an armature to the root that it hangs from.

    The armature keeps its own basis, which a drag that is still under way goes on writing.
    """
    seen, root = sightings.last(armature), armature.parent
    is_keyed = curves.animated_paths(armature) & set(curves.TRANSFORM_PATHS)
    if seen is None or root is None or data_of(armature).link != root or is_keyed:
        return
    basis = np.array(armature.matrix_basis)
    if space.same(basis, seen.basis) or not space.is_sound(basis):
        return
    frame = np.array(armature.matrix_parent_inverse)
    step = space.EYE
    if sightings.is_helper(root):
        step, root = np.array(root.matrix_local), root.parent
    if root is None or not is_editable(root):
        return
    frame, before = step @ frame, np.array(root.matrix_basis)
    motion = frame @ basis @ space.inverse(seen.basis) @ space.inverse(frame)
    placing.set_basis(changes, root, before @ motion)
    undone = space.inverse(np.array(root.matrix_basis) @ step) @ before
    placing.set_parent_inverse(changes, armature, undone @ frame)
    if not space.is_even(space.inverse(seen.basis) @ basis):
        stretch.even_out_pivots(changes, scene, [root])


def copied_data(armature: Any) -> list[tuple[Any, dict[str, Any]]]:
    """Each bone that Paste Pose or Duplicate has given another's stored data, with its own."""
    bones = armature.pose.bones if armature.pose else {}
    known = {own.name: sightings.fields_of(own) for own in data_of(armature).built_bones}
    known = {name: fields for name, fields in known.items() if name in bones}
    found = []
    for bone in bones if known else ():
        fields, own = sightings.fields_of(data_of(bone)), known.get(bone.name)
        if own is None:
            is_copied = fields in known.values()
        else:
            # Bones that have swapped names still stand where their data says.
            is_swapped = _is_at(bone, data_of(bone).rest) and not _is_at(bone, own["rest"])
            is_copied = fields != own and not is_swapped
        if is_copied:
            found.append((bone, own or {}))
    return found


def moved_bones(armature: Any) -> dict[str, Array]:
    """How the rest position of each built bone has moved, in the armature's space."""
    return {
        bone.name: np.array(bone.bone.matrix_local) @ space.inverse(np.reshape(rest, (4, 4)))
        for bone in (armature.pose.bones if armature.pose else ())
        if any(rest := data_of(bone).rest[:]) and not _is_at(bone, rest)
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
    layout, survey = reading.layout, reading.layout.survey
    if armature not in survey.nodes:
        return
    world = survey.world[survey.nodes[armature]]
    motions = {name: world @ motion @ space.inverse(world) for name, motion in moved.items()}
    bones = {node: driving.bone_of(survey.objects[node]) for node in layout.pivot_frames}
    of_pivots = {
        node: motions.get(bone.name, space.EYE)
        for node, bone in bones.items()
        if bone and bone.id_data == armature
    }
    if armature.mode == "POSE" and not data_of(armature).is_edited:
        placing.move(changes, survey, of_pivots)
    else:
        frames = {node: motion @ survey.frame[node] for node, motion in of_pivots.items()}
        placing.reseat(changes, survey, frames)
    stands_for = {
        (data.part, data.roblox_name): motion
        for name, motion in motions.items()
        if (data := data_of(armature.pose.bones[name])).part
    }
    if stands_for:
        _carry_bones(changes, reading, stands_for)


def _carry_bones(changes: Transaction, before: Reading, motions: dict[Any, Array]) -> None:
    """``motions`` are in the world, by the part and the name of a Bone."""
    reading = read(before.layout.survey.scene, at_rest=True)
    takeover.settle(changes, reading)
    layout = reading.layout
    for point, holder in zip(reading.model.attachments, reading.attachment_holders, strict=False):
        motion = motions.get((layout.objects[point.part], point.name))
        if point.is_bone and motion is not None:
            place = (
                layout.units.cframe(motion) @ before.model.parts[point.part].cframe @ point.cframe
            )
            attachments.move(
                changes, layout, holder, layout.parts[point.part].cframe.inverse() @ place
            )
