"""Fitting a built armature to its assembly: its bones, its drivers and its parent."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.animation.channels import Channel, channels_of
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
    """Leave the pivots in their pose, and the armature where it stands at rest."""
    for pivot in built.bones:
        bone_drivers.disconnect(changes, pivot)
    scene: Any = bpy.context.scene
    world = Hierarchy(scene, [built.armature], at_rest=True).world[0]
    # Bones that turn under an uneven scale would shear.
    world = matrix_math.rigid(
        matrix_math.rotations(world[None])[0], world[:3, 3]
    ) @ matrix_math.unit_of(world)
    changes.parent(built.armature, None)
    transforms.set_basis(changes, built.armature, world)


def put_on(changes: Transaction, reading: Reading, built: BuiltArmature) -> None:
    """Fit a loose armature to its assembly, and move the keys of its pivots to it.

    ``reading`` is at rest, and from after the assembly was synced.
    """
    armature = built.armature
    part_index, forest = reading.part_index, reading.forest
    root = forest.root[part_index.part_of[built.part]]
    channels = channels_of(forest, root)
    pivots = [_pivot(reading, channel) for channel in channels]
    old = bones_of(reading, built, channels) if armature.pose else [None] * len(channels)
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
    labels = takeover.bone_names(armature, channels, pivots, old)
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
    _swap_in_copy(changes, armature)
    edit_bones.lay_out(armature, part_index.units, wanted, base)

    takeover.start_action(
        changes, armature, [p for p, bone in zip(pivots, old, strict=True) if not bone]
    )
    channelbags = action_slots.claimed(changes, armature)
    for channel, label, twist, flip, pivot, known in zip(
        channels, labels, twists, flips, pivots, old, strict=True
    ):
        bone = armature.pose.bones[label]
        data = bone_data(bone)
        changes.set_field(data, BoneData.is_built, True)
        changes.set_field(data, BoneData.twist, twist)
        bone.bone.hide = False
        if data.is_reversed != flip:
            inversion.invert(changes, bone, channelbags)
        if pivot is None:
            point = reading.model.attachments[channel.attachment or 0]
            changes.set_field(data, BoneData.part, part_index.objects[point.part])
            changes.set_field(data, BoneData.roblox_name, point.name)
            continue
        if known is None:
            takeover.adopt(changes, pivot, bone, channelbags)
        changes.set_field(data, BoneData.pivot, pivot)
        bone_drivers.connect(changes, pivot, bone)
    # A bone whose motor is gone keeps its keys, out of sight, in case the motor comes back.
    for bone in armature.pose.bones:
        bone.bone.hide |= bone_data(bone).is_built and bone.name not in wanted
    _hang(changes, reading, root, armature)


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


def _share_unit(
    changes: Transaction, hierarchy: Hierarchy, bones: dict[Any, Any], unit: Array
) -> None:
    """Scale pivots as their armature is scaled, so that each slides as far as its bone."""
    frames = {}
    for pivot, bone in bones.items():
        pivot_unit = (
            unit if pivot is None else matrix_math.unit_of(hierarchy.frame[hierarchy.nodes[pivot]])
        )
        # One that its bone has driven all along keeps the scale that its keys were made for.
        if not np.allclose(pivot_unit, unit, rtol=1e-4) and (
            not bone or np.allclose(pivot_unit, matrix_math.EYE)
        ):
            frames[hierarchy.nodes[pivot]] = (
                hierarchy.frame[hierarchy.nodes[pivot]] @ matrix_math.inverse(pivot_unit) @ unit
            )
            keyed = (
                action_slots.claimed(changes, pivot)
                if fcurves.channelbag_of(pivot.animation_data)
                else []
            )
            bake.change_axes(changes, pivot, keyed, matrix_math.inverse(unit) @ pivot_unit)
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
