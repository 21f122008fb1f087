"""KeyframeSequences, out of a document and into one."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..animation.clip import PRIORITIES, Clip, Marker, Track
from ..dom.document import Document
from ..dom.draft import Draft
from ..dom.types import BOOL, CFRAME, ENUM, FLOAT, STRING
from ..errors import FormatError
from ..gc_pause import gc_paused
from ..wording import listed

_PRIORITY_NAMES = {value: name for name, value in PRIORITIES.items()}


def read_clips(document: Document) -> list[Clip]:
    """Every KeyframeSequence that has a keyframe, in file order. Raises `FormatError`."""
    clips, faults = sound_clips(document)
    if faults:
        raise FormatError(faults[0])
    return clips


@gc_paused()
def sound_clips(document: Document) -> tuple[list[Clip], list[str]]:
    """The KeyframeSequences that can be played, and what is wrong with each of the others."""
    poses = {
        instance: row
        for table in document.tables_of({"Pose"})
        for instance, *row in zip(
            table.instances,
            table.names,
            table.read(FLOAT, "Weight", default=1.0),
            table.read(CFRAME, "CFrame"),
            table.read(ENUM, "EasingStyle"),
            table.read(ENUM, "EasingDirection"),
            strict=True,
        )
    }
    sequences = (
        instance
        for table in document.tables_of({"KeyframeSequence"})
        for instance in table.instances
    )
    clips, faults = [], []
    for sequence in sorted(sequences):
        try:
            clips.append(_clip(document, sequence, poses))
        except FormatError as error:
            faults.append(str(error))
    return [clip for clip in clips if clip.times], faults


def unread(document: Document) -> list[str]:
    """A sentence for each kind of animation in the document that is not read."""
    curves = [name for table in document.tables_of({"CurveAnimation"}) for name in table.names]
    notes = [f"A CurveAnimation cannot be read yet: {listed(curves)}."] if curves else []
    if document.tables_of({"NumberPose"}):
        notes.append("Facial poses (NumberPose) are not read.")
    return notes


def _clip(document: Document, sequence: int, poses: dict[int, list[Any]]) -> Clip:
    name, below = document.name_of(sequence), document.children
    keyframes = [
        child for child in below.get(sequence, ()) if document.class_of(child) == "Keyframe"
    ]
    keys: dict[tuple[str, ...], dict[float, tuple[Any, ...]]] = {}
    times, markers = set(), []
    for time, keyframe in sorted(
        (document.get(child, FLOAT, "Time"), child) for child in keyframes
    ):
        if not math.isfinite(time):
            raise FormatError(f"a keyframe of {name} is at the time {time}")
        times.add(time)
        if (label := document.name_of(keyframe)) != "Keyframe":
            markers.append(Marker(time, label, is_keyframe=True))
        paths: dict[int, tuple[str, ...]] = {keyframe: ()}
        for instance in document.span(keyframe)[1:]:
            above = paths.get(document.parents[instance])
            if instance in poses and above is not None:
                pose_name, weight, *key = poses[instance]
                paths[instance] = (*above, pose_name)
                # The Animator skips a top-level Pose, and one without weight.
                if above and weight:
                    keys.setdefault(paths[instance], {})[time] = tuple(key)
            elif above == () and document.class_of(instance) == "KeyframeMarker":
                value = document.get(instance, STRING, "Value").decode("utf-8", "replace")
                markers.append(Marker(time, document.name_of(instance), value))
    tracks = [
        Track(
            path, np.array(list(track_keys)), *map(np.array, zip(*track_keys.values(), strict=True))
        )
        for path, track_keys in keys.items()
    ]
    for track in tracks:
        if not np.isfinite(track.cframes).all():
            raise FormatError(f"a pose of {track.path[-1]} in {name} is not a number")
    return Clip(
        name,
        [track._replace(cframes=track.cframes.astype(float)) for track in tracks],
        sorted(times),
        tuple(markers),
        document.get(sequence, BOOL, "Loop", default=True),
        _PRIORITY_NAMES.get(document.get(sequence, ENUM, "Priority", default=2), "Action"),
        document.get(sequence, FLOAT, "AuthoredHipHeight", default=2.0),
        sequence,
    )


@gc_paused()
def document_of(clips: Iterable[Clip]) -> Document:
    """The clips side by side. Every track must have a key at each of its clip's times."""
    draft = Draft()
    for clip in clips:
        sequence = draft.add("KeyframeSequence", clip.name)
        draft.set(sequence, BOOL, "Loop", clip.loop)
        draft.set(sequence, ENUM, "Priority", PRIORITIES[clip.priority])
        draft.set(sequence, FLOAT, "AuthoredHipHeight", clip.hip_height)
        names = {marker.time: marker.name for marker in clip.markers if marker.is_keyframe}
        keyframes = {
            time: draft.add("Keyframe", names.get(time, "Keyframe"), sequence)
            for time in clip.times
        }
        for time, keyframe in keyframes.items():
            draft.set(keyframe, FLOAT, "Time", time)
        _add_poses(draft, clip, list(keyframes.values()))
        for marker in clip.markers:
            if not marker.is_keyframe:
                added = draft.add("KeyframeMarker", marker.name, keyframes[marker.time])
                draft.set(added, STRING, "Value", marker.value.encode())
    return draft.finish()[0]


def _add_poses(draft: Draft, clip: Clip, keyframes: list[int]) -> None:
    """A Pose that only holds others has no weight, so that it overrides no other animation."""
    count = len(keyframes)
    tracks = {track.path: track for track in clip.tracks}
    added: dict[tuple[str, ...], range | list[int]] = {(): keyframes}
    for path in sorted({track[:end] for track in tracks for end in range(1, len(track) + 1)}):
        track = tracks.get(path)
        cframes = track.cframes if track else np.tile(CFRAME.zero, (count, 1))
        columns = {
            "Name": (STRING, STRING.array([path[-1].encode()] * count)),
            "Weight": (FLOAT, np.full(count, track is not None, FLOAT.dtype)),
            "CFrame": (CFRAME, cframes.astype(np.float32, "C").view(CFRAME.dtype).ravel()),
            "EasingStyle": (ENUM, (track.styles if track else np.zeros(count)).astype(ENUM.dtype)),
            "EasingDirection": (
                ENUM,
                (track.directions if track else np.zeros(count)).astype(ENUM.dtype),
            ),
        }
        added[path] = draft.add_many("Pose", added[path[:-1]], columns)
