"""The motion of a standard R15 skeleton, as a clip for an R15 rig. Bones and parts go by name."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
from mathutils import Vector

from ...core.animation.clip import Clip, Track
from ...core.assemblies.pose import pivot_of
from ...core.errors import ReadError, RootPartError
from ..armature.rig_controls import Rig
from ..data import fcurves, importers, matrix_math
from ..data.matrix_math import EYE, Array
from ..data.roblox_axes import Units
from ..data.transaction import Transaction
from ..read import evaluated_frames

_LANDMARKS = ("RightUpperArm", "LeftUpperArm", "LeftUpperLeg", "LeftFoot")
#: Radians. Arms that differ by more were modelled in another pose, such as a T.
_OTHER_POSE = math.radians(20)


def from_file(changes: Transaction, rig: Rig, path: str) -> Clip:
    objects, rate = importers.borrow(changes, path)
    source = next(
        (obj for obj in objects if obj.pose and fcurves.channelbag_of(obj.animation_data)), None
    )
    if source is None:
        raise ReadError(path, "it has no animated skeleton")
    return from_armature(rig, source, rate)._replace(name=Path(path).stem)


def from_armature(rig: Rig, source: Any, rate: float) -> Clip:
    part_index, model = rig.reading.part_index, rig.reading.model
    track = fcurves.channelbag_of(source.animation_data)
    if track is None:
        raise RootPartError(f"{source.name} plays no action")
    controls = {own.channel.path[-1]: own for own in rig.controls if own.channel.joint is not None}
    pivots = {
        name: Units().matrix(pivot_of(model, model.joints[own.channel.joint or 0]))
        for name, own in controls.items()
        if name in source.pose.bones
    }
    if missing := [name for name in _LANDMARKS if name not in pivots]:
        raise RootPartError(
            f"Both the skeleton and the rig must be R15, but one has no {missing[0]}"
        )

    start, end = np.array(track.action.frame_range).tolist()
    frames = np.append(np.arange(start, end - 0.01), end)
    film = evaluated_frames.evaluate_frames(
        part_index, [], [source.pose.bones[name] for name in pivots], frames.tolist()
    )
    world = np.array(source.matrix_world)
    rests = {name: world @ np.array(source.data.bones[name].matrix_local) for name in pivots}
    fit = _fit(rests, pivots)
    heads = {name: (fit @ rest)[:3, 3] for name, rest in rests.items()}
    # How each bone has moved from its rest, and how its limb's rest differs from the rig's.
    moved = {
        name: fit @ path @ matrix_math.inverse(fit @ rests[name])
        for name, path in zip(pivots, film.bones, strict=True)
    }
    lifts = {name: _lift(name, heads, pivots) for name in pivots}

    times = (frames - start) / rate
    tracks = []
    for name, pivot in pivots.items():
        parent = controls[name].channel.path[-2]
        relative = matrix_math.inverse(moved.get(parent, EYE)) @ moved[name]
        shift = relative[:, :3, :3] @ heads[name] + relative[:, :3, 3] - heads[name]
        into = (lifts.get(parent, np.eye(3)) @ pivot[:3, :3]).T
        turns = into @ matrix_math.rotations(relative) @ lifts[name] @ pivot[:3, :3]
        cframes = Units(controls[name].unit / part_index.units.studs_per_unit).rows(
            matrix_math.rigid(turns, shift @ into.T)
        )
        tracks.append(
            Track(controls[name].channel.path, times, cframes, *np.zeros((2, len(times)), int))
        )
    return Clip(track.action.name, tracks, times.tolist())


def _fit(rests: dict[str, Array], pivots: dict[str, Array]) -> Array:
    """The turn and the scale that give the skeleton the rig's facing and length of leg."""

    def measure(frames: dict[str, Array]) -> tuple[float, float]:
        right, left, hip, ankle = (frames[name][:3, 3] for name in _LANDMARKS)
        return math.atan2(*(right - left)[1::-1]), math.dist(hip, ankle)

    (heading, leg), (own_heading, own_leg) = measure(pivots), measure(rests)
    turn = matrix_math.rotation_matrices("XYZ", np.array([[0, 0, heading - own_heading]]))[0]
    return matrix_math.rigid(turn * (leg / own_leg if own_leg else 1))


def _lift(name: str, heads: dict[str, Array], pivots: dict[str, Array]) -> Array:
    side = "Left" if name.startswith("Left") else "Right"
    elbow, wrist = f"{side}LowerArm", f"{side}Hand"
    if name not in (f"{side}UpperArm", elbow, wrist) or not {elbow, wrist} <= heads.keys():
        return np.eye(3)
    own = Vector((pivots[wrist] - pivots[elbow])[:3, 3].tolist())
    turn = own.rotation_difference(Vector((heads[wrist] - heads[elbow]).tolist()))
    return np.array(turn.to_matrix()) if turn.angle > _OTHER_POSE else np.eye(3)
