"""Actions as KeyframeSequences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core import files
from ...core.animation import motors
from ...core.animation.clip import Clip
from ...core.animation.reduction import DEFAULT_TOLERANCE, Samples, reduced
from ...core.cframe import IDENTITY
from ...core.convert import keyframes
from ...core.dom import roblox_files
from ...core.errors import RootPartError
from ...core.wording import listed
from ..actions import bone_drivers, markers
from ..actions.helper_actions import ArmatureActions
from ..armature import rig_controls
from ..armature.rig_controls import Rig
from ..data import fcurves
from ..data.matrix_math import Array
from ..data.stored import action_data, armature_data
from ..exporting import rest_pose
from ..objects import motion_sources, timing
from ..objects.timing import Timeline
from ..read.reading import read
from ..sync.synchronise import follow_roots
from . import sampling, unplayable
from .prove_clips import Evaluated, Prover


class _StillError(RootPartError):
    def __init__(self) -> None:
        super().__init__("No motor or bone of this rig is keyed or posed")


class _Sampled(NamedTuple):
    """A clip, with what is needed to prove it once it is in a file."""

    clip: Clip
    prover: Prover
    shown: Evaluated


def export(
    scene: Scene,
    obj: Object | None,
    target: str,
    *,
    every_action: bool = False,
    scene_range: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
) -> list[str]:
    """Write what the rig of ``obj`` plays now, or each of its actions. Returns any warnings."""
    with rest_pose.shown(scene):
        sampler = _Sampler(rig_controls.around(scene, obj), scene_range, tolerance)
    name = Path(target).stem
    clips = list(sampler.sample_all(name)) if every_action else [sampler.sample(name)]
    if not clips:
        raise _StillError
    _write(clips, bpy.path.abspath(target), tolerance)
    return list(dict.fromkeys(sampler.notes))


def export_all(scene: Scene, target: str) -> list[str]:
    """Write every action of every rig in the scene."""
    follow_roots(scene)
    with rest_pose.shown(scene):
        samplers = [_Sampler(rig) for rig in rig_controls.every(read(scene, at_rest=True))]
    clips = [
        sampled
        for sampler in samplers
        if sampler.is_animated()
        for sampled in sampler.sample_all("Animation")
    ]
    if not clips:
        raise RootPartError("no rig in it is animated")
    _write(clips, target, DEFAULT_TOLERANCE)
    notes = dict.fromkeys(note for sampler in samplers for note in sampler.notes)
    return [*notes, *(f"Exported {sampled.clip.name}" for sampled in clips)]


def _write(clips: list[_Sampled], path: str, tolerance: float) -> None:
    """Write the file, but only if its very bytes play as Blender did."""
    data = roblox_files.serialised(keyframes.document_of(sampled.clip for sampled in clips), path)
    for sampled, clip in zip(clips, keyframes.read_clips(roblox_files.parse(data)), strict=True):
        sampled.prover.prove(clip, sampled.shown, tolerance)
    with files.all_or_none() as outputs:
        outputs.path_for(path).write_bytes(data)


class _Sampler:
    """Makes clips of a rig. It must itself be made while the scene is at rest."""

    def __init__(
        self, rig: Rig, scene_range: bool = False, tolerance: float = DEFAULT_TOLERANCE
    ) -> None:
        self._rig, self._scene_range, self._tolerance = rig, scene_range, tolerance
        self._scene, self._prover = rig.reading.part_index.hierarchy.scene, Prover(rig)
        self.notes: list[str] = []

    def is_animated(self) -> bool:
        blocks, actions = sampling.animated(self._rig), self._actions()
        moving = (
            block
            for block in blocks
            if not (isinstance(block, Object) and bone_drivers.bone_of(block))
        )
        return any(map(fcurves.animated_paths, moving)) or bool(actions and actions.clips)

    def sample_all(self, fallback: str) -> Iterator[_Sampled]:
        """Each action of the armature by itself. If it has none, what plays now."""
        actions = self._actions()
        if not (actions and actions.clips):
            with suppress(_StillError):
                yield self.sample(fallback)
            return
        for channelbag in actions.clips:
            try:
                with actions.playing_alone(channelbag):
                    sampled = self.sample(channelbag.action.name)
            except _StillError:
                self.notes.append(
                    f"Left out, because it moves no motor or bone: {channelbag.action.name}."
                )
                continue
            except RootPartError as error:
                raise RootPartError(f"In {channelbag.action.name}: {error}") from error
            if paths := listed(actions.leftovers(channelbag)):
                self.notes.append(
                    f"{sampled.clip.name} has no keys for {paths}, so it takes what is set now."
                )
            yield sampled

    def _actions(self) -> ArmatureActions | None:
        rig, armature = self._rig, self._rig.armature
        if armature is None:
            return None
        objects = (block for block in sampling.animated(rig) if isinstance(block, Object))
        helpers = [obj for obj in objects if obj != armature and not bone_drivers.bone_of(obj)]
        is_own = rig.root is None or armature_data(armature).is_built
        bones = [control.owner for control in rig.controls] if is_own else []
        return ArmatureActions(armature, helpers, bones)

    def sample(self, fallback: str) -> _Sampled:
        """What plays now. ``fallback`` is its name if no one action gives it one."""
        rig, scene, blocks = self._rig, self._scene, sampling.animated(self._rig)
        start, end = span = self._span(blocks)
        every_marker = markers.playing(scene, blocks)
        inside = [marker for marker in every_marker if start - 0.5 <= marker.time <= end + 0.5]
        active = [curve for block in blocks for curve in fcurves.active_curves(block)]
        frames = timing.frames(scene, span, active, (marker.time for marker in inside))
        has_steps = any(
            fcurves.has_steps(curve) for block in blocks for curve in fcurves.all_curves(block)
        )
        timeline, times = Timeline(frames, has_steps, span), (frames - start) / timing.rate(scene)

        placed = (
            marker._replace(time=float(times[abs(frames - marker.time).argmin()]))
            for marker in inside
        )
        blank = _blank(rig, blocks, fallback)._replace(markers=tuple(dict.fromkeys(placed)))
        if outside := listed(
            dict.fromkeys(marker.name for marker in every_marker if marker not in inside)
        ):
            self.notes.append(f"Left out, because they are outside {blank.name}: {outside}.")
        self.notes += unplayable.notes(rig, frames)

        def clip_from(source: Callable[[Rig, list[float]], list[Array]]) -> Clip:
            joints = _joints(rig, timeline, source(rig, timeline.moments))
            return reduced(blank, times, joints, self._tolerance)

        # Reading the curves is quick and exact, but only Blender knows all that can come between.
        clip = clip_from(sampling.from_curves) if sampling.is_direct(rig) else None
        shown = None if clip is None else self._prover.evaluate(frames, times)
        if not (clip and shown) or self._prover.difference(_rounded(clip), shown, self._tolerance):
            clip = clip_from(lambda rig, moments: sampling.from_blender(rig, moments, self.notes))
        return _Sampled(clip, self._prover, shown or self._prover.evaluate(frames, times))

    def _span(self, blocks: list[Any]) -> timing.Span:
        """The frames of the actions, and the scene's as well if keys do not bound the motion."""
        whole, strips = timing.scene_span(self._scene), timing.strip_spans(blocks)
        actions = [action for block in blocks if (action := block.animation_data.action)]
        spans = [
            action.frame_range[:] for action in actions if action.use_frame_range
        ] or timing.spans_of(curve for block in blocks for curve in fcurves.active_curves(block))
        objects = (block for block in sampling.sources(self._rig) if isinstance(block, Object))
        if strips or not spans or any(map(motion_sources.is_simulated, objects)):
            spans += [whole, *strips]
        return whole if self._scene_range else timing.joined(spans)


def _rounded(clip: Clip) -> Clip:
    """With the times that a file would hold."""
    return clip._replace(tracks=[t._replace(times=t.times.astype(np.float32)) for t in clip.tracks])


def _blank(rig: Rig, blocks: list[Any], fallback: str) -> Clip:
    """A clip without keys, with the name and settings of the action that leads."""
    holders = [
        holder for block in blocks for holder in (block.animation_data, *fcurves.strips(block))
    ]
    actions = list(dict.fromkeys(holder.action for holder in holders if holder.action))
    if not actions:
        return Clip(fallback, [], [], hip_height=_hip_height(rig, None))
    action, data = actions[0], action_data(actions[0])
    is_named = len(actions) == 1 or (rig.armature and fcurves.active_curves(rig.armature))
    name = action.name if is_named else fallback
    return Clip(name, [], [], (), data.loop, data.priority, _hip_height(rig, action))


def _joints(rig: Rig, timeline: Timeline, paths: list[Array]) -> list[Samples]:
    """The motion of each channel that is keyed or posed."""
    posed = [
        (control, path)
        for control, curves, path in zip(
            rig.controls, sampling.control_curves(rig), paths, strict=True
        )
        if curves or timing.differ(path, np.array(IDENTITY)).any()
    ]
    if not posed:
        raise _StillError
    motors.check_posable(rig.reading.model, rig.channels, (control.channel for control, _ in posed))
    return [
        Samples(control.channel.path, *timeline.on_frames(path), control.reach)
        for control, path in posed
    ]


def _hip_height(rig: Rig, action: Any) -> float:
    if action and action_data(action).hip_height >= 0:
        return float(action_data(action).hip_height)
    model = rig.reading.model
    holders = () if rig.root is None else model.ancestors(model.parts[rig.root].container)
    return next(
        (
            model.containers[index].hip_height
            for index in holders
            if model.containers[index].rig == "R15"
        ),
        2.0,
    )
