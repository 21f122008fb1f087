"""Built armatures: one bone for each motor and Bone of an assembly, kept in step with its tree.

The armature hangs from the root part, and its bones drive the pivots, so the parts' own hierarchy
is the same with it and without it.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.animation.channels import Channel, channels_of
from ...core.assemblies.forest import Forest
from ...core.model.classes import MOTORS
from ..actions import bone_drivers, inversion
from ..data import fcurves, matrix_math
from ..data.stored import bone_data, is_editable, pivot_data
from ..objects.hierarchy import NONE, Hierarchy
from ..read.reading import Reading


class BuiltArmature(NamedTuple):
    armature: Any
    #: A part of its assembly.
    part: Object
    #: The name of the bone that drives each pivot.
    bones: dict[Object, str]


def find(reading: Reading) -> dict[int, BuiltArmature]:
    """The built armature of each assembly that has one, by root."""
    part_index, hierarchy = reading.part_index, reading.part_index.hierarchy
    nodes = [
        node
        for node in range(hierarchy.member_count)
        if hierarchy.objects[node].pose and hierarchy.data[node].is_built
    ]
    driven: dict[Object, dict[Object, str]] = {}
    # By way of the records, since the pivot of an idle or restored motor waits outside the scene.
    for index, joint_source in enumerate(reading.joint_sources if nodes else ()):
        record = reading.record(index) if joint_source.joint.class_name in MOTORS else None
        if record and record.pivot and (bone := bone_drivers.bone_of(record.pivot)):
            driven.setdefault(bone.id_data, {})[record.pivot] = bone.name
    by_root: dict[int, BuiltArmature] = {}
    for node in nodes:
        obj, part = hierarchy.objects[node], part_index.part_above[node]
        if part == NONE:
            # What it hung from has been deleted.
            owners = (pivot_data(pivot).owner for pivot in driven.get(obj, ()))
            part = next(
                (part_index.part_of[owner] for owner in owners if owner in part_index.part_of), NONE
            )
        if part != NONE:
            built = BuiltArmature(obj, part_index.objects[part], driven.get(obj, {}))
            by_root.setdefault(reading.forest.root[part], built)
    return by_root


def bones_of(reading: Reading, built: BuiltArmature, channels: list[Channel]) -> list[Any]:
    """The pose bone of each channel, or None."""
    pose, part_index = built.armature.pose, reading.part_index
    named = {(bone_data(bone).part, bone_data(bone).roblox_name): bone for bone in pose.bones}
    bones = []
    for _, joint, attachment in channels:
        if joint is None:
            point = reading.model.attachments[attachment or 0]
            bones.append(named.get((part_index.objects[point.part], point.name)))
        else:
            record = reading.record(joint)
            pivot = record.pivot if record else None
            bones.append(pose.bones.get(built.bones.get(pivot, "")) if pivot else None)
    return bones


def is_plain(armature: Any) -> bool:
    """Whether nothing but the curves of its action moves an armature's bones."""
    bones = armature.pose.bones
    is_inherited = all(
        bone.use_inherit_rotation and bone.use_local_location and not bone.use_connect
        for bone in armature.data.bones
    )
    is_driven = any(
        constraint.enabled for bone in bones for constraint in bone.constraints
    ) or fcurves.drivers(armature)
    return is_inherited and not is_driven and not fcurves.has_strips(armature)


def outdated(reading: Reading) -> list[BuiltArmature]:
    """The built armatures whose bones no longer fit their assembly's tree."""
    part_index, forest, misfits = reading.part_index, reading.forest, []
    # Sync leaves an assembly alone if bones give it a motor, or carry its root.
    riding = {
        forest.root[source.holder]
        for index, source in enumerate(reading.joint_sources)
        if source.origin == "BONE" and not (source.via and forest.joint[source.holder] == index)
    }
    for root, built in find(reading).items():
        if root in riding:
            continue
        channels = channels_of(forest, root)
        motors = [channel for channel in channels if channel.joint is not None]
        bones = bones_of(reading, built, motors)
        node = part_index.hierarchy.nodes[built.armature]
        fits = (
            part_index.part_above[node] == root
            and matrix_math.is_even(
                abs(matrix_math.scaling(matrix_math.scales(part_index.hierarchy.world[node])))
            )
            and len(motors) == len(built.bones)
            and all(
                bone is not None
                and bone_data(bone).is_reversed == forest.is_reversed(joint or 0)
                and _stands_at(part_index.hierarchy, bone, reading.joint_sources[joint or 0].pivot)
                for bone, (_, joint, _) in zip(bones, motors, strict=True)
            )
        )
        if not fits and is_editable(built.armature) and _can_turn(forest, motors, bones):
            misfits.append(built)
    return misfits


def _can_turn(forest: Forest, motors: list[Channel], bones: list[Any]) -> bool:
    """Whether the bones that must be turned round for a new root would keep their motion."""
    turning = [
        bone
        for bone, (_, joint, _) in zip(bones, motors, strict=True)
        if bone and bone_data(bone).is_reversed != forest.is_reversed(joint or 0)
    ]
    if not turning:
        return True
    driven = tuple(curve.data_path for curve in fcurves.drivers(turning[0].id_data))
    prefixes = tuple(map(fcurves.path_prefix, turning))
    # With another root the whole body stands elsewhere, which matters to whatever has a target.
    is_constrained = any(
        constraint.enabled and (bone in turning or getattr(constraint, "target", None))
        for bone in filter(None, bones)
        for constraint in bone.constraints
    )
    is_driven = any(path.startswith(prefixes) for path in driven)
    return not (is_constrained or is_driven or any(map(inversion.is_blended, turning)))


def _stands_at(hierarchy: Hierarchy, bone: Any, pivot: int | None) -> bool:
    """Moving a part by hand takes the pivots below it along, but not their bones."""
    if pivot is None:
        return False
    bone_frame = hierarchy.rest_world[hierarchy.nodes[bone.id_data]] @ np.array(
        bone.bone.matrix_local
    )
    frames = np.array(
        [bone_frame, hierarchy.rest_world[pivot] @ matrix_math.rigid(bone_drivers.twist_of(bone))]
    )
    first, second = matrix_math.rigid(matrix_math.rotations(frames), frames[:, :3, 3])
    return np.allclose(first, second, atol=2e-3)


def abandoned(reading: Reading) -> list[Object]:
    """The pivots whose bone has been deleted, and that cannot be posed until their drivers go."""
    hierarchy = reading.part_index.hierarchy
    driven = (node for node, motion in hierarchy.motions.items() if motion == "drivers")
    pivots = (hierarchy.objects[node] for node in driven if hierarchy.roles[node] == "PIVOT")
    return [pivot for pivot in pivots if bone_drivers.is_abandoned(pivot) and is_editable(pivot)]
