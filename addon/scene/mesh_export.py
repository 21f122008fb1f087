"""Meshes for Studio's importer, as glTF or FBX, with one file unit to the stud.

The importer gives every MeshPart the axes of the file and the size of its box in them. So each
rigid mesh goes out unturned, in its part's own axes, and the Studio script turns it back.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ...core.errors import RootPartError
from ...core.files import replacing, suffix_of
from ...core.model import Part
from . import influences, names, resting, space
from .space import Space

SUFFIXES = (".glb", ".fbx")


class Exported(NamedTuple):
    #: Each mesh's name in the file.
    names: list[str]
    #: Whether an armature bends it, and went along.
    skinned: list[bool]


def export(scene: Scene, path: str, objects: Sequence[Any], parts: Sequence[Part]) -> Exported:
    """Write ``objects``, which are the meshes of ``parts``."""
    labels = [f"{label}_Geo" for label in names.unique([part.name for part in parts], ())]
    skinned = [is_skinned(obj) for obj in objects]
    with ExitStack() as stack, replacing(path) as temporary:
        made: list[Any] = []
        stack.enter_context(_names_freed(labels))
        stack.callback(lambda: bpy.data.batch_remove(made))
        stage = _kept(made, bpy.data.collections.new("RootPart export"))
        scene.collection.children.link(stage)
        copies = _rigid_copies(made, scene, objects, parts, skinned)
        skeletons: dict[Any, Any] = {}
        for index, (obj, label) in enumerate(zip(objects, labels, strict=True)):
            copy = copies.get(index) or _skinned_copy(made, scene, obj, skeletons)
            copy.name = label
            stage.objects.link(copy)
        for skeleton in skeletons.values():
            stage.objects.link(skeleton)
        try:
            _write(str(temporary), stage.name)
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise RootPartError(f"{path}: Blender cannot write it: {cause}") from error
    return Exported(labels, skinned)


def is_skinned(obj: Any) -> bool:
    skin = influences.skinning(obj)
    return bool(skin) and influences.sole_bone(obj, skin.object) is None


def _kept(made: list[Any], block: Any) -> Any:
    made.append(block)
    return block


@contextmanager
def _names_freed(labels: Sequence[str]) -> Iterator[None]:
    """The importer goes by name, and the user's own objects often have the very names it wants."""
    wanted = set(labels)
    holders = [
        (obj, obj.name) for obj in bpy.data.objects if obj.name in wanted and not obj.library
    ]
    try:
        for obj, name in holders:
            obj.name = names.HELPER_MARK + name
        yield
    finally:
        for obj, name in holders:
            obj.name = name


def _rigid_copies(
    made: list[Any],
    scene: Scene,
    objects: Sequence[Any],
    parts: Sequence[Part],
    skinned: Sequence[bool],
) -> dict[int, Any]:
    rigid = [index for index, is_bent in enumerate(skinned) if not is_bent]
    with resting.at_rest(scene, [objects[index] for index in rigid]) as shapes:
        meshes = [_kept(made, shape.copy()) for shape in shapes]
    copies = {}
    for index, mesh in zip(rigid, meshes, strict=True):
        obj, part, points = objects[index], parts[index], resting.vertices(mesh)
        if not len(mesh.polygons):
            raise RootPartError(f"{obj.name} has no faces, so Studio cannot import it")
        low, high = points.min(axis=0), points.max(axis=0)
        scale = Space().dimensions(part.size) / np.where(high > low, high - low, 1)
        is_mirrored = obj.matrix_world.is_negative
        scale[0] *= -1 if is_mirrored else 1
        mesh.transform(Matrix.Diagonal((*scale, 1)) @ Matrix.Translation(-(low + high) / 2))
        if is_mirrored:
            mesh.flip_normals()
        for slot, source in enumerate(obj.material_slots[: len(mesh.materials)]):
            mesh.materials[slot] = source.material
        copies[index] = copy = _kept(made, bpy.data.objects.new(names.HELPER_MARK, mesh))
        copy.location = space.swap(part.cframe.position)
    return copies


def _skinned_copy(made: list[Any], scene: Scene, obj: Any, skeletons: dict[Any, Any]) -> Any:
    to_studs = Matrix.Scale(Space.of(scene).studs_per_unit, 4)

    def still_copy(source: Any) -> Any:
        copy = _kept(made, source.copy())
        copy.animation_data_clear()
        copy.constraints.clear()
        copy.parent, copy.hide_viewport = None, False
        copy.matrix_basis = to_studs @ source.matrix_world
        return copy

    armature = influences.skinning(obj).object
    if armature not in skeletons:
        skeletons[armature] = skeleton = still_copy(armature)
        skeleton.data = _kept(made, armature.data.copy())
        skeleton.data.pose_position = "REST"
    copy = still_copy(obj)
    copy.parent = influences.skinning(copy).object = skeletons[armature]
    copy.matrix_parent_inverse = skeletons[armature].matrix_basis.inverted_safe()
    return copy


def _write(path: str, collection: str) -> None:
    exporters: Any = bpy.ops.export_scene
    if suffix_of(path) == ".glb":
        exporters.gltf(
            filepath=path, collection=collection, export_apply=True, export_animations=False
        )
    else:
        exporters.fbx(
            filepath=path,
            collection=collection,
            axis_forward="Z",
            axis_up="Y",
            apply_unit_scale=False,
            apply_scale_options="FBX_SCALE_UNITS",
            add_leaf_bones=False,
            bake_anim=False,
            path_mode="COPY",
            embed_textures=True,
        )
