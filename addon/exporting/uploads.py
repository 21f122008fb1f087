"""The side of an export that is about meshes which Roblox does not have yet."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from bpy.types import Depsgraph

from ...core.assemblies.forest import Forest
from ...core.convert.write_model import Export
from ...core.dom import attributes
from ...core.dom.document import Document
from ...core.files import Outputs, side_file, suffix_of
from ...core.model.instances import Model
from ...core.studio import rig
from ...core.wording import counted, listed
from ..data import roblox_axes
from ..read import part_details
from ..read.reading import Reading
from . import export_meshes, new_meshes, textures
from .new_meshes import NewMesh, Skeleton
from .proof import prove_meshes


class Uploads:
    def __init__(self, reading: Reading, model: Model, graph: Depsgraph) -> None:
        """``model`` is that of ``reading``, in detail. ``graph`` is the scene evaluated at rest."""
        self._reading, self._part_index, self._graph = reading, reading.part_index, graph
        #: The model to write. New parts come last, each the Part1 of a weld to the part it shows.
        self.model: Model
        self.model, self._meshes, self._notes = new_meshes.plan(reading, model, graph)

    def marked(self, export: Export, forest: Forest) -> Document:
        """The document to write beside the meshes. Its instances keep their numbers."""
        if not self._meshes:
            return export.document
        keys = rig.keys(forest, self._imports(forest))
        marks = {export.instances[part]: key for part, key in keys.items()}
        return attributes.with_text(export.document, rig.KEY, marks)

    def write(self, outputs: Outputs, forest: Forest, target: Path) -> list[str]:
        """Write the mesh file and its script. Returns what the user should know."""
        is_alone, meshes = suffix_of(target) in export_meshes.SUFFIXES, self._meshes
        if not (meshes or is_alone):
            return self._notes
        # Only FBX is documented to carry a face's poses.
        suffix = ".fbx" if any(mesh.face for mesh in meshes) else ".glb"
        path = target
        if not is_alone:
            path = side_file(target.with_suffix(f".meshes{suffix}"), export_meshes.is_side_file)
        draft, part_index = outputs.path_for(path), self._part_index
        export_meshes.export(part_index.hierarchy.scene, draft, meshes, is_side_file=not is_alone)
        saved, drawn = export_meshes.read_back(draft), part_details.drawn(self._reading)
        prove_meshes.prove(saved, meshes, self.model.parts, drawn, self._graph, part_index.units)

        script = side_file(target.with_suffix(".rig.luau"), rig.is_script)
        imports = self._imports(forest)
        text = (rig.building if is_alone else rig.filling)(forest, imports)
        outputs.path_for(script).write_text(text, encoding="utf-8")
        count = counted(len(imports.meshes), "mesh", "meshes")
        advice = (
            f"Studio must upload {count}: import {path.name}, select it, and run {script.name}."
            if meshes
            else f"Roblox has every shape already, so {path.name} is empty: just run {script.name}."
        )
        return [*self._notes, *self._losses(suffix_of(path)), advice]

    def _losses(self, suffix: str) -> list[str]:
        materials = {piece.patch.material for mesh in self._meshes for piece in mesh.pieces}
        images = {image for material in materials for image in textures.images_of(material)}
        missing = sorted(image.name for image in images if textures.is_missing(image))
        notes = [f"A missing image cannot go out: {listed(missing)}."] if missing else []
        if unmapped := [
            mesh.label
            for mesh in self._meshes
            if not all(patch.is_mapped for patch in mesh.patches)
        ]:
            notes.append(
                "No UV map lays the images as Blender does, so unwrap and bake these: "
                f"{listed(unmapped)}."
            )
        if suffix != ".fbx" and (faces := [mesh.label for mesh in self._meshes if mesh.face]):
            notes.append(f"Face poses go out only in FBX: {listed(faces)}.")
        return notes

    def _imports(self, forest: Forest) -> rig.Imports:
        # Packaging may leave Terrain out, but keeps the other parts in their order.
        ours, theirs = (
            [index for index, part in enumerate(model.parts) if part.has_new_mesh]
            for model in (self.model, forest.model)
        )
        index = dict(zip(ours, theirs, strict=True))
        names = {index[piece.part]: piece.name for mesh in self._meshes for piece in mesh.pieces}
        units, places = self._part_index.units, {}
        for mesh in self._meshes:
            for part in (index[piece.part] for piece in mesh.pieces):
                in_file = mesh.to_file @ units.matrix(forest.model.parts[part].cframe)
                places[part] = roblox_axes.swap(in_file[:3, 3]).tolist()
        bound: dict[Skeleton, list[NewMesh]] = {}
        for mesh in self._meshes:
            if mesh.skeleton:
                bound.setdefault(mesh.skeleton, []).append(mesh)
        skeletons = []
        for skeleton, meshes in bound.items():
            bones = skeleton.armature.data.bones
            heads = np.array([(*bone.head_local, 1) for bone in bones]).reshape(-1, 4)
            heads = units.to_studs(heads @ meshes[0].skeleton_world[:3].T)
            parts = [index[piece.part] for mesh in meshes for piece in mesh.pieces]
            skeletons.append(
                rig.Skeleton(parts, dict(zip(bones.keys(), map(tuple, heads), strict=True)))
            )
        return rig.Imports(names, places, skeletons)
