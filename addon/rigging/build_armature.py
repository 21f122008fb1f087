"""Build Armature and Remove Armature. Both keep the animation."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.animation.channels import channels_of
from ...core.errors import RootPartError
from ..actions import action_slots, bake, bone_drivers, frame_stepping, inversion, unkeyed_values
from ..armature import built_armatures, fitting
from ..armature.built_armatures import BuiltArmature, is_plain
from ..data import fcurve_copies, fcurves, matrix_math
from ..data.stored import bone_data, is_editable, object_data
from ..data.transaction import Transaction, transaction
from ..objects import timing
from ..read import next_reading
from ..read.reading import Reading
from ..sync import motion_guard
from ..sync.synchronise import sync_reading


def build(reading: Reading, part: int) -> Any:
    """The armature of the assembly that holds ``part``, new or fitted again."""
    scene, obj = reading.part_index.hierarchy.scene, reading.objects[part]
    with transaction() as changes:
        unkeyed_values.guard(changes)
        synced = sync_reading(changes, reading, [obj])
        reading, refusals = next_reading.at_rest_after_sync(synced.reading), synced.refusals
        root = reading.forest.root[reading.part_of(obj)]
        if root >= len(reading.part_index.nodes) or not is_editable(reading.objects[root]):
            raise RootPartError("An armature cannot be built for linked parts")
        if root in refusals:
            raise RootPartError(f"Sync leaves this assembly alone: {refusals[root].cause}")
        if not channels_of(reading.forest, root):
            raise RootPartError(f"The assembly of {obj.name} has no active motor and no Bone")
        built, moved = built_armatures.find(reading).get(root), _moved_parts(reading, root)
        timeline = timing.of_blocks(scene, timing.sources(moved))
        with motion_guard.preserved(scene, moved, timeline.frames, _alike(moved)):
            layered = [part.parent for part in moved if fcurves.has_strips(part.parent)]
            _bake(changes, scene, [pivot for pivot in layered if not fcurves.drivers(pivot)])
            if built:
                fitting.take_off(changes, built)
            built = built or fitting.new(changes, reading, root)
            fitting.put_on(changes, reading, built)
        return built.armature


def remove(reading: Reading, part: int) -> None:
    """Move what the armature plays to the pivots. Its other actions wait for the next armature."""
    scene, obj = reading.part_index.hierarchy.scene, reading.objects[part]
    root = reading.forest.root[part]
    with transaction() as changes:
        unkeyed_values.guard(changes)
        built = built_armatures.find(reading).get(root)
        if built is None:
            raise RootPartError(f"The assembly of {obj.name} has no built armature")
        armature = built.armature
        if armature.children:
            raise RootPartError(
                f"{armature.children[0].name} is a child of {armature.name}; clear its parent first"
            )
        playing = fcurves.channelbag_of(armature.animation_data)
        moved = _moved_parts(reading, root)
        is_keyed = is_plain(armature) and all(map(bone_drivers.is_sole_mover, built.bones))
        timeline = timing.of_blocks(scene, timing.sources(moved), whole_scene=not is_keyed)
        with motion_guard.preserved(scene, moved, timeline.frames, list(built.bones)):
            if is_keyed:
                _hand_back(changes, built, playing)
            else:
                _bake(changes, scene, list(built.bones))
        channelbags = action_slots.claimed(changes, armature)
        for bone in armature.pose.bones:
            if bone_data(bone).is_reversed:
                inversion.invert(changes, bone, channelbags)
        # What was handed back whole is not needed twice.
        is_spent = is_keyed and len(built.bones) == len(armature.pose.bones)
        for channelbag in channelbags:
            if channelbag != playing or not is_spent or channelbag.action.pose_markers:
                changes.set(channelbag.action, "use_fake_user", True)
        changes.remove(armature)
        if armature.data.users == 1:
            changes.remove(armature.data)


def _moved_parts(reading: Reading, root: int) -> list[Any]:
    """The parts of an assembly that are children of a pivot."""
    members = (reading.objects[part] for part in reading.forest.members[root])
    return [obj for obj in members if obj.parent and object_data(obj.parent).role == "PIVOT"]


def _alike(parts: list[Any]) -> list[Object]:
    """The pivots of these parts, if they have one unit, so that their keys keep their values."""
    units = [matrix_math.unit_of(np.array(part.parent.matrix_world)) for part in parts]
    return [part.parent for part in parts] if np.allclose(units, units[:1], rtol=1e-4) else []


def _hand_back(
    changes: Transaction, built: BuiltArmature, playing: fcurves.Channelbag | None
) -> None:
    """Give each pivot the pose of its bone, and the curves that the bone has in ``playing``."""
    action = None
    curves = list(playing.curves()) if playing else []
    for pivot, name in built.bones.items():
        bone = built.armature.pose.bones[name]
        bone_drivers.disconnect(changes, pivot)
        channelbag: Any = None
        if playing and any(
            curve.data_path.startswith(fcurves.path_prefix(bone)) for curve in curves
        ):
            if action is None or not fcurves.HAS_SLOTS:
                action = changes.made(bpy.data.actions.new(f"{playing.action.name} on pivots"))
                action_slots.inherit(action, [playing.action])
            channelbag = fcurves.new_channelbag(pivot, action)
        bake.assign(changes, fcurve_copies.animation_of(changes, pivot), channelbag)
        action_slots.carry(changes, bone, curves, pivot, channelbag, bone_drivers.twist_of(bone))


def _bake(changes: Transaction, scene: Scene, pivots: list[Any]) -> None:
    """Replace the bones or the NLA strips that move these pivots with keys."""
    if not pivots:
        return
    sources = timing.sources(pivots)
    timeline = timing.of_blocks(scene, sources, whole_scene=True)
    with frame_stepping.frames_visited(scene, timeline.moments, pivots) as visits:
        rows = [[np.array(pivot.matrix_basis) for pivot in pivots] for _ in visits]
    for pivot, path in zip(pivots, np.swapaxes(rows, 0, 1), strict=True):
        bone = bone_drivers.bone_of(pivot)
        before = fcurves.channelbag_of((bone.id_data if bone else pivot).animation_data)
        if bone:
            bone_drivers.disconnect(changes, pivot)
        channelbag = bake.key_object(changes, pivot, timeline, path)
        if before:
            action_slots.inherit(channelbag.action, [before.action])
