"""The geometry that Blender has evaluated, measured with none of our records or caches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


class Surface(NamedTuple):
    points: Array
    #: Three indices into `points` for each.
    triangles: Array

    def moved(self, matrix: Array) -> Surface:
        return Surface(self.points @ matrix[:3, :3].T + matrix[:3, 3], self.triangles)


class Instance(NamedTuple):
    """A mesh that an object shows besides its own. Text and curves show theirs this way."""

    #: The original object that the mesh is of.
    obj: Any
    surface: Surface
    world: Array
    materials: list[Any]


def surface_of(mesh: Any) -> Surface:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    # Where every face is a triangle, as in hulls, this attribute is far quicker to read.
    corners = len(mesh.loops) == 3 * len(mesh.polygons) and mesh.attributes.get(".corner_vert")
    if corners and len(corners.data) == len(mesh.loops):
        triangles = np.empty((len(mesh.polygons), 3), np.int32)
        corners.data.foreach_get("value", triangles.ravel())
    else:
        triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    return Surface(points.astype(float), triangles)


def color_layer(mesh: Any, name: str) -> Any:
    """The colour attribute of this name, if there is one. "" stands for the one that renders."""
    layers = mesh.color_attributes
    if name:
        return layers.get(name)
    return layers.get(layers.default_color_name) or next(iter(layers), None)


def joined(surfaces: Iterable[Surface]) -> Surface:
    pieces = [Surface(np.empty((0, 3)), np.empty((0, 3), np.int32)), *surfaces]
    starts = np.cumsum([0] + [len(piece.points) for piece in pieces])
    return Surface(
        np.concatenate([piece.points for piece in pieces]),
        np.concatenate(
            [piece.triangles + start for piece, start in zip(pieces, starts, strict=False)]
        ),
    )


def instances(graph: Any) -> dict[Any, list[Instance]]:
    """Every instance of a mesh, by the object of the scene that shows it."""
    by_owner: dict[Any, list[Instance]] = {}
    surfaces: dict[int, Surface] = {}
    for entry in graph.object_instances:
        if entry.is_instance and (obj := entry.object).type == "MESH":
            if (key := obj.data.as_pointer()) not in surfaces:
                surfaces[key] = surface_of(obj.data)
            materials = [slot.material and slot.material.original for slot in obj.material_slots]
            instance = Instance(
                obj.original, surfaces[key], np.array(entry.matrix_world), materials
            )
            by_owner.setdefault(entry.parent.original, []).append(instance)
    return by_owner


def shown_by(graph: Any, obj: Any, instanced: Iterable[Instance] = ()) -> Surface:
    """All that an object shows, in the world: its own mesh, and these instances of its."""
    evaluated = obj.evaluated_get(graph)
    pieces = [instance.surface.moved(instance.world) for instance in instanced]
    if obj.type == "MESH" and shows_itself(evaluated):
        pieces.append(surface_of(evaluated.data).moved(np.array(evaluated.matrix_world)))
    return joined(pieces)


def shows_itself(obj: Any) -> bool:
    """An object that instances others on its vertices, faces or particles may hide its own mesh."""
    is_instancer = obj.instance_type != "NONE" or len(obj.particle_systems)
    return bool(obj.show_instancer_for_viewport or not is_instancer)
