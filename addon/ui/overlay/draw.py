"""Drawing the layers. A batch is made again only when one of its objects has moved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ... import live, views
from ...data.matrix_math import EYE, Array
from ...objects import selection
from ..settings import Settings
from ..widgets import settings_of
from . import scene_layers, shapes
from .scene_layers import Layer

#: Elements to a batch: few enough to remake within a frame, enough to keep draw calls few.
_CHUNK = 128


class _Places:
    """The world matrix of every object, by `session_uid`. A hidden or deleted one's is NaN."""

    def __init__(self) -> None:
        self.uids: Array = np.zeros(0, np.int64)
        self.matrices: Array = np.zeros((0, 4, 4), np.float32)
        self._hidden: frozenset[int] = frozenset()

    def update(self, hidden: frozenset[int]) -> set[int] | None:
        """The objects that have moved since the last time. None if any may have."""
        moves = live.take_moves()
        if (
            moves is None
            or not len(self.uids)
            or (hidden is not self._hidden and hidden != self._hidden)
        ):
            self._hidden = hidden
            return self._read_all()
        self._hidden = hidden
        for uid, matrix in moves.items():
            if uid not in hidden and (row := self.rows(uid)) >= 0:
                self.matrices[row] = matrix
        return set(moves)

    def rows(self, uids: Any) -> Array:
        """The row of `matrices` for each object. A deleted one gets the last, which is NaN."""
        rows = np.searchsorted(self.uids, uids).clip(max=len(self.uids) - 1)
        rows_or_none: Array = np.where(self.uids[rows] == uids, rows, -1)
        return rows_or_none

    def _read_all(self) -> set[int] | None:
        objects = bpy.data.objects
        uids, columns = np.empty(len(objects), np.int32), np.empty((len(objects), 4, 4), np.float32)
        objects.foreach_get("session_uid", uids)
        objects.foreach_get("matrix_world", columns.ravel())
        columns[np.isin(uids, list(self._hidden))] = np.nan
        order = np.argsort(uids)
        before, old = self.uids, self.matrices
        self.uids = np.insert(uids[order], 0, scene_layers.WORLD)
        self.matrices = np.concatenate(
            [EYE[None], columns[order].swapaxes(1, 2), EYE[None] * np.nan], dtype=np.float32
        )
        if not np.array_equal(before, self.uids):
            return None
        is_same = (old.view(np.int32) == self.matrices.view(np.int32)).all(axis=(1, 2))
        return set(self.uids[~is_same[:-1]].tolist())


class _Chunk:
    def __init__(self, layer: Layer, start: int) -> None:
        self.layer, self.span = layer, slice(start, start + _CHUNK)
        self.anchors = frozenset(layer.anchors[self.span].ravel().tolist())
        self.batch: Any = None
        self._uids: Array | None = None

    def make(self, places: _Places, shader: Any) -> None:
        layer, span = self.layer, self.span
        if self._uids is not places.uids:
            self._uids, self._rows = places.uids, places.rows(layer.anchors[span])
        matrices = places.matrices.take(self._rows, axis=0)
        points = (
            np.einsum("nkij,nkj->nki", matrices[..., :3, :3], layer.points[span])
            + matrices[..., :3, 3]
        )
        is_shown = np.isfinite(points).all(axis=(1, 2))
        if layer.weights is not None:
            points = (layer.weights @ points)[:, None]
        drawn = layer.figure(points[is_shown], layer.sizes[span][is_shown])
        self.batch = False
        if len(drawn):
            points = np.ascontiguousarray(drawn.reshape(-1, 3), np.float32)
            colors = np.repeat(layer.colors[span][is_shown], drawn.shape[1], axis=0)
            kind: Any = "TRIS" if layer.figure is shapes.solids else "LINES"
            content: Any = {"pos": points, "color": colors}
            self.batch = batch_for_shader(shader, kind, content)


_places = _Places()
#: By the `id` of each layer that was drawn last time. A chunk keeps its layer alive.
_chunks: dict[int, list[_Chunk]] = {}
_handles: list[Any] = []


def draw(context: Any = None) -> None:
    """Draw into whatever is bound, with the matrices that are loaded."""
    context = context or bpy.context
    settings, view = settings_of(context.window_manager), context.space_data
    if not settings.overlay or (view and not view.overlay.show_overlays):
        return
    layers = [
        layer
        for layer in _layers(context, settings)
        if getattr(settings, layer.switch) and len(layer.points)
    ]
    if not layers:
        _chunks.clear()
        return
    moved = _places.update(live.derived(context.scene, scene_layers.hidden) or frozenset())
    known = dict(_chunks)
    _chunks.clear()
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_mask_set(False)
    for layer in layers:
        _chunks[id(layer)] = chunks = known.get(id(layer)) or [
            _Chunk(layer, start) for start in range(0, len(layer.points), _CHUNK)
        ]
        shader = _shader_for(layer, context.preferences.system.ui_scale or 1)
        for chunk in chunks:
            if chunk.batch is None or moved is None or not chunk.anchors.isdisjoint(moved):
                chunk.make(_places, shader)
            if chunk.batch:
                chunk.batch.draw(shader)
    gpu.state.blend_set("NONE")
    gpu.state.depth_test_set("NONE")
    gpu.state.face_culling_set("NONE")


def _layers(context: Any, settings: Settings) -> Iterator[Layer]:
    scene, uid, obj = context.scene, views.active_uid(context), context.view_layer.objects.active
    yield from live.derived(scene, scene_layers.assemblies, settings.lone_parts) or ()
    if obj and settings.moving_side:
        yield from (
            live.derived(scene, scene_layers.moving_side, uid, selection.chosen_joint(obj)) or ()
        )
    if obj and settings.center_of_mass:
        yield from live.derived(scene, scene_layers.center_of_mass, uid) or ()
    if obj and settings.show_impulse:
        impulse = (settings.impulse[:], scene.cursor.location[:], settings.flight_time)
        yield from live.derived(scene, scene_layers.flight, uid, *impulse) or ()


def _shader_for(layer: Layer, scale: float) -> Any:
    gpu.state.depth_test_set("LESS_EQUAL" if layer.is_occluded else "NONE")
    gpu.state.face_culling_set("BACK" if layer.figure is shapes.solids else "NONE")
    if layer.figure is shapes.solids:
        return gpu.shader.from_builtin("FLAT_COLOR")
    shader = gpu.shader.from_builtin("POLYLINE_FLAT_COLOR")
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", layer.width * scale)
    return shader


def register() -> None:
    live.depends_on_view(scene_layers.hidden)
    # There is nothing to draw in without a window, and 4.5 crashes on exit over a handler left on.
    if not bpy.app.background:
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _chunks.clear()
