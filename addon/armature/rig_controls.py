"""A rig as animation sees it: each channel, and the pivot or bone that stands for it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...core.animation.channels import Channel, channels_of, reach_of
from ...core.cframe import ZERO, CFrame
from ...core.errors import RootPartError
from ...core.model.classes import MOTORS
from ...core.studio import imported_bones
from ...core.studio.imported_bones import FileBone
from ..actions import bone_drivers
from ..data import matrix_math, roblox_axes
from ..data.matrix_math import Array
from ..data.roblox_axes import Units
from ..data.stored import armature_data, inversion_data, part_data
from ..objects import motion_sources, selection
from ..objects.hierarchy import NONE
from ..read import bone_joints
from ..read.imported_models import rig_scale
from ..read.reading import Reading, read
from ..read.scope import Scope
from . import built_armatures


class Control(NamedTuple):
    """What the user keys in Blender to move one channel."""

    channel: Channel
    #: The pivot or pose bone. None for a motor that Sync has left alone.
    owner: Any
    #: From the owner's axes to the joint's, and whether it holds the inverse of the Transform.
    twist: Array
    is_reversed: bool
    #: The size in studs, as the Animator counts them, of one unit of the owner's location.
    unit: float
    #: See `reach_of`.
    reach: float

    def transforms(self, bases: Array) -> Array:
        """The CFrames that the Pose must have, for these local transforms of the owner."""
        twist = matrix_math.rigid(self.twist)
        matrices = twist @ bases @ twist.T
        return Units(self.unit).rows(np.linalg.inv(matrices) if self.is_reversed else matrices)

    def bases(self, cframes: Array) -> Array:
        """The reverse of `transforms`."""
        twist, matrices = matrix_math.rigid(self.twist), Units(self.unit).matrices(cframes)
        bases: Array = twist.T @ (np.linalg.inv(matrices) if self.is_reversed else matrices) @ twist
        return bases


@dataclass(eq=False)
class Rig:
    """All that one clip can move."""

    reading: Reading
    #: None for an armature that only bends meshes.
    root: int | None
    armature: Any
    controls: list[Control]
    #: The pose bone of each body part that Rig As left skinned, and of what is welded to it.
    skins: dict[int, Any] = field(default_factory=dict)
    #: What the Animator multiplies a clip's translations by.
    scale: float = 1.0

    @property
    def channels(self) -> list[Channel]:
        return [control.channel for control in self.controls]


def around(scene: Scene, obj: Object | None) -> Rig:
    """The rig of a part, pivot or armature. Without one, the scene's only rig."""
    obj = selection.part_object(obj)
    reading = read(scene, Scope.of_motors(scene, obj), at_rest=True)
    part = None if obj is None else _part_for(reading, obj)
    if part is not None and (rig := of_assembly(reading, part)).controls:
        return rig
    skin = motion_sources.skinning(obj) if obj is not None else None
    if skin or (obj is not None and obj.pose):
        return _of_armature(reading, skin.object if skin else obj)
    rigs = every(reading)
    if len(rigs) != 1:
        raise RootPartError(
            "Select a part or the armature of a rig"
            if rigs
            else "The scene has no motor or bone to animate"
        )
    return rigs[0]


def _part_for(reading: Reading, obj: Object) -> int | None:
    """A part of the assembly that a part, a helper or an armature belongs to."""
    part_index = reading.part_index
    if obj.pose and not armature_data(obj).is_built:
        parts = range(len(part_index.nodes))
        return next((part for part in parts if _is_rider(reading, part, obj)), None)
    if (node := part_index.hierarchy.nodes.get(obj)) is None:
        return None
    part = int((part_index.part_above if obj.pose else part_index.part_at)[node])
    return None if part == NONE else part


def _is_rider(reading: Reading, part: int, armature: Object) -> bool:
    obj, carrier = reading.objects[part], bone_joints.carrying_bone(reading.part_index, part)
    skin = part_data(obj).is_off_bones and motion_sources.skinning(obj)
    return armature in (carrier and carrier[0], skin and skin.object)


def every(reading: Reading) -> list[Rig]:
    """Each assembly that has a channel, and each other armature that deforms a part."""
    forest, objects = reading.forest, reading.part_index.objects
    holders = {point.part for point in reading.model.attachments if point.is_bone}
    roots = sorted(
        {forest.root[part] for part in (*forest.children, *holders) if part < len(objects)}
    )
    rigs = [rig for root in roots if (rig := of_assembly(reading, root)).controls]
    skins = (skin.object for obj in objects if (skin := motion_sources.skinning(obj)))
    taken = {rig.armature for rig in rigs}
    return rigs + [
        _of_armature(reading, armature)
        for armature in dict.fromkeys(skins)
        if armature not in taken
    ]


def of_assembly(reading: Reading, part: int) -> Rig:
    """The rig of the assembly that holds ``part``. It may have no controls."""
    part_index, forest = reading.part_index, reading.forest
    root, channels = forest.root[part], channels_of(forest, part)
    built = built_armatures.find(reading).get(root) if channels else None
    bones = built_armatures.bones_of(reading, built, channels) if built else [None] * len(channels)
    scale = rig_scale(reading, root)
    unit = part_index.units.studs_per_unit / scale
    controls = []
    for channel, bone in zip(channels, bones, strict=True):
        node = None if channel.joint is None else reading.joint_sources[channel.joint].pivot
        owner = bone or (None if node is None else part_index.hierarchy.objects[node])
        # A rig that was scaled or mirrored as a whole has its keys in its own units.
        frame = matrix_math.EYE if node is None else part_index.hierarchy.frame[node]
        if bone and node is None:
            frame = part_index.hierarchy.world[part_index.hierarchy.nodes[bone.id_data]]
        factors = matrix_math.scales(frame)
        size = float(abs(factors).mean())
        twist = np.diag(np.sign(factors)) @ (bone_drivers.twist_of(bone) if bone else np.eye(3))
        is_reversed = bool(owner and inversion_data(owner).is_reversed)
        controls.append(
            Control(channel, owner, twist, is_reversed, unit * size, reach_of(forest, channel))
        )
    skins = _skins(reading, root)
    carried = (bone_joints.carrying_bone(part_index, member) for member in forest.members[root])
    carriers = [
        *(carrier[0] for carrier in carried if carrier),
        *(bone.id_data for bone in skins.values()),
    ]
    armature = built.armature if built else next(iter(carriers), None)
    return Rig(reading, root, armature, controls, skins, scale)


def _skins(reading: Reading, root: int) -> dict[int, Any]:
    forest, model = reading.forest, reading.model
    bones: dict[Any, Any] = {}
    for part in forest.members[root]:
        obj, parent = reading.objects[part], forest.parent[part]
        if part_data(obj).is_off_bones and (skin := motion_sources.skinning(obj)):
            name = motion_sources.sole_bone(obj, skin.object) or model.parts[part].name
            if bone := skin.object.pose.bones.get(name):
                bones[part] = bone
        elif parent in bones and model.joints[forest.joint_of(part)].class_name not in MOTORS:
            bones[part] = bones[parent]
    return bones


def _of_armature(reading: Reading, armature: Any) -> Rig:
    """The Bones that Studio's importer makes of a skinned mesh's own armature."""
    world, units = np.array(armature.matrix_world), reading.part_index.units
    unit = units.studs_per_unit * float(abs(matrix_math.scales(world)).mean())
    skins = enumerate(map(motion_sources.skinning, reading.part_index.objects))
    bent = next((part for part, skin in skins if skin and skin.object == armature), None)
    scale = 1.0 if bent is None else rig_scale(reading, bent)
    bones = armature.data.bones.values()
    reach = unit * max((bone.tail_local.length for bone in bones), default=0) * 2
    # The mesh file has the bones of a mirrored armature with their X reversed.
    signs = np.sign(matrix_math.scales(world))
    controls = []
    for index, (path, twist) in imported_bones.imported(_file_bones(bones, world)).items():
        axes = roblox_axes.swap(np.reshape(twist[3:], (3, 3)).T).T * signs
        owner = armature.pose.bones[bones[index].name]
        controls.append(Control(Channel(path), owner, axes, False, unit / scale, reach))
    return Rig(reading, None, armature, controls, scale=scale)


def _file_bones(bones: list[Any], world: Array) -> list[FileBone]:
    """Each bone keeps its own axes. Only the world that they point into is Roblox's."""
    numbers = {bone: index for index, bone in enumerate(bones)}
    rests = world @ np.reshape([bone.matrix_local for bone in bones], (-1, 4, 4))
    axes = roblox_axes.swap(matrix_math.rotations(rests).swapaxes(1, 2)).swapaxes(1, 2)
    return [
        FileBone(bone.name, numbers.get(bone.parent), bone.use_deform, CFrame(*ZERO, *rows))
        for bone, rows in zip(bones, axes.reshape(-1, 9).tolist(), strict=True)
    ]
