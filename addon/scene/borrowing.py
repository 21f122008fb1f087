"""Use My Meshes: give imported parts their real geometry, from another export of the same model."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.errors import ReadError
from ...core.model import Part
from . import bounds, details, foreign, matching, names, paint, resting, space
from .reading import read
from .space import Array
from .stored import data_of, is_editable
from .transaction import Transaction, transaction


def use_meshes(scene: Scene, path: str, objects: Collection[Object]) -> tuple[int, list[str]]:
    """Returns how many parts got a mesh, and the names of the file's meshes that fit no part."""
    with transaction() as changes:
        reading = read(scene, at_rest=True)
        layout = reading.layout
        parts = [
            part for part, obj in enumerate(layout.objects) if obj in objects and is_editable(obj)
        ]
        detailed = details.detailed(reading, parts).parts
        sources = _import(changes, path)
        points = [_world_points(source) for source in sources]
        boxes = layout.units.matrices([layout.parts[part].cframe for part in parts])
        boxes = boxes @ space.scaling(
            layout.units.dimensions([layout.parts[p].size for p in parts]).reshape(-1, 3)
        )
        alignment, pairs = matching.match(
            [_key(layout.parts[part].name) for part in parts],
            boxes,
            [detailed[part].transparency < 1 for part in parts],
            [_key(s.name) for s in sources],
            points,
        )
        if not pairs:
            raise ReadError(path, "none of its meshes matches a part, by name or by position")

        for row, column in pairs.items():
            obj, source = layout.objects[parts[row]], sources[column]
            world = layout.survey.world[layout.nodes[parts[row]]]
            _swap(
                changes,
                obj,
                source,
                space.inverse(world) @ alignment @ np.array(source.matrix_world),
            )
        return len(pairs), [s.name for at, s in enumerate(sources) if at not in set(pairs.values())]


def _import(changes: Transaction, path: str) -> list[Any]:
    found, _ = foreign.borrow(changes, path)
    shapes = {bone.custom_shape for obj in found if obj.pose for bone in obj.pose.bones}
    meshes: list[Any] = [obj for obj in found if obj.type == "MESH" and obj not in shapes]
    return [obj for obj in meshes if names.is_part_name(obj.name) and len(obj.data.vertices)]


def _key(name: str) -> str:
    """Studio's OBJ export drops spaces from names, and numbers them."""
    return re.sub(r"[\s_]|\d+$", "", names.roblox_name(name)).lower()


def _world_points(obj: Any) -> Array:
    matrix = np.array(obj.matrix_world)
    points: Array = resting.vertices(obj.data) @ matrix[:3, :3].T + matrix[:3, 3]
    return points


def _swap(changes: Transaction, obj: Any, source: Any, to_local: Array) -> None:
    center, sides = bounds.declared_box(obj.data)
    mesh = changes.made(source.data.copy())
    mesh.name = obj.name
    mesh.transform(Matrix(to_local.tolist()))
    if np.linalg.det(to_local) < 0:
        mesh.flip_normals()
    # Roblox centres a mesh in its part, whatever pose the file was in.
    mesh.transform(Matrix.Translation((center - bounds.declared_box(mesh)[0]).tolist()))
    bounds.fit(mesh, center, sides)

    old, data = data_of(obj.data), data_of(mesh)
    color, transparency = (
        paint.look_of(obj.active_material) if obj.active_material else (Part().color, 0)
    )
    data.is_borrowed, data.look = True, old.look if old.is_borrowed else (*color, transparency)
    if not any(mesh.materials):
        mesh.materials.clear()
        mesh.materials.append(obj.active_material)
    changes.set(obj, "data", mesh)
