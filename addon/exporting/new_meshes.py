"""Which meshes Studio must upload, in what pieces, and what that makes of the model's parts.

The importer gives every MeshPart the axes of the file, and the size of its box in them. So a rigid
mesh goes out unturned, in its part's own axes. One with bones or a cage must stand in the file as
it does in the scene, so its part takes the file's axes instead.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Depsgraph

from ...core.cframe import IDENTITY, ZERO, CFrame
from ...core.model.instances import Model, Part
from ...core.model.sizes import MIN_SIDE
from ...core.studio import importer, pieces
from ...core.wording import listed
from ..data import matrix_math, names
from ..data.matrix_math import Array
from ..data.roblox_axes import Units
from ..meshes import cages_and_faces, part_materials
from ..objects import motion_sources
from ..read import part_details
from ..read.part_details import Drawn
from ..read.reading import Reading
from . import mesh_geometry
from .mesh_geometry import Patch


class Skeleton(NamedTuple):
    armature: Any
    #: The collection instance that shows it, if one does.
    instancer: Any


class Piece(NamedTuple):
    """One mesh of the file."""

    name: str
    #: The MeshPart that gets it, in the plan's model.
    part: int
    #: In the world.
    patch: Patch


@dataclass(eq=False)
class NewMesh:
    """A part that is drawn as something Roblox does not have yet."""

    part: int
    label: str
    drawn: Drawn
    patches: list[Patch]
    face: dict[str, str]
    #: Of its object's own mesh, whether or not they are in a face.
    vertex_count: int
    skeleton: Skeleton | None = None
    #: Cages and markers, under their names in the file.
    companions: list[tuple[str, Any]] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    #: From the world to the file, which is in studs.
    to_file: Array = field(default_factory=matrix_math.EYE.copy)

    @property
    def skeleton_world(self) -> Array:
        assert self.skeleton is not None
        world = np.array(self.skeleton.armature.matrix_world)
        if self.skeleton.instancer is not None:
            world = (
                self.drawn.world
                @ matrix_math.inverse(np.array(self.drawn.obj.matrix_world))
                @ world
            )
        return world


class Plan(NamedTuple):
    model: Model
    meshes: list[NewMesh]
    notes: list[str]


def plan(reading: Reading, model: Model, graph: Depsgraph) -> Plan:
    """``model`` is that of ``reading``, in detail, and ``graph`` is the scene evaluated at rest."""
    objects: list[Any] = reading.part_index.objects
    units = reading.part_index.units
    part_names = {obj: part.name for obj, part in zip(objects, model.parts, strict=False)}
    companions = cages_and_faces.companions(reading.part_index.hierarchy.scene, graph, part_names)
    caged = {companion.owner for companion in companions if companion.suffix}
    # A cage or a face needs a MeshPart, even where a plain Part has the shape.
    chosen = [
        index
        for index, part in enumerate(model.parts)
        if part.has_new_mesh
        or (
            index < len(objects)
            and part.shape != "Mesh"
            and (objects[index] in caged or importer.ROOT_FACE_JOINT in objects[index])
        )
    ]
    if not chosen:
        return Plan(model, [], [])
    drawn = part_details.drawn(reading)
    meshes = dict(_gathered(model, drawn, chosen, graph))
    faceless = [index for index in chosen if index not in meshes]
    _bind_limbs(model, meshes, caged)

    stems = names.unique([model.parts[index].name for index in meshes], ())
    by_object = {mesh.drawn.obj: (mesh, s) for mesh, s in zip(meshes.values(), stems, strict=True)}
    for obj, owner, suffix in companions:
        if owner in by_object:
            mesh, stem = by_object[owner]
            mesh.companions.append((stem + suffix if suffix else names.stem(obj.name), obj))

    boxes = {index: _box(units, model.parts[index], mesh) for index, mesh in meshes.items()}
    whole = {index for index, mesh in meshes.items() if _is_whole(units, model.parts[index], mesh)}
    boxes = {
        index: box
        for index, box in boxes.items()
        if index in whole and box[0] != model.parts[index].cframe
    }
    notes: list[str] = []
    if boxes:
        forest = reading.forest
        model, notes = pieces.with_roots(
            pieces.reframed(model, boxes), forest.members, as_saved=forest.as_saved
        )
    if faceless:
        labels = listed(model.path(model.parts[index]) for index in faceless)
        notes.append(f"A mesh with no faces goes out as an invisible part: {labels}.")
    parts = list(model.parts)
    for index in chosen:
        part = parts[index]
        parts[index] = part._replace(has_new_mesh=True) if index in whole else pieces.carrier(part)
    added = _pieces(units, model, dict(zip(stems, meshes.values(), strict=True)), whole)
    model = pieces.with_pieces(replace(model, parts=parts), added)
    if split := [mesh.label for mesh in meshes.values() if len(mesh.pieces) > 1]:
        notes.append(
            f"Studio takes one material and {importer.MAX_TRIANGLES:,} triangles to a mesh, "
            f"so these go out in welded pieces: {listed(split)}."
        )
    return Plan(model, list(meshes.values()), notes)


def _gathered(
    model: Model, every: list[Drawn], chosen: list[int], graph: Depsgraph
) -> Iterator[tuple[int, NewMesh]]:
    """The mesh of each part that has any faces."""
    for index, patches in mesh_geometry.shown(graph, every, chosen).items():
        if patches:
            drawn = every[index]
            obj, label = drawn.obj, model.path(model.parts[index])
            count = len(obj.evaluated_get(graph).data.vertices) if obj.type == "MESH" else 0
            fitting = list(mesh_geometry.importable(patches))
            mesh = NewMesh(index, label, drawn, fitting, cages_and_faces.face_of(obj), count)
            # With one bone throughout, it rides that bone on a motor and needs no skin.
            moving = np.concatenate([np.where(p.weights > 0, p.bones, -1) for p in patches])
            is_bent = np.ptp(moving[:, 0]) or moving[:, 1].max() >= 0
            if (skin := motion_sources.skinning(obj)) and (is_bent or mesh.face):
                mesh.skeleton = _skeleton(skin.object, drawn)
            yield index, mesh


def _skeleton(armature: Any, drawn: Drawn) -> Skeleton:
    return Skeleton(armature, None if drawn.shown_by == drawn.obj else drawn.shown_by)


def _bind_limbs(model: Model, meshes: Mapping[int, NewMesh], caged: set[Any]) -> None:
    """In an avatar, a rigid limb is weighted to the bone of its name, as the importer expects."""
    worn = {index: _worn(mesh.drawn) for index, mesh in meshes.items()}
    marked = {worn[part] for part, mesh in meshes.items() if mesh.face or mesh.drawn.obj in caged}
    of_character: dict[int | None, Skeleton] = {
        holder: mesh.skeleton
        for index, mesh in meshes.items()
        if mesh.skeleton
        and (holder := model.parts[index].container) is not None
        and model.containers[holder].rig == "R15"
    }
    for index, mesh in meshes.items():
        part = model.parts[index]
        skeleton = (worn[index] in marked and worn[index]) or of_character.get(part.container)
        bone = skeleton.armature.data.bones.find(part.name) if skeleton else -1
        if mesh.skeleton is None and bone >= 0:
            mesh.skeleton, mesh.patches = skeleton, [patch.on_bone(bone) for patch in mesh.patches]


def _worn(drawn: Drawn) -> Skeleton | None:
    """The skeleton that an object was made for. Rig As leaves its modifier there, switched off."""
    holders = [
        *(modifier.object for modifier in drawn.obj.modifiers if modifier.type == "ARMATURE"),
        drawn.obj.parent,
    ]
    return next((_skeleton(holder, drawn) for holder in holders if holder and holder.pose), None)


def _box(units: Units, part: Part, mesh: NewMesh) -> pieces.Box:
    """Choose how the mesh lies in the file. Returns the CFrame and Size that its part gets."""
    to_studs = matrix_math.scaling([units.studs_per_unit] * 3)
    if not (mesh.skeleton or mesh.companions):
        unturned = units.matrix(IDENTITY.at(part.cframe.position))
        mesh.to_file = to_studs @ unturned @ matrix_math.inverse(units.matrix(part.cframe))
        return part.cframe, part.size
    frame = matrix_math.EYE
    if mesh.skeleton:
        # Of the armature's axes, the nearest to the world's, so that a rotated rig keeps its Sizes.
        rotations = matrix_math.rotations(mesh.skeleton_world[None]) @ matrix_math.QUARTER_TURNS
        frame = matrix_math.rigid(rotations[np.trace(rotations, axis1=1, axis2=2).argmax()])
        origin = mesh.skeleton_world[:3, 3]
        frame[:3, 3] = origin - frame[:3, :3] @ origin
    mesh.to_file = to_studs @ matrix_math.inverse(frame)
    rotation = part.cframe.at(ZERO).inverse() @ units.cframe(frame).at(ZERO)
    quarters = CFrame(*map(float, map(round, rotation)))
    if np.allclose(rotation, quarters, atol=1e-6):
        x, y, z = map(abs, quarters.inverse().vector_to_world(part.size))
        return part.cframe @ quarters, (x, y, z)
    return _box_around(units, np.concatenate([patch.points for patch in mesh.patches]), frame)


def _box_around(units: Units, points: Array, frame: Array) -> pieces.Box:
    centered, sides = mesh_geometry.box_around(points, frame)
    x, y, z = np.maximum(units.sizes(sides), MIN_SIDE).astype(np.float32).tolist()
    return units.cframe(centered), (x, y, z)


def _is_whole(units: Units, part: Part, mesh: NewMesh) -> bool:
    """Whether the part itself can be the one MeshPart that shows its mesh."""
    first, *others = mesh.patches
    if others or not pieces.can_be_mesh(part):
        return False
    if mesh.vertex_count <= len(first.points):
        return True
    # Studio stretches the faces to the Size, which loose vertices may have made larger.
    _, size = _box_around(units, first.points, units.matrix(part.cframe))
    return np.allclose(size, part.size, atol=1e-3)


def _pieces(
    units: Units, model: Model, meshes: Mapping[str, NewMesh], whole: set[int]
) -> list[tuple[int, Part]]:
    """Give each mesh its pieces. Returns the parts that this adds, each after the one it shows."""
    added: list[tuple[int, Part]] = []
    numbered = [
        f"{stem}_{index + 1}"
        for stem, mesh in meshes.items()
        for index in range(1, len(mesh.patches))
    ]
    later = iter(names.unique(numbered, meshes))
    for stem, mesh in meshes.items():
        if mesh.part in whole:
            mesh.pieces.append(Piece(stem + importer.MESH_SUFFIX, mesh.part, mesh.patches[0]))
            continue
        part, axes = (
            model.parts[mesh.part],
            matrix_math.rotations(matrix_math.inverse(mesh.to_file)[None])[0],
        )
        for number, patch in enumerate(mesh.patches, 1):
            box = _box_around(units, patch.points, matrix_math.rigid(axes))
            label = f"{mesh.label} (piece {number})"
            new = pieces.piece(model, part, f"{part.name}_{number}", label, box)
            if len(mesh.patches) > 1 and patch.material:
                color, transparency = part_materials.look_of(patch.material)
                new = new._replace(color=color, transparency=transparency)
            elif any(other.material for other in mesh.patches) and not patch.material:
                new = new._replace(color=Part().color, transparency=0.0)
            name = (stem if number == 1 else next(later)) + importer.MESH_SUFFIX
            mesh.pieces.append(Piece(name, len(model.parts) + len(added), patch))
            added.append((mesh.part, new))
    return added
