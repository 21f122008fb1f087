"""Stepping through frames, and writing transforms as keys."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, Scene

from . import curves, placing, progress, space
from .curves import Track
from .space import Array
from .transaction import Transaction

#: Blender takes keys that are closer than this for the same key.
SAME_FRAME = 0.011
#: Blender's frame numbers end at about a million.
MOST_FRAMES = 100_000


@contextmanager
def frames_visited(scene: Scene, frames: Sequence[float]) -> Iterator[Iterator[float]]:
    """An iterator that puts the scene on each frame. The scene goes back when the block ends."""

    def visit() -> Iterator[float]:
        for done, frame in enumerate(frames):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            progress.report(done / len(frames))
            yield frame

    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield visit()
    finally:
        scene.frame_set(frame, subframe=subframe)


def key_transforms(
    track: Track, owner: Any, frames: Any, matrices: Array, interpolation: Any = curves.LINEAR
) -> None:
    """Key the location and rotation of an object or pose bone."""
    prefix = curves.path_prefix(owner)
    turns = placing.rotation_values(owner.rotation_mode, space.rotations(matrices))
    curves.write(track, prefix + "location", frames, matrices[:, :3, 3], interpolation)
    curves.write(track, prefix + curves.rotation_path(owner), frames, turns, interpolation)


def key_object(changes: Transaction, obj: Object, frames: Any, matrices: Array) -> None:
    """Give a new object an action that moves it through ``matrices``."""
    track = curves.new_track(obj, changes.made(bpy.data.actions.new(f"{obj.name}Action")))
    key_transforms(track, obj, frames, matrices)
    curves.assign(obj.animation_data_create(), track)
