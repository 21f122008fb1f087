"""Keys and motion around a rig that no KeyframeSequence can hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.wording import listed
from ..actions import frame_stepping
from ..armature.rig_controls import Rig
from ..data import fcurves
from ..data.matrix_math import Array
from ..data.stored import part_data
from ..objects import motion_sources, timing
from ..sync import motion_guard
from . import sampling

#: Keys that reach a clip by what they move, if at all.
_MOVING = ("constraints[", "rigid_body.", "pose.", "[", "rootpart.", "rotation_mode")
#: Modifiers that can change a mesh from frame to frame without a key or a target.
_TIMED = (
    "BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "NODES",
    "SOFT_BODY", "WAVE",
)  # fmt: skip
#: On how many of a clip's frames meshes are compared.
_SPREAD = 16


def notes(rig: Rig, frames: Array) -> list[str]:
    """A warning that names all of them, if there are any."""
    objects = _objects(rig)
    lost = [label for obj in objects for label in _of_object(obj)]
    lost += [*_face_bones(rig), *_deformers(rig, objects, frames), *_followers(rig, objects)]
    if not lost:
        return []
    return [f"Roblox cannot play these, so they are left out: {listed(dict.fromkeys(lost))}."]


def _objects(rig: Rig) -> list[Any]:
    """The rig's parts, their descendants, and what its armature deforms."""
    reading, everything = rig.reading, rig.reading.part_index.hierarchy.scene.objects
    members = () if rig.root is None else reading.forest.members[rig.root]
    objects = [reading.objects[part] for part in members]
    below: dict[Any, list[Any]] = {}
    for obj in everything:
        below.setdefault(obj.parent, []).append(obj)
        if obj.modifiers and (skin := motion_sources.skinning(obj)) and skin.object == rig.armature:
            objects.append(obj)
    seen = set(objects)
    for obj in objects:
        objects += [child for child in below.get(obj, ()) if child not in seen]
        seen.update(below.get(obj, ()))
    return [obj for obj in objects if obj.type not in ("EMPTY", "CAMERA", "ARMATURE")]


def _of_object(obj: Any) -> Iterator[str]:
    for path in sorted(fcurves.animated_paths(obj) - fcurves.TRANSFORM_PATHS):
        if not path.startswith(_MOVING):
            yield f"{path} of {obj.name}"
    if shapes := getattr(obj.data, "shape_keys", None):
        paths = fcurves.animated_paths(shapes)
        for block in shapes.key_blocks:
            if {block.path_from_id("value"), "eval_time"} & paths:
                yield f"the shape key {block.name} of {obj.name}"
    for material in filter(None, (slot.material for slot in obj.material_slots)):
        if any(block and fcurves.all_curves(block) for block in (material, material.node_tree)):
            yield f"the material {material.name}"


def _deformers(rig: Rig, objects: list[Any], frames: Array) -> Iterator[str]:
    """The modifiers that change a mesh's shape while the clip plays."""
    suspects = {
        obj: varying for obj in objects if (varying := list(filter(_can_vary, obj.modifiers)))
    }
    # An armature changes its mesh anyway, so there it is enough that a target is animated.
    skinned = set(filter(motion_sources.skinning, suspects))
    changing = _changing(rig, [obj for obj in suspects if obj not in skinned], frames)
    for obj, modifiers in suspects.items():
        for modifier in modifiers:
            inputs = timing.sources(_targets(modifier))
            is_moved = any(map(fcurves.animated_paths, inputs))
            if obj in changing or (obj in skinned and is_moved):
                yield f"the modifier {modifier.name} of {obj.name}"


def _can_vary(modifier: Any) -> bool:
    is_live = modifier.show_viewport and modifier.type != "ARMATURE"
    return is_live and bool(modifier.type in _TIMED or _targets(modifier))


def _targets(modifier: Any) -> list[Object]:
    fields = (field.identifier for field in modifier.bl_rna.properties if field.type == "POINTER")
    return [target for field in fields if isinstance(target := getattr(modifier, field), Object)]


def _changing(rig: Rig, objects: list[Any], frames: Array) -> set[Any]:
    """The objects whose vertices, in their own space, are not the same on every frame."""
    changing: set[Any] = set()
    if not objects:
        return changing
    scene = rig.reading.part_index.hierarchy.scene
    first: dict[Any, Array] = {}
    with frame_stepping.frames_visited(
        scene, motion_guard.spread(frames, _SPREAD).tolist(), objects
    ) as visits:
        for _ in visits:
            graph = bpy.context.evaluated_depsgraph_get()
            for obj in set(objects) - changing:
                now = _vertices(obj.evaluated_get(graph))
                then = first.setdefault(obj, now)
                if now.shape != then.shape or not np.allclose(
                    now, then, atol=1e-3 * abs(then).max(initial=0)
                ):
                    changing.add(obj)
    return changing


def _vertices(evaluated: Any) -> Array:
    mesh = evaluated.to_mesh() if evaluated.type in ("MESH", "CURVE", "SURFACE", "FONT") else None
    coordinates = np.empty(3 * len(mesh.vertices) if mesh else 0, np.float32)
    if mesh:
        mesh.vertices.foreach_get("co", coordinates)
        evaluated.to_mesh_clear()
    return coordinates


def _followers(rig: Rig, objects: list[Any]) -> Iterator[str]:
    """What constraints or drivers move with the rig, though no joint ties it to the rig."""
    ours = {*objects, *sampling.sources(rig)}
    moving = {*objects, *sampling.movers(rig), rig.armature}
    for obj in rig.reading.part_index.hierarchy.scene.objects:
        if obj in ours or not (obj.constraints or obj.animation_data):
            continue
        is_seen = (
            obj.type not in ("EMPTY", "CAMERA", "LIGHT", "ARMATURE") and part_data(obj).is_part
        )
        if not moving.isdisjoint(timing.sources(motion_sources.watched(obj))):
            if is_seen or any(child.type == "MESH" and child not in ours for child in obj.children):
                yield f"the motion of {obj.name} (no joint ties it to the rig)"


def _face_bones(rig: Rig) -> list[str]:
    """The keyed bones that bend a body part, and that no motor stands for."""
    carriers, labels = set(rig.skins.values()), []
    for part, carrier in rig.skins.items():
        keyed = {path.rpartition(".")[0] for path in fcurves.animated_paths(carrier.id_data)}
        for group in rig.reading.objects[part].vertex_groups:
            bone = carrier.id_data.pose.bones.get(group.name)
            if bone and bone.path_from_id() in keyed and bone not in carriers:
                if not carriers.isdisjoint(bone.parent_recursive):
                    labels.append(f"the bone {bone.name}")
    return labels
