"""Fingerprints for the meshes of format 1, which had none.

Each part is drawn again, and its mesh takes the fingerprint of that drawing. So one that the user
had edited differs from its fingerprint, as it would had the edit come later.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...core.model.classes import PARTS
from ...core.model.instances import Part
from ..data import imported_parts, mesh_cache
from ..data.imported_parts import Saved
from ..data.stored import is_editable, mesh_data, part_data, source_in
from ..data.transaction import Transaction, transaction
from ..importing import use_meshes
from ..meshes import (
    bounds,
    fingerprints,
    natural_axes,
    part_materials,
    rest_shapes,
    shaders,
    stock_meshes,
)


def migrate(objects: Iterable[Any]) -> None:
    """For objects of format 1. What it gives to linked ones lasts until the file is next loaded."""
    waiting = list(filter(_is_waiting, objects))
    if not waiting:
        return
    saved = imported_parts.saved_parts(waiting)
    with transaction() as changes:
        candidates: dict[Any, dict[str, Part]] = {}
        for obj in waiting:
            original, mesh = saved.get(obj), obj.data
            stock_meshes.note_drawn(
                changes.writable(part_data(obj)), original.part if original else Part()
            )
            if mesh_data(mesh).is_borrowed:
                _adopt(changes, obj, original)
            elif mesh_data(mesh).is_stock and not mesh_data(mesh).drawing:
                part = _drawn_as(obj, original)
                candidates.setdefault(mesh, {}).setdefault(stock_meshes.key_of(part), part)
        stock = stock_meshes.Stock(changes)
        drawn: dict[str, Any] = {}
        for mesh, parts in candidates.items():
            for key in parts.keys() - drawn.keys():
                changes.remove(made := stock.bare_mesh(parts[key]))
                drawn[key] = made
            _stamp(changes, mesh, [drawn[key] for key in parts])
            for material in filter(None, mesh.materials):
                _show_alpha(material)


def _is_waiting(obj: Any) -> bool:
    if obj.type != "MESH" or (data := part_data(obj)).look[0] >= 0:
        return False
    mesh = mesh_data(obj.data)
    return source_in(data) is not None or mesh.is_stock or mesh.is_borrowed


def _described(obj: Any) -> Part:
    data = part_data(obj)
    class_name = "Part" if data.class_name == "AUTO" else data.class_name
    return Part(class_name=class_name, shape=PARTS[class_name] or data.shape)


def _drawn_as(obj: Any, saved: Saved | None) -> Part:
    """Format 1 drew a part again when its shape changed, unless it changed to a mesh."""
    part = _described(obj)
    is_unset = part.shape == "Mesh" or part_data(obj).class_name == "AUTO"
    return saved.part if saved and is_unset else part


def _stamp(changes: Transaction, mesh: Any, fresh: list[Any]) -> None:
    """Give a mesh the fingerprint of one of ``fresh``, which its users' parts are drawn as."""
    points = rest_shapes.vertices(mesh)

    def is_like(other: Any) -> bool:
        expected = fingerprints.in_unit_box(rest_shapes.vertices(other))
        if expected.shape != points.shape:
            return False
        rotation = natural_axes.of_drawing(points, expected)
        seen = fingerprints.in_unit_box(points if rotation is None else points @ rotation)
        return bool(np.allclose(seen, expected, rtol=0, atol=fingerprints.LOOSEST))

    source = mesh_data(next(filter(is_like, fresh), fresh[0]))
    data = changes.writable(mesh_data(mesh))
    data.drawing, data.fingerprint = source.drawing, source.fingerprint
    data.triangle_count, data.triangles = source.triangle_count, source.triangles
    mesh_cache.forget(mesh)


def _adopt(changes: Transaction, obj: Any, saved: Saved | None) -> None:
    """Nothing says what a borrowed mesh was like, so it counts as unedited."""
    axes = np.diag(abs(np.array(obj.matrix_world.to_scale())))
    look = part_materials.stored(mesh_data(obj.data).look)
    box = use_meshes.Box(axes, *bounds.declared_box(obj.data, axes))
    use_meshes.adopt(changes, obj, _described(obj), saved, box)
    if is_editable(obj.data):
        use_meshes.repaint(changes, obj, look, part_materials.material(changes, look))


def _show_alpha(material: Any) -> None:
    """Format 1 gave a transparent part a material that could render opaque."""
    is_ours = material.name.startswith("Roblox #") and is_editable(material)
    if is_ours and material.surface_render_method != "BLENDED" and not shaders.has_image(material):
        if (look := part_materials.look_of(material))[1] > 0:
            part_materials.give(material, look)
