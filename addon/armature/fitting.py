"""Fitting a built armature to its assembly: its bones, its drivers and its parent."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.animation.channels import Channel, bone_of, channels_of
from ...core.assemblies.forest import Forest
from ...core.errors import RootPartError
from ..actions import action_slots, bake, bone_drivers, inversion
from ..data import fcurves, matrix_math, names
from ..data.block_records import BoneData
from ..data.matrix_math import Array
from ..data.stored import armature_data, bone_data
from ..data.transaction import Transaction
from ..objects import transforms
from ..objects.hierarchy import Hierarchy
from ..read.reading import Reading
from . import edit_bones, takeover
from .built_armatures import BuiltArmature, bones_of


def new(changes: Transaction, reading: Reading, root: int) -> BuiltArmature:
    """An armature without bones, for `put_on`."""
    holder, obj = reading.model.parts[root].container, reading.objects[root]
    name = f"{obj.name if holder is None else reading.model.containers[holder].name} Armature"
    (armature,) = names.new_objects([name], [changes.made(bpy.data.armatures.new(name))])
    changes.link(changes.made(armature), obj.users_collection[0])
    armature.show_in_front, armature_data(armature).is_built = True, True
    return BuiltArmature(armature, obj, {})


def take_off(changes: Transaction, built: BuiltArmature) -> None:
    """Make an armature loose. Its pivots keep their pose, and it stays where it is at rest."""
    for pivot in built.bones:
        bone_drivers.disconnect(changes, pivot)
    scene: Any = bpy.context.scene
    world = Hierarchy(scene, [built.armature], at_rest=True).world[0]
    # Bones that rotate under an uneven scale would shear.
    world = matrix_math.rigid(
        matrix_math.rotations(world[None])[0], world[:3, 3]
    ) @ matrix_math.unit_of(world)
    changes.parent(built.armature, None)
    transforms.set_basis(changes, built.armature, world)


def put_on(changes: Transaction, reading: Reading, built: BuiltArmature) -> None:
    """Fit a loose armature to its assembly, and move the keys of its pivots to it.

    ``reading`` is at rest, and from after the assembly was synced.
    """
    armature, part_index, forest = built.armature, reading.part_index, reading.forest
    root = forest.root[part_index.part_of[built.part]]
    channels = channels_of(forest, root)
    pivots = [_pivot(reading, channel) for channel in channels]
    old = bones_of(reading, built, channels) if armature.pose else [None] * len(channels)

    base = _base(reading, root, armature, pivots)
    transforms.set_basis(changes, armature, base)
    by_pivot = {pivot: bone for pivot, bone in zip(pivots, old, strict=True) if pivot}
    _share_unit(changes, part_index.hierarchy, by_pivot, matrix_math.unit_of(base))
    labels = takeover.bone_names(armature, channels, pivots, old)
    _lay_out(changes, reading, root, armature, dict(zip(labels, channels, strict=True)), base)

    takeover.start_action(changes, armature, [pivot for pivot in by_pivot if not by_pivot[pivot]])
    channelbags = action_slots.claimed(changes, armature)
    for channel, label, pivot in zip(channels, labels, pivots, strict=True):
        bone = armature.pose.bones[label]
        data = bone_data(bone)
        if data.is_reversed != _is_reversed(forest, channel):
            inversion.invert(changes, bone, channelbags)
        if pivot is None:
            point = bone_of(reading.model, channel)
            changes.set_field(data, BoneData.part, part_index.objects[point.part])
            changes.set_field(data, BoneData.roblox_name, point.name)
            continue
        if by_pivot[pivot] is None:
            takeover.adopt(changes, pivot, bone, channelbags)
        changes.set_field(data, BoneData.pivot, pivot)
        bone_drivers.connect(changes, pivot, bone)
    _parent_to_root(changes, reading, root, armature)


def _base(reading: Reading, root: int, armature: Any, pivots: list[Any]) -> Array:
    """The armature's world matrix. Bones keep their place, so only one that has none moves."""
    if armature.data.bones:
        return np.array(armature.matrix_basis)
    part_index, hierarchy = reading.part_index, reading.part_index.hierarchy
    node = next((hierarchy.nodes[pivot] for pivot in pivots if pivot), part_index.nodes[root])
    unit = matrix_math.unit_of(hierarchy.frame[node])
    base: Array = part_index.units.matrix(part_index.parts[root].cframe) @ unit
    return base


def _lay_out(
    changes: Transaction,
    reading: Reading,
    root: int,
    armature: Any,
    channels: dict[str, Channel],
    base: Array,
) -> None:
    """Give each channel a bone of the name that it is under, and hide the spare ones."""
    forest, twists, places = reading.forest, {}, {}
    rests = edit_bones.rest_bones(forest, root, list(channels.values()))
    for (name, channel), rest in zip(channels.items(), rests, strict=True):
        bone = armature.pose and armature.pose.bones.get(name)
        twists[name] = bone_data(bone).twist if bone else edit_bones.twist_for(rest)
        flip = inversion.BONE_FLIP if _is_reversed(forest, channel) else 1
        places[name] = rest, matrix_math.QUARTER_TURNS[twists[name]] * flip
    _swap_in_copy(changes, armature)
    edit_bones.lay_out(armature, reading.part_index.units, places, base)
    for bone in armature.pose.bones:
        data = bone_data(bone)
        if bone.name in twists:
            changes.set_field(data, BoneData.is_built, True)
            changes.set_field(data, BoneData.twist, twists[bone.name])
        if data.is_built:
            bone.bone.hide = bone.name not in twists


def _is_reversed(forest: Forest, channel: Channel) -> bool:
    return channel.joint is not None and forest.is_reversed(channel.joint)


def _pivot(reading: Reading, channel: Channel) -> Object | None:
    """None for a Bone."""
    if channel.joint is None:
        return None
    node = reading.joint_sources[channel.joint].pivot
    if node is None:
        label = reading.model.joints[channel.joint].label
        raise RootPartError(
            f"{label} has no pivot, because Sync leaves it alone; use Convert Motion first"
        )
    return reading.part_index.hierarchy.objects[node]


def _share_unit(
    changes: Transaction, hierarchy: Hierarchy, bones: dict[Any, Any], unit: Array
) -> None:
    """Scale pivots as their armature is scaled, so that each slides as far as its bone."""
    frames = {}
    for pivot, bone in bones.items():
        node = hierarchy.nodes[pivot]
        before = matrix_math.unit_of(hierarchy.frame[node])
        # One that its bone has driven all along keeps the scale that its keys were made for.
        is_settled = bone and not np.allclose(before, matrix_math.EYE)
        if not (is_settled or np.allclose(before, unit, rtol=1e-4)):
            frames[node] = hierarchy.frame[node] @ matrix_math.inverse(before) @ unit
            is_keyed = fcurves.channelbag_of(pivot.animation_data) is not None
            channelbags = action_slots.claimed(changes, pivot) if is_keyed else []
            bake.change_axes(changes, pivot, channelbags, matrix_math.inverse(unit) @ before)
    transforms.set_rest_frames(changes, hierarchy, frames)


def _swap_in_copy(changes: Transaction, armature: Any) -> None:
    """Bones are edited and hidden in a copy, so that a failure can bring the old ones back."""
    before = armature.data
    name, copy = before.name, changes.made(before.copy())
    changes.set(armature, "data", copy)
    if not before.users:
        changes.set(before, "name", names.HELPER_MARK + name)
        changes.remove(before)
        changes.set(copy, "name", name)


def _parent_to_root(changes: Transaction, reading: Reading, root: int, armature: Object) -> None:
    """To the root's spacer if it has one, so that stretching the root leaves the bones alone."""
    hierarchy, node = reading.part_index.hierarchy, reading.part_index.nodes[root]
    below = np.flatnonzero(hierarchy.parents == node).tolist()
    node = next((child for child in below if hierarchy.roles[child] == "SPACER"), node)
    transforms.set_parent(
        changes,
        armature,
        hierarchy.objects[node],
        matrix_math.for_blender(matrix_math.inverse(hierarchy.world[node])),
    )
