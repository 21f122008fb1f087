"""Which bone a motor takes over when its armature is fitted, and which keys a bone takes over.

A bone whose motor is gone is spare. It is hidden and keeps its keys, in case the motor comes back.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...core.animation.channels import Channel
from ...core.errors import RootPartError
from ...core.model.instances import Joint
from ..actions import action_slots, bake, bone_drivers
from ..data import fcurve_copies, fcurves, matrix_math, names
from ..data.block_records import BoneData
from ..data.matrix_math import Array
from ..data.stored import bone_data, pivot_data
from ..data.transaction import Transaction
from ..objects import motion_sources
from ..read.reading import Reading
from .built_armatures import BuiltArmature, find


def bone_names(
    armature: Any, channels: list[Channel], pivots: list[Any], old: list[Any]
) -> list[str]:
    """A motor keeps the bone that it had. A new one gets a bone named after its Pose.

    That may be a spare bone, keys and all, if its motor is gone and taking it over moves nothing.
    """
    present = armature.pose.bones if armature.pose else ()
    last = {bone_data(bone).pivot: bone for bone in present if bone_data(bone).pivot}
    bones = [bone or last.get(pivot) for bone, pivot in zip(old, pivots, strict=True)]
    kept = {bone.name for bone in bones if bone}
    poses = {channel.path[-1]: pivot for channel, pivot in zip(channels, pivots, strict=True)}
    taken = [
        bone.name
        for bone in present
        if bone.name in kept or not _is_spare(bone) or not _stands_as(bone, poses.get(bone.name))
    ]
    wanted = [channel.path[-1] for channel, bone in zip(channels, bones, strict=True) if not bone]
    fresh = iter(names.unique(wanted, taken))
    return [bone.name if bone else next(fresh) for bone in bones]


def _is_spare(bone: Any) -> bool:
    return bool(bone_data(bone).is_built and not bone_data(bone).pivot)


def _pose_of(bone: Any) -> Array:
    """What a bone gives its pivot, constraints included."""
    local = bone.matrix_basis
    if any(constraint.enabled for constraint in bone.constraints):
        local = bone.id_data.convert_space(
            pose_bone=bone, matrix=bone.matrix, from_space="POSE", to_space="LOCAL"
        )
    twist = matrix_math.rigid(bone_drivers.twist_of(bone))
    pose: Array = twist @ np.array(local) @ twist.T
    return pose


def _stands_as(bone: Any, pivot: Any) -> bool:
    """Whether a bone is unposed, or is posed as ``pivot`` is."""
    bone_pose, poses = _pose_of(bone), [matrix_math.EYE]
    if pivot:
        is_same_way = pivot_data(pivot).is_reversed == bone_data(bone).is_reversed
        basis = np.array(pivot.matrix_basis)
        poses.append(basis if is_same_way else matrix_math.inverse(basis))
    return any(np.allclose(bone_pose, pose, atol=1e-4) for pose in poses)


def revived(reading: Reading, joints: list[Joint]) -> list[Joint]:
    """New joints. A motor whose Part1 left a keyed or posed bone behind gets its place and pose."""
    has_motor = any(joint.class_name == "Motor6D" for joint in joints)
    by_root, root = find(reading) if has_motor else {}, reading.forest.root
    placed = list(joints)
    for index, joint in enumerate(joints if by_root else ()):
        if joint.class_name == "Motor6D" and joint.part0 is not None and joint.part1 is not None:
            name = reading.model.parts[joint.part1].name
            near = (by_root.get(root[part]) for part in (joint.part0, joint.part1))
            bones = (built.armature.pose.bones.get(name) for built in near if built)
            if bone := next((bone for bone in bones if bone and _is_missed(bone)), None):
                placed[index] = _on_bone(reading, joint, bone)
    return placed


def _is_missed(bone: Any) -> bool:
    """Whether a bone is spare, and has keys or a pose that a new motor should take over."""
    prefix, channelbags = fcurves.path_prefix(bone), action_slots.of(bone.id_data)
    is_keyed = any(
        curve.data_path.startswith(prefix)
        for channelbag in channelbags
        for curve in channelbag.curves()
    )
    return _is_spare(bone) and (is_keyed or not _stands_as(bone, None))


def _on_bone(reading: Reading, joint: Joint, bone: Any) -> Joint:
    """The joint with its pivot at a spare bone, and with that bone's pose as its Transform."""
    units, parts = reading.part_index.units, reading.model.parts
    twist = matrix_math.rigid(bone_drivers.twist_of(bone))
    posed = np.array(bone.id_data.matrix_world @ bone.matrix) @ twist.T
    ends = [units.cframe(posed @ matrix_math.inverse(_pose_of(bone))), units.cframe(posed)]
    first, second = ends[::-1] if bone_data(bone).is_reversed else ends
    return joint._replace(
        c0=parts[joint.ends[0]].cframe.inverse() @ first,
        c1=parts[joint.ends[1]].cframe.inverse() @ second,
        transform=first.inverse() @ second,
    )


def release(changes: Transaction, reading: Reading, built: BuiltArmature) -> None:
    """Make the bones of replaced pivots spare: unposed, and with nothing but keys to move them."""
    records = map(reading.record, range(len(reading.joint_sources)))
    staying = {record.pivot for record in records if record}
    armature = built.armature
    for pivot, name in built.bones.items():
        bone = armature.pose.bones[name]
        if pivot not in staying:
            changes.set_field(bone_data(bone), BoneData.pivot, None)
            bake.reset_pose(changes, bone)
            for constraint in bone.constraints:
                changes.set(constraint, "enabled", False)
            for curve in fcurves.drivers(armature):
                if curve.data_path.startswith(fcurves.path_prefix(bone)):
                    changes.set(curve, "mute", True)
            if fcurves.strips(armature):
                animation = armature.animation_data
                changes.set(animation, "use_tweak_mode", False)
                changes.set(animation, "use_nla", False)


def start_action(changes: Transaction, armature: Any, pivots: list[Any]) -> None:
    """Give the armature an action, if it needs one for the keys of these pivots."""
    keyed = (fcurves.channelbag_of(pivot.animation_data) for pivot in pivots if pivot)
    actions = [channelbag.action for channelbag in keyed if channelbag]
    animation = fcurve_copies.animation_of(changes, armature)
    playing = fcurves.channelbag_of(animation)
    if actions and (playing is None or (fcurves.HAS_SLOTS and playing.slot is None)):
        action = changes.made(bpy.data.actions.new(f"{armature.name}Action"))
        action_slots.inherit(action, actions)
        bake.assign(changes, animation, fcurves.new_channelbag(armature, action))


def adopt(changes: Transaction, pivot: Any, bone: Any, claimed: list[fcurves.Channelbag]) -> None:
    """Move a pivot's pose and keys to its new bone."""
    if fcurves.strips(pivot) or fcurves.drivers(pivot) or motion_sources.live_constraints(pivot):
        raise RootPartError(
            f"{pivot.name} has NLA strips, drivers or constraints; use Convert Motion first"
        )
    keyed = fcurves.channelbag_of(pivot.animation_data)
    bake.fold_deltas(changes, pivot, action_slots.claimed(changes, pivot) if keyed else [])
    source, prefix = fcurves.channelbag_of(pivot.animation_data), fcurves.path_prefix(bone)
    channelbag: Any = fcurves.channelbag_of(bone.id_data.animation_data)
    if not source and any(
        c.data_path.startswith(prefix) for each in claimed for c in each.curves()
    ):
        return
    for curve in list(channelbag.curves()) if source else ():
        if curve.data_path.startswith(prefix):
            channelbag.curves().remove(curve)
    curves = list(source.curves()) if source else []
    action_slots.carry(changes, pivot, curves, bone, channelbag, bone_drivers.twist_of(bone).T)
    if source:
        bake.assign(changes, pivot.animation_data, None)
    else:
        bake.set_mode(changes, bone, "QUATERNION")
