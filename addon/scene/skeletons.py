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
from ...core.classes import MOTORS
from ...core.errors import RootPartError
from . import bone_plan, curves, driving, inversion, names, placing, space, tracks
from .reading import Reading, read
from .stored import data_of, is_editable
from .survey import NONE
from .transaction import Transaction


class Skeleton(NamedTuple):
    armature: Any
    #: A part of its assembly.
    part: Object
    #: The name of the bone that drives each pivot.
    bones: dict[Object, str]


def find(reading: Reading) -> dict[int, Skeleton]:
    """The built armature of each assembly that has one, by root."""
    layout, survey = reading.layout, reading.layout.survey
    built = [
        node
        for node in range(survey.member_count)
        if survey.objects[node].pose and survey.data[node].is_built
    ]
    driven: dict[Object, dict[Object, str]] = {}
    # By way of the records, since the pivot of an idle or restored motor waits outside the scene.
    for index, binding in enumerate(reading.bindings if built else ()):
        record = reading.record(index) if binding.joint.class_name in MOTORS else None
        if record and record.pivot and (bone := driving.bone_of(record.pivot)):
            driven.setdefault(bone.id_data, {})[record.pivot] = bone.name
    found: dict[int, Skeleton] = {}
    for node in built:
        obj, part = survey.objects[node], layout.part_above[node]
        if part == NONE:
            # What it hung from has been deleted.
            owners = (data_of(pivot).owner for pivot in driven.get(obj, ()))
            part = next((layout.part_of[own] for own in owners if own in layout.part_of), NONE)
        if part != NONE:
            skeleton = Skeleton(obj, layout.objects[part], driven.get(obj, {}))
            found.setdefault(reading.forest.root[part], skeleton)
    return found


def bones_of(reading: Reading, skeleton: Skeleton, channels: list[Channel]) -> list[Any]:
    """The pose bone of each channel, or None."""
    pose, layout = skeleton.armature.pose, reading.layout
    named = {(data_of(bone).part, data_of(bone).roblox_name): bone for bone in pose.bones}
    found = []
    for _, joint, attachment in channels:
        if joint is None:
            point = reading.model.attachments[attachment or 0]
            found.append(named.get((layout.objects[point.part], point.name)))
        else:
            record = reading.record(joint)
            found.append(pose.bones.get(skeleton.bones.get(record and record.pivot, "")))
    return found


def outdated(reading: Reading) -> list[Skeleton]:
    """The built armatures whose bones no longer fit their assembly's tree."""
    layout, forest, found = reading.layout, reading.forest, []
    for root, skeleton in find(reading).items():
        channels = channels_of(forest, root)
        motors = [channel for channel in channels if channel.joint is not None]
        bones = bones_of(reading, skeleton, motors)
        fits = (
            layout.part_above[layout.survey.nodes[skeleton.armature]] == root
            and len(motors) == len(skeleton.bones)
            and all(
                bone is not None
                and data_of(bone).is_reversed == forest.is_reversed(joint or 0)
                and reading.bindings[joint or 0].pivot is not None
                for bone, (_, joint, _) in zip(bones, motors, strict=True)
            )
        )
        if not fits and is_editable(skeleton.armature):
            found.append(skeleton)
    return found


def abandoned(reading: Reading) -> list[Object]:
    """The pivots whose bone has been deleted, and that cannot be posed until their drivers go."""
    survey = reading.layout.survey
    driven = (node for node, motion in survey.motions.items() if motion == "drivers")
    pivots = (survey.objects[node] for node in driven if survey.roles[node] == "PIVOT")
    return [pivot for pivot in pivots if driving.is_abandoned(pivot) and is_editable(pivot)]


def new(changes: Transaction, reading: Reading, root: int) -> Skeleton:
    """An armature without bones, for `put_on`."""
    holder, obj = reading.model.parts[root].container, reading.objects[root]
    name = f"{obj.name if holder is None else reading.model.containers[holder].name} Armature"
    (armature,) = names.new_objects([name], [changes.made(bpy.data.armatures.new(name))])
    changes.link(changes.made(armature), obj.users_collection[0])
    armature.show_in_front, data_of(armature).is_built = True, True
    return Skeleton(armature, obj, {})


def take_off(changes: Transaction, skeleton: Skeleton) -> None:
    """Leave the pivots in their pose, and the armature where it stands."""
    for pivot in skeleton.bones:
        driving.disconnect(changes, pivot)
    world = np.array(skeleton.armature.matrix_world)
    changes.parent(skeleton.armature, None)
    placing.set_basis(changes, skeleton.armature, world)


def put_on(changes: Transaction, scene: Scene, skeleton: Skeleton) -> None:
    """Fit a loose armature to its assembly, which must be synced. Keys on pivots move to it."""
    reading, armature = read(scene, at_rest=True), skeleton.armature
    layout, forest = reading.layout, reading.forest
    root = forest.root[layout.part_of[skeleton.part]]
    channels = channels_of(forest, root)
    pivots = [_pivot(reading, channel) for channel in channels]
    old = bones_of(reading, skeleton, channels) if armature.pose else [None] * len(channels)
    spots = bone_plan.spots(forest, channels) if channels else []
    labels = _bone_names(armature, channels, pivots, old)

    # The user's own bones keep their place, so the armature only moves when it is new.
    is_new = not armature.data.bones
    base = (
        layout.units.matrix(layout.parts[root].cframe)
        if is_new
        else np.array(armature.matrix_basis)
    )
    placing.set_basis(changes, armature, base)
    twists = [
        data_of(known).twist
        if (known := armature.pose and armature.pose.bones.get(label))
        else bone_plan.twist_for(spot)
        for label, spot in zip(labels, spots, strict=True)
    ]
    flips = [
        channel.joint is not None and forest.is_reversed(channel.joint) for channel in channels
    ]
    wanted = {
        label: (spot, space.QUARTER_TURNS[twist] * (inversion.BONE_FLIP if flip else 1))
        for label, spot, twist, flip in zip(labels, spots, twists, flips, strict=True)
    }
    if not is_new:
        _swap_in_copy(changes, armature)
    bone_plan.lay_out(armature, layout.units, wanted, base)

    own = tracks.claimed(changes, armature)
    for channel, label, twist, flip, pivot, known in zip(
        channels, labels, twists, flips, pivots, old, strict=True
    ):
        bone = armature.pose.bones[label]
        data = data_of(bone)
        data.is_built, data.twist, bone.bone.hide = True, twist, False
        if data.is_reversed != flip:
            inversion.invert(changes, bone, own)
        if pivot is None:
            point = reading.model.attachments[channel.attachment or 0]
            data.part, data.roblox_name = layout.objects[point.part], point.name
            continue
        if known is None:
            _adopt(changes, pivot, bone, own)
        data.pivot = pivot
        driving.connect(changes, pivot, bone)
    # A bone whose motor is gone keeps its keys, out of sight, in case the motor comes back.
    for bone in armature.pose.bones:
        bone.bone.hide |= data_of(bone).is_built and bone.name not in wanted
    _hang(changes, reading, root, armature)


def _pivot(reading: Reading, channel: Channel) -> Any:
    if channel.joint is None:
        return None
    node = reading.bindings[channel.joint].pivot
    if node is None:
        label = reading.model.joints[channel.joint].label
        raise RootPartError(
            f"{label} has no pivot, because Sync leaves it alone; use Convert Motion first"
        )
    return reading.layout.survey.objects[node]


def _bone_names(
    armature: Any, channels: list[Channel], pivots: list[Any], old: list[Any]
) -> list[str]:
    """A motor keeps the bone that it had. A new one gets a bone named after its Pose.

    That may be a spare bone, keys and all, if its motor is gone and taking it over moves nothing.
    """
    present = armature.pose.bones if armature.pose else ()
    last = {data_of(bone).pivot: bone for bone in present if data_of(bone).pivot}
    bones = [bone or last.get(pivot) for bone, pivot in zip(old, pivots, strict=True)]
    kept = {bone.name for bone in bones if bone}
    taken = [bone.name for bone in present if bone.name in kept or not _is_spare(bone)]
    wanted = [channel.path[-1] for channel, bone in zip(channels, bones, strict=True) if not bone]
    fresh = iter(names.unique(wanted, taken))
    return [bone.name if bone else next(fresh) for bone in bones]


def _is_spare(bone: Any) -> bool:
    data = data_of(bone)
    return data.is_built and not data.pivot and np.allclose(bone.matrix_basis, np.eye(4), atol=1e-6)


def _swap_in_copy(changes: Transaction, armature: Any) -> None:
    """Bones are edited in a copy, so that a failure can bring the old ones back."""
    before = armature.data
    name, copy = before.name, changes.made(before.copy())
    changes.set(armature, "data", copy)
    if not before.users:
        changes.set(before, "name", names.HELPER_MARK + name)
        changes.remove(before)
        changes.set(copy, "name", name)


def _adopt(changes: Transaction, pivot: Any, bone: Any, own: list[curves.Track]) -> None:
    """Move a pivot's pose and keys to its new bone."""
    if curves.has_strips(pivot) or curves.drivers(pivot) or pivot.constraints:
        raise RootPartError(
            f"{pivot.name} has NLA strips, drivers or constraints; use Convert Motion first"
        )
    armature, source = bone.id_data, curves.track_of(pivot.animation_data)
    animation = armature.animation_data_create()
    if source and not animation.action:
        action = changes.made(bpy.data.actions.new(f"{armature.name}Action"))
        tracks.assign(changes, animation, curves.new_track(armature, action))
    track: Any = curves.track_of(animation)
    prefix = curves.path_prefix(bone)
    if not source and track and any(curve.data_path.startswith(prefix) for curve in track.curves()):
        return
    for curve in (
        [curve for curve in track.curves() if curve.data_path.startswith(prefix)] if source else ()
    ):
        track.curves().remove(curve)
    tracks.carry(pivot, source.playing() if source else [], bone, track, driving.twist_of(bone).T)
    if source:
        tracks.assign(changes, pivot.animation_data, None)
    elif not any(
        curve.data_path == prefix + curves.rotation_path(bone)
        for each in own
        for curve in each.curves()
    ):
        bone.rotation_mode = "QUATERNION"


def _hang(changes: Transaction, reading: Reading, root: int, armature: Object) -> None:
    """From the root's spacer if it has one, so that stretching the root leaves the bones alone."""
    survey, node = reading.layout.survey, reading.layout.nodes[root]
    below = np.flatnonzero(survey.parents == node).tolist()
    node = next((child for child in below if survey.roles[child] == "SPACER"), node)
    placing.hang(
        changes,
        armature,
        survey.objects[node],
        space.for_blender(space.inverse(survey.world[node])),
    )
