"""The shape of each part at rest: with its modifiers, without its pose, hidden or not."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from . import memo
from .space import Array

#: These follow a pose or a simulation, so they are no part of the shape at rest.
_MOVING = frozenset({"ARMATURE", "CLOTH", "HOOK", "MESH_CACHE", "SOFT_BODY", "WAVE"})


class RestShape(NamedTuple):
    """In its object's own space."""

    points: Array
    #: The lowest and the highest corner of their box.
    corners: Array
    #: The rotation of a primitive that does not lie along the object's axes.
    natural_axes: Array | None = None


def shapes(scene: Scene, objects: Sequence[Any]) -> list[RestShape]:
    asked = [
        (obj.data, ("rest", shape_question(obj) if obj.modifiers else None)) for obj in objects
    ]
    askers = dict(zip(asked, objects, strict=True))
    unknown = {key: obj for key, obj in askers.items() if key[1] not in memo.about(key[0])}
    with at_rest(scene, list(unknown.values())) as meshes:
        for (data, question), mesh in zip(unknown, meshes, strict=True):
            memo.about(data)[question] = _shape_of(vertices(mesh))
    known = {key: memo.about(key[0])[key[1]] for key in askers}
    # In Edit Mode a mesh keeps its old vertices, and only its object's bounds follow the edits.
    return [
        _shape_of(np.array(obj.bound_box)) if obj.mode == "EDIT" else known[key]
        for obj, key in zip(objects, asked, strict=True)
    ]


def _shape_of(points: Array) -> RestShape:
    return RestShape(points, extent(points))


def extent(points: Array) -> Array:
    """The lowest and the highest corner of the box around ``points``."""
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))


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
