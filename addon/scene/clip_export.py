"""Actions as KeyframeSequences."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene

from ...core import formats
from ...core.animation.clip import Clip, Marker
from ...core.animation.reduction import DEFAULT_TOLERANCE, Samples, reduced
from ...core.cframe import IDENTITY
from ...core.errors import RootPartError
from ...core.formats import keyframes
from . import curves, keying, markers, rigs, sampling, space, tracks
from .reading import read
from .rigs import Rig
from .space import Array
from .stored import data_of

#: How long before a frame to look, to tell a jump from a slide.
_INSTANT = 0.02


def export(
    rig: Rig,
    target: str,
    *,
    every_action: bool = False,
    scene_range: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
) -> list[str]:
    """Write what the rig plays now, or each of its actions. Returns what the user should know."""
    notes: list[str] = []
    if every_action:
        clips = list(_every_clip(rig, tolerance, notes))
    else:
        clips = [_clip(rig, Path(target).stem, scene_range, tolerance, notes)]
    formats.write(keyframes.document_of(clips), bpy.path.abspath(target))
    return list(dict.fromkeys(notes))


def export_all(scene: Scene, target: str) -> list[str]:
    """Write every action of every rig in the scene."""
    notes: list[str] = []
    found = [
        rig
        for rig in rigs.every(read(scene, at_rest=True))
        if sampling.animated(rig) or _actions(rig)
    ]
    clips = [clip for rig in found for clip in _every_clip(rig, DEFAULT_TOLERANCE, notes)]
    if not clips:
        raise RootPartError("no rig in it is animated")
    formats.write(keyframes.document_of(clips), target)
    return [*dict.fromkeys(notes), *(f"Exported {clip.name}" for clip in clips)]


def _actions(rig: Rig) -> list[curves.Track]:
    return tracks.of(rig.armature) if rig.armature else []


def _every_clip(rig: Rig, tolerance: float, notes: list[str]) -> Iterator[Clip]:
    actions = _actions(rig)
    if not actions:
        yield _clip(rig, "Animation", False, tolerance, notes)
    for track in actions:
        try:
            with _playing_alone(rig, track):
                yield _clip(rig, track.action.name, False, tolerance, notes)
        except RootPartError as error:
            raise RootPartError(f"In {track.action.name}: {error}") from error


@contextmanager
def _playing_alone(rig: Rig, track: curves.Track) -> Iterator[None]:
    """The armature plays one action from its rest pose, with no NLA."""
    armature, scene = rig.armature, rig.reading.layout.survey.scene
    animation = armature.animation_data_create()
    if animation.use_tweak_mode:
        raise RootPartError("leave the NLA's tweak mode first")
    before, used_nla = curves.track_of(animation), animation.use_nla
    fields = ("location", *curves.ROTATION_PATHS, "scale")
    poses = [
        (bone, field, getattr(bone, field)[:]) for bone in armature.pose.bones for field in fields
    ]
    try:
        for bone in armature.pose.bones if track != before else ():
            bone.matrix_basis = space.EYE.tolist()
        animation.use_nla = False
        curves.assign(animation, track)
        yield
    finally:
        curves.assign(animation, before)
        animation.use_nla = used_nla
        for bone, field, value in poses:
            setattr(bone, field, value)
        scene.view_layers[0].update()


def _clip(
    rig: Rig,
    fallback: str,
    scene_range: bool,
    tolerance: float,
    notes: list[str],
) -> Clip:
    scene, objects = rig.reading.layout.survey.scene, sampling.animated(rig)
    playing = [track for obj in objects if (track := curves.track_of(obj.animation_data))]
    start, end = float(scene.frame_start), float(scene.frame_end)
    if playing and not scene_range and not any(map(curves.has_strips, objects)):
        ranges = np.array([track.action.frame_range[:] for track in playing], float)
        start, end = ranges[:, 0].min(), ranges[:, 1].max()
    action: Any = playing[0].action if playing else None
    found = (
        [marker for marker in markers.read(action) if start - 0.5 <= marker.time <= end + 0.5]
        if action
        else []
    )
    every_curve = [curve for track in playing for curve in track.playing()]
    frames = _frames(start, end, every_curve, found)

    def sample(at: Array) -> Array:
        if sampling.is_direct(rig):
            return np.array(sampling.from_curves(rig, at.tolist()))
        return np.array(sampling.from_blender(rig, at.tolist(), notes))

    cframes = sample(frames)
    jumps = np.zeros(cframes.shape[:2], bool)
    if len(frames) > 1 and any(map(curves.has_steps, every_curve)):
        before = sample(frames[1:] - np.minimum(_INSTANT, np.diff(frames) / 2))
        jumps[:, 1:] = _differ(before, cframes[:, 1:]) & ~_differ(before, cframes[:, :-1])
    keyed = [
        bool(own or _differ(path, np.array(IDENTITY)).any())
        for own, path in zip(sampling.own_curves(rig), cframes, strict=True)
    ]
    joints = [
        Samples(control.channel.path, path, own_jumps, control.reach)
        for control, path, own_jumps, is_keyed in zip(
            rig.controls, cframes, jumps, keyed, strict=True
        )
        if is_keyed
    ]
    _check(rig, keyed)

    times = (frames - start) * scene.render.fps_base / scene.render.fps
    placed = tuple(
        marker._replace(time=float(times[abs(frames - marker.time).argmin()])) for marker in found
    )
    is_named = action and (rig.armature or len({track.action for track in playing}) == 1)
    clip = Clip(
        action.name if is_named else fallback, [], [], placed, hip_height=_hip_height(rig, action)
    )
    if action:
        clip = clip._replace(loop=data_of(action).loop, priority=data_of(action).priority)
    return reduced(clip, times, joints, tolerance)


def _frames(start: float, end: float, every_curve: list[Any], found: list[Marker]) -> Array:
    """Every whole frame, and each key and marker that falls between two."""
    if end - start > keying.MOST_FRAMES:
        raise RootPartError(
            f"The animation is longer than the limit of {keying.MOST_FRAMES:,} frames"
        )
    keys = np.concatenate(
        [
            [start, end],
            [marker.time for marker in found],
            *(curves.points(c)[:, 0] for c in every_curve),
        ]
    )
    keys = keys[(keys >= start) & (keys <= end)]
    keys = np.where(abs(keys - keys.round()) <= keying.SAME_FRAME, keys.round(), keys)
    frames = np.union1d(keys, np.arange(math.ceil(start), math.floor(end) + 1))
    distinct: Array = frames[np.append(True, np.diff(frames) > keying.SAME_FRAME / 2)]
    return distinct


def _differ(a: Array, b: Array) -> Array:
    found: Array = abs(a - b).max(axis=-1) > 2e-5
    return found


def _check(rig: Rig, keyed: list[bool]) -> None:
    model = rig.reading.model
    channels = [control.channel for control in rig.controls]
    if not any(keyed):
        raise RootPartError("No motor or bone of this rig is keyed or posed")
    # A part that two motors name as Part1 is still one part.
    owners = {(c.path[-1], model.joints[c.joint].part1) for c in channels if c.joint is not None}
    counts = Counter(name for name, _ in owners)
    for (path, joint, _), is_keyed in zip(channels, keyed, strict=True):
        if is_keyed and joint is not None and counts[path[-1]] > 1:
            raise RootPartError(
                f"{counts[path[-1]]} parts that motors move are named {path[-1]}, so an animation "
                "cannot tell them apart; give each its own Roblox name"
            )
        if is_keyed and joint is not None and model.joints[joint].class_name == "Motor":
            raise RootPartError(
                f"{model.joints[joint].label} is a Motor, which has no Transform; make it a Motor6D"
            )


def _hip_height(rig: Rig, action: Any) -> float:
    if action and data_of(action).hip_height >= 0:
        return float(data_of(action).hip_height)
    model = rig.reading.model
    holders = () if rig.root is None else model.ancestors(model.parts[rig.root].container)
    return next(
        (model.containers[at].hip_height for at in holders if model.containers[at].rig == "R15"),
        2.0,
    )
