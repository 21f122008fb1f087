"""Use My Meshes: give imported parts their real geometry, from another export of the same model."""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...core.cframe import IDENTITY
from ...core.errors import ReadError
from ...core.model.instances import Part
from ...core.model.sizes import round_size
from ..data import imported_parts, importers, matrix_math, names, roblox_axes
from ..data.imported_parts import Saved
from ..data.matrix_math import Array
from ..data.stored import is_editable, mesh_data, part_data
from ..data.transaction import Transaction, transaction
from ..meshes import bounds, fingerprints, part_materials, rest_shapes, shaders
from ..meshes.classify import FACETING, Form
from ..meshes.part_materials import Look
from ..meshes.rest_shapes import RestShape
from ..read import part_details, part_shapes
from ..read.reading import read
from . import match_meshes

#: What a file's rounding can do to a point, as a share of its box.
_ROUNDING = 1e-3


class Box(NamedTuple):
    """A part's box, in the space that ``axes`` takes its object's to."""

    axes: Array
    center: Array
    sides: Array


def use_meshes(scene: Scene, path: str, objects: Collection[Object]) -> tuple[int, list[str]]:
    """Returns how many parts got a mesh, and the names of the file's meshes that fit no part."""
    with transaction() as changes:
        reading = read(scene, at_rest=True)
        part_index = reading.part_index
        parts = [
            part
            for part, obj in enumerate(part_index.objects)
            if obj in objects and obj.type == "MESH" and is_editable(obj)
        ]
        detailed = part_details.detailed(reading, parts).parts
        sources = _import(changes, path)
        points = [_world_points(source) for source in sources]
        boxes = part_index.units.matrices([part_index.parts[part].cframe for part in parts])
        boxes = boxes @ matrix_math.scaling(
            part_index.units.dimensions([part_index.parts[p].size for p in parts]).reshape(-1, 3)
        )
        alignment, pairs = match_meshes.match(
            [_key(part_index.parts[part].name) for part in parts],
            boxes,
            [detailed[part].transparency < 1 for part in parts],
            [_key(s.name) for s in sources],
            points,
        )
        if not pairs:
            raise ReadError(path, "none of its meshes matches a part, by name or by position")

        saved = imported_parts.saved_parts(part_index.objects[parts[row]] for row in pairs)
        for row, column in pairs.items():
            part, source = parts[row], sources[column]
            obj, world = (
                part_index.objects[part],
                part_index.hierarchy.world[part_index.nodes[part]],
            )
            mesh = changes.made(source.data.copy())
            mesh.name = obj.name
            _move(mesh, matrix_math.inverse(world) @ alignment @ np.array(source.matrix_world))
            axes = part_index.axes[part]
            box = Box(
                axes, axes @ part_index.boxes.frames[part, :3, 3], part_index.boxes.sides[part]
            )
            _centre(mesh, box)
            look = (detailed[part].color, detailed[part].transparency)
            material = part_shapes.materials_of(obj, part_index.boxes.shapes[part])[0]
            if material is None or shaders.has_image(material):
                material = part_materials.material(changes, look)
            changes.set(obj, "data", mesh)
            adopt(changes, obj, part_index.parts[part], saved.get(obj), box)
            repaint(changes, obj, look, material)
        return len(pairs), [
            s.name for index, s in enumerate(sources) if index not in set(pairs.values())
        ]


def adopt(changes: Transaction, obj: Any, part: Part, saved: Saved | None, box: Box) -> None:
    """Note an object's mesh as borrowed. Where Roblox has it, the part keeps its class and Size."""
    mesh, shape = obj.data, rest_shapes.of_mesh(obj.data)
    data, stored_part = changes.writable(mesh_data(mesh)), changes.writable(part_data(obj))
    data.is_borrowed, data.is_stock, data.is_fitted = True, False, False
    fingerprints.stamp(mesh, f"Borrowed {zlib.crc32(shape.points.tobytes()):08x}", box.axes)
    is_same = saved and (saved.part.class_name, saved.part.shape) == (part.class_name, part.shape)
    has_mesh = bool(saved and is_same and (part.shape == "Mesh" or saved.is_special))
    if has_mesh or _is_primitive(shape, part, box):
        stored_part.drawing, stored_part.drawn_class, stored_part.drawn_shape = (
            data.drawing,
            part.class_name,
            part.shape,
        )
        data.is_dressed = part_shapes.is_dressed(shape, part_shapes.materials_of(obj, shape))
        data.is_special = has_mesh
        bounds.fit(mesh, box.center, box.sides, box.axes)


def repaint(changes: Transaction, obj: Any, look: Look, plain: Any) -> None:
    """Make a borrowed mesh show its part's look. ``plain`` is a material that has that look."""
    mesh, shape = obj.data, rest_shapes.of_mesh(obj.data)
    used = part_shapes.materials_of(obj, shape)
    is_known = part_data(obj).drawing == mesh_data(mesh).drawing
    if len(used) > 1 and not is_known:
        return  # It goes out as a new mesh, in the colours that it came with.
    for slot, material in enumerate(mesh.materials[:] or [None]):
        if material and shaders.has_image(material):
            material = changes.made(material.copy())
            part_materials.give(material, look)
        else:
            material = plain
        if slot < len(mesh.materials):
            changes.on_failure(partial(mesh.materials.__setitem__, slot, mesh.materials[slot]))
            mesh.materials[slot] = material
        else:
            mesh.materials.append(material)


def _is_primitive(shape: RestShape, part: Part, box: Box) -> bool:
    """Whether a mesh is the very primitive that the part is, as near as a file can say it."""
    points = shape.points @ box.axes.T
    likeness = Form(roblox_axes.swap(fingerprints.in_unit_box(points)), shape.triangles).likeness
    if likeness is None or (likeness.shape, likeness.rotation) != (part.shape, IDENTITY):
        return False
    x, y, z = abs(roblox_axes.swap(box.sides))
    drawn = abs(roblox_axes.swap(np.ptp(points, axis=0)))
    is_full = np.allclose(drawn, round_size(part.shape, (x, y, z)), rtol=FACETING, atol=0)
    return is_full and likeness.stray.max() < _ROUNDING


def _import(changes: Transaction, path: str) -> list[Any]:
    objects, _ = importers.borrow(changes, path)
    shapes = {bone.custom_shape for obj in objects if obj.pose for bone in obj.pose.bones}
    meshes: list[Any] = [obj for obj in objects if obj.type == "MESH" and obj not in shapes]
    return [obj for obj in meshes if names.is_part_name(obj.name) and len(obj.data.vertices)]


def _key(name: str) -> str:
    """Studio's OBJ export drops spaces from names, and numbers them."""
    return re.sub(r"[\s_]|\d+$", "", names.roblox_name(name)).lower()


def _world_points(obj: Any) -> Array:
    matrix = np.array(obj.matrix_world)
    points: Array = rest_shapes.vertices(obj.data) @ matrix[:3, :3].T + matrix[:3, 3]
    return points


def _move(mesh: Any, matrix: Array) -> None:
    mesh.transform(Matrix(matrix.tolist()))
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()


def _centre(mesh: Any, box: Box) -> None:
    """Roblox centres a mesh in its part, whatever pose the file was in.

    One that all but fills the box is made to fill it, so that rounding in the file changes no Size.
    """
    low, high = rest_shapes.extent(rest_shapes.vertices(mesh) @ box.axes.T)
    is_full = abs(high - low - box.sides) < FACETING * box.sides
    growth = np.where(is_full, box.sides / np.where(is_full, high - low, 1), 1)
    step, axes = (
        matrix_math.rigid(np.diag(growth), box.center - growth * (low + high) / 2),
        matrix_math.rigid(box.axes),
    )
    _move(mesh, matrix_math.inverse(axes) @ step @ axes)
