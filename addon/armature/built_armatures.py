"""Built armatures: one bone for each motor and Bone of an assembly, kept in step with its tree.

The armature hangs from the root part, and its bones drive the pivots, so the parts' own hierarchy
is the same with it and without it.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.animation.channels import Channel, channels_of
from ...core.assemblies.forest import Forest
from ...core.errors import RootPartError
from ...core.model.classes import MOTORS
from ...core.model.instances import Joint
from ..actions import action_slots, bake, bone_drivers, inversion
from ..data import fcurves, matrix_math, names
from ..data.matrix_math import Array
from ..data.stored import armature_data, bone_data, is_editable, pivot_data
from ..data.transaction import Transaction
from ..objects import motion_sources, transforms
from ..objects.hierarchy import NONE, Hierarchy
from ..read.reading import Reading, read
from . import edit_bones


class BuiltArmature(NamedTuple):
    armature: Any
    #: A part of its assembly.
    part: Object
    #: The name of the bone that drives each pivot.
    bones: dict[Object, str]


def find(reading: Reading) -> dict[int, BuiltArmature]:
    """The built armature of each assembly that has one, by root."""
    part_index, hierarchy = reading.part_index, reading.part_index.hierarchy
    built = [
        node
        for node in range(hierarchy.member_count)
        if hierarchy.objects[node].pose and hierarchy.data[node].is_built
    ]
    driven: dict[Object, dict[Object, str]] = {}
    # By way of the records, since the pivot of an idle or restored motor waits outside the scene.
    for index, joint_source in enumerate(reading.joint_sources if built else ()):
        record = reading.record(index) if joint_source.joint.class_name in MOTORS else None
        if record and record.pivot and (bone := bone_drivers.bone_of(record.pivot)):
            driven.setdefault(bone.id_data, {})[record.pivot] = bone.name
    found: dict[int, BuiltArmature] = {}
    for node in built:
        obj, part = hierarchy.objects[node], part_index.part_above[node]
        if part == NONE:
            # What it hung from has been deleted.
            owners = (pivot_data(pivot).owner for pivot in driven.get(obj, ()))
            part = next(
                (part_index.part_of[own] for own in owners if own in part_index.part_of), NONE
            )
        if part != NONE:
            skeleton = BuiltArmature(obj, part_index.objects[part], driven.get(obj, {}))
            found.setdefault(reading.forest.root[part], skeleton)
    return found


def bones_of(reading: Reading, skeleton: BuiltArmature, channels: list[Channel]) -> list[Any]:
    """The pose bone of each channel, or None."""
    pose, part_index = skeleton.armature.pose, reading.part_index
    named = {(bone_data(bone).part, bone_data(bone).roblox_name): bone for bone in pose.bones}
    found = []
    for _, joint, attachment in channels:
        if joint is None:
            point = reading.model.attachments[attachment or 0]
            found.append(named.get((part_index.objects[point.part], point.name)))
        else:
            record = reading.record(joint)
            found.append(pose.bones.get(skeleton.bones.get(record and record.pivot, "")))
    return found


def is_plain(armature: Any) -> bool:
    """Whether nothing but the curves of its action moves an armature's bones."""
    bones = armature.pose.bones
    is_inherited = all(
        own.use_inherit_rotation and own.use_local_location and not own.use_connect
        for own in armature.data.bones
    )
    is_driven = any(own.enabled for bone in bones for own in bone.constraints) or fcurves.drivers(
        armature
    )
    return is_inherited and not is_driven and not fcurves.has_strips(armature)


def outdated(reading: Reading) -> list[BuiltArmature]:
    """The built armatures whose bones no longer fit their assembly's tree."""
    part_index, forest, found = reading.part_index, reading.forest, []
    # Sync leaves an assembly alone if bones give it a motor, or carry its root.
    riding = {
        forest.root[own.holder]
        for index, own in enumerate(reading.joint_sources)
        if own.origin == "BONE" and not (own.via and forest.joint[own.holder] == index)
    }
    for root, skeleton in find(reading).items():
        if root in riding:
            continue
        channels = channels_of(forest, root)
        motors = [channel for channel in channels if channel.joint is not None]
        bones = bones_of(reading, skeleton, motors)
        node = part_index.hierarchy.nodes[skeleton.armature]
        fits = (
            part_index.part_above[node] == root
            and matrix_math.is_even(
                abs(matrix_math.scaling(matrix_math.scales(part_index.hierarchy.world[node])))
            )
            and len(motors) == len(skeleton.bones)
            and all(
                bone is not None
                and bone_data(bone).is_reversed == forest.is_reversed(joint or 0)
                and _stands_at(part_index.hierarchy, bone, reading.joint_sources[joint or 0].pivot)
                for bone, (_, joint, _) in zip(bones, motors, strict=True)
            )
        )
        if not fits and is_editable(skeleton.armature) and _can_turn(forest, motors, bones):
            found.append(skeleton)
    return found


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
        own.enabled and (bone in turning or getattr(own, "target", None))
        for bone in filter(None, bones)
        for own in bone.constraints
    )
    is_driven = any(path.startswith(prefixes) for path in driven)
    return not (is_constrained or is_driven or any(map(inversion.is_blended, turning)))


def _stands_at(hierarchy: Hierarchy, bone: Any, pivot: int | None) -> bool:
    """Moving a part by hand takes the pivots below it along, but not their bones."""
    if pivot is None:
        return False
    own = hierarchy.rest_world[hierarchy.nodes[bone.id_data]] @ np.array(bone.bone.matrix_local)
    frames = np.array(
        [own, hierarchy.rest_world[pivot] @ matrix_math.rigid(bone_drivers.twist_of(bone))]
    )
    first, second = matrix_math.rigid(matrix_math.rotations(frames), frames[:, :3, 3])
    return np.allclose(first, second, atol=2e-3)


def abandoned(reading: Reading) -> list[Object]:
    """The pivots whose bone has been deleted, and that cannot be posed until their drivers go."""
    hierarchy = reading.part_index.hierarchy
    driven = (node for node, motion in hierarchy.motions.items() if motion == "drivers")
    pivots = (hierarchy.objects[node] for node in driven if hierarchy.roles[node] == "PIVOT")
    return [pivot for pivot in pivots if bone_drivers.is_abandoned(pivot) and is_editable(pivot)]


def new(changes: Transaction, reading: Reading, root: int) -> BuiltArmature:
    """An armature without bones, for `put_on`."""
    holder, obj = reading.model.parts[root].container, reading.objects[root]
    name = f"{obj.name if holder is None else reading.model.containers[holder].name} Armature"
    (armature,) = names.new_objects([name], [changes.made(bpy.data.armatures.new(name))])
    changes.link(changes.made(armature), obj.users_collection[0])
    armature.show_in_front, armature_data(armature).is_built = True, True
    return BuiltArmature(armature, obj, {})


def take_off(changes: Transaction, skeleton: BuiltArmature) -> None:
    """Leave the pivots in their pose, and the armature where it stands at rest."""
    for pivot in skeleton.bones:
        bone_drivers.disconnect(changes, pivot)
    scene: Any = bpy.context.scene
    world = Hierarchy(scene, [skeleton.armature], at_rest=True).world[0]
    # Bones that turn under an uneven scale would shear.
    world = matrix_math.rigid(
        matrix_math.rotations(world[None])[0], world[:3, 3]
    ) @ matrix_math.unit_of(world)
    changes.parent(skeleton.armature, None)
    transforms.set_basis(changes, skeleton.armature, world)


def release(changes: Transaction, reading: Reading, skeleton: BuiltArmature) -> None:
    """Let new pivots take over the bones whose own are on their way out. Only keys move those."""
    records = map(reading.record, range(len(reading.joint_sources)))
    staying = {record.pivot for record in records if record}
    armature = skeleton.armature
    for pivot, name in skeleton.bones.items():
        bone = armature.pose.bones[name]
        if pivot not in staying:
            changes.set(bone_data(bone), "pivot", None)
            bake.set_mode(changes, bone, bone.rotation_mode)
            bone.matrix_basis = matrix_math.EYE.tolist()
            for constraint in bone.constraints:
                changes.set(constraint, "enabled", False)
            for curve in fcurves.drivers(armature):
                if curve.data_path.startswith(fcurves.path_prefix(bone)):
                    changes.set(curve, "mute", True)
            if fcurves.strips(armature):
                animation = armature.animation_data
                changes.set(animation, "use_tweak_mode", False)
                changes.set(animation, "use_nla", False)


def put_on(changes: Transaction, scene: Scene, skeleton: BuiltArmature) -> None:
    """Fit a loose armature to its assembly, which must be synced. Keys on pivots move to it."""
    reading, armature = read(scene, at_rest=True), skeleton.armature
    part_index, forest = reading.part_index, reading.forest
    root = forest.root[part_index.part_of[skeleton.part]]
    channels = channels_of(forest, root)
    pivots = [_pivot(reading, channel) for channel in channels]
    old = bones_of(reading, skeleton, channels) if armature.pose else [None] * len(channels)
    spots = edit_bones.spots(forest, channels) if channels else []

    # The user's own bones keep their place, so the armature only moves when it is new.
    is_new, base = not armature.data.bones, np.array(armature.matrix_basis)
    if is_new:
        nodes = [part_index.hierarchy.nodes[pivot] for pivot in pivots if pivot] or [
            part_index.nodes[root]
        ]
        size = matrix_math.unit_of(part_index.hierarchy.frame[nodes[0]])
        base = part_index.units.matrix(part_index.parts[root].cframe) @ size
    transforms.set_basis(changes, armature, base)
    _share_unit(
        changes,
        part_index.hierarchy,
        dict(zip(pivots, old, strict=True)),
        matrix_math.unit_of(base),
    )
    labels = _bone_names(armature, channels, pivots, old)
    twists = [
        bone_data(known).twist
        if (known := armature.pose and armature.pose.bones.get(label))
        else edit_bones.twist_for(spot)
        for label, spot in zip(labels, spots, strict=True)
    ]
    flips = [
        channel.joint is not None and forest.is_reversed(channel.joint) for channel in channels
    ]
    wanted = {
        label: (spot, matrix_math.QUARTER_TURNS[twist] * (inversion.BONE_FLIP if flip else 1))
        for label, spot, twist, flip in zip(labels, spots, twists, flips, strict=True)
    }
    if not is_new:
        _swap_in_copy(changes, armature)
    edit_bones.lay_out(armature, part_index.units, wanted, base)

    _start_action(changes, armature, [p for p, bone in zip(pivots, old, strict=True) if not bone])
    own = action_slots.claimed(changes, armature)
    for channel, label, twist, flip, pivot, known in zip(
        channels, labels, twists, flips, pivots, old, strict=True
    ):
        bone = armature.pose.bones[label]
        data = bone_data(bone)
        changes.set(data, "is_built", True)
        changes.set(data, "twist", twist)
        bone.bone.hide = False
        if data.is_reversed != flip:
            inversion.invert(changes, bone, own)
        if pivot is None:
            point = reading.model.attachments[channel.attachment or 0]
            changes.set(data, "part", part_index.objects[point.part])
            changes.set(data, "roblox_name", point.name)
            continue
        if known is None:
            _adopt(changes, pivot, bone, own)
        changes.set(data, "pivot", pivot)
        bone_drivers.connect(changes, pivot, bone)
    # A bone whose motor is gone keeps its keys, out of sight, in case the motor comes back.
    for bone in armature.pose.bones:
        bone.bone.hide |= bone_data(bone).is_built and bone.name not in wanted
    _hang(changes, reading, root, armature)


def _share_unit(
    changes: Transaction, hierarchy: Hierarchy, bones: dict[Any, Any], unit: Array
) -> None:
    """Scale pivots as their armature is scaled, so that each slides as far as its bone."""
    frames = {}
    for pivot, bone in bones.items():
        own = (
            unit if pivot is None else matrix_math.unit_of(hierarchy.frame[hierarchy.nodes[pivot]])
        )
        # One that its bone has driven all along keeps the scale that its keys were made for.
        if not np.allclose(own, unit, rtol=1e-4) and (
            not bone or np.allclose(own, matrix_math.EYE)
        ):
            frames[hierarchy.nodes[pivot]] = (
                hierarchy.frame[hierarchy.nodes[pivot]] @ matrix_math.inverse(own) @ unit
            )
            keyed = (
                action_slots.claimed(changes, pivot)
                if fcurves.track_of(pivot.animation_data)
                else []
            )
            bake.change_axes(changes, pivot, keyed, matrix_math.inverse(unit) @ own)
    transforms.reseat(changes, hierarchy, frames)


def _pivot(reading: Reading, channel: Channel) -> Any:
    if channel.joint is None:
        return None
    node = reading.joint_sources[channel.joint].pivot
    if node is None:
        label = reading.model.joints[channel.joint].label
        raise RootPartError(
            f"{label} has no pivot, because Sync leaves it alone; use Convert Motion first"
        )
    return reading.part_index.hierarchy.objects[node]


def _bone_names(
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
    if any(own.enabled for own in bone.constraints):
        local = bone.id_data.convert_space(
            pose_bone=bone, matrix=bone.matrix, from_space="POSE", to_space="LOCAL"
        )
    turn = matrix_math.rigid(bone_drivers.twist_of(bone))
    found: Array = turn @ np.array(local) @ turn.T
    return found


def _stands_as(bone: Any, pivot: Any) -> bool:
    """Whether a bone is unposed, or is posed as ``pivot`` is."""
    found, poses = _pose_of(bone), [matrix_math.EYE]
    if pivot:
        is_same_way = pivot_data(pivot).is_reversed == bone_data(bone).is_reversed
        basis = np.array(pivot.matrix_basis)
        poses.append(basis if is_same_way else matrix_math.inverse(basis))
    return any(np.allclose(found, own, atol=1e-4) for own in poses)


def revived(reading: Reading, joints: list[Joint]) -> list[Joint]:
    """New joints. A motor whose Part1 left a keyed or posed bone behind gets its place and pose."""
    has_motor = any(joint.class_name == "Motor6D" for joint in joints)
    skeletons, root = find(reading) if has_motor else {}, reading.forest.root
    found = list(joints)
    for at, joint in enumerate(joints if skeletons else ()):
        if joint.class_name == "Motor6D" and joint.part0 is not None and joint.part1 is not None:
            name = reading.model.parts[joint.part1].name
            near = (skeletons.get(root[part]) for part in (joint.part0, joint.part1))
            bones = (own.armature.pose.bones.get(name) for own in near if own)
            if bone := next((own for own in bones if own and _is_missed(own)), None):
                found[at] = _on_bone(reading, joint, bone)
    return found


def _is_missed(bone: Any) -> bool:
    prefix, own = fcurves.path_prefix(bone), action_slots.of(bone.id_data)
    is_keyed = any(curve.data_path.startswith(prefix) for track in own for curve in track.curves())
    return _is_spare(bone) and (is_keyed or not _stands_as(bone, None))


def _on_bone(reading: Reading, joint: Joint, bone: Any) -> Joint:
    units, parts = reading.part_index.units, reading.model.parts
    turn = matrix_math.rigid(bone_drivers.twist_of(bone))
    posed = np.array(bone.id_data.matrix_world @ bone.matrix) @ turn.T
    ends = [units.cframe(posed @ matrix_math.inverse(_pose_of(bone))), units.cframe(posed)]
    first, second = ends[::-1] if bone_data(bone).is_reversed else ends
    return joint._replace(
        c0=parts[joint.part0 or 0].cframe.inverse() @ first,
        c1=parts[joint.part1 or 0].cframe.inverse() @ second,
        transform=first.inverse() @ second,
    )


def _swap_in_copy(changes: Transaction, armature: Any) -> None:
    """Bones are edited in a copy, so that a failure can bring the old ones back."""
    before = armature.data
    name, copy = before.name, changes.made(before.copy())
    changes.set(armature, "data", copy)
    if not before.users:
        changes.set(before, "name", names.HELPER_MARK + name)
        changes.remove(before)
        changes.set(copy, "name", name)


def _start_action(changes: Transaction, armature: Any, pivots: list[Any]) -> None:
    """Give the armature an action, if it needs one for the keys of these pivots."""
    found = (fcurves.track_of(pivot.animation_data) for pivot in pivots if pivot)
    actions = [track.action for track in found if track]
    animation = armature.animation_data_create()
    playing = fcurves.track_of(animation)
    if actions and (playing is None or (fcurves.HAS_SLOTS and playing.slot is None)):
        action = changes.made(bpy.data.actions.new(f"{armature.name}Action"))
        action_slots.inherit(action, actions)
        bake.assign(changes, animation, fcurves.new_track(armature, action))


def _adopt(changes: Transaction, pivot: Any, bone: Any, own: list[fcurves.Channelbag]) -> None:
    """Move a pivot's pose and keys to its new bone."""
    if fcurves.strips(pivot) or fcurves.drivers(pivot) or motion_sources.live_constraints(pivot):
        raise RootPartError(
            f"{pivot.name} has NLA strips, drivers or constraints; use Convert Motion first"
        )
    keyed = fcurves.track_of(pivot.animation_data)
    bake.fold_deltas(changes, pivot, action_slots.claimed(changes, pivot) if keyed else [])
    source, prefix = fcurves.track_of(pivot.animation_data), fcurves.path_prefix(bone)
    track: Any = fcurves.track_of(bone.id_data.animation_data)
    if not source and any(c.data_path.startswith(prefix) for each in own for c in each.curves()):
        return
    for curve in list(track.curves()) if source else ():
        if curve.data_path.startswith(prefix):
            track.curves().remove(curve)
    found = list(source.curves()) if source else []
    action_slots.carry(changes, pivot, found, bone, track, bone_drivers.twist_of(bone).T)
    if source:
        bake.assign(changes, pivot.animation_data, None)
    else:
        bone.rotation_mode = "QUATERNION"


def _hang(changes: Transaction, reading: Reading, root: int, armature: Object) -> None:
    """From the root's spacer if it has one, so that stretching the root leaves the bones alone."""
    hierarchy, node = reading.part_index.hierarchy, reading.part_index.nodes[root]
    below = np.flatnonzero(hierarchy.parents == node).tolist()
    node = next((child for child in below if hierarchy.roles[child] == "SPACER"), node)
    transforms.set_parent(
        changes,
        armature,
        hierarchy.objects[node],
        matrix_math.for_blender(matrix_math.inverse(hierarchy.world[node])),
    )
