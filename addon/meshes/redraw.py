"""After a change of Class or Shape, giving a part that RootPart drew the mesh that it now needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ...core.model.classes import PARTS
from ...core.model.instances import Part
from ..data import imported_parts, matrix_math, roblox_axes
from ..data.matrix_math import Array
from ..data.stored import is_editable, mesh_data, part_data
from ..data.transaction import Transaction, transaction
from ..objects.hierarchy import Hierarchy
from . import bounds, fingerprints, rest_shapes, stock_meshes


def redraw(scene: Scene, objects: Sequence[Any]) -> None:
    """A mesh that the user made or has worked on stays. So do the materials."""
    ours = list(filter(_is_ours, objects))
    if not ours:
        return
    boxes = bounds.boxes(Hierarchy(scene, ours), range(len(ours)))
    saved = imported_parts.saved_parts(
        obj for obj in ours if part_data(obj).drawn_class == part_data(obj).class_name
    )
    with transaction() as changes:
        for row, obj in enumerate(ours):
            data, rotation = part_data(obj), boxes.frames[row, :3, :3]
            to_part = matrix_math.inverse(matrix_math.rigid(rotation))[:3, :3]
            shape = PARTS.get(data.class_name, "Mesh") or data.shape
            if shape == "Mesh" and obj not in saved:
                continue
            center, sides = bounds.declared_box(obj.data, to_part)
            x, y, z = roblox_axes.Units().sizes(
                sides * np.linalg.norm(boxes.axes[row] @ rotation, axis=0)
            )
            part = saved[obj].part if shape == "Mesh" else Part(size=(x, y, z), shape=shape)
            is_other = stock_meshes.key_of(part) != mesh_data(obj.data).drawing
            if is_other and _is_unedited(obj, to_part, boxes.tolerances[row]):
                box = matrix_math.rigid(rotation) @ matrix_math.rigid(np.diag(sides), center)
                _swap(changes, obj, part, box)


def _is_ours(obj: Any) -> bool:
    return (
        obj.type == "MESH"
        and obj.mode == "OBJECT"
        and is_editable(obj)
        and mesh_data(obj.data).is_stock
    )


def _is_unedited(obj: Any, axes: Array, tolerance: Array) -> bool:
    mesh = obj.data
    shape = rest_shapes.of_mesh(mesh)
    if shape.fingerprint is None or shape.tints or len(shape.paints) > 1:
        return False
    if mesh.shape_keys or obj.vertex_groups:
        return False
    stray = abs(fingerprints.in_unit_box(shape.points @ axes.T) - shape.fingerprint)
    return bool((stray <= tolerance).all())


def _swap(changes: Transaction, obj: Any, part: Part, box: Array) -> None:
    old, mesh = obj.data, stock_meshes.Stock(changes).bare_mesh(part)
    mesh.transform(Matrix(box.tolist()))
    for material in old.materials:
        mesh.materials.append(material)
    (slot,) = rest_shapes.of_mesh(old).paints
    mesh.polygons.foreach_set("material_index", np.full(len(mesh.polygons), slot, np.int32))
    if old.users == 1:
        changes.remove(old)
    changes.set(obj, "data", mesh)
