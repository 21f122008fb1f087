"""The shape of each part at rest: with its modifiers, without its pose, hidden or not."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Scene

from ..data import matrix_math, mesh_cache
from ..data.matrix_math import Array
from . import evaluated, fingerprints, natural_axes, staging
from .evaluated import Surface


@dataclass(eq=False)
class RestShape:
    """In its object's own space."""

    points: Array
    triangles: Array
    #: The lowest and the highest corner of their box.
    corners: Array
    #: What its faces are painted with, the largest share first: a slot of the object's, or the
    #: `session_uid`, negated, of a material that a modifier or an instance brings.
    paints: tuple[int, ...] = (0,)
    #: The colour attributes that are not all white. The one that renders is also there as "".
    tints: frozenset[str] = frozenset()
    #: See `fingerprints.drawing`.
    drawing: Surface | None = None
    #: See `fingerprints.fingerprint`.
    fingerprint: Array | None = None
    #: What others have worked out from it, by question.
    answers: dict[Hashable, Any] = field(default_factory=dict)

    def natural_axes(self, scale: tuple[float, ...]) -> Array | None:
        """The axes of a primitive, or a mesh of ours, that lies askew in its object.

        Apply Rotation under an uneven ``scale`` shears a mesh, so it is square only once scaled.
        """
        if self._is_boxy:
            return None
        last, axes = self.answers.get("axes", (None, None))
        if last != scale:
            points = self.points * scale
            if self.fingerprint is not None:
                rotation = natural_axes.of_drawing(points, self.fingerprint)
            else:
                rotation = natural_axes.of_primitive(points, self.triangles)
            axes = None if rotation is None else rotation / np.array(scale)[:, None]
            self.answers["axes"] = (scale, axes)
        return axes  # type: ignore[no-any-return]

    @cached_property
    def _is_boxy(self) -> bool:
        """Whether every point is a corner of the box, and nothing says which way that was drawn."""
        is_corner = (self.points == self.corners[0]) | (self.points == self.corners[1])
        return self.fingerprint is None and bool(is_corner.all())


def shapes(scene: Scene, objects: Sequence[Any]) -> list[RestShape]:
    by_row: list[Any] = []
    unknown: dict[Hashable, list[int]] = {}
    for row, obj in enumerate(objects):
        if (question := staging.question(scene, obj)) is None:
            known = mesh_cache.about(obj.data)
            if "rest" not in known:
                known["rest"] = of_mesh(obj.data)
            by_row.append(known["rest"])
            continue
        asked, shape = mesh_cache.about(obj).get("rest", (None, None))
        by_row.append(shape)
        if asked != question:
            unknown.setdefault(question, []).append(row)
    if unknown:
        fresh = _evaluated(scene, [objects[rows[0]] for rows in unknown.values()])
        for (question, rows), shape in zip(unknown.items(), fresh, strict=True):
            for row in rows:
                by_row[row] = shape
                mesh_cache.about(objects[row])["rest"] = (question, shape)
    return [
        _being_edited(obj, shape) if obj.mode == "EDIT" and obj.type == "MESH" else shape
        for obj, shape in zip(objects, by_row, strict=True)
    ]


def extent(points: Array) -> Array:
    """The lowest and the highest corner of the box around ``points``."""
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))


def vertices(mesh: Any) -> Array:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return points.astype(float)


def of_mesh(mesh: Any) -> RestShape:
    """The shape of a mesh alone, measured afresh."""
    surface = evaluated.surface_of(mesh)
    shape = RestShape(*surface, extent(surface.points))
    if len(mesh.materials) > 1:
        areas = _areas_by_slot(mesh)
        shape.paints = tuple(sorted(areas, key=areas.__getitem__, reverse=True)) or (0,)
    shape.tints, shape.drawing = _tints(mesh), fingerprints.drawing(mesh)
    shape.fingerprint = fingerprints.fingerprint(mesh, surface)
    return shape


def _evaluated(scene: Scene, objects: Sequence[Any]) -> list[RestShape]:
    with staging.staged(scene, objects) as (graph, copies):
        gathered = {copy: _Gathered(obj) for copy, obj in zip(copies, objects, strict=True)}
        for entry in graph.object_instances:
            shown = entry.object
            owner = entry.parent if entry.is_instance else shown
            meshes = gathered.get(owner.original)
            if meshes is None or shown.type != "MESH":
                continue
            if entry.is_instance:
                meshes.add(shown, np.array(entry.matrix_world), np.array(owner.matrix_world))
            elif evaluated.shows_itself(shown):
                meshes.add(shown)
        return [meshes.shape() for meshes in gathered.values()]


class _Gathered:
    """All the meshes that one object shows."""

    def __init__(self, obj: Any) -> None:
        self._obj = obj
        self._slots = [slot.material for slot in obj.material_slots]
        self._meshes: dict[int, tuple[Surface, dict[int, float]]] = {}
        self._surfaces: list[Surface] = []
        self._areas: dict[int, float] = {}
        self._tints: frozenset[str] = frozenset()

    def add(self, shown: Any, world: Array | None = None, owner: Array | None = None) -> None:
        mesh = shown.data
        if mesh.as_pointer() not in self._meshes:
            self._meshes[mesh.as_pointer()] = (evaluated.surface_of(mesh), _areas_by_slot(mesh))
            self._tints |= _tints(mesh)
        surface, areas = self._meshes[mesh.as_pointer()]
        if world is not None and owner is not None and not np.array_equal(world, owner):
            surface = surface.moved(matrix_math.inverse(owner) @ world)
        self._surfaces.append(surface)
        materials = [slot.material and slot.material.original for slot in shown.material_slots]
        for slot, area in areas.items():
            paint = self._paint(slot, materials[slot] if slot < len(materials) else None)
            self._areas[paint] = self._areas.get(paint, 0) + area

    def _paint(self, slot: int, material: Any) -> int:
        if self._slots[slot : slot + 1] == [material]:
            return slot
        return -int(material.session_uid) if material else len(self._slots)

    def shape(self) -> RestShape:
        surface = evaluated.joined(self._surfaces)
        return RestShape(
            *surface,
            extent(surface.points),
            tuple(sorted(self._areas, key=self._areas.__getitem__, reverse=True)) or (0,),
            self._tints,
            fingerprints.drawing(self._obj.data) if self._obj.type == "MESH" else None,
            fingerprints.fingerprint(self._obj.data, surface) if self._obj.type == "MESH" else None,
        )


def _being_edited(obj: Any, shape: RestShape) -> RestShape:
    """In Edit Mode a mesh keeps its old vertices, and only its object's bounds follow the edits."""
    corners, (low, high) = extent(np.array(obj.bound_box)), shape.corners
    shares = (shape.points - low) / np.where(high > low, high - low, 1)
    points = corners[0] + shares * (corners[1] - corners[0])
    return replace(shape, points=points, corners=corners, answers={})


def _areas_by_slot(mesh: Any) -> dict[int, float]:
    slots, areas = np.empty(len(mesh.polygons), np.int32), np.empty(len(mesh.polygons), np.float32)
    mesh.polygons.foreach_get("material_index", slots)
    mesh.polygons.foreach_get("area", areas)
    # Blender paints a face whose slot is gone with the last one.
    slots = slots.clip(0, max(0, len(mesh.materials) - 1))
    totals = np.bincount(slots, areas)
    return {slot: float(totals[slot]) for slot in np.unique(slots).tolist()}


def _tints(mesh: Any) -> frozenset[str]:
    """A new colour attribute is white, which tints nothing."""
    tints = set()
    for layer in mesh.color_attributes:
        colors = np.empty(len(layer.data) * 4, np.float32)
        layer.data.foreach_get("color", colors)
        if (colors < 0.998).any():
            tints.add(layer.name)
    if tints and evaluated.color_layer(mesh, "").name in tints:
        tints.add("")
    return frozenset(tints)
