"""KeyframeSequences as actions on a built armature."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.animation import playback
from ...core.animation.channels import bind
from ...core.animation.clip import Clip, EasingStyle, Track
from ...core.convert import keyframes
from ...core.dom import roblox_files
from ...core.dom.document import Document
from ...core.errors import ReadError, RootPartError
from ...core.files import ROBLOX_SUFFIXES, suffix_of
from ...core.wording import listed
from ..actions import bake, markers, unkeyed_values
from ..armature import rig_controls
from ..armature.rig_controls import Control, Rig
from ..data import fcurve_copies, fcurves, matrix_math, packed_files, progress
from ..data.matrix_math import Array
from ..data.stored import action_data, document_in, part_data
from ..data.transaction import Transaction, transaction
from ..objects import timing, transforms
from ..read import next_reading
from ..read.reading import read
from ..rigging import build_armature
from . import retarget


class Imported(NamedTuple):
    actions: list[Any]
    notes: list[str]


def from_file(scene: Scene, obj: Object | None, path: str, name: str = "") -> Imported:
    """The clips of a Roblox file, or the action of an R15 skeleton in an FBX or glTF."""
    path = bpy.path.abspath(path)
    with transaction() as changes:
        rig = _prepared(changes, scene, obj)
        if suffix_of(path) not in ROBLOX_SUFFIXES:
            return _import(changes, rig, [retarget.from_file(changes, rig, path)], "", [])
        document = roblox_files.read_document(path)
        with roblox_files.blamed_on(path):
            clips, notes = _read([document])
        if not clips:
            raise ReadError(
                path, " ".join(["it has no KeyframeSequence to play.", *notes]).removesuffix(".")
            )
        if len(clips) == 1 and clips[0].name == "KeyframeSequence":
            clips = [clips[0]._replace(name=Path(path).stem)]
        return _import(changes, rig, clips, name, notes)


def from_saved(scene: Scene, obj: Object | None, name: str = "") -> Imported:
    """The clips that were in the file from which the rig was imported."""
    with transaction() as changes:
        rig = _prepared(changes, scene, obj)
        root = None if rig.root is None else rig.reading.objects[rig.root]
        documents = packed_files.documents([document_in(part_data(root))] if root else []).values()
        clips, notes = _read(documents)
        if not clips:
            raise RootPartError(
                " ".join(["No KeyframeSequence was imported with this rig.", *notes])
            )
        return _import(changes, rig, clips, name, notes)


def from_armature(scene: Scene, obj: Object | None, source: Object) -> Imported:
    """The action of an R15 skeleton in the scene."""
    with transaction() as changes:
        rig = _prepared(changes, scene, obj)
        clip = retarget.from_armature(rig, source, timing.rate(scene))
        return _import(changes, rig, [clip], "", [])


def _read(documents: Iterable[Document]) -> tuple[list[Clip], list[str]]:
    """The clips that can be played, and a note on all else."""
    clips, notes = [], []
    for document in documents:
        sound, faults = keyframes.sound_clips(document)
        clips += sound
        notes += [*keyframes.unread(document), *(f"Left out, because {fault}." for fault in faults)]
    return clips, notes


def _prepared(changes: Transaction, scene: Scene, obj: Object | None) -> Rig:
    """The rig, with a bone for every channel."""
    unkeyed_values.guard(changes)
    rig = rig_controls.around(scene, obj)
    if rig.root is not None and any(
        isinstance(control.owner, Object | None) for control in rig.controls
    ):
        # The rig's own reading is at rest and of the motors alone, which is not enough to sync.
        reading = read(scene)
        root = reading.part_of(rig.reading.objects[rig.root])
        build_armature.build(reading, root)
        return rig_controls.of_assembly(next_reading.at_rest_after_sync(reading), root)
    return rig


def _import(
    changes: Transaction, rig: Rig, clips: Sequence[Clip], name: str, notes: list[str]
) -> Imported:
    """Make an action of each clip that fits the rig, or of those so named, and play the first."""
    if name and not (clips := [clip for clip in clips if clip.name == name]):
        raise RootPartError(f"No KeyframeSequence is named {name}")
    scene = rig.reading.part_index.hierarchy.scene
    longest = timing.MOST_FRAMES / timing.rate(scene)
    if too_long := listed(clip.name for clip in clips if clip.times[-1] > longest):
        notes.append(f"Longer than the limit of {timing.MOST_FRAMES:,} frames: {too_long}.")
        if not (clips := [clip for clip in clips if clip.times[-1] <= longest]):
            raise RootPartError(notes[-1].removesuffix("."))
    channels = rig.channels
    bound = [(clip, bind(clip, channels)) for clip in clips]
    matched = [(clip, tracks) for clip, tracks in bound if tracks]
    if not matched:
        wanted = listed(dict.fromkeys(track.path[-1] for clip in clips for track in clip.tracks))
        raise RootPartError(
            f"Nothing in this rig matches the poses, which are for {wanted or 'no part'}"
        )
    if misfits := [clip.name for clip, tracks in bound if not tracks]:
        notes.append(f"Left out, because nothing in the rig matches: {listed(misfits)}.")
    unused = (
        track.path[-1]
        for clip, tracks in matched
        for index, track in enumerate(clip.tracks)
        if index not in tracks.values()
    )
    if names := listed(dict.fromkeys(unused)):
        notes.append(f"The rig has no motor or Bone for {names}.")

    made: list[fcurves.Channelbag] = []
    for clip, tracks in matched:
        progress.report(len(made) / len(matched))
        made.append(_action(changes, rig, clip, tracks))
    animation = fcurve_copies.animation_of(changes, rig.armature)
    if animation.action and not animation.action.library:
        changes.set(animation.action, "use_fake_user", True)
    for control in rig.controls:
        bake.reset_pose(changes, control.owner)
    bake.assign(changes, animation, made[0])
    end = math.ceil(made[0].action.frame_end / timing.pace(scene))
    changes.set(scene, "frame_end", max(scene.frame_end, end))
    scene.frame_set(scene.frame_current)
    return Imported([channelbag.action for channelbag in made], notes)


def _action(
    changes: Transaction, rig: Rig, clip: Clip, bound: dict[int, int]
) -> fcurves.Channelbag:
    """A new action that plays ``clip``. ``bound`` has the track of each control that has one."""
    scene = rig.reading.part_index.hierarchy.scene
    rate, start = timing.rate(scene), timing.scene_span(scene)[0]
    length = max(clip.times[-1], 0) * rate
    action: Any = changes.made(bpy.data.actions.new(clip.name))
    action.use_fake_user, action.use_frame_range, action.use_cyclic = True, True, clip.loop
    action.frame_range = (start, start + length)
    data = action_data(action)
    data.loop, data.priority, data.hip_height = clip.loop, clip.priority, clip.hip_height
    data.armature = rig.armature.name
    for marker in clip.markers:
        markers.add(action, marker, start + max(marker.time, 0) * rate)

    keys = np.unique(np.maximum(clip.times, 0))
    frames = np.arange(math.floor(length) + 1) / rate
    nearest = np.minimum(
        *(abs(keys[rows] - frames) for rows in playback.segments(keys, frames)[:2])
    )
    times = np.union1d(keys, frames[nearest * rate > timing.SAME_FRAME])
    moments = start + times * rate
    moments = np.where(
        abs(moments - moments.round()) <= timing.SAME_FRAME, moments.round(), moments
    )
    # Blender takes keys this close for one, so of such a run only the last is kept.
    distinct = np.append(np.diff(moments) > timing.SAME_FRAME, True)
    times, moments = times[distinct], moments[distinct]
    played, channelbag = playback.play(clip, times), fcurves.new_channelbag(rig.armature, action)
    for control, index in bound.items():
        _key(channelbag, rig.controls[control], clip.tracks[index], times, moments, played[index])
    return channelbag


def _key(
    channelbag: fcurves.Channelbag,
    control: Control,
    track: Track,
    times: Array,
    frames: Array,
    cframes: Array,
) -> None:
    """Key the clip's own keys, and each frame between two where Blender would blend otherwise."""
    bases, mode = control.bases(cframes), control.owner.rotation_mode
    values = np.column_stack(
        [bases[:, :3, 3], transforms.rotation_values(mode, matrix_math.rotations(bases))]
    )
    kept = np.isin(times, track.times)
    kept[[0, -1]] = True
    keys = np.flatnonzero(kept)
    first, second, shares = playback.segments(frames[keys], frames)
    holds = track.styles[playback.segments(track.times, times)[0]] == EasingStyle.CONSTANT
    before, after = values[keys[first]], values[keys[second]]
    blended = before + (after - before) * np.where(holds, 0, shares)[:, None]
    expected = matrix_math.rigid(
        matrix_math.rotation_matrices(mode, blended[:, 3:]), blended[:, :3]
    )
    is_off = abs(expected - bases).max(axis=(1, 2)) > 2e-6
    kept |= np.isin(first, first[is_off])
    modes = np.where(holds, fcurves.Interpolation.CONSTANT, fcurves.Interpolation.LINEAR)[kept]
    prefix = fcurves.path_prefix(control.owner)
    fcurves.write(channelbag, prefix + "location", frames[kept], values[kept, :3], modes)
    fcurves.write(
        channelbag,
        prefix + fcurves.rotation_path(control.owner),
        frames[kept],
        values[kept, 3:],
        modes,
    )
