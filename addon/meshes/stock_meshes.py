"""The meshes that RootPart makes for parts."""

from __future__ import annotations

import zlib
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh
from mathutils import Matrix

from ...core.cframe import Vector3
from ...core.model.instances import Part
from ...core.model.sizes import legal_size, round_size
from ..data import fcurves, roblox_axes
from ..data.object_records import PartData
from ..data.stored import is_editable, mesh_data
from ..data.transaction import Transaction
from . import bounds, fingerprints, part_materials, primitives

#: In a model of more parts than this, equal parts share a mesh, which keeps a place light.
MOST_UNSHARED = 256

_UNIT = (1.0, 1.0, 1.0)


class Stock:
    """Hands out meshes that fill the unit box, for an object's scale to size."""

    def __init__(self, changes: Transaction) -> None:
        self._changes = changes
        self._count = 0
        self._material = cache(lambda look: part_materials.material(changes, look))
        self._hulls = cache(primitives.saved_hulls)

    def meshes_for(self, parts: Sequence[Part]) -> list[Mesh]:
        """Edit Mode and Apply act on a mesh, so a part has its own unless there are very many."""
        if len(parts) <= MOST_UNSHARED:
            return list(map(self.mesh_for, parts))
        shared: dict[Hashable, Mesh] = {}
        meshes = []
        for part in parts:
            is_terrain = part.class_name == "Terrain"
            key = (
                part.shape,
                _fill(part),
                part.collision,
                part.color,
                part.transparency,
                is_terrain,
            )
            if key not in shared:
                shared[key] = self.mesh_for(part)
            meshes.append(shared[key])
        return meshes

    def mesh_for(self, part: Part) -> Mesh:
        mesh = self.bare_mesh(part)
        if len(mesh.polygons):
            mesh.materials.append(
                self._material(part_materials.rounded((part.color, part.transparency)))
            )
        return mesh

    def bare_mesh(self, part: Part) -> Mesh:
        """A new mesh, without a material."""
        # Numbered, because Blender is slow to add a name that sorts before others.
        name = f"Roblox {self._count:05} {part.shape}"
        self._count += 1
        mesh: Any = self._changes.made(bpy.data.meshes.new(name))
        if part.class_name == "Terrain":
            return mesh  # type: ignore[no-any-return]
        hulls, fill = self._hulls(part.collision) if part.collision else None, _fill(part)
        points, faces, smooth = hulls or primitives.primitive(part.shape)
        mesh.from_pydata(roblox_axes.swap(points * fill).tolist(), [], faces)
        if smooth:
            mesh.polygons.foreach_set("use_smooth", np.arange(len(faces)) < smooth)
        mesh_data(mesh).is_stock = True
        fingerprints.stamp(mesh, key_of(part))
        if hulls or fill != _UNIT:
            bounds.fit(mesh, np.zeros(3), np.ones(3))
        return mesh  # type: ignore[no-any-return]


def key_of(part: Part) -> str:
    """The name of the drawing that stands for a part."""
    if part.collision is None:
        return part.shape
    size, hulls = part.collision
    return f"{part.shape} {zlib.crc32(hulls, zlib.crc32(np.array(size, '<f4').tobytes())):08x}"


def note_drawn(data: PartData, part: Part) -> None:
    """Store on a new object what its mesh alone cannot tell, since the user may replace that."""
    data.look = (*part.color, part.transparency)
    if part.shape == "Mesh" and part.source is not None:
        data.drawing, data.drawn_class, data.drawn_shape = key_of(part), part.class_name, "Mesh"


def can_take_scale(obj: Any) -> bool:
    """Whether the object's scale can move into its mesh without changing anything else."""
    return (
        mesh_data(obj.data).is_stock
        and is_editable(obj.data)
        and obj.mode == "OBJECT"
        and not (obj.modifiers or obj.constraints or obj.data.shape_keys)
        and min(obj.scale) > 0
        and obj.delta_scale[:] == _UNIT
        and "scale" not in fcurves.animated_paths(obj)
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


def _fill(part: Part) -> Vector3:
    """The share of its box that a part fills: the engine keeps a round one round."""
    if part.shape not in ("Ball", "Cylinder"):
        return _UNIT
    size = legal_size(part.size)
    shares = (a / b for a, b in zip(round_size(part.shape, size), size, strict=True))
    x, y, z = (float(f"{share:.6g}") for share in shares)
    return (x, y, z)
