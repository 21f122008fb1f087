"""The local box of each part at rest: with its modifiers, without its pose, hidden or not."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from . import memo
from .space import Array
from .stored import data_of
from .survey import Survey

#: These follow a pose or a simulation, so they are no part of the shape at rest.
_MOVING = frozenset({"ARMATURE", "CLOTH", "HOOK", "MESH_CACHE", "SOFT_BODY", "WAVE"})
_SWAPPED = "swapped in"


def boxes(survey: Survey, nodes: Sequence[int]) -> tuple[Array, Array]:
    """The centre and the sides of each node's box, in its own space."""
    corners = survey.column("bound_box", 24)[nodes].reshape(-1, 8, 3)
    low, high = corners[:, 0], corners[:, 6]
    objects = [survey.objects[node] for node in nodes]
    meshes: list[Any] = [obj.data for obj in objects]
    unique = {mesh: data_of(mesh) for mesh in set(meshes)}
    keyed = {mesh for mesh in unique if mesh.shape_keys}
    swapped = {mesh: box for mesh in unique if (box := memo.about(mesh).get(_SWAPPED))}
    for row, mesh in enumerate(meshes if swapped else ()):
        if mesh in swapped:
            low[row], high[row] = swapped[mesh]
    changing = [row for row, obj in enumerate(objects) if obj.modifiers or meshes[row] in keyed]
    for row, box in zip(
        changing, _rest_boxes(survey.scene, [objects[r] for r in changing]), strict=True
    ):
        low[row], high[row] = box

    centers, sides = (low + high) / 2, high - low
    fits = {mesh: np.array([d.fit_shift, d.fit_scale]) for mesh, d in unique.items() if d.is_fitted}
    if fits:
        rows = [row for row, mesh in enumerate(meshes) if mesh in fits]
        shift, scale = np.array([fits[meshes[row]] for row in rows]).swapaxes(0, 1)
        centers[rows] += shift * sides[rows]
        sides[rows] *= scale
    return centers, sides


def note_swap(mesh: Any) -> None:
    """An object that is given ``mesh`` keeps the bounds of its old one until the next update."""
    memo.about(mesh)[_SWAPPED] = _extent(vertices(mesh))


def declared_box(mesh: Any) -> tuple[Array, Array]:
    """The centre and sides of the box that one mesh stands for, modifiers aside."""
    low, high = _extent(vertices(mesh))
    data = data_of(mesh)
    shift, scale = (data.fit_shift, data.fit_scale) if data.is_fitted else (0, 1)
    return (low + high) / 2 + (high - low) * shift, (high - low) * scale


def fit(mesh: Any, center: Any, sides: Any) -> None:
    """Declare that ``mesh`` stands for a part with this box, whatever its own bounds are.

    It is stored as a share of those bounds, so it survives Apply Scale and Set Origin.
    """
    low, high = _extent(vertices(mesh))
    drawn = high - low
    if (drawn > 0).all():
        shift, scale = (center - (low + high) / 2) / drawn, sides / drawn
        data = data_of(mesh)
        data.is_fitted = not np.allclose([shift, scale - 1], 0, atol=1e-7)
        data.fit_shift, data.fit_scale = shift, scale


def vertices(mesh: Any) -> Array:
    found = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", found.ravel())
    return found.astype(float)


def shape_question(obj: Object) -> Hashable | None:
    """What decides the rest shape of ``obj`` besides its mesh. None if nothing else does."""
    modifiers = [m for m in obj.modifiers if m.show_viewport and m.type not in _MOVING]
    return tuple(map(_settings, modifiers)) or None


@contextmanager
def at_rest(scene: Scene, objects: Sequence[Object]) -> Iterator[list[Any]]:
    """The mesh of each object at rest, its modifiers applied. They last until the block ends."""
    shaped = [obj for obj in objects if shape_question(obj)]
    if not shaped:
        yield [obj.data for obj in objects]
        return
    # Copies in a scene of their own are evaluated without touching the user's objects.
    stage: Any = bpy.data.scenes.new("RootPart measuring")
    copies: dict[Object, Any] = {}
    try:
        stage.frame_current = scene.frame_start
        for obj in shaped:
            copy: Any = obj.copy()
            copies[obj] = copy
            copy.hide_viewport = False
            copy.show_only_shape_key, copy.active_shape_key_index = True, 0
            for modifier in copy.modifiers:
                modifier.show_viewport &= modifier.type not in _MOVING
            stage.collection.objects.link(copy)
        stage.view_layers[0].update()
        graph = stage.view_layers[0].depsgraph
        yield [(copies[o].evaluated_get(graph) if o in copies else o).data for o in objects]
    finally:
        bpy.data.batch_remove([*copies.values(), stage])


def _rest_boxes(scene: Scene, objects: Sequence[Object]) -> list[tuple[Array, Array]]:
    questions = [("box", shape_question(obj)) for obj in objects]
    asked = list(zip(objects, questions, strict=True))
    unknown = [(obj, question) for obj, question in asked if question not in memo.about(obj.data)]
    with at_rest(scene, [obj for obj, _ in unknown]) as meshes:
        for (obj, question), mesh in zip(unknown, meshes, strict=True):
            memo.about(obj.data)[question] = _extent(vertices(mesh))
    return [memo.about(obj.data)[question] for obj, question in asked]


def _extent(points: Array) -> tuple[Array, Array]:
    return (points.min(axis=0), points.max(axis=0)) if len(points) else (np.zeros(3), np.zeros(3))


def _settings(modifier: Any) -> Hashable:
    values = [
        getattr(modifier, p.identifier) for p in modifier.bl_rna.properties if not p.is_readonly
    ]
    if modifier.type == "NODES":
        # A node tree can change in too many ways to list, so ask what it gives at present.
        values.append(modifier.id_data.dimensions)
    return tuple(_hashable(value, modifier.id_data) for value in values)


def _hashable(value: Any, owner: Object) -> Hashable:
    if isinstance(value, Object):
        offset = owner.matrix_world.inverted_safe() @ value.matrix_world
        return (value.session_uid, np.array(offset).round(4).tobytes(), value.dimensions[:])
    if isinstance(value, str | int | float):
        return value
    return repr(
        sorted(value)
        if isinstance(value, set)
        else value[:]
        if hasattr(value, "__len__")
        else value
    )
