"""The meshes that RootPart makes for parts. Equal parts share one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix

from ...core.cframe import Vector3
from ...core.classes import PARTS, Shape
from ...core.model import Part
from ...core.sizes import legal_size, round_size
from . import bounds, curves, paint, shapes, space
from .stored import data_of, is_editable
from .transaction import Transaction, transaction

_UNIT = (1.0, 1.0, 1.0)


class Stock:
    """Hands out meshes that fill the unit box, for an object's scale to size."""

    def __init__(self, changes: Transaction) -> None:
        self._changes = changes
        self._meshes: dict[Hashable, Mesh] = {}
        self._material = cache(lambda look: paint.material(changes, look))
        self._hulls = cache(shapes.saved_hulls)

    def mesh_for(self, part: Part) -> Mesh:
        fill = _fill(part.shape, part.size) if part.shape in ("Ball", "Cylinder") else _UNIT
        is_terrain = part.class_name == "Terrain"
        key = (part.shape, fill, part.collision, part.color, part.transparency, is_terrain)
        mesh = self._meshes.get(key)
        if mesh is None:
            # Numbered, because Blender is slow to add a name that sorts before others.
            name = f"Roblox {len(self._meshes):05} {part.shape}"
            mesh = self._meshes[key] = self._changes.made(bpy.data.meshes.new(name))
            if not is_terrain:
                self._build(mesh, part, fill)
        return mesh

    def _build(self, mesh: Any, part: Part, fill: Vector3) -> None:
        hulls = self._hulls(part.collision) if part.collision else None
        points, faces, smooth = hulls or shapes.primitive(part.shape)
        mesh.from_pydata(space.swap(points * fill).tolist(), [], faces)
        if smooth:
            mesh.polygons.foreach_set("use_smooth", np.arange(len(faces)) < smooth)
        mesh.materials.append(self._material(paint.rounded((part.color, part.transparency))))
        data_of(mesh).is_stock = True
        if hulls or fill != _UNIT:
            bounds.fit(mesh, np.zeros(3), np.ones(3))


def can_take_scale(obj: Any) -> bool:
    """Whether the object's scale can move into its mesh without changing anything else."""
    return (
        data_of(obj.data).is_stock
        and is_editable(obj.data)
        and obj.mode == "OBJECT"
        and not (obj.modifiers or obj.constraints or obj.data.shape_keys)
        and min(obj.scale) > 0
        and obj.delta_scale[:] == _UNIT
        and "scale" not in curves.animated_paths(obj)
    )


def take_scale(changes: Transaction, objects: Sequence[Any]) -> None:
    """Give each object a scale of one, and a copy of its mesh at the size it had."""
    sized: dict[Hashable, Mesh] = {}
    released: dict[Any, int] = {}
    for obj in objects:
        mesh: Any = obj.data
        key = (mesh, obj.scale[:])
        if key not in sized:
            sized[key] = copy = changes.made(mesh.copy())
            copy.transform(Matrix.Diagonal((*obj.scale, 1)))
        released.setdefault(mesh, mesh.users)
        released[mesh] -= 1
        changes.set(obj, "data", sized[key])
        changes.set(obj, "scale", _UNIT)
    for mesh, users in released.items():
        if not users:
            changes.remove(mesh)


def redraw_shape(obj: Any) -> None:
    """After a change of class or shape, give a part that we drew the mesh of its new shape."""
    data = data_of(obj)
    shape = PARTS.get(data.class_name, "Mesh") or data.shape
    if (
        shape == "Mesh"
        or obj.type != "MESH"
        or not data_of(obj.data).is_stock
        or obj.mode != "OBJECT"
    ):
        return
    center, sides = bounds.declared_box(obj.data)
    x, y, z = space.Space().sizes(sides * obj.scale)
    look = paint.look_of(obj.active_material) if obj.active_material else (Part().color, 0.0)
    with transaction() as changes:
        mesh = Stock(changes).mesh_for(
            Part(size=(x, y, z), shape=shape, color=look[0], transparency=look[1])
        )
        mesh.transform(Matrix.LocRotScale(center.tolist(), None, sides.tolist()))
        changes.set(obj, "data", mesh)


def _fill(shape: Shape, size: Vector3) -> Vector3:
    """The share of its box that a round part fills: the engine keeps it round."""
    size = legal_size(size)
    x, y, z = (round(a / b, 6) for a, b in zip(round_size(shape, size), size, strict=True))
    return (x, y, z)
