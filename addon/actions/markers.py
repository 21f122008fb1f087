"""KeyframeMarkers as Blender's markers. One named ``Step=left`` has the value ``left``."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any

from bpy.types import Scene

from ...core.animation.clip import Marker
from ..data import fcurves
from ..data.stored import action_data
from ..objects import timing


def add(action: Any, marker: Marker, frame: float) -> None:
    made = action.pose_markers.new(f"{marker.name}={marker.value}" if marker.value else marker.name)
    made.frame = round(frame)
    record = action_data(action).markers.add()
    record.name, record.frame, record.roblox_name = made.name, frame, marker.name
    record.value, record.is_keyframe = marker.value, marker.is_keyframe


def read(action: Any) -> Iterator[Marker]:
    """Each marker, with its frame for a time. One that is as it was imported is exact."""
    records = list(action_data(action).markers)
    for pose_marker in action.pose_markers:
        alike = [record for record in records if record.name == pose_marker.name]
        record = min(alike, key=lambda record: abs(record.frame - pose_marker.frame), default=None)
        if record is None:
            yield _named(pose_marker.name, pose_marker.frame)
        else:
            records.remove(record)
            frame = (
                record.frame
                if abs(record.frame - pose_marker.frame) <= 0.5001
                else pose_marker.frame
            )
            yield Marker(frame, record.roblox_name, record.value, record.is_keyframe)


def playing(scene: Scene, blocks: Sequence[Any]) -> list[Marker]:
    """Those of the timeline, and of the actions and NLA strips that these data-blocks play."""
    actions = dict.fromkeys(block.animation_data.action for block in blocks)
    markers = [marker for action in actions if action for marker in read(action)]
    for strip in (strip for block in blocks for strip in fcurves.strips(block) if strip.action):
        markers += [placed for marker in read(strip.action) for placed in _in_strip(strip, marker)]
    markers += [
        _named(marker.name, marker.frame * timing.pace(scene)) for marker in scene.timeline_markers
    ]
    return list(dict.fromkeys(markers))


def _named(label: str, frame: float) -> Marker:
    name, _, value = label.partition("=")
    return Marker(frame, name, value)


def _in_strip(strip: Any, marker: Marker) -> Iterator[Marker]:
    start, end = strip.action_frame_start, strip.action_frame_end
    offset = end - marker.time if strip.use_reverse else marker.time - start
    for lap in range(math.ceil(strip.repeat) if start <= marker.time <= end else 0):
        frame = strip.frame_start + (lap * (end - start) + offset) * strip.scale
        if frame <= strip.frame_end + timing.SAME_FRAME:
            yield marker._replace(time=frame)
