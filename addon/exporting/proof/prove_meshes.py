"""Comparing a mesh file, as it was written, with what Blender evaluates.

Each saved mesh is centred, stretched to its part's Size and put at its CFrame, as Studio will do.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph
from mathutils.kdtree import KDTree

from ....core.errors import RootPartError
from ....core.mesh_files.saved_meshes import SavedMesh
from ....core.model.instances import Part
from ....core.studio import importer
from ...data import matrix_math
from ...data.matrix_math import Array
from ...data.roblox_axes import Units
from ...meshes import evaluated
from ...meshes.evaluated import Instance, Surface
from ...objects import motion_sources
from ...read.part_details import Drawn
from ..instance_owners import Claims, is_own_mesh
from ..new_meshes import NewMesh

#: In studs, and as a share of the furthest coordinate.
_NEAR, _NOISE = 2e-3, 2e-5
_WEIGHT_NOISE = 0.01
_HASH = np.array([1 << 42, 1 << 21, 1])


class _Skinned(NamedTuple):
    """A surface in Roblox's world, with each bone's weight on each point, and where bones are."""

    surface: Surface
    weights: dict[str, Array]
    bones: list[tuple[str, Array]]


def prove(
    saved: Sequence[SavedMesh], meshes: Sequence[NewMesh], parts: Sequence[Part],
    drawn: Sequence[Drawn], graph: Depsgraph, units: Units,
) -> None:  # fmt: skip
    """Raises `RootPartError`, with the part's name, unless the file shows what the scene does."""
    by_name, counts = (
        {saved_mesh.name: saved_mesh for saved_mesh in saved},
        Counter(saved_mesh.name for saved_mesh in saved),
    )
    claims, shares = Claims(drawn), dict[int | None, list[Instance]]()
    for shown_by, instances in evaluated.instances(graph).items() if meshes else ():
        for instance in instances:
            shares.setdefault(claims.owner(shown_by, instance.obj, instance.world), []).append(
                instance
            )
    for mesh in meshes:
        fault = _naming(mesh, by_name, counts) or _difference(
            _shown(mesh, graph, shares.get(mesh.part, []), units),
            _joined([_in_studio(by_name[piece.name], parts[piece.part]) for piece in mesh.pieces]),
        )
        if fault:
            raise RootPartError(f"Nothing was written: in the mesh file, {mesh.label} {fault}")


def _naming(mesh: NewMesh, by_name: Mapping[str, SavedMesh], counts: Counter[str]) -> str | None:
    for name, _ in mesh.companions:
        if name not in by_name:
            return f"lacks {name}"
    for piece in mesh.pieces:
        saved_mesh = by_name.get(piece.name)
        if saved_mesh is None or counts[piece.name] > 1 or saved_mesh.data_name != piece.name:
            return f"cannot be found by the name {piece.name}"
        if len(saved_mesh.triangles) > importer.MAX_TRIANGLES or saved_mesh.material_count > 1:
            return "has more triangles or materials than Studio takes"
    return None


def _shown(mesh: NewMesh, graph: Depsgraph, instances: list[Instance], units: Units) -> _Skinned:
    obj, world, shown_by = mesh.drawn.obj, mesh.drawn.world, mesh.drawn.shown_by
    seen, pieces = obj.evaluated_get(graph), []
    world = np.array(seen.matrix_world) if shown_by == obj else world

    def placed(surface: Surface, matrix: Array) -> Surface:
        corners = surface.triangles[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
        return Surface(units.to_studs(surface.moved(matrix).points), corners)

    if obj.type == "MESH" and evaluated.shows_itself(seen):
        skin = motion_sources.skinning(obj)
        armature, weights, bones = skin and not skin.use_bone_envelopes and skin.object, {}, []
        if armature and skin.use_vertex_groups:
            weights = _weights(seen, armature)
            to_world = world @ matrix_math.inverse(np.array(seen.matrix_world))
            to_world = to_world @ np.array(armature.evaluated_get(graph).matrix_world)
            heads = ((name, armature.data.bones[name].head_local) for name in weights)
            bones = [(name, units.to_studs((to_world @ (*head, 1))[:3])) for name, head in heads]
        pieces.append(_Skinned(placed(evaluated.surface_of(seen.data), world), weights, bones))
    instanced = [
        one
        for one in instances
        if not is_own_mesh(graph, mesh.drawn, one.obj, one.world, len(one.surface.points))
    ]
    return _joined(pieces + [_Skinned(placed(one.surface, one.world), {}, []) for one in instanced])


def _weights(obj: Any, armature: Any) -> dict[str, Array]:
    deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
    table = np.zeros((len(obj.vertex_groups), len(obj.data.vertices)), np.float32)
    for vertex in obj.data.vertices:
        for entry in vertex.groups:
            if entry.group < len(table):
                table[entry.group, vertex.index] = entry.weight
    groups = [
        group for group in obj.vertex_groups if group.name in deforming and table[group.index].any()
    ]
    total = np.maximum(table[[group.index for group in groups]].sum(axis=0), 1e-30)
    return {group.name: table[group.index] / total for group in groups}


def _in_studio(saved: SavedMesh, part: Part) -> _Skinned:
    low, high = saved.points.min(axis=0), saved.points.max(axis=0)
    stretch = np.divide(part.size, high - low, out=np.ones(3), where=high - low > _NEAR)
    rotation, center = np.reshape(part.cframe[3:], (3, 3)), (low + high) / 2

    def placed(offsets: Array) -> Array:
        points: Array = offsets @ rotation.T + part.cframe.position
        return points

    surface = Surface(placed((saved.points - center) * stretch), saved.triangles)
    return _Skinned(
        surface, saved.weights, [(n, placed(head - center)) for n, head in saved.bones.items()]
    )


def _joined(pieces: Sequence[_Skinned]) -> _Skinned:
    weights = {
        name: np.concatenate(
            [piece.weights.get(name, np.zeros(len(piece.surface.points))) for piece in pieces]
        )
        for name in {name for piece in pieces for name in piece.weights}
    }
    bones = [bone for piece in pieces for bone in piece.bones]
    return _Skinned(evaluated.joined(piece.surface for piece in pieces), weights, bones)


def _difference(shown: _Skinned, saved: _Skinned) -> str | None:
    near = _NEAR + _NOISE * float(abs(shown.surface.points).max(initial=0))
    used = [np.unique(mesh.surface.triangles) for mesh in (shown, saved)]
    points = (shown.surface.points[used[0]], saved.surface.points[used[1]])
    for ours, theirs in (points, (_marks(shown.surface), _marks(saved.surface))):
        if not (_all_near(ours, theirs, 2 * near) and _all_near(theirs, ours, 2 * near)):
            return "does not have the shape that Blender shows"

    # A mesh that follows one bone alone needs no skin.
    columns = {
        name: weights[used[0]] for name, weights in shown.weights.items() if weights[used[0]].any()
    }
    if not columns or (len(columns) == 1 and all(weights.all() for weights in columns.values())):
        return None
    wanted = np.column_stack(list(columns.values()))
    blank = np.zeros(len(saved.surface.points))
    saved_weights = np.column_stack([saved.weights.get(name, blank)[used[1]] for name in columns])
    # What a point's weaker bones lose, its stronger ones gain.
    slack = 2 * np.sort(wanted)[:, : -importer.MAX_INFLUENCES].sum(axis=1) + _WEIGHT_NOISE

    def is_alike(row: Any, other: Any) -> Any:
        return abs(wanted[row] - saved_weights[other]).sum(axis=-1) <= slack[row]

    if not _all_near(*points, 2 * near, is_alike):
        return "does not have the weights that Blender has"
    heads = dict(shown.bones)
    for name, head in saved.bones:
        if name in heads and np.linalg.norm(head - heads[name]) > 2 * near:
            return f"has the bone {name} out of place"
    return None


def _marks(surface: Surface) -> Array:
    """A point above the middle of each triangle, which tells its place, its front and its size."""
    a, b, c = surface.points[surface.triangles].swapaxes(0, 1)
    around = sum(np.linalg.norm(side, axis=1, keepdims=True) for side in (b - a, c - b, a - c))
    marks: Array = (a + b + c) / 3 + np.cross(b - a, c - a) / np.maximum(around, 1e-30)
    return marks


def _all_near(
    points: Array, others: Array, near: float, is_alike: Callable[[Any, Any], Any] = lambda *_: True
) -> bool:
    """Whether each of ``points`` has one of ``others`` near it, and alike by their indices."""
    if not len(others):
        return not len(points)
    # Nearly every point shares a cell of one of these grids with its match.
    left = np.arange(len(points))
    for shift in (0.37, 0.87):
        ours, theirs = (
            np.floor(cloud / near + shift).astype(np.int64) @ _HASH
            for cloud in (points[left], others)
        )
        order = np.argsort(theirs)
        nearest = order[np.searchsorted(theirs[order], ours).clip(max=len(order) - 1)]
        is_near = np.linalg.norm(points[left] - others[nearest], axis=1) <= near
        if not len(left := left[~(is_near & is_alike(left, nearest))]):
            return True
    # The tree is in float32, so it works about the mesh's own middle.
    middle, tree = others.mean(axis=0), KDTree(len(others))
    for index, point in enumerate((others - middle).tolist()):
        tree.insert(point, index)
    tree.balance()
    around = ([hit[1] for hit in tree.find_range(points[row] - middle, near)] for row in left)
    return all(
        neighbours and np.any(is_alike(row, neighbours))
        for row, neighbours in zip(left, around, strict=True)
    )
