"""Stepping through frames, with nothing switched off that would keep a motion from showing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..data import progress
from ..objects import timing
from . import unkeyed_values


@contextmanager
def frames_visited(
    scene: Scene, frames: Sequence[float], objects: Sequence[Object]
) -> Iterator[Iterator[float]]:
    """An iterator that shows ``objects`` on each frame of their keys. All goes back afterwards."""

    def visit() -> Iterator[float]:
        for done, frame in enumerate(frames):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            progress.report(done / len(frames))
            yield frame

    layer: Any = bpy.context.view_layer
    frame, subframe = scene.frame_current, scene.frame_subframe
    switches = [
        (owner, name, getattr(owner, name), value)
        for owner, name, value in _switches(scene, objects)
        if getattr(owner, name) != value
    ]
    with unkeyed_values.kept():
        try:
            for owner, name, _, value in switches:
                setattr(owner, name, value)
            yield visit()
        finally:
            for owner, name, value, _ in reversed(switches):
                setattr(owner, name, value)
            scene.frame_set(frame, subframe=subframe)
    layer.update()


def _switches(scene: Scene, objects: Sequence[Object]) -> Iterator[tuple[Any, str, Any]]:
    """Blender does not animate what is in Rest Position, or is disabled in viewports."""
    yield scene.render, "frame_map_new", scene.render.frame_map_old
    wanted: set[Any] = {block for block in timing.sources(objects) if isinstance(block, Object)}
    for obj in wanted:
        if obj.pose:
            yield obj.data, "pose_position", "POSE"
        if not obj.library:
            yield obj, "hide_viewport", False
    layer: Any = bpy.context.view_layer
    pending: list[tuple[Any, Any]] = [(child, ()) for child in layer.layer_collection.children]
    for branch, above in pending:
        flags = ((branch, "exclude"), (branch.collection, "hide_viewport"))
        off = (*above, *(flag for flag in flags if getattr(*flag)))
        pending += [(child, off) for child in branch.children]
        if off and not wanted.isdisjoint(branch.collection.objects):
            yield from ((owner, name, False) for owner, name in off)
