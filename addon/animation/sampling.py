"""What each Pose of a rig must be on some frames: from its curves, or as Blender evaluates it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.animation import motors
from ...core.animation.channels import with_scale
from ...core.cframe import IDENTITY
from ...core.errors import RootPartError
from ..actions import bone_drivers
from ..armature.built_armatures import is_plain
from ..armature.rig_controls import Rig
from ..data import fcurves, matrix_math
from ..data.matrix_math import Array
from ..data.stored import armature_data
from ..objects import motion_sources, timing
from ..objects.hierarchy import NONE
from ..read import evaluated_frames


def movers(rig: Rig) -> list[Object]:
    """Those of the rig's parts, its armature and their carriers that have a motion of their own."""
    part_index, hierarchy = rig.reading.part_index, rig.reading.part_index.hierarchy
    members = [] if rig.root is None else rig.reading.forest.members[rig.root]
    pending = [part_index.nodes[part] for part in members]
    if rig.armature in hierarchy.nodes:
        pending.append(hierarchy.nodes[rig.armature])
    seen = set()
    for node in pending:
        if node != NONE and node not in seen:
            seen.add(node)
            pending += [int(hierarchy.parents[node]), int(hierarchy.carriers[node])]
    objects = (hierarchy.objects[node] for node in sorted(seen))
    return [obj for obj in objects if obj.constraints or motion_sources.own_motion(obj)]


def sources(rig: Rig) -> list[Any]:
    """The data-blocks that can move the rig: its armature, `movers`, and what they look at."""
    return timing.sources([rig.armature, *movers(rig), *(b.id_data for b in rig.skins.values())])


def animated(rig: Rig) -> list[Any]:
    """Those of `sources` that have animation data."""
    return [block for block in sources(rig) if block.animation_data]


def is_direct(rig: Rig) -> bool:
    """Whether the curves of the rig's own controls say everything."""
    owners = {control.owner for control in rig.controls}
    if None in owners or rig.skins or not (rig.armature is None or is_plain(rig.armature)):
        return False
    for obj in movers(rig):
        is_keyed = obj in owners and not fcurves.drivers(obj) and not fcurves.has_strips(obj)
        is_driven = bone_drivers.bone_of(obj) in owners and bone_drivers.is_sole_mover(obj)
        if motion_sources.live_constraints(obj) or not (is_keyed or is_driven):
            return False
    return rig.root is not None or all(bone.parent in owners | {None} for bone in owners)


def control_curves(rig: Rig) -> list[list[Any]]:
    """The curves that each control's object plays for it."""
    grouped: dict[tuple[Any, str], list[Any]] = {}
    for obj in {control.owner.id_data for control in rig.controls if control.owner}:
        channelbag = fcurves.channelbag_of(obj.animation_data)
        for curve in channelbag.playing() if channelbag else ():
            prefix, _, name = curve.data_path.rpartition(".")
            if name in fcurves.TRANSFORM_PATHS:
                grouped.setdefault((obj, prefix and prefix + "."), []).append(curve)
    owners = (control.owner for control in rig.controls)
    return [
        grouped.get((owner.id_data, fcurves.path_prefix(owner)), []) if owner else []
        for owner in owners
    ]


def from_curves(rig: Rig, frames: Sequence[float]) -> list[Array]:
    """Each control's CFrames in a clip, for a rig that `is_direct`."""
    transforms, hierarchy = [], rig.reading.part_index.hierarchy
    for control, curves in zip(rig.controls, control_curves(rig), strict=True):
        bases = fcurves.bases(control.owner, curves, frames)
        node = hierarchy.nodes.get(control.owner)
        resting = 1.0 if node is None else matrix_math.scales(hierarchy.basis[node])
        evaluated_frames.refuse_scaling(control.owner, bases, resting)
        transforms.append(control.transforms(bases))
    return transforms


def from_blender(rig: Rig, frames: Sequence[float], notes: list[str]) -> list[Array]:
    """The same for any rig, by evaluating each frame. Warnings are added to ``notes``."""
    part_index, forest = rig.reading.part_index, rig.reading.forest
    armature = rig.armature
    if armature and armature_data(armature).is_built and motion_sources.own_motion(armature):
        raise RootPartError(
            f"{armature.name} itself is animated, which moves no part; animate its top bone instead"
        )
    members = [] if rig.root is None else forest.members[rig.root]
    bones = list(dict.fromkeys([*(armature.pose.bones if armature else ()), *rig.skins.values()]))
    evaluated = evaluated_frames.evaluate_frames(part_index, members, bones, frames)
    worlds = dict(zip(bones, evaluated.bones, strict=True))
    for control in rig.controls:
        if control.owner in worlds:
            resting = matrix_math.scales(
                part_index.hierarchy.world[part_index.hierarchy.nodes[armature]]
            )
            evaluated_frames.refuse_scaling(control.owner, worlds[control.owner], resting)
    paths = dict(evaluated.parts)
    for part, bone in rig.skins.items():
        moved = evaluated.deformations[bones.index(bone)]
        evaluated_frames.refuse_scaling(bone, moved)
        paths[part] = moved @ paths[part]
    transforms = {} if rig.root is None else _motors(rig, rig.root, paths, notes)

    cframes = []
    for control in rig.controls:
        if control.channel.joint is not None:
            cframes.append(transforms[control.channel.joint])
        elif control.owner is None:
            cframes.append(np.tile(IDENTITY, (len(frames), 1)))
        else:
            cframes.append(control.transforms(_local(rig, control.owner, worlds)))
    return cframes


def _local(rig: Rig, bone: Any, worlds: dict[Any, Array]) -> Array:
    """A Bone's motion against its parent. A top one takes on all that moves above it."""
    hierarchy, rest = rig.reading.part_index.hierarchy, np.array(bone.bone.matrix_local)
    frame = hierarchy.world[hierarchy.nodes[rig.armature]] @ rest
    if bone.parent and (
        rig.root is not None or any(control.owner == bone.parent for control in rig.controls)
    ):
        frame = (
            worlds[bone.parent]
            @ matrix_math.inverse(np.array(bone.parent.bone.matrix_local))
            @ rest
        )
    local: Array = matrix_math.inverse(frame) @ worlds[bone]
    return local


def _motors(rig: Rig, root: int, paths: dict[int, Array], notes: list[str]) -> dict[int, Array]:
    """Each motor's CFrames in a clip, given the world matrices of the parts."""
    reading = rig.reading
    cframes = {part: reading.part_index.units.rows(path) for part, path in paths.items()}
    by_motor, has_root_motion = motors.transforms(reading.forest, root, cframes)
    if has_root_motion:
        name = reading.objects[root].name
        notes.append(
            f"An animation cannot move the root, so the motion of {name} went into its motors."
        )
    return {index: with_scale(rows, 1 / rig.scale) for index, rows in by_motor.items()}
