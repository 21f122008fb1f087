"""KeyframeMarkers as an action's pose markers. One named ``Step=left`` has the value ``left``."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.animation.clip import Marker
from .stored import data_of


def add(action: Any, marker: Marker, frame: float) -> None:
    made = action.pose_markers.new(f"{marker.name}={marker.value}" if marker.value else marker.name)
    made.frame = round(frame)
    record = data_of(action).markers.add()
    record.name, record.frame, record.roblox_name = made.name, frame, marker.name
    record.value, record.is_keyframe = marker.value, marker.is_keyframe


def read(action: Any) -> Iterator[Marker]:
    """Each marker, with its frame for a time. One that is as it was imported is exact."""
    records = list(data_of(action).markers)
    for own in action.pose_markers:
        alike = [record for record in records if record.name == own.name]
        record = min(alike, key=lambda record: abs(record.frame - own.frame), default=None)
        if record is None:
            name, _, value = own.name.partition("=")
            yield Marker(own.frame, name, value)
        else:
            records.remove(record)
            frame = record.frame if abs(record.frame - own.frame) <= 0.5001 else own.frame
            yield Marker(frame, record.roblox_name, record.value, record.is_keyframe)
