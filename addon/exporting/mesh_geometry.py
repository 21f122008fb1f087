"""What a part shows, as triangles with all that a mesh file needs of them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...core.studio.importer import MAX_INFLUENCES, MAX_TRIANGLES
from ..data import matrix_math
from ..data.matrix_math import Array
from ..meshes import evaluated, shaders, uv_mapping
from ..objects import motion_sources
from ..read.part_details import Drawn
from .instance_owners import Claims, is_own_mesh


class Patch(NamedTuple):
    """Triangles of one material. `normals`, `uvs` and `colors` have a row for each corner."""

    material: Any
    points: Array
    triangles: Array
    normals: Array
    uvs: Array | None
    colors: Array | None
    #: For each point, its strongest bones as indices into the armature's, and their weights.
    bones: Array
    weights: Array
    #: Whether `uvs` lay its images as Blender does.
    is_mapped: bool

    def moved(self, matrix: Array) -> Patch:
        """Faces still point outwards after a mirroring matrix, as Blender draws them."""
        axes = matrix[:3, :3]
        cofactors = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1), axis=0)
        is_mirror = np.linalg.det(axes) < 0
        normals = self.normals @ cofactors.T * (-1 if is_mirror else 1)
        normals /= np.maximum(np.linalg.norm(normals, axis=2, keepdims=True), 1e-30)
        moved = self._replace(points=self.points @ axes.T + matrix[:3, 3], normals=normals)
        return moved._with_corners(np.s_[:, ::-1]) if is_mirror else moved

    def some(self, triangles: Array) -> Patch:
        """These triangles, and the points that they use."""
        chosen = self._with_corners(triangles)
        used, corners = np.unique(chosen.triangles, return_inverse=True)
        return chosen._with_points(used, corners.reshape(-1, 3))

    def on_bone(self, bone: int) -> Patch:
        weights = np.zeros_like(self.weights)
        weights[:, 0] = 1
        return self._replace(bones=np.full_like(self.bones, bone), weights=weights)

    def without_twins(self) -> Patch:
        """The glTF exporter drops a triangle that has another's points, so it gets its own."""
        count, triangles = len(self.points), self.triangles.copy()
        is_twin = np.ones(len(triangles), bool)
        is_twin[np.unique(np.sort(triangles), axis=0, return_index=True)[1]] = False
        used = np.concatenate([np.arange(count), triangles[is_twin].ravel()])
        triangles[is_twin] = np.arange(count, len(used)).reshape(-1, 3)
        return self._with_points(used, triangles)

    def _with_points(self, used: Array, triangles: Array) -> Patch:
        points, bones, weights = self.points[used], self.bones[used], self.weights[used]
        return self._replace(points=points, triangles=triangles, bones=bones, weights=weights)

    def _with_corners(self, index: Any) -> Patch:
        return self._replace(
            triangles=self.triangles[index],
            normals=self.normals[index],
            uvs=None if self.uvs is None else self.uvs[index],
            colors=None if self.colors is None else self.colors[index],
        )


def shown(graph: Any, drawn: Sequence[Drawn], parts: Iterable[int]) -> dict[int, list[Patch]]:
    """What each of ``parts`` shows, in the world: its own mesh, and those that it instances."""
    patches_of: dict[int, list[Patch]] = {part: [] for part in parts}
    for part, patches in patches_of.items():
        obj, world, _ = drawn[part]
        if (seen := obj.evaluated_get(graph)).type == "MESH" and evaluated.shows_itself(seen):
            patches += [
                patch.moved(world) for patch in _patches(seen, world, motion_sources.skinning(obj))
            ]
    known: dict[Any, list[Patch]] = {}
    claims, is_placed = Claims(drawn), cache(uv_mapping.depends_on_place)
    for entry in graph.object_instances:
        if entry.is_instance and (seen := entry.object).type == "MESH":
            obj, world = seen.original, np.array(entry.matrix_world)
            owner = claims.owner(entry.parent.original, obj, world)
            if owner is None or owner not in patches_of:
                continue
            if not is_own_mesh(graph, drawn[owner], obj, world, len(seen.data.vertices)):
                key = (obj, seen.data.as_pointer())
                if key not in known or any(is_placed(patch.material) for patch in known[key]):
                    known[key] = _patches(seen, world)
                patches_of[owner] += [patch.moved(world) for patch in known[key]]
    return patches_of


def _patches(obj: Any, world: Array, modifier: Any = None) -> list[Patch]:
    """The mesh of an evaluated object, in its own space. ``modifier`` is its Armature one."""
    mesh = obj.data
    points, triangles = evaluated.surface_of(mesh)
    if not len(triangles):
        return []
    loops = _column(mesh.loop_triangles, "loops", 3, np.int32)
    slots = _column(mesh.loop_triangles, "material_index", 1, np.int32).ravel()
    materials = [slot.material and slot.material.original for slot in obj.material_slots] or [None]
    slots = slots.clip(0, len(materials) - 1)
    normals = _column(mesh.corner_normals, "vector", 3)[loops]
    skin, patches = _skin(obj, modifier), []
    for slot in np.unique(slots).tolist():
        material, colors = materials[slot], None
        uvs, is_mapped = uv_mapping.uvs(obj, world, material)
        uvs = None if uvs is None else uvs[loops]
        name = shaders.color_attribute(material)
        if name is not None and (layer := evaluated.color_layer(mesh, name)):
            colors = _column(layer.data, "color", 4)[
                triangles if layer.domain == "POINT" else loops
            ]
        whole = Patch(material, points, triangles, normals, uvs, colors, *skin, is_mapped)
        patches.append(whole.some(np.flatnonzero(slots == slot)))
    return patches


def importable(patches: Sequence[Patch]) -> Iterator[Patch]:
    """The fewest patches that the importer takes as one mesh each. A large one is cut in slices."""
    alike: dict[Any, list[Patch]] = {}
    for patch in patches:
        alike.setdefault(patch.material, []).append(patch)
    for whole in map(_joined, alike.values()):
        count = math.ceil(len(whole.triangles) / MAX_TRIANGLES)
        if count == 1:
            yield whole
            continue
        along = whole.points[:, np.ptp(whole.points, axis=0).argmax()]
        order = np.argsort(along[whole.triangles].sum(axis=1), kind="stable")
        yield from (whole.some(np.sort(run)) for run in np.array_split(order, count))


def _column(rows: Any, field: str, width: int, kind: Any = np.float32) -> Array:
    values = np.empty((len(rows), width), kind)
    rows.foreach_get(field, values.ravel())
    return values


def _skin(obj: Any, modifier: Any) -> tuple[Array, Array]:
    shape = (len(obj.data.vertices), MAX_INFLUENCES)
    bones, weights = np.zeros(shape, np.int32), np.zeros(shape)
    if modifier is None:
        return bones, weights
    armature = modifier.object
    deforming = [(index, bone) for index, bone in enumerate(armature.data.bones) if bone.use_deform]
    numbers = {bone.name: index for index, bone in deforming if modifier.use_vertex_groups}
    bone_of = {
        group.index: numbers[group.name] for group in obj.vertex_groups if group.name in numbers
    }
    to_armature = armature.matrix_world.inverted_safe() @ obj.matrix_world
    for row, vertex in enumerate(obj.data.vertices):
        influences = [(e.weight, bone_of[e.group]) for e in vertex.groups if e.group in bone_of]
        if not influences and modifier.use_bone_envelopes:
            point = to_armature @ vertex.co
            influences = [(bone.evaluate_envelope(point), index) for index, bone in deforming]
        for slot, strong in enumerate(sorted(influences, reverse=True)[:MAX_INFLUENCES]):
            weights[row, slot], bones[row, slot] = strong
    return bones, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)


def _joined(patches: Sequence[Patch]) -> Patch:
    def gathered(field: str) -> Array:
        return np.concatenate([getattr(patch, field) for patch in patches])

    def filled(field: str, width: int, blank: float) -> Array | None:
        arrays = [getattr(patch, field) for patch in patches]
        if all(rows is None for rows in arrays):
            return None
        blanks = (np.full((len(patch.triangles), 3, width), blank) for patch in patches)
        return np.concatenate([b if a is None else a for a, b in zip(arrays, blanks, strict=True)])

    shape = evaluated.joined(evaluated.Surface(patch.points, patch.triangles) for patch in patches)
    uvs, colors = filled("uvs", 2, 0), filled("colors", 4, 1)
    skin = (gathered("bones"), gathered("weights"))
    is_mapped = all(patch.is_mapped for patch in patches)
    return Patch(patches[0].material, *shape, gathered("normals"), uvs, colors, *skin, is_mapped)


def box_around(points: Array, frame: Array) -> tuple[Array, Array]:
    """The frame moved to the centre of the box that has its axes, and that box's sides."""
    local = (points - frame[:3, 3]) @ frame[:3, :3]
    low, high = local.min(axis=0), local.max(axis=0)
    return frame @ matrix_math.rigid(np.eye(3), (low + high) / 2), high - low
