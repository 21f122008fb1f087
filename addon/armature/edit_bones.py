"""Where the bones of a built armature go, and putting them there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...core.animation.channels import Channel, bone_of, frame_of, moved_by
from ...core.assemblies.forest import Forest
from ...core.assemblies.pose import pivot_of
from ...core.cframe import ZERO, CFrame, Vector3
from ...core.errors import RootPartError
from ..data import matrix_math, roblox_axes
from ..data.matrix_math import Array
from ..data.roblox_axes import Units

#: Studs.
_SHORTEST = 0.25


class RestBone(NamedTuple):
    """A channel's place at rest."""

    frame: CFrame
    #: The channel that carries it.
    parent: int | None
    #: From its pivot to the end of Part1, or to the next Bone, in its own frame.
    forwards: Vector3
    #: The same for the side that it really moves.
    outwards: Vector3


def rest_bones(forest: Forest, root: int, channels: list[Channel]) -> list[RestBone]:
    """Where the bone of each channel goes, in the assembly of ``root``."""
    model = forest.model
    motors = {c.joint: index for index, c in enumerate(channels) if c.joint is not None}
    bones = {c.attachment: index for index, c in enumerate(channels) if c.attachment is not None}
    # The channel of the nearest motor that moves each part.
    carriers: dict[int, int | None] = {root: None}
    for part in forest.members[root][1:]:
        carriers[part] = motors.get(forest.joint_of(part), carriers[forest.parent_of(part)])
    points = (model.attachments[index] for index in reversed(bones))
    first_children = {point.parent: point for point in points}

    def end_of(part: int, joint: int, frame: CFrame) -> Vector3:
        """How far a limb goes: to its one other motor, or else to twice as far as its middle."""
        others = [index for index in forest.joints_at[part] if index in motors and index != joint]
        if len(others) == 1:
            return (frame.inverse() @ pivot_of(model, model.joints[others[0]])).position
        x, y, z = (frame.inverse() @ model.parts[part].cframe).position
        return (2 * x, 2 * y, 2 * z)

    rests = []
    for channel in channels:
        frame = frame_of(model, channel)
        if (joint := channel.joint) is None:
            point, child = bone_of(model, channel), first_children.get(channel.attachment)
            way = ZERO if child is None else (point.cframe.inverse() @ child.cframe).position
            parent = bones[point.parent] if point.parent in bones else carriers[point.part]
            rests.append(RestBone(frame, parent, way, way))
        else:
            moved = moved_by(forest, joint)
            ways = (end_of(part, joint, frame) for part in (model.joints[joint].ends[1], moved))
            rests.append(RestBone(frame, carriers[forest.parent_of(moved)], *ways))
    return rests


def twist_for(rest: RestBone) -> int:
    """The quarter turn that points a bone along its limb, or else up, and best keeps its X."""
    way = np.array(rest.forwards)
    if np.linalg.norm(way) < 1e-3:
        way = np.array(rest.frame.inverse().vector_to_world((0, 1, 0)))
    along = matrix_math.QUARTER_TURNS[:, :, 1] @ roblox_axes.swap(way / np.linalg.norm(way))
    return int((along.round(3) + 1e-5 * matrix_math.QUARTER_TURNS[:, 0, 0]).argmax())


def lay_out(
    armature: Any, units: Units, bones: Mapping[str, tuple[RestBone, Array]], base: Array
) -> None:
    """Make or move each bone, given its place and twist. ``base`` is the armature's matrix."""
    names, size = list(bones), matrix_math.unit_of(base)
    with _editing(armature):
        edit_bones = armature.data.edit_bones
        made = [edit_bones.get(name) or edit_bones.new(name) for name in names]
        for bone in made:
            bone.use_connect, bone.parent = False, None
        for bone, (rest, twist) in zip(made, bones.values(), strict=True):
            along = float(abs(twist[:, 1] @ roblox_axes.swap(rest.outwards)))
            length = max(along, _SHORTEST) / units.studs_per_unit / size[2, 2]
            bone.head, bone.tail = (0, 0, 0), (0, length, 0)
            frame = units.matrix(rest.frame) @ size @ matrix_math.rigid(twist)
            bone.matrix = Matrix((matrix_math.inverse(base) @ frame).tolist())
            bone.parent = None if rest.parent is None else made[rest.parent]


@contextmanager
def _editing(armature: Any) -> Iterator[None]:
    """Blender makes bones only in edit mode, which takes in every selected armature."""
    layer: Any = bpy.context.view_layer
    layer.update()
    if layer.objects.get(armature.name) != armature:
        raise RootPartError(
            f"{armature.name} is in an excluded collection, so its bones cannot be changed"
        )
    active, selected = layer.objects.active, list(layer.objects.selected)
    mode: Any = active.mode if active else "OBJECT"
    hidden = (armature.hide_viewport, armature.hide_get())
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        for obj in selected:
            obj.select_set(False)
        armature.hide_viewport = False
        armature.hide_set(False)
        layer.objects.active = armature
        try:
            bpy.ops.object.mode_set(mode="EDIT")
        except RuntimeError as error:
            raise RootPartError(
                f"{armature.name} is in a hidden collection, so its bones cannot be changed"
            ) from error
        try:
            yield
        finally:
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        armature.select_set(False)
        armature.hide_viewport = hidden[0]
        armature.hide_set(hidden[1])
        for obj in selected:
            obj.select_set(True)
        layer.objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)
