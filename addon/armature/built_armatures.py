"""Finding built armatures, and judging whether they still fit their assemblies.

A built armature has one bone for each motor and Bone of an assembly. It is a child of the root
part, and its bones drive the pivots, so the parts' hierarchy is the same with it and without it.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.animation.channels import Channel, bone_of, channels_of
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
    # By way of the records, since the pivot of an inactive or restored motor is not in the scene.
    for index, joint_source in enumerate(reading.joint_sources if nodes else ()):
        record = reading.record(index) if joint_source.joint.class_name in MOTORS else None
        if record and record.pivot and (bone := bone_drivers.bone_of(record.pivot)):
            driven.setdefault(bone.id_data, {})[record.pivot] = bone.name
    by_root: dict[int, BuiltArmature] = {}
    for node in nodes:
        armature, above = hierarchy.objects[node], part_index.part_above[node]
        bones = driven.get(armature, {})
        # If its parent has been deleted, the pivots that it drives still tell its assembly.
        owners = (pivot_data(pivot).owner for pivot in bones)
        parts = (part_index.part_of[owner] for owner in owners if owner in part_index.part_of)
        if (part := next(parts, None) if above == NONE else above) is not None:
            built = BuiltArmature(armature, part_index.objects[part], bones)
            by_root.setdefault(reading.forest.root[part], built)
    return by_root


def bones_of(reading: Reading, built: BuiltArmature, channels: list[Channel]) -> list[Any]:
    """The pose bone of each channel, or None."""
    pose, part_index = built.armature.pose, reading.part_index
    named = {(bone_data(bone).part, bone_data(bone).roblox_name): bone for bone in pose.bones}
    bones = []
    for channel in channels:
        if channel.joint is None:
            point = bone_of(reading.model, channel)
            bones.append(named.get((part_index.objects[point.part], point.name)))
        else:
            record = reading.record(channel.joint)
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
    """The built armatures whose bones no longer fit their assembly's tree, and can be refitted."""
    forest, misfits = reading.forest, []
    # Sync leaves an assembly alone if bones give it a motor, or carry its root.
    left_alone = {
        forest.root[source.holder]
        for index, source in enumerate(reading.joint_sources)
        if source.origin == "BONE" and not (source.via and forest.joint[source.holder] == index)
    }
    for root, built in find(reading).items():
        if root in left_alone:
            continue
        motors = {c.joint: c for c in channels_of(forest, root) if c.joint is not None}
        bones = dict(zip(motors, bones_of(reading, built, list(motors.values())), strict=True))
        fits = _fits(reading, root, built, bones)
        if not fits and is_editable(built.armature) and _can_invert(forest, bones):
            misfits.append(built)
    return misfits


def _fits(reading: Reading, root: int, built: BuiltArmature, bones: dict[int, Any]) -> bool:
    """``bones`` has the pose bone of each of the assembly's motors, or None."""
    hierarchy = reading.part_index.hierarchy
    node = hierarchy.nodes[built.armature]
    scale = abs(matrix_math.scaling(matrix_math.scales(hierarchy.world[node])))
    return bool(
        reading.part_index.part_above[node] == root
        and matrix_math.is_even(scale)
        and len(bones) == len(built.bones)
        and all(
            bone is not None
            and bone_data(bone).is_reversed == reading.forest.is_reversed(motor)
            and _stands_at(hierarchy, bone, reading.joint_sources[motor].pivot)
            for motor, bone in bones.items()
        )
    )


def _can_invert(forest: Forest, bones: dict[int, Any]) -> bool:
    """Whether the bones that must be inverted for a new root would keep their motion."""
    inverted = [
        bone
        for motor, bone in bones.items()
        if bone and bone_data(bone).is_reversed != forest.is_reversed(motor)
    ]
    if not inverted:
        return True
    driven = tuple(curve.data_path for curve in fcurves.drivers(inverted[0].id_data))
    prefixes = tuple(map(fcurves.path_prefix, inverted))
    # With another root the whole body stands elsewhere, which matters to whatever has a target.
    is_constrained = any(
        constraint.enabled and (bone in inverted or getattr(constraint, "target", None))
        for bone in filter(None, bones.values())
        for constraint in bone.constraints
    )
    is_driven = any(path.startswith(prefixes) for path in driven)
    return not (is_constrained or is_driven or any(map(inversion.is_blended, inverted)))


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
