"""A KeyframeSequence, turned from a list of keyframes into a list of what each one animates."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

import numpy.typing as npt

Array = npt.NDArray[Any]


PRIORITIES = {
    "Core": 1000, "Idle": 0, "Movement": 1, "Action": 2, "Action2": 3, "Action3": 4, "Action4": 5,
}  # fmt: skip


class EasingStyle(IntEnum):
    """Roblox's PoseEasingStyle."""

    LINEAR = 0
    CONSTANT = 1
    ELASTIC = 2
    CUBIC = 3
    BOUNCE = 4
    CUBIC_V2 = 5


class EasingDirection(IntEnum):
    """Roblox's PoseEasingDirection."""

    IN = 0
    OUT = 1
    IN_OUT = 2


class Track(NamedTuple):
    """The keys of one Pose, in order of time."""

    #: The names of the Poses from the top of a keyframe down to this one.
    path: tuple[str, ...]
    times: Array
    cframes: Array
    styles: Array
    directions: Array


class Marker(NamedTuple):
    time: float
    name: str
    value: str = ""
    #: It is a keyframe's own name, which is how scripts found moments before there were markers.
    is_keyframe: bool = False


class Clip(NamedTuple):
    name: str
    tracks: list[Track]
    #: Of every keyframe, also those without a pose. Play starts at 0, though a time may be less.
    times: list[float]
    markers: tuple[Marker, ...] = ()
    loop: bool = True
    priority: str = "Action"
    hip_height: float = 2.0
    #: Its instance in the document that it was read from.
    source: int | None = None
