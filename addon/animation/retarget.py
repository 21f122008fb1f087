"""Measuring the action of an R15 skeleton, which `core.animation.retarget` makes a clip of."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from ...core.animation import retarget
from ...core.animation.channels import with_scale
from ...core.animation.clip import Clip
from ...core.errors import ReadError, RootPartError
from ..armature.rig_controls import Rig
from ..data import fcurves, importers, matrix_math, roblox_axes
from ..data.transaction import Transaction
from ..read import evaluated_frames


def from_file(changes: Transaction, rig: Rig, path: str) -> Clip:
    """The action of the first animated armature in an FBX or glTF file."""
    objects, rate = importers.borrow(changes, path)
    source = next(
        (obj for obj in objects if obj.pose and fcurves.channelbag_of(obj.animation_data)), None
    )
    if source is None:
        raise ReadError(path, "it has no animated skeleton")
    return from_armature(rig, source, rate)._replace(name=Path(path).stem)


def from_armature(rig: Rig, source: Any, rate: float) -> Clip:
    """The action that the armature ``source`` plays, at ``rate`` frames a second."""
    part_index = rig.reading.part_index
    channelbag = fcurves.channelbag_of(source.animation_data)
    if channelbag is None:
        raise RootPartError(f"{source.name} plays no action")
    bones = [source.pose.bones[name] for name in retarget.matched(rig.channels, source.pose.bones)]
    start, end = np.array(channelbag.action.frame_range).tolist()
    frames = np.append(np.arange(start, end - 0.01), end)
    paths = evaluated_frames.evaluate_frames(part_index, [], bones, frames.tolist()).bones

    world, motions = np.array(source.matrix_world), {}
    for bone, path in zip(bones, paths, strict=True):
        rest = world @ np.array(bone.bone.matrix_local)
        motion = path @ matrix_math.inverse(rest)
        motions[bone.name] = retarget.BoneMotion(
            roblox_axes.swap(rest[:3, 3]),
            matrix_math.rigid(
                roblox_axes.swap_axes(motion[:, :3, :3]), roblox_axes.swap(motion[:, :3, 3])
            ),
        )
    times = (frames - start) / rate
    studs_per_unit = part_index.units.studs_per_unit
    scales = {control.channel.path: control.unit / studs_per_unit for control in rig.controls}
    tracks = [
        track._replace(cframes=with_scale(track.cframes, scales[track.path]))
        for track in retarget.tracks(rig.reading.model, rig.channels, motions, times)
    ]
    return Clip(channelbag.action.name, tracks, times.tolist())
