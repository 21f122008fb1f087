"""Moving a built armature moves its rig, and moving one of its bones moves that joint."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Scene

from . import attachments, curves, driving, placing, sightings, space, takeover
from .reading import read
from .space import Array
from .stored import data_of, is_editable
from .transaction import Transaction


def carry_rig(changes: Transaction, armature: Any) -> None:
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


def moved_bones(armature: Any) -> dict[str, Array]:
    """How Edit Mode has moved each built bone, in the armature's space."""
    found = {}
    for bone in armature.pose.bones if armature.pose else ():
        before, now = np.reshape(data_of(bone).rest, (4, 4)), np.array(bone.bone.matrix_local)
        # Blender works a bone's roll out again whenever it leaves Edit Mode.
        if before.any() and not np.allclose(before, now, rtol=1e-5, atol=2e-4):
            found[bone.name] = now @ space.inverse(before)
    return found


def carry_joints(changes: Transaction, scene: Scene, armature: Any) -> None:
    """Move the pivot or Bone of each bone that was moved. No part moves at rest."""
    if not (moved := moved_bones(armature)):
        return
    reading = read(scene, at_rest=True)
    layout, survey = reading.layout, reading.layout.survey
    if armature not in survey.nodes:
        return
    world = survey.world[survey.nodes[armature]]
    motions = {name: world @ motion @ space.inverse(world) for name, motion in moved.items()}
    frames = {}
    for node in layout.pivot_frames:
        bone = driving.bone_of(survey.objects[node])
        if bone and bone.id_data == armature and bone.name in motions:
            frames[node] = motions[bone.name] @ survey.frame[node]
    placing.reseat(changes, survey, frames)

    stands_for = {
        (data.part, data.roblox_name): motion
        for name, motion in motions.items()
        if (data := data_of(armature.pose.bones[name])).part
    }
    for point, holder in zip(reading.model.attachments, reading.attachment_holders, strict=False):
        motion = stands_for.get((layout.objects[point.part], point.name))
        if point.is_bone and motion is not None:
            takeover.settle(changes, reading)
            part = layout.parts[point.part].cframe
            cframe = part.inverse() @ layout.units.cframe(motion) @ part @ point.cframe
            attachments.move(changes, layout, holder, cframe)
