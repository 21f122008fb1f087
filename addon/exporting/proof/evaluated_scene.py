"""What Blender has evaluated for each part's object, and what it shows that no part claims."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...data.roblox_axes import Units
from ...meshes import evaluated
from ...meshes.evaluated import Array, Instance, Surface
from ...read.part_details import Drawn
from ..instance_owners import Claims


class Sight(NamedTuple):
    """The lists and arrays have a row for each part."""

    drawn: Sequence[Drawn]
    #: Parts that share a mesh share one surface.
    surfaces: list[Surface]
    #: From each surface's space to the world.
    worlds: Array
    #: The one material that covers a part, or else None.
    materials: list[Any]
    #: The objects that show something which is in no part.
    unclaimed: list[Any]
    studs_per_unit: float


def look(
    graph: Any,
    drawn: Sequence[Drawn],
    expected: Collection[Object],
    excused: Collection[Object],
) -> Sight:
    instanced = evaluated.instances(graph)
    shares, unclaimed = _share_out(instanced, drawn)
    worlds = worlds_of([part.obj for part in drawn])
    surfaces: list[Surface] = []
    materials: list[Any] = []
    meshes: dict[Any, tuple[Surface, int | None]] = {}
    for row, (obj, _, shown_by) in enumerate(drawn):
        material = None
        if obj.type == "MESH" and obj == shown_by and row not in shares:
            evaluated_obj = obj.evaluated_get(graph)
            if (mesh := evaluated_obj.data) not in meshes:
                meshes[mesh] = _measured(evaluated_obj)
            surface, slot = meshes[mesh]
            material = None if slot is None else evaluated_obj.material_slots[slot].material
        else:
            pieces = shares.get(row, [])
            if len(pieces) == 1 and (obj != shown_by or obj.type != "MESH"):
                surface, worlds[row] = pieces[0].surface, pieces[0].world
            elif obj == shown_by:
                surface, worlds[row] = evaluated.shown_by(graph, obj, pieces), np.eye(4)
            else:
                moved = (piece.surface.moved(piece.world) for piece in pieces)
                surface, worlds[row] = evaluated.joined(moved), np.eye(4)
            if obj.type != "MESH" or obj != shown_by:
                used = {material for piece in pieces for material in piece.materials}
                material = used.pop() if len(used) == 1 else None
        surfaces.append(surface)
        materials.append(material if len(surface.triangles) else None)

    claimed = {part.shown_by for part in drawn}
    for obj in (obj for obj in expected if obj not in claimed and obj not in excused):
        pieces = [instance for instance in instanced.get(obj, ()) if instance.obj not in excused]
        if len(evaluated.shown_by(graph, obj, pieces).triangles):
            unclaimed.append(obj)
    unclaimed = [obj for obj in dict.fromkeys(unclaimed) if obj not in excused]
    scale = Units.of(graph.scene).studs_per_unit
    return Sight(drawn, surfaces, worlds, materials, unclaimed, scale)


def worlds_of(objects: Sequence[Any]) -> Array:
    """Blender copies what it evaluates back to the original objects."""
    every = bpy.data.objects
    if len(objects) * 8 < len(every):
        return np.reshape([obj.matrix_world for obj in objects], (-1, 4, 4)).astype(float)
    matrices = np.empty((len(every), 4, 4), np.float32)
    every.foreach_get("matrix_world", matrices.ravel())
    rows = {obj: row for row, obj in enumerate(every.values())}
    return matrices[[rows[obj] for obj in objects]].swapaxes(1, 2).astype(float)


def _measured(obj: Any) -> tuple[Surface, int | None]:
    """An evaluated object's mesh, and the material slot of its faces if they all have one."""
    mesh, count = obj.data, len(obj.material_slots)
    slots = {0}
    if count > 1:
        indices = np.empty(len(mesh.polygons), np.int32)
        mesh.polygons.foreach_get("material_index", indices)
        slots = set(np.unique(indices.clip(0, count - 1)).tolist())
    return evaluated.surface_of(mesh), slots.pop() if count and len(slots) == 1 else None


def _share_out(
    instanced: dict[Any, list[Instance]], drawn: Sequence[Drawn]
) -> tuple[dict[int, list[Instance]], list[Any]]:
    """The instances that belong to each part, and the objects of those that belong to none."""
    claims, unclaimed = Claims(drawn if instanced else ()), []
    shares: dict[int, list[Instance]] = {}
    for shown_by in filter(claims.__contains__, instanced):
        for instance in instanced[shown_by]:
            if (row := claims.owner(shown_by, instance.obj, instance.world)) is not None:
                shares.setdefault(row, []).append(instance)
            elif len(instance.surface.triangles):
                unclaimed.append(instance.obj)
    return shares, unclaimed
