"""The UVs that lay a material's images as its nodes do. Roblox has one UV map to a mesh."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from mathutils import Euler

from ..data import matrix_math
from ..data.matrix_math import Array
from . import rest_shapes, shaders


class Mapping(NamedTuple):
    #: "UV", "Generated", "Object" or "Position". None for coordinates that no UVs can give.
    kind: str | None = "UV"
    #: The name of the UV map, or the object whose space it is. By default, the mesh's own.
    origin: Any = None
    #: What the Mapping nodes do, row by row.
    matrix: tuple[float, ...] = tuple(matrix_math.EYE.ravel())


def uvs(obj: Any, world: Array, material: Any) -> tuple[Array | None, bool]:
    """A row for each corner of an evaluated object's faces, and whether they show the same."""
    mesh, nodes = obj.data, shaders.textures(material) if material else []
    first, *others = [_traced(*texture) for texture in nodes] or [Mapping()]
    is_exact = first.kind is not None and all(other == first for other in others)
    if first.kind in ("UV", None):
        rendered = next((layer for layer in mesh.uv_layers if layer.active_render), None)
        layer = (
            mesh.uv_layers.get(first.origin or "") or rendered or next(iter(mesh.uv_layers), None)
        )
        if not layer:
            return None, not nodes
        flat = np.empty((len(mesh.loops), 2), np.float32)
        layer.uv.foreach_get("vector", flat.ravel())
        places = np.pad(flat, ((0, 0), (0, 1)))
    else:
        points, corners = rest_shapes.vertices(mesh), np.empty(len(mesh.loops), np.int32)
        mesh.loops.foreach_get("vertex_index", corners)
        if first.kind == "Generated":
            is_exact &= _is_as_modelled(obj.original, points)
        places = _moved(points, _space(obj, world, first))[corners]
    return _moved(places, np.reshape(first.matrix, (4, 4)))[:, :2].astype(np.float32), is_exact


def depends_on_place(material: Any) -> bool:
    """Whether each instance of one mesh needs UVs of its own."""
    traced = (_traced(*texture) for texture in (shaders.textures(material) if material else ()))
    return any(
        mapping.kind == "Position" or (mapping.kind == "Object" and mapping.origin)
        for mapping in traced
    )


def _moved(points: Array, matrix: Array) -> Array:
    moved: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def _space(obj: Any, world: Array, mapping: Mapping) -> Array:
    """From the object's own space to that of the coordinates."""
    if mapping.kind == "Generated":
        data = obj.original.data if obj.original.type == "MESH" else obj.data
        center, half = np.array(data.texspace_location), np.array(data.texspace_size)
        return matrix_math.inverse(matrix_math.rigid(np.diag(2 * half), center - half))
    if mapping.kind == "Position":
        return world
    if mapping.origin is None:
        return matrix_math.EYE
    local: Array = matrix_math.inverse(np.array(mapping.origin.matrix_world)) @ world
    return local


def _is_as_modelled(obj: Any, points: Array) -> bool:
    """Generated coordinates are from before any modifier, and Python cannot read them."""
    if obj.type != "MESH" or obj.data.texco_mesh or len(obj.data.vertices) != len(points):
        return False
    return np.allclose(rest_shapes.vertices(obj.data), points, atol=1e-5)


def _traced(texture: Any, groups: shaders.Groups) -> Mapping:
    socket, matrix = texture.inputs["Vector"], matrix_math.EYE
    if texture.projection != "FLAT":
        return Mapping(None)
    if not shaders.source(socket, groups)[0].is_output:
        return Mapping()
    for _ in range(shaders.MOST_STEPS):
        socket, groups = shaders.source(socket, groups)
        node = socket.node
        if not socket.is_output:
            break
        if node.type != "MAPPING":
            return _coordinates(socket)._replace(matrix=tuple(matrix.ravel()))
        if (step := _matrix(node, groups)) is None:
            break
        socket, matrix = node.inputs["Vector"], matrix @ step
    return Mapping(None)


def _coordinates(output: Any) -> Mapping:
    node = output.node
    if node.type == "UVMAP":
        return Mapping("UV", node.uv_map or None)
    if node.type == "TEX_COORD" and output.name in ("UV", "Generated", "Object"):
        return Mapping(output.name, node.object if output.name == "Object" else None)
    is_position = node.type == "NEW_GEOMETRY" and output.name == "Position"
    return Mapping("Position" if is_position else None)


def _matrix(node: Any, groups: shaders.Groups) -> Array | None:
    """That of a Mapping node, if it is the same all over the surface."""
    values = [shaders.constant(socket, groups) for socket in node.inputs[1:4]]
    if node.vector_type == "NORMAL" or None in values:
        return None
    shift, angles, scale = (np.resize(value, 3) for value in values)
    rotation = np.array(Euler(angles.tolist()).to_matrix())
    if node.vector_type == "TEXTURE":
        back = np.divide(1, scale, out=np.zeros(3), where=scale != 0)[:, None] * rotation.T
        return matrix_math.rigid(back, -back @ shift)
    return matrix_math.rigid(rotation * scale, shift * (node.vector_type == "POINT"))
