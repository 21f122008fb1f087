"""Writing meshes for Studio's importer, as glTF or FBX, with one file unit to the stud.

Blender's exporters work on copies in a collection of their own, which get their names in the file.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.errors import RootPartError
from ...core.files import suffix_of
from ...core.mesh_files import glb
from ...core.mesh_files.saved_meshes import SavedMesh
from ..data import fcurves, matrix_math, names
from ..data.matrix_math import Array
from ..data.transaction import Transaction, trial
from ..meshes import cages_and_faces, shaders
from . import fbx, mesh_geometry, textures
from .mesh_geometry import Patch
from .new_meshes import NewMesh, Skeleton

SUFFIXES = (".glb", ".fbx")


def export(scene: Any, path: Path, meshes: Sequence[NewMesh], *, is_side_file: bool) -> None:
    """The scene must be at rest, and is left so."""
    is_fbx = suffix_of(path) == ".fbx"
    faces = {
        mesh: cages_and_faces.face_poses(scene, mesh.skeleton.armature, mesh.face)
        for mesh in meshes
        if is_fbx and mesh.face and mesh.skeleton
    }
    with trial() as changes:
        stage = _Stage(changes)
        for mesh in meshes:
            stage.add(mesh)
        scene.collection.children.link(stage.collection)
        if faces:
            now = scene.frame_current
            changes.on_failure(lambda: scene.frame_set(now))
            changes.set(scene, "frame_start", 0)
            changes.set(
                scene, "frame_end", max(cages_and_faces.last_frame(mesh.face) for mesh in meshes)
            )
            # This gives the new armatures their poses. Without one, an action crashes Blender.
            scene.frame_set(0)
            stage.key(faces)
        if is_fbx:
            _run("fbx", filepath=str(path), collection=stage.collection.name,
                 bake_anim=bool(faces), **_FBX)  # fmt: skip
            fbx.finish(path, stage.names, stage.texture, is_side_file=is_side_file)
        else:
            _run("gltf", filepath=str(path), collection=stage.collection.name, **_GLTF)
            path.write_bytes(
                glb.finished(path.read_bytes(), stage.names, is_side_file=is_side_file)
            )


def read_back(path: Path) -> list[SavedMesh]:
    return fbx.meshes(path) if suffix_of(path) == ".fbx" else glb.meshes(path.read_bytes())


def is_side_file(path: Path) -> bool:
    return (fbx if suffix_of(path) == ".fbx" else glb).is_side_file(path)  # type: ignore[no-any-return]


_GLTF = {"use_active_scene": True, "export_animations": False, "export_vertex_color": "ACTIVE",
         "export_all_vertex_colors": False}  # fmt: skip
_FBX = {
    "axis_forward": "Z",
    "axis_up": "Y",
    "apply_unit_scale": False,
    "apply_scale_options": "FBX_SCALE_UNITS",
    "add_leaf_bones": False,
    "use_mesh_modifiers": False,
    "use_custom_props": True,
    "path_mode": "STRIP",
    "bake_anim_use_nla_strips": False,
    "bake_anim_use_all_actions": False,
    "bake_anim_simplify_factor": 0,
}


def _run(exporter: str, **options: Any) -> None:
    if exporter not in dir(bpy.ops.export_scene):
        raise RootPartError(f"Turn on Blender's own add-on for {exporter.upper()} in Preferences")
    try:
        getattr(bpy.ops.export_scene, exporter)(**options)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise RootPartError(f"Blender cannot write the meshes: {cause}") from error


class _Stage:
    def __init__(self, changes: Transaction) -> None:
        self._changes = changes
        self._skeletons: dict[Skeleton, Any] = {}
        self._images: dict[str, Any] = {}
        self._material = cache(lambda material: material and textures.exportable(changes, material))
        self.collection = changes.made(
            bpy.data.collections.new(f"{names.HELPER_MARK}RootPart meshes")
        )
        #: What each copy is to be called in the file.
        self.names: dict[str, str] = {}

    def add(self, mesh: NewMesh) -> None:
        skeleton = mesh.skeleton and self._skeleton(mesh, mesh.skeleton)
        for piece in mesh.pieces:
            patch, center = piece.patch.moved(mesh.to_file).without_twins(), np.zeros(3)
            if not skeleton:
                center = mesh_geometry.box_around(patch.points, matrix_math.EYE)[0][:3, 3]
            obj = self._object(piece.name, self._mesh(patch._replace(points=patch.points - center)))
            obj.location = center
            for key, value in mesh.face.items():
                obj[key] = value
            if skeleton:
                _weigh(obj, patch, mesh.skeleton.armature.data.bones.keys())  # type: ignore[union-attr]
                obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = skeleton
        for name, source in mesh.companions:
            self._companion(name, source, mesh.to_file, skeleton)

    def key(self, faces: Mapping[NewMesh, dict[str, Array]]) -> None:
        """Key each skeleton with the poses of its head's face bones."""
        for skeleton, mesh in {head.skeleton: head for head in faces if head.skeleton}.items():
            scale = float(np.cbrt(abs(np.linalg.det(mesh.to_file @ mesh.skeleton_world))))
            _key(self._changes, self._skeletons[skeleton], faces[mesh], scale)

    def texture(self, name: str) -> bytes:
        return textures.content(self._images[name])

    def _object(self, name: str, data: Any) -> Any:
        mark = f"{names.HELPER_MARK}RootPart {len(self.names):07}"
        obj = self._changes.made(bpy.data.objects.new(mark, self._changes.made(data)))
        data.name = mark
        self.names[obj.name] = self.names[data.name] = name
        self.collection.objects.link(obj)
        return obj

    def _mesh(self, patch: Patch) -> Any:
        mesh: Any = bpy.data.meshes.new(names.HELPER_MARK)
        mesh.vertices.add(len(patch.points))
        mesh.loops.add(patch.triangles.size)
        mesh.polygons.add(len(patch.triangles))
        mesh.vertices.foreach_set("co", patch.points.astype(np.float32).ravel())
        mesh.loops.foreach_set("vertex_index", patch.triangles.astype(np.int32).ravel())
        mesh.polygons.foreach_set(
            "loop_start", np.arange(0, patch.triangles.size, 3, dtype=np.int32)
        )
        mesh.update(calc_edges=True)
        mesh.normals_split_custom_set(patch.normals.reshape(-1, 3).tolist())
        if patch.uvs is not None:
            mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", patch.uvs.ravel())
        if patch.colors is not None:
            # The glTF exporter of Blender 4 looks for the one that the material names.
            name = shaders.color_attribute(patch.material) or "Color"
            layer = mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
            layer.data.foreach_set("color", patch.colors.ravel())
            mesh.color_attributes.active_color_index = mesh.color_attributes.render_color_index = 0
        if material := self._material(patch.material):
            mesh.materials.append(material)
            self._images |= {image.name: image for image in textures.images_of(material)}
        return mesh

    def _companion(self, name: str, source: Any, to_file: Array, skeleton: Any) -> None:
        """The importer reads a cage by its UVs and faces, so it goes out as it is, uncut."""
        seen = source.evaluated_get(bpy.context.evaluated_depsgraph_get())
        obj = self._object(name, bpy.data.meshes.new_from_object(seen))
        obj.data.materials.clear()
        matrix = to_file @ np.array(seen.matrix_world)
        # A marker's own axes are its Attachment's.
        frame = matrix_math.rigid(matrix_math.rotations(matrix[None])[0], matrix[:3, 3])
        obj.data.transform(Matrix((matrix_math.inverse(frame) @ matrix).tolist()))
        if np.linalg.det(matrix) < 0:
            obj.data.flip_normals()
        bone = (
            skeleton
            and source.parent_type == "BONE"
            and skeleton.data.bones.get(source.parent_bone)
        )
        if bone:
            obj.parent, obj.parent_type, obj.parent_bone = skeleton, "BONE", bone.name
            tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
            frame = matrix_math.inverse(np.array(tail)) @ frame
        obj.matrix_basis = matrix_math.for_blender(frame)

    def _skeleton(self, mesh: NewMesh, skeleton: Skeleton) -> Any:
        """The importer wants bones unscaled, so the armature's transform is applied."""
        if skeleton not in self._skeletons:
            source, matrix = skeleton.armature, mesh.to_file @ mesh.skeleton_world
            data = source.data.copy()
            data.animation_data_clear()
            data.pose_position = "POSE"
            data.transform(Matrix(matrix.tolist()))
            self._skeletons[skeleton] = self._object(names.stem(source.name), data)
        return self._skeletons[skeleton]


def _weigh(obj: Any, patch: Patch, bones: Sequence[str]) -> None:
    rows, slots = np.nonzero(patch.weights)
    alike: dict[tuple[int, float], list[int]] = {}
    keys = zip(patch.bones[rows, slots].tolist(), patch.weights[rows, slots].tolist(), strict=True)
    for key, row in zip(keys, rows.tolist(), strict=True):
        alike.setdefault(key, []).append(row)
    groups = {
        bone: obj.vertex_groups.new(name=bones[bone])
        for bone in sorted({bone for bone, _ in alike})
    }
    for (bone, weight), vertices in alike.items():
        groups[bone].add(vertices, weight, "REPLACE")


def _key(changes: Transaction, armature: Any, poses: dict[str, Array], scale: float) -> None:
    track = fcurves.new_channelbag(armature, changes.made(bpy.data.actions.new("Face")))
    for name, matrices in poses.items():
        places, rotations, sizes = zip(
            *(Matrix(matrix).decompose() for matrix in matrices.tolist()), strict=True
        )
        path, frames = f'pose.bones["{bpy.utils.escape_identifier(name)}"]', range(len(matrices))
        fcurves.write(track, f"{path}.location", frames, np.array(places) * scale)
        fcurves.write(track, f"{path}.rotation_quaternion", frames, np.array(rotations))
        fcurves.write(track, f"{path}.scale", frames, np.array(sizes))
    fcurves.assign(armature.animation_data_create(), track)
